"""Clusters of any shape: the peaks of the density, joined wherever no valley parts them."""
