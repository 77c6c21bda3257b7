#!/usr/bin/env python3
"""Runs each build of each program in turns, compares their outputs, and writes their times for report.py."""

import argparse
import json
import math
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

SIZES = {"100,000": 100_000, "1 million": 1_000_000, "30 million": 30_000_000}
ROUNDS = 5
ENOUGH_SECONDS = 10  # A row that has taken this long gets no further round.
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where the programs were built")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--benchmark_filter", default="", help="a pattern for the names of the rows")
    parser.add_argument("--benchmark_out", type=Path, required=True)
    arguments, _ = parser.parse_known_args()  # The rest is for Google Benchmark.
    system = (arguments.directory / "system").read_text().strip()
    rows = []
    for size, elements in SIZES.items():
        for stock in sorted(arguments.directory.resolve().glob("*.stock")):
            is_whole = stock.stem != "first_call"
            name = f"{'programs' if is_whole else 'start-up'}/{stock.stem}/{size}"
            if re.search(arguments.benchmark_filter, name) and (is_whole or elements == min(SIZES.values())):
                times = measure(stock, elements, TBB_TOLERANCE if system == "TBB" else 0, arguments.rounds)
                print(f"{name:40}", *(f"{build} {ms:.1f} ms" for build, ms in times.items()), sep="  ", file=sys.stderr)
                rows.append({"name": name, **times})
    arguments.benchmark_out.write_text(json.dumps({"benchmarks": rows}))


if __name__ == "__main__":
    main()
