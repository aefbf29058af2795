"""The refined method. `loop.py` is the search; a background model says what chance would give."""
