"""Run a command, and turn its outcome into an exit status."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from skinrepro.cli.arguments import parser
from skinrepro.support.errors import InputError, UsageError


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack some letters of a file's name
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parser().parse_args(arguments)
    gc.set_threshold(20_000)  # torch's import makes many objects: do not search them for cycles as they come,
    atexit.register(gc.freeze)  # nor on the way out
    from skinrepro.cli import commands

    try:
        return (getattr(options, "run", None) or getattr(commands, options.command))(options)
    except BrokenPipeError:  # as in `skinrepro evaluate … | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (InputError, OSError) as error:
        print(f"skinrepro: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        print("skinrepro: interrupted. Run the same command again to go on.", file=sys.stderr)
        return 130
