"""Run a command, and turn its outcome into an exit status.

It is 0 when every input was handled, 1 when some could not be, 2 for a wrong call, and 130 when interrupted.
"""

import gc
import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from skinrepro.cli.arguments import parser
from skinrepro.support.errors import InputError, UsageError, missing_package


@contextmanager
def _notices_printed() -> Iterator[None]:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("skinrepro: %(message)s"))
    logging.getLogger("skinrepro").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("skinrepro").removeHandler(handler)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command that `arguments` give (by default, those of this process), and return its exit status."""
    options = parser().parse_args(arguments)
    try:
        with _notices_printed():
            return options.run(options)
    except BrokenPipeError:  # as in `skinrepro evaluate … | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (InputError, OSError) as error:
        print(f"skinrepro: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except ModuleNotFoundError as error:
        print(f"skinrepro: {missing_package(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(
            "skinrepro: interrupted. What was finished is kept; run the same command again to go on.", file=sys.stderr
        )
        return 130


def program() -> int:
    """`main`, in a process that is the command's own and so may be set up for it."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack some letters of a file's name
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.filterwarnings("ignore", module="PIL")  # about odd metadata, and about sizes within the kit's own limit
    gc.set_threshold(20_000)  # torch's import makes many objects: do not search them for cycles as they come
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # on Linux, torch then gets large tensors' memory faster
    return main()
