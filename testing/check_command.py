#!/usr/bin/env python3
"""Runs `thrust-ext` on small scripts, which stand in for programs that have the drop-in."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

COMMAND = Path(__file__).resolve().parent.parent / "bin/thrust-ext"


def thrust_ext(*arguments: str, **environment: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([COMMAND, *arguments], capture_output=True, text=True, env=os.environ | environment, check=False)


def compare(script: str, *options: str, system: str = "cpp", arguments: tuple[str, ...] = (),
            **environment: str) -> subprocess.CompletedProcess[str]:
    report = f'[ -z "$THRUST_EXT_REPORT" ] || printf "thrust_ext saw 1 calls, and took 1.\\nfill {system} 1 1\\n" >&2\n'
    return thrust_ext("compare", "--runs", "3", *options, "sh", "-c", report + script, "sh", *arguments, **environment)


class Compare(unittest.TestCase):
    def test_shows_a_gain_its_progress_and_the_report(self) -> None:
        ended = compare('[ -z "$THRUST_EXT_DISABLE" ] || sleep 1', THRUST_EXT_DISABLE="1")
        self.assertEqual(ended.returncode, 0)
        self.assertRegex(ended.stdout, r"(?s)\ndrop-in +[\d.]+ s +\d+% +([2-9]|\d\d+)\.\d\dx +same +same\n.*took 1\.")
        self.assertNotIn("noise", ended.stdout)
        self.assertIn("Run 3 of 3, stock", ended.stderr)

    def test_tries_only_the_switch_of_the_programs_system(self) -> None:
        for system, switches in [("cpp", []), ("tbb", ["PURE"]), ("omp", ["PURE"]), ("cuda", ["NOSYNC"])]:
            table = compare("true", system=system).stdout
            self.assertEqual([name for name in ("PURE", "NOSYNC") if f"\nTHRUST_EXT_{name}=1 " in table], switches)
            self.assertEqual("does not prove a switch safe" in table, bool(switches))

    def test_calls_a_gain_noise_if_the_times_overlap(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            # In this order of runs, each way has a slow one and a quick one.
            script = 'echo >> "$1"; [ $(wc -l < "$1") -gt 3 ] || sleep 0.5'
            self.assertIn("within the noise", compare(script, arguments=(f"{folder}/runs",)).stdout)

    def test_names_a_switch_that_changes_the_output_or_the_status(self) -> None:
        ended = compare('echo "sum${THRUST_EXT_PURE}"; exit ${THRUST_EXT_PURE:-0}', system="tbb")
        self.assertEqual(ended.returncode, 1)
        self.assertRegex(ended.stdout, r"drop-in .* same +same\nTHRUST_EXT_PURE=1 .* DIFFERS +DIFFERS\n")
        self.assertIn("\n    sum\n    sum1", ended.stdout)

    def test_says_when_stock_differs_from_itself_unless_those_lines_are_ignored(self) -> None:
        script = 'echo "took $$ ms"; echo done'
        self.assertRegex(compare(script).stdout, r"(?s)varies.*unknown.*differs from run to run")
        self.assertRegex(compare(script, "--ignore", "nothing", "--ignore", " ms$").stdout, r"steady\ndrop-in .* same +same")

    def test_refuses_bad_programs_and_options(self) -> None:
        for ended, message in [(thrust_ext("compare", "./missing"), "cannot run ./missing"),
                               (thrust_ext("compare", "true"), "true has no drop-in"),
                               (compare("echo broken >&2; exit 3"), "failed with status 3"),
                               (compare("kill -9 $$"), "signal 9"),
                               (compare("true", "--runs", "0"), "not a whole number above 0"),
                               (compare("true", "--ignore", "("), "not a regular expression"),
                               (thrust_ext("compare"), "name the command")]:
            self.assertNotEqual(ended.returncode, 0)
            self.assertIn(message, ended.stderr)


class Arguments(unittest.TestCase):
    GIVEN = ("a b", "$HOME", "; echo", "*", "--", "--runs", "")

    def test_reach_a_build_as_given(self) -> None:
        self.assertEqual(thrust_ext("build", "printf", "%s\\n", *self.GIVEN).stdout.splitlines(), list(self.GIVEN))

    def test_reach_a_program_as_given(self) -> None:
        with tempfile.NamedTemporaryFile("r") as seen:
            compare(f'printf "%s\\n" "$@" > {seen.name}', arguments=self.GIVEN)
            self.assertEqual(seen.read().splitlines(), list(self.GIVEN))


class Build(unittest.TestCase):
    def test_passes_on_a_failure(self) -> None:
        self.assertEqual(thrust_ext("build", "sh", "-c", "exit 7").returncode, 7)
        self.assertEqual(thrust_ext("build", "./missing").returncode, 127)


if __name__ == "__main__":
    unittest.main()
