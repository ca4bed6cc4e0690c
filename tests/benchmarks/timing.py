"""Measures and reports."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from osgeo import gdal

OLD_GDAL = int(gdal.VersionInfo()) < 3_07_00_00
METER = """
import os, resource, subprocess, sys, time
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv[1])])
start = time.perf_counter()
subprocess.run(sys.argv[2:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def process(*words, fresh=(), stdin=None):
    """A job that runs a program, after deleting the `fresh` files off the clock."""

    def job():
        for path in fresh:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        command = [str(word) for word in words]
        return seconds(
            lambda: subprocess.run(command, check=True, input=stdin, capture_output=True)
        )

    return job


def from_debian(*words):
    """As `process`, for a peer that has the system's GDAL even where we have conda's."""
    return process("env", "-i", "PATH=/usr/bin:/bin", f"HOME={Path.home()}", *words)


def time_and_memory(words, cores):
    """The seconds that a program takes on so many cores, and the most megabytes that it holds."""
    command = [sys.executable, "-c", METER, str(cores), *map(str, words)]
    return map(float, subprocess.check_output(command).split())


def call(function, *arguments):
    """A job that calls a function."""
    return lambda: seconds(lambda: function(*arguments))


def together(*jobs):
    return lambda: sum(job() for job in jobs)


def medians(ours, peer, runs=None):
    """The median times of two jobs, which take turns. A job returns its seconds."""
    times = [(ours(), peer())]
    # Slow jobs vary less. Of quick ones, the first turn only warms the caches.
    runs = runs or min(9, int(float(os.environ.get("BENCH_SECONDS", 3)) / sum(times[0])))
    times = [(ours(), peer()) for _ in range(runs)] if runs > 1 else times
    return (statistics.median(column) for column in zip(*times, strict=True))


def compare(name, ours, peer_name, peer, target=None, runs=5):
    """Print a row of the table."""
    our_time, peer_time = medians(ours, peer, runs)
    ratio = peer_time / our_time
    goal = "" if target is None else f"{target:.3g}×{'' if ratio >= target else ' (missed)'}"
    row = [name, f"{our_time:.3g} s", peer_name, f"{peer_time:.3g} s", f"{ratio:.2f}×", goal]
    print(f"| {' | '.join(row)} |", flush=True)


def state(name, ours, runs=5, most_s=None):
    """Print the median time of a job that has no peer, but perhaps a time that it should take."""
    if most_s is None:
        time = statistics.median(ours() for _ in range(runs))
        print(f"| {name} | {time:.3g} s | | | | |", flush=True)
    else:
        compare(name, ours, "the target", lambda: most_s, 1, runs)
