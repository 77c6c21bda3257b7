#!/usr/bin/env python3
"""Checks that the manual quotes or links each example as it is compiled, and that its figures are the saved ones."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> int:
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    stale = []
    for example in sorted((ROOT / "docs/examples").glob("*.cpp")):
        quoted = re.search(r"// \[example\]\n(.*?) *// \[/example\]", example.read_text(), re.DOTALL)
        if (textwrap.dedent(quoted[1]) if quoted else f"(examples/{example.name})") not in manual:
            stale.append(example.name)
    if stale:
        print("The manual does not quote or link:", ", ".join(stale))
        return 1
    return subprocess.run([sys.executable, ROOT / "perf/publish.py", "--check"], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
