#!/usr/bin/env python3
"""Turns the runs saved in perf/results into the tables of the README and docs/performance.md, and the charts."""

import argparse
import re
import sys
from functools import cache
from pathlib import Path
from statistics import geometric_mean

from report import (LOSE, Row, Run, count_under, duels, groups, load, markdown, peak_text, ratio_text,
                    ratio_to_slower_stock, speed_text, time_unit)

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", ROOT / "docs/performance.md"]
SYSTEMS = ["cuda", "tbb", "omp", "cpp"]
NAMES = [system + against for system in SYSTEMS for against in ("", "-newest")]
HOSTS = ["tbb", "tbb-newest", "omp", "omp-newest"]


@cache
def all_runs() -> dict[str, Run]:
    paths = {path.stem: path for path in (ROOT / "perf/results").glob("*.json")}
    if odd := sorted(set(paths) ^ set(NAMES)):
        raise SystemExit(f"perf/results must hold one run for each system and Thrust. Missing or extra: {', '.join(odd)}.")
    runs = {name: load(paths[name]) for name in NAMES}
    for name, run in runs.items():
        if not re.fullmatch("[0-9a-f]+", run.commit):
            raise SystemExit(f"{name}.json names no commit, or one with changes. Commit them, and measure again.")
    return runs


def saved(name: str = "cuda") -> Run:
    return all_runs()[name]


def place(run: Run) -> str:
    """A short name for the card, or for the host system and its cores."""
    if card := re.search(r"NVIDIA (\w+)", run.machine):
        return card[1]
    team = re.match(r"\w+, \d+", run.machine)
    return f"{team[0]} cores" if team else "One thread"


def heading(run: Run) -> str:
    return f"{place(run)}, Thrust {run.cccl}"


def gain(row: Row, rival: str = "stock") -> float:
    """Some rows hold times, and the others speeds."""
    ratio = row.speeds["thrust_ext"] / row.speeds[rival]
    return 1 / ratio if time_unit(row.group) or row.group.startswith(LOSE) else ratio


def gain_text(row: Row, rival: str = "stock") -> str:
    return f"{gain(row, rival):.0f}×" if gain(row, rival) >= 9.95 else f"{gain(row, rival):.1f}×"


def programs() -> str:
    old, new = saved(), saved("cuda-newest")
    sizes = list(dict.fromkeys(row.size for row in groups(old)["programs"]))
    lines = [(f"Stock {old.cccl} as it comes", old, "stock"),
             (f"Stock {old.cccl} beside a small allocation", old, "small_allocation"),
             (f"Stock {new.cccl} with a pooling allocator", new, "pool")]
    lines += [(f"Stock {run.cccl}", run, "stock") for run in map(saved, HOSTS)]

    def mean(run: Run, rival: str, size: str) -> str:
        return f"{geometric_mean(gain(row, rival) for row in groups(run)['programs'] if row.size == size):.2f}×"

    return markdown([["System", "Compared with", f"{sizes[0]} elements", *sizes[1:]],
                     *([place(run), name, *(mean(run, rival, size) for size in sizes)] for name, run, rival in lines)], 2)


def scope() -> str:
    run = saved()
    times = {name: f"{time / 1000:.1f}" for name, time in run.row("calls, in a scope", "for_each", "1,000").speeds.items()}
    return (f"On an {place(run)}, a `for_each` of 1,000 ints in a loop takes {times['stock']} µs on stock, {times['nosync']} µs with\n"
            f"`par_nosync`, and {times['thrust_ext']} µs in a `nosync_scope`.")


def cuda_sorts() -> str:
    run = saved()
    cases = ["32-bit numbers in ints, with int values", "16-bit numbers in ints, with int values",
             "zips of two 20-bit numbers, with int values",
             "32-bit numbers in ints, with 16-byte values", "32-bit numbers in ints, with 32-byte values"]
    sizes = ["1.1 million", "10 million", "30 million"]
    return markdown([[f"{place(run)}, against stock with a pool", *sizes],
                     *([case, *(f"{gain(run.row('lose -O3', f'sort of {case}', size), 'pool'):.2f}×" for size in sizes)] for case in cases)])


def transfers() -> str:
    run = saved()
    cases = ["upload", "download", "new host_vector", "upload, sort and download"]
    sizes = ["16 MiB", "256 MiB"]
    return markdown([[f"{place(run)}, pageable ints", *sizes],
                     *([case, *(gain_text(run.row("transfers", case, size)) for size in sizes)] for case in cases)])


def worst() -> str:
    table = [["Run", "Calls timed", "Over 5% slower", "By noise alone", "Worst program"]]
    for run in all_runs().values():
        rows = duels(run)
        table.append([heading(run), *map(str, [len(rows), count_under(rows, "thrust_ext"), count_under(rows, "twin")]),
                      f"{min(map(gain, groups(run)['programs'])):.2f}×"])
    return markdown(table)


