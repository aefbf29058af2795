"""Points near a geometric model, against an even background measured beside it. One file a stage."""
