#!/usr/bin/env python3
"""Runs the builds of calls.cpp in turns, each time in a new process, and writes their times for report.py."""

import argparse
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import median

BUILDS = {"thrust_ext": "fresh.thrust_ext", "stock": "fresh.stock", "twin": "fresh.stock"}


def measure(directory: Path, rounds: int) -> dict[str, dict[str, float]]:
    """The median nanoseconds of each row and contender."""
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(rounds):
        for contender, build in BUILDS.items():
            for line in subprocess.check_output([directory.resolve() / build], text=True).splitlines():
                name, nanoseconds = line.split("\t")
                times[name][contender].append(float(nanoseconds))
    return {name: {contender: median(samples) for contender, samples in row.items()} for name, row in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where calls.cpp was built")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--benchmark_filter", default="", help="a pattern for the names of the rows")
    parser.add_argument("--benchmark_out", type=Path)
    arguments, _ = parser.parse_known_args()  # The rest is for Google Benchmark.
    measured = measure(arguments.directory, arguments.rounds)
    names = [name for name in measured if re.search(arguments.benchmark_filter, name)]
    for name in names:
        print(name)
    if arguments.benchmark_out:
        arguments.benchmark_out.write_text(json.dumps({"benchmarks": [{"name": name, **measured[name]} for name in names]}))


if __name__ == "__main__":
    main()