def losses() -> str:
    table = [["Run", "The system's worst call", "Speed"]]
    for system in SYSTEMS:
        run, row = min(((run, row) for run in (saved(system), saved(f"{system}-newest")) for row in duels(run)),
                       key=lambda pair: ratio_to_slower_stock(pair[1]))
        table.append([heading(run), f"{row.case}; {row.size}; {row.group.removeprefix(LOSE)}", f"{ratio_to_slower_stock(row):.2f}×"])
    return markdown(table, 2)


def gains() -> str:
    def summary(case: str) -> tuple[tuple[str, str, str], ...]:
        return ("summary", case, ""), ("summary", case, "")

    def short(cuda_case: str, host_group: str, host_case: str) -> tuple[tuple[str, str, str], ...]:
        return ("calls, beside a small allocation", cuda_case, "1 million"), (host_group, host_case, "1 million")

    calls = {"Fill 1 GiB of bytes": summary("fill, int8"), "Fill 1 GiB of RGB pixels": summary("fill of structs of three, int8"),
             "Transform 1 GiB of bytes": summary("transform, int8"),
             "Transform 1 GiB of floats": summary("transform, float"), "Search 1 GiB of floats": summary("find, float"),
             "Sum a million ints": short("reduce, int32", "scans", "reduce"),
             "Scan a million ints": short("exclusive_scan", "scans", "inclusive_scan"),
             "Filter a million ints": short("copy_if", "scans", "copy_if, half"),
             "Sort a million ints": short("copy and sort", "sorts", "sort")}
    old, new = saved(), saved("cuda-newest")
    table = [["Call", *map(heading, [old, new, *map(saved, HOSTS)])]]
    table += [[name, *(gain_text(run.row(*on_cuda)) for run in (old, new)),
               *(gain_text(saved(system).row(*on_host)) for system in HOSTS)]
              for name, (on_cuda, on_host) in calls.items()]
    return markdown(table)


def host_algorithms() -> str:
    cases = {"scans": ["inclusive_scan", "inclusive_scan_by_key", "reduce", "reduce_by_key, groups of 10", "copy_if, half"],
             "sorts": ["sort"]}
    runs = [saved(name) for name in HOSTS]
    return markdown([["30 million elements", *map(heading, runs)],
                     *([case, *(gain_text(run.row(group, case, "30 million")) for run in runs)]
                       for group in cases for case in cases[group])])


def bandwidth() -> str:
    old, new = saved(), saved("cuda-newest")
    cases = ["fill, int8", "fill, float", "transform, int8", "transform, float", "find, int8", "max_element, float"]
    table = [[f"{place(old)}, GB/s on 1 GiB", "thrust_ext", f"Stock {old.cccl}", f"Stock {new.cccl}", "Memset or copy", "Share of the peak"]]
    for case in cases:
        row = old.row("summary", case)
        newest = new.row("summary", case).speeds["stock"] if new.machine == old.machine else None
        speeds = [row.speeds["thrust_ext"], row.speeds["stock"], newest, row.speeds["baseline"]]
        table.append([case, *map(speed_text, speeds), peak_text(row, old.peak)])
    return markdown(table)


def views() -> str:
    run = saved()
    rows = [run.row("view fill", "1-byte", "rows 1921 of 2048"), run.row("view fill", "4-byte", "rows 64 of 128"),
            run.row("view fill", "4-byte", "512³ face x=0"), run.row("batch", "1000 spans")]
    names = {"thrust_ext": "thrust_ext", "memset": "CUDA's memsets", "naive": "One element a thread"}
    return markdown([[f"{place(run)}, GB/s of a fill", *names.values()],
                     *([f"{row.case}, {row.size}", *(speed_text(row.speeds.get(name)) for name in names)] for row in rows)])


def distributed() -> str:
    calls = {"fill": "fill", "transform of two": "transform", "reduce": "reduce"}
    run = saved()
    return markdown([[f"{place(run)}, against one plain range", *calls.values()],
                     *([name, *(ratio_text(run.row("distributed", call + suffix), "flat") + "×" for call in calls)]
                       for name, suffix in (("8 segments", ", 8 segments"), ("2 ranks", " on 2 MPI ranks")))])


BLOCKS = {block.__name__: block for block in (programs, scope, cuda_sorts, transfers, worst, losses, gains,
                                              host_algorithms, bandwidth, views, distributed)}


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

    draw_charts(saved(), saved("cuda-newest"), ROOT / "docs")
    return 0


if __name__ == "__main__":
    sys.exit(main())
