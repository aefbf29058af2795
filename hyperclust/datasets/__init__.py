"""Generated and built-in data whose truth is known."""
