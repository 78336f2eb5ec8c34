"""The errors whose message is meant for the user. The command line and notebooks show them without a traceback."""


class InputError(ValueError):
    """A file or array cannot be used as it is."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of the traceback."""
        return [f"{type(self).__name__}: {self}"]


class UsageError(InputError):
    """The call itself is wrong: an unknown name, a missing argument, a value out of range."""


def is_out_of_memory(error: Exception) -> bool:
    """Whether an error says that memory ran out. OpenCV and torch say so in words, with errors of their own."""
    words = ("insufficient memory", "out of memory", "can't allocate memory")
    return isinstance(error, MemoryError) or any(word in str(error).lower() for word in words)


def missing_package(error: ModuleNotFoundError) -> str:
    """What to tell somebody whose light set-up lacks a package."""
    package = (error.name or "").partition(".")[0]
    return (
        f"This needs the package {package}, which is not installed. The light set-up leaves out what only training "
        "and the papers' networks need. To get everything, run `pip install .` in the kit's folder."
    )
