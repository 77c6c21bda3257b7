#!/usr/bin/env python3
"""Runs each build of each program in turns, compares their outputs, and writes their times for report.py."""

import argparse
import json
import math
import re
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

SIZES = {"100,000": 100_000, "1 million": 1_000_000, "30 million": 30_000_000}
QUICK_ELEMENTS = 1_000_000
ROUNDS = 3
ENOUGH_SECONDS = 3  # A row that has taken this long gets no further round.
# Stock's floating-point sums on TBB change from run to run.
TBB_TOLERANCE = 1e-3


def same_output(actual: str, expected: str, tolerance: float) -> bool:
    def same_word(a: str, b: str) -> bool:
        return a == b or ("." in a + b and math.isclose(float(a), float(b), rel_tol=tolerance))

    words = actual.split(), expected.split()
    return len(words[0]) == len(words[1]) > 0 and all(map(same_word, *words))


def run(build: Path, elements: int) -> tuple[str, float]:
    """The program's output, and its milliseconds."""
    done = subprocess.run([build, str(elements)], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{build.name} {elements} ended with status {done.returncode}: {done.stderr}")
    return done.stdout, 1000 * float(done.stderr.split()[-1])


def measure(stock: Path, elements: int, tolerance: float, rounds: int) -> dict[str, float]:
    builds = [stock, *(path for path in sorted(stock.parent.glob(f"{stock.stem}.*")) if path != stock)]
    times: dict[str, list[float]] = {build.suffix[1:]: [] for build in builds}
    start = time.monotonic()
    for _ in range(rounds):
        results = [run(build, elements) for build in builds]
        for build, (output, milliseconds) in zip(builds, results):
            if not same_output(output, results[0][0], tolerance):
                raise SystemExit(f"{build.name} {elements} printed\n{output}\nbut stock printed\n{results[0][0]}")
            times[build.suffix[1:]].append(milliseconds)
        if time.monotonic() - start > ENOUGH_SECONDS:
            break
    return {name: median(samples) for name, samples in times.items()}


def chosen_rows(directory: Path, system: str, scope: str, pattern: str) -> Iterator[tuple[str, Path, int]]:
    """The name, stock's build and the elements of each row."""
    for size, elements in SIZES.items():
        if system == "CPP" and elements > QUICK_ELEMENTS:
            continue  # One thread would take ten minutes.
        for stock in sorted(directory.resolve().glob("*.stock")):
            name = f"programs/{stock.stem}/{size}"
            if (scope == "all" or elements == QUICK_ELEMENTS) and re.search(pattern, name):
                yield name, stock, elements


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where the programs were built")
    parser.add_argument("--scope", choices=["quick", "all"], default="all", help="quick runs one size")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--benchmark_filter", default="", help="a pattern for the names of the rows")
    parser.add_argument("--benchmark_out", type=Path)
    arguments, _ = parser.parse_known_args()  # The rest is for Google Benchmark.
    system = (arguments.directory / "system").read_text().strip()
    tolerance = TBB_TOLERANCE if system == "TBB" else 0
    rows = []
    for name, stock, elements in chosen_rows(arguments.directory, system, arguments.scope, arguments.benchmark_filter):
        rows.append({"name": name, **measure(stock, elements, tolerance, arguments.rounds)})
        print(name, flush=True)
    if arguments.benchmark_out:
        arguments.benchmark_out.write_text(json.dumps({"benchmarks": rows}))


if __name__ == "__main__":
    main()
