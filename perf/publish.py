#!/usr/bin/env python3
"""Turns the runs saved in perf/results into the tables of the README and docs/performance.md, and the charts."""

import argparse
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import geometric_mean

from report import (MIN_RATIO, Row, Run, count_under, duels, groups, load, markdown, peak_text, ratio_text,
                    ratio_to_slower_stock, speed_text)

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", ROOT / "docs/performance.md"]
SYSTEMS = {"cuda": "CUDA", "tbb": "TBB", "omp": "OpenMP", "cpp": "One thread"}
HOSTS = ["tbb", "omp"]
PARALLEL = ["cuda", *HOSTS]


@cache
def saved_runs(system: str, newest: bool) -> list[Run]:
    paths = sorted((ROOT / "perf/results").glob(f"{system}*.json"))
    return [load(path) for path in paths if path.stem.endswith("-newest") == newest]


def run_with(group: str, system: str = "cuda", newest: bool = False) -> Run:
    runs = [run for run in saved_runs(system, newest) if group in groups(run)]
    if not runs:
        raise SystemExit(f"No saved run of {system} has the group '{group}'.")
    # Of the runs that have the whole group, a smaller one replaces a larger.
    return min(runs, key=lambda run: (-len(groups(run)[group]), len(run.rows)))


def card(run: Run) -> str:
    return re.sub(r".*NVIDIA (\w+).*", r"\1", run.machine)


def place(system: str, run: Run) -> str:
    return card(run) if system == "cuda" else SYSTEMS[system]


def gain_text(row: Row, rival: str = "stock") -> str:
    gain = row.speeds["thrust_ext"] / row.speeds[rival]
    return f"{gain:.0f}" if gain >= 9.95 else f"{gain:.1f}"


def programs() -> str:
    old, new = run_with("programs"), run_with("programs", newest=True)
    sizes = list(dict.fromkeys(row.size for row in groups(old)["programs"]))
    lines = [(f"{card(run)}, over Thrust {run.cccl}", run, "stock") for run in (old, new)]
    lines.append((f"{card(old)}, over Thrust {old.cccl} with a pooling allocator", old, "pool"))
    lines += [(f"{SYSTEMS[system]} on 16 cores, over Thrust {old.cccl}", run_with("programs", system), "stock")
              for system in HOSTS]

    def mean(run: Run, rival: str, size: str) -> str:
        rows = [row for row in groups(run)["programs"] if row.size == size]
        return f"{geometric_mean(row.speeds[rival] / row.speeds['thrust_ext'] for row in rows):.2f}"

    return markdown([["Speed-up, by the count of elements", *sizes],
                     *([name, *(mean(run, rival, size) for size in sizes)] for name, run, rival in lines)])


def each_program() -> str:
    runs = {system: run_with("programs", system) for system in PARALLEL}
    table = [[f"ms, thrust_ext / Thrust {runs['cuda'].cccl}", "elements", *(place(*each) for each in runs.items())]]
    for row in groups(runs["cuda"])["programs"]:
        if row.size == "1 million":
            times = (run.row("programs", row.case, row.size).speeds for run in runs.values())
            table.append([f"`{row.case}`", row.size,
                          *(f"{speed_text(each['thrust_ext'])} / {speed_text(each['stock'])}" for each in times)])
    return markdown(table)


def duels_by_place() -> dict[str, list[Row]]:
    """The rows of each card and host system, the worst first."""
    places: dict[str, list[Row]] = {}
    for system in SYSTEMS:
        for path in sorted((ROOT / "perf/results").glob(f"{system}_lose*.json")):
            run = load(path)
            places.setdefault(place(system, run), []).extend(duels(run))
    return {name: sorted(rows, key=ratio_to_slower_stock) for name, rows in places.items()}


def worst() -> str:
    table = [[f"Rows under {MIN_RATIO} of stock", "of", "thrust_ext", "stock's twin", "thrust_ext, under both"]]
    for name, rows in duels_by_place().items():
        table.append([name, *map(str, [len(rows), count_under(rows, "thrust_ext"), count_under(rows, "twin"),
                                       sum(ratio_to_slower_stock(row) < MIN_RATIO for row in rows)])])
    return markdown(table)


def losses() -> str:
    table = [["Where", "Call", "Size", "Condition", "× the slower stock"]]
    for name, rows in duels_by_place().items():
        table += [[name, row.case, row.size, row.group.removeprefix("lose "), f"{ratio_to_slower_stock(row):.2f}"]
                  for row in rows[:3] if ratio_to_slower_stock(row) < MIN_RATIO]
    return markdown(table)


def gains() -> str:
    twins = {system: [run_with("summary", system, newest) for newest in (False, True)] for system in PARALLEL}
    old, new = twins["cuda"]
    columns = [(system, element) for system in PARALLEL for element in ("int8", "float")]
    table = [[f"× Thrust {old.cccl} · {new.cccl}", *(f"{place(system, old)}, {element}" for system, element in columns)]]
    for call in dict.fromkeys(row.case.rpartition(", ")[0] for row in groups(old)["summary"]):
        table.append([call, *(" · ".join(gain_text(run.row("summary", f"{call}, {element}")) for run in twins[system])
                              for system, element in columns)])
    return markdown(table)


