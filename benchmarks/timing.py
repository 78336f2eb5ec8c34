"""Time two ways of doing one job, turn by turn, so that both meet the same machine. Needs Linux."""

import ctypes
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from timeit import timeit
from typing import Any

import numpy as np

Row = dict[str, Any]


def _peak_mb(process: int | str = "self") -> float:
    """A process's own high-water mark; rusage would give a child its parent's. Zero once it has ended."""
    with Path(f"/proc/{process}/status").open() as status:
        return sum(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def _extra_mb(function: Callable, item: Any) -> float:
    """How far one call lifts memory above what the process holds at rest."""
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # the high-water mark starts again from here
    before = _peak_mb()
    function(item)
    return _peak_mb() - before


def _milliseconds(function: Callable, items: Sequence) -> list[float]:
    time.sleep(0.3)  # the idle threads of whatever ran last stop spinning
    function(items[0])
    return [1000 * timeit(partial(function, item), number=1) for item in items]


def alone(work: str, size: str, items: Sequence, ours: Callable) -> Row:
    time_taken = median(_milliseconds(ours, items))
    return {"work": work, "size": size, "kit ms": time_taken, "kit MB": round(_extra_mb(ours, items[0]))}


def race(work: str, size: str, items: Sequence, ours: Callable, peer_name: str, peer: Callable, note: str = "") -> Row:
    """Median times over the items, in three alternating rounds, each after a call to warm up."""
    rounds = [[_milliseconds(function, items) for function in (ours, peer)] for _ in range(3)]
    kit, other = np.median(rounds, axis=(0, 2))
    return {
        "work": work,
        "size": size,
        "kit ms": kit,
        "peer": peer_name,
        "peer ms": other,
        "ratio": other / kit,
        "kit MB": round(_extra_mb(ours, items[0])),
        "peer MB": round(_extra_mb(peer, items[0])),
        "note": note,
    }


def _cold(arguments: Sequence) -> tuple[float, float]:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "skinrepro", *map(str, arguments)], stdout=subprocess.DEVNULL)
    peak = 0.0
    while process.poll() is None:
        peak = max(peak, _peak_mb(process.pid))
        time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"skinrepro {arguments} failed")
    return time.perf_counter() - started, peak


def command(work: str, size: str, *arguments: object, runs: int = 3) -> Row:
    """The median wall time and peak memory of a `skinrepro` command, each time from a cold start."""
    seconds, peak = np.median([_cold(arguments) for _ in range(runs)], axis=0)
    return {"work": work, "size": size, "kit ms": round(1000 * seconds), "peak MB": round(peak)}
