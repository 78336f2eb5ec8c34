"""Time two ways of doing one job, turn by turn, so that both meet the same machine."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

Row = dict[str, Any]


def _seconds(function: Callable, item: Any) -> float:
    started = time.perf_counter()
    function(item)
    return time.perf_counter() - started


def race(work: str, size: str, items: Sequence, ours: Callable, peer_name: str, peer: Callable, note: str = "") -> Row:
    """Median times over the items, in two alternating rounds, each after a call to warm up."""
    times: list[list[float]] = [[], []]
    for _ in range(2):
        for own, function in zip(times, (ours, peer), strict=True):
            function(items[0])
            own += [_seconds(function, item) for item in items]
    kit, other = (1000 * median(own) for own in times)
    return {
        "work": work,
        "size": size,
        "kit ms": kit,
        "peer": peer_name,
        "peer ms": other,
        "ratio": other / kit,
        "note": note,
    }


def command(work: str, size: str, *arguments: object) -> Row:
    """The wall time and peak memory of one `skinrepro` command, from a cold start. Needs Linux."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "skinrepro", *map(str, arguments)], stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:  # the child's own high-water mark; rusage would include this process's
        with Path(f"/proc/{process.pid}/status").open() as status:
            peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
        time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"skinrepro {arguments} failed")
    return {"work": work, "size": size, "kit ms": 1000 * (time.perf_counter() - started), "peak MB": peak / 1024}
