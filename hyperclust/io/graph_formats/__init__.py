"""One file for each format of graphs that is not a table."""
