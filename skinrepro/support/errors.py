"""The errors whose message is meant for the user. The command line shows them without a traceback."""


class InputError(ValueError):
    """A file or array cannot be used as it is."""


class UsageError(InputError):
    """The call itself is wrong: an unknown name, a missing argument, a value out of range."""
