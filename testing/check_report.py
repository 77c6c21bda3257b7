#!/usr/bin/env python3
"""Runs perf/report.py on rows whose gain is known. Some groups hold times, and the others speeds."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

REPORT = Path(__file__).resolve().parent.parent / "perf/report.py"


def report_of(group: str, ours: int, stock: int) -> str:
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump({"benchmarks": [{"name": f"{group}/case/1 MiB", "thrust_ext": ours, "stock": stock}]}, file)
        file.flush()
        return subprocess.check_output([REPORT, file.name], text=True)


class Gain(unittest.TestCase):
    def test_of_a_shorter_time(self) -> None:
        for group in ("calls, in a scope", "transfers", "vectors"):
            with self.subTest(group):
                self.assertRegex(report_of(group, ours=2000, stock=8000), r"(?s)\(µs\).*\| +2 \| +8 \| +4\.00 \|")

    def test_of_a_higher_speed(self) -> None:
        self.assertRegex(report_of("fill", ours=800, stock=200), r"(?s)\(GB/s\).*\| +800 \| +200 \| +4\.00 \|")


if __name__ == "__main__":
    unittest.main()
