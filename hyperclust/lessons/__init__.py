"""The lessons' experiments. Each is a function from the value of one control to an `Exhibit`."""
