"""Scale, growth and significance for affinities that have a geometric model."""
