"""The error type that commands print as one message, without a traceback."""


class ZsarError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy."""
