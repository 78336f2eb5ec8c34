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

Row = dict[str, Any]

_ROUNDS = 3
_SETTLE_SECONDS = 0.3  # for the idle threads of whatever ran last to stop spinning
_POLL_SECONDS = 0.02
_RESET_PEAK = "5"  # written to clear_refs, it restarts the high-water mark from the present use


def _peak_mb(process: int | str = "self") -> float:
    """A process's own high-water mark; rusage would give a child its parent's. Zero once it has ended."""
    for line in Path(f"/proc/{process}/status").read_text().splitlines():
        if line.startswith("VmHWM"):
            _, kilobytes, _ = line.split()
            return int(kilobytes) / 1024
    return 0.0


def _extra_mb(function: Callable, item: Any) -> int:
    """How far one call lifts memory above what the process holds at rest."""
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text(_RESET_PEAK)
    before = _peak_mb()
    function(item)
    return round(_peak_mb() - before)


def _milliseconds(function: Callable, items: Sequence) -> list[float]:
    """The time for each item, after one call to warm up."""
    time.sleep(_SETTLE_SECONDS)
    function(items[0])
    return [1000 * timeit(partial(function, item), number=1) for item in items]


def alone(work: str, size: str, items: Sequence, ours: Callable) -> Row:
    """The median time and the memory of a job that has no peer. The arguments are those of `race`."""
    time_ms = median(_milliseconds(ours, items))
    return {"work": work, "size": size, "kit ms": time_ms, "kit MB": _extra_mb(ours, items[0])}


def race(work: str, size: str, items: Sequence, ours: Callable, peer_name: str, peer: Callable) -> Row:
    """The median times of the kit and a peer over alternating rounds, and the memory of each.

    Args:
        work: The job's name.
        size: The size of its inputs, in words.
        items: The inputs.
        ours: Does the job for one input with the kit.
        peer_name: What the kit is compared with.
        peer: Does the job for one input with that.
    """
    our_times = []
    peer_times = []
    for _ in range(_ROUNDS):
        our_times += _milliseconds(ours, items)
        peer_times += _milliseconds(peer, items)
    return {
        "work": work,
        "size": size,
        "kit ms": median(our_times),
        "peer": peer_name,
        "peer ms": median(peer_times),
        "ratio": median(peer_times) / median(our_times),
        "kit MB": _extra_mb(ours, items[0]),
        "peer MB": _extra_mb(peer, items[0]),
    }


def _cold(arguments: Sequence) -> tuple[float, float]:
    """The seconds and the peak memory in MB of one new process."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "skinrepro", *map(str, arguments)], stdout=subprocess.DEVNULL)
    peak_mb = 0.0
    while process.poll() is None:
        peak_mb = max(peak_mb, _peak_mb(process.pid))
        time.sleep(_POLL_SECONDS)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return time.perf_counter() - started, peak_mb


def command(work: str, size: str, calls: Sequence[Sequence]) -> Row:
    """The median wall time and peak memory of a `skinrepro` command. `calls` holds the arguments of each cold run."""
    seconds, peaks_mb = zip(*map(_cold, calls), strict=True)
    return {"work": work, "size": size, "kit ms": round(1000 * median(seconds)), "peak MB": round(median(peaks_mb))}
