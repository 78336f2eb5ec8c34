"""The command line. Only this layer prints and exits."""

from skinrepro.cli.entry import main

__all__ = ["main"]
