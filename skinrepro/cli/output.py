"""What the commands say on standard error."""

import sys
from collections.abc import Iterable


def complain(problems: Iterable[str]) -> int:
    """Print each problem, and return the exit status: 1 if there was any."""
    lines = [f"skinrepro: {problem}\n" for problem in problems]
    sys.stderr.writelines(lines)
    return 1 if lines else 0
