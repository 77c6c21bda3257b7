#!/usr/bin/env python3
"""Turns the runs saved in perf/results into the tables of docs/performance.md and its two charts."""

import argparse
import re
import sys
from pathlib import Path

from report import Row, Run, group_table, groups, load, markdown, ratio_text, speed_text, time_unit, worst_duels

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/performance.md"
WORST_ROWS = 6
UNITS = {"KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
LINES = {"thrust_ext": "#0072B2", "old": "#E69F00", "new": "#D55E00", "ceiling": "#444444"}


def find(run: Run, like: Row) -> Row:
    return next(row for row in run.rows if (row.group, row.case, row.size) == (like.group, like.case, like.size))


def paired_table(name: str, old: Run, new: Run) -> str:
    """Each ratio is from one run: thrust_ext is measured again beside the newer stock."""
    table = [[name, "size", "thrust_ext", f"stock {old.cccl}", f"stock {new.cccl}", "ceiling", "of ceiling",
              f"× {old.cccl}", f"× {new.cccl}"]]
    for row in groups(old)[name]:
        newer = find(new, row)
        speeds = [row.speeds["thrust_ext"], row.speeds["stock"], newer.speeds["stock"], row.speeds.get("ceiling")]
        table.append([row.case, row.size, *map(speed_text, speeds), ratio_text(row, "ceiling"),
                      ratio_text(row, "stock"), ratio_text(newer, "stock")])
    return markdown(table)


def tables(old: Run, new: Run | None = None) -> str:
    sections = [f"{old.machine}."]
    for run in filter(None, (old, new)):
        sections.append(f"Against CCCL {run.cccl}, the suite that tries to make us lose:\n\n{worst_duels(run, WORST_ROWS)}")
    for name, rows in groups(old).items():
        newer = groups(new).get(name) if new else None
        is_plain = all("stock" in row.speeds and len(row.speeds) <= 3 for row in rows)
        if new and newer and time_unit(name):
            table = "\n\n".join(f"Against CCCL {run.cccl}:\n\n{group_table(name, groups(run)[name])}" for run in (old, new))
        else:
            table = paired_table(name, old, new) if new and newer and is_plain else group_table(name, rows)
        is_headline = name in ("programs", "fill", "transform")
        sections.append(table if is_headline else f"<details><summary>{name}</summary>\n\n{table}\n\n</details>")
    return "\n\n".join(sections)


def runs_of(system: str) -> list[Run]:
    """Against the toolkit's CCCL, and against the newest where that was run."""
    paths = [ROOT / f"perf/results/{system}{suffix}.json" for suffix in ("", "-newest")]
    return [load(path) for path in paths if path.exists()]


def page_with_tables(page: str) -> str:
    return re.sub(r"(<!-- (\w+) -->\n).*?(<!-- end -->)",
                  lambda match: f"{match[1]}{tables(*runs_of(match[2]))}\n{match[3]}", page, flags=re.DOTALL)


def size_bytes(row: Row) -> int:
    number, unit = row.size.split()
    return int(number) * UNITS[unit]


def series(rows: list[Row], old: Run, new: Run) -> list[tuple[str, str, list[float]]]:
    """The label, colour and speeds of each line."""
    return [("thrust_ext", LINES["thrust_ext"], [row.speeds["thrust_ext"] for row in rows]),
            (f"stock Thrust {old.cccl}", LINES["old"], [row.speeds["stock"] for row in rows]),
            (f"stock Thrust {new.cccl}", LINES["new"], [find(new, row).speeds["stock"] for row in rows]),
            ("cudaMemsetAsync", LINES["ceiling"], [row.speeds["ceiling"] for row in rows])]


def draw_charts(old: Run, new: Run) -> None:
    from matplotlib import pyplot, rcParams  # Only drawing needs it.

    rcParams.update({"svg.hashsalt": "thrust_ext", "svg.fonttype": "none", "axes.spines.top": False,
                     "axes.spines.right": False})
    card = old.machine.removeprefix("CUDA on ")

    def save(name: str, title: str) -> None:
        pyplot.suptitle(title)
        pyplot.figlegend(*pyplot.gca().get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
        pyplot.savefig(ROOT / "docs" / name, metadata={"Date": None})

    rows = [row for row in groups(old)["fill"] if "+" not in row.case or row.case == "1-byte +1"]
    *bars, ceiling = series(rows, old, new)
    _, axes = pyplot.subplots(figsize=(9, 3.8), layout="constrained")
    for place, (label, colour, speeds) in enumerate(bars):
        axes.bar([i + 0.27 * (place - 1) for i in range(len(rows))], speeds, 0.27, label=label, color=colour)
    axes.plot(ceiling[2], "--", label=ceiling[0], color=ceiling[1])
    axes.set_xticks(range(len(rows)), [row.case.replace("-byte", "").replace(" +1", "\nunaligned") for row in rows])
    axes.set(xlabel="bytes in an element", ylabel="GB/s")
    save("by-element.svg", f"thrust::fill of 1 GiB on an {card}")

    _, panels = pyplot.subplots(1, 3, figsize=(9, 3.6), sharey=True, layout="constrained")
    for axes, case in zip(panels, ["1-byte", "3-byte", "4-byte"]):
        rows = sorted((row for row in old.rows if row.group in ("fill", "fill, by size") and row.case == case), key=size_bytes)
        for label, colour, speeds in series(rows, old, new):
            axes.plot([size_bytes(row) for row in rows], speeds, "--" if colour == LINES["ceiling"] else ".-",
                      label=label, color=colour, linewidth=4 if label == "thrust_ext" else 1.3)  # Shows under a tie.
        axes.set(xscale="log", title=f"{case} elements")
        axes.set_xticks([2**12, 2**20, 2**26, 10 * 2**30], ["4 KiB", "1 MiB", "64 MiB", "10 GiB"])
        axes.minorticks_off()
    panels[0].set_ylabel("GB/s")
    save("by-size.svg", f"thrust::fill by the size of the range on an {card}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only check that the tables are current")
    page = PAGE.read_text()
    if parser.parse_args().check:
        if page_with_tables(page) != page:
            print("docs/performance.md does not match perf/results; run perf/publish.py")
            return 1
        return 0
    PAGE.write_text(page_with_tables(page))
    draw_charts(*runs_of("cuda"))
    return 0


if __name__ == "__main__":
    sys.exit(main())
