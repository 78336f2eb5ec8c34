"""Find a user's function by its name on the command line."""

import sys
from collections.abc import Callable
from importlib import import_module, invalidate_caches
from operator import attrgetter

from skinrepro.support.errors import UsageError
from skinrepro.support.files import at_home


def function_named(name: str) -> Callable:
    """The function that "module:function" names.

    The module is installed, or lies in the working folder, or is given with its folder, as in "code/mine.py:find".
    """
    place, _, function = name.rpartition(":")
    path = at_home(place.removesuffix(".py"))
    folder = str(path.parent.resolve())
    sys.path.insert(0, folder)
    try:
        invalidate_caches()  # the file may be newer than Python's listing of its folder
        found = attrgetter(function)(import_module(path.name))
    except Exception as error:  # importing runs the user's code, which may raise anything
        raise UsageError(
            f"Could not load {name} ({type(error).__name__}: {error}). Expected module:function."
        ) from error
    finally:
        sys.path.remove(folder)
    if not callable(found):
        raise UsageError(f"{name} is no function. Expected one from an RGB array to a mask or to chances.")
    return found
