#!/usr/bin/env python3
"""Checks that the library's includes and forward declarations point down its layers, and that no system includes another's runtime."""

import re
import sys
from pathlib import Path

LIBRARY = Path(__file__).resolve().parent.parent / "thrust_ext"
PUBLIC = "."
LAYERS = ["drop_in", PUBLIC, "mpi", "distributed", "async", "views", "algorithm", "dispatch", "system", "report", "detail"]
RUNTIMES = ["tbb.h", "omp.h"]


def depth(header: Path) -> int:
    if header == Path("version.h"):  # Public, but only macros, which every layer needs.
        return len(LAYERS)
    return LAYERS.index(header.parts[0] if len(header.parts) > 1 else PUBLIC)


def may_include(header: Path, included: Path) -> bool:
    if header.parts[0] == included.parts[0] == "system":
        return included.parts[1] == header.parts[1] and included.name not in RUNTIMES
    return depth(included) >= depth(header)


def forward_declarations() -> list[tuple[Path, Path]]:
    """Each header that only declares a type of ours, with a header that defines it. Each system has its own names."""
    texts = {path.relative_to(LIBRARY): path.read_text().partition("THRUST_EXT_NAMESPACE_BEGIN")[2]
             for path in sorted(LIBRARY.rglob("*.h"))}
    return [(header, other)
            for header, text in texts.items()
            for name in re.findall(r"^(?:template <.*> )?(?:struct|class) (\w+);", text, re.MULTILINE)
            for other, other_text in texts.items()
            if not (header.parts[0] == other.parts[0] == "system" and header.parts[1] != other.parts[1])
            and re.search(rf"^(?:struct|class) (?:\w+::)*{name}\b[^;]*{{", other_text, re.MULTILINE)]


def main() -> int:
    includes = [(path.relative_to(LIBRARY), Path(name))
                for path in sorted(LIBRARY.rglob("*.h"))
                for name in re.findall(r'^\s*#\s*include\s*[<"]thrust_ext/(.+)[>"]', path.read_text(), re.MULTILINE)]
    faults = [f"{header} must not include {included}" for header, included in includes if not may_include(header, included)]
    faults += [f"{header} must not declare a type of {other}" for header, other in forward_declarations()
               if not may_include(header, other)]
    print("\n".join(faults) or f"{len(includes)} includes point down.")
    return 1 if faults or not includes else 0


if __name__ == "__main__":
    sys.exit(main())