def host_algorithms() -> str:
    def gains_of(system: str, newest: bool, group: str, case: str, rival: str = "stock") -> str:
        rows = [row for run in saved_runs(system, newest) for row in groups(run).get(group, []) if row.case == case]
        return " · ".join(gain_text(row, rival) for row in rows if rival in row.speeds)

    first = run_with("scans", "tbb")
    columns = [(system, newest) for newest in (False, True) for system in HOSTS]
    table = [["Speed-up on 1 · 30 million", *(f"{SYSTEMS[system]}, Thrust {run_with('scans', system, newest).cccl}" for system, newest in columns),
              "TBB, over `std::execution::par`"]]
    for group in ("scans", "sorts", "merges"):
        for case in dict.fromkeys(row.case for row in groups(first)[group]):
            table.append([case, *(gains_of(*column, group, case) for column in columns),
                          gains_of("tbb", False, group, case, "std")])
    return markdown(table)


def bandwidth() -> str:
    old, new = run_with("summary"), run_with("summary", newest=True)
    cases = ["fill, int8", "fill, unaligned, int8", "fill of structs of three, int8", "fill, float", "transform, int8",
             "transform, float", "find, int8", "count, int8", "max_element, float"]
    table = [[f"{card(old)}, GB/s on 1 GiB", "thrust_ext", f"Thrust {old.cccl}", f"Thrust {new.cccl}", "baseline",
              f"of the peak, {old.peak}"]]
    for case in cases:
        row = old.row("summary", case)
        speeds = [row.speeds["thrust_ext"], row.speeds["stock"], new.row("summary", case).speeds["stock"], row.speeds["baseline"]]
        table.append([case, *map(speed_text, speeds), peak_text(row, old.peak)])
    return markdown(table)


def elementwise() -> str:
    runs = {system: run_with("map", system) for system in PARALLEL}
    calls = ["fill of a zip", "copy, zip to zip", "copy to another type", "uninitialized_copy", "replace, no match",
             "replace_copy_if", "transform_if with a stencil", "reverse_copy", "swap_ranges", "gather, nearby",
             "gather_if, nearby", "scatter, nearby", "scatter_if, nearby", "adjacent_difference", "for_each over a zip"]

    def each_element(run: Run, call: str, text: Callable[[Row], str]) -> str:
        return " · ".join(text(run.row("map", f"{call}, {element}")) for element in ("int8", "int16", "float", "double"))

    table = [["1 · 2 · 4 · 8 bytes", f"{card(runs['cuda'])}, × a copy", *(f"{place(*each)}, × stock" for each in runs.items())]]
    table += [[call, each_element(runs["cuda"], call, lambda row: ratio_text(row, "baseline")),
               *(each_element(run, call, gain_text) for run in runs.values())] for call in calls]
    return markdown(table)


def views() -> str:
    run = run_with("view fill")
    rows = [run.row("view fill", "1-byte", "rows 1921 of 2048"), run.row("view fill", "4-byte", "rows 64 of 128"),
            run.row("view fill", "4-byte", "512³ interior"), run.row("view fill", "4-byte", "512³ face x=0"),
            run.row("batch", "1000 spans")]
    names = {"thrust_ext": "thrust_ext", "memset": "CUDA's memsets", "naive": "one element a thread"}
    return markdown([[f"{card(run)}, GB/s of a fill", *names.values()],
                     *([f"{row.case}, {row.size}", *(speed_text(row.speeds.get(name)) for name in names)] for row in rows)])


def distributed() -> str:
    calls = ["fill", "transform of two", "reduce", "transform_reduce", "inner_product"]
    runs = {system: run_with("distributed", system) for system in PARALLEL}
    lines = [(f"{place(system, run)}, 8 segments", run, ", 8 segments") for system, run in runs.items()]
    lines.append((f"{card(runs['cuda'])}, 2 ranks", runs["cuda"], " on 2 MPI ranks"))
    table = [["× plain ranges of 1 GiB", *calls],
             *([name, *(ratio_text(run.row("distributed", call + suffix), "flat") for call in calls)] for name, run, suffix in lines)]

    def growth(group: str) -> float:
        return max(10 * row.speeds["thrust_ext"] / row.speeds["tenths"]
                   for system in PARALLEL for row in groups(run_with(group, system))[group] if row.speeds["tenths"] > 0)

    return (f"{markdown(table)}\n\nUp to 100,000 events or segments, ten times as many take at most "
            f"{growth('calls, many parts'):.1f} times the time and {growth('memory, many parts'):.1f} times the memory.")


BLOCKS = {block.__name__: block for block in (programs, each_program, worst, losses, gains, host_algorithms, bandwidth,
                                              elementwise, views, distributed)}


def with_blocks(page: Path) -> str:
    return re.sub(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", lambda match: f"{match[1]}{BLOCKS[match[2]]()}\n{match[3]}",
                  page.read_text(), flags=re.DOTALL)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only check that the tables are current")
    if parser.parse_args().check:
        stale = [page.name for page in PAGES if with_blocks(page) != page.read_text()]
        for name in stale:
            print(f"{name} does not match perf/results; run perf/publish.py")
        return 1 if stale else 0
    for page in PAGES:
        page.write_text(with_blocks(page))
    from charts import draw_charts  # Only drawing needs matplotlib.

    draw_charts(run_with("fill"), run_with("fill", newest=True), ROOT / "docs")
    return 0


if __name__ == "__main__":
    sys.exit(main())
