"""The pieces of the Graphs page: where its data comes from, and one module for each view."""
