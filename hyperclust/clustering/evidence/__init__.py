"""How far a core extends, and whether chance explains it, where no law gives the background."""
