"""The Matching page."""
