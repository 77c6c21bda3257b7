#!/usr/bin/env python3
"""Prints a line for each of CTest's JUnit reports: the tests that passed, failed and were skipped, and why."""

import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

# GoogleTest puts its reason on the line after the word; our scripts put theirs on the same line.
# The lines of several ranks may interleave.
REASON = re.compile(r"Skipped:?\s+(?!.*: Skipped)(.+)")


def summary(report: Path) -> str:
    outcomes: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    for test in ElementTree.parse(report).iter("testcase"):
        skipped = test.find("skipped")
        if test.get("status") == "run":
            outcomes["passed"] += 1
        elif skipped is not None and skipped.get("message", "").startswith("SKIP_"):
            reason = REASON.search(test.findtext("system-out", ""))
            reasons[reason[1].strip() if reason else "no reason given"] += 1
        elif test.get("status") == "disabled":
            reasons["disabled in this build"] += 1
        else:
            outcomes["failed"] += 1
    why = "; ".join(f"{count}: {reason}" for reason, count in reasons.most_common())
    return (f"{report.stem}: {outcomes['passed']} passed, {outcomes['failed']} failed, {sum(reasons.values())} skipped"
            + (f" ({why})" if why else ""))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(summary(Path(name)))
