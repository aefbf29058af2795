"""The errors whose messages are written for users."""


class InputError(ValueError):
    """The data or a parameter cannot be used. The message names the cause."""


class TooLargeError(InputError):
    """The input is past a stated limit."""


class FewerClustersWarning(UserWarning):
    """The data holds fewer clusters than were asked for. The message says why."""
