#!/usr/bin/env python3
"""Prints the benchmark's JSON as tables, and can save it without what identifies the machine."""

import argparse
import itertools
import json
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

OWN_FIELDS = {"name", "run_name", "run_type", "family_index", "per_family_instance_index", "repetitions",
              "repetition_index", "threads", "iterations", "real_time", "cpu_time", "time_unit", "label"}
LOSE = "lose "
MIN_RATIO = 0.95
MIN_GAIN = 1.15
# Beyond what stock shows against itself, a call may lose a tenth, or if it is short this many nanoseconds.
MAX_LOSS = 0.1
MAX_SHORT_LOSS = 20
RIVALS = ["baseline", "flat", "memset", "naive", "std", "stock"]


@dataclass
class Row:
    group: str
    case: str
    size: str
    speeds: dict[str, float]  # GB/s of each contender; milliseconds for programs, and nanoseconds for calls and duels
    path: str = ""  # What the trace shows of the call. A duel that is left to stock may have no speeds.


@dataclass
class Run:
    machine: str
    cccl: str
    peak: int  # GB/s that the card's memory allows, or 0
    commit: str  # Empty outside a checkout
    rows: list[Row]

    def row(self, group: str, case: str, size: str = "") -> Row:
        for row in self.rows:
            if (row.group, row.case) == (group, case) and size in ("", row.size):
                return row
        raise SystemExit(f"The run on {self.machine} has no row {group}/{case}/{size}.")


def load(*paths: Path) -> Run:
    """Google Benchmark leaves a file empty when its filter matches nothing."""
    files: list[dict[str, Any]] = [json.loads(text) for text in map(Path.read_text, paths) if text]
    context = next((file["context"] for file in files if "context" in file), {"machine": "This machine", "cccl": "as built"})
    rows = []
    for entry in itertools.chain(*(file["benchmarks"] for file in files)):
        if entry.get("error_occurred"):
            raise SystemExit(f"{entry['name']}: {entry['error_message']}")
        group, case, size = entry["name"].split("/")[:3]
        rows.append(Row(group, case, size, {k: v for k, v in entry.items() if k not in OWN_FIELDS}, entry.get("label", "")))
    if not rows:
        raise SystemExit("No row was measured.")
    return Run(context["machine"], context["cccl"], int(context.get("peak", 0)), context.get("commit", ""), rows)


def save(run: Run, path: Path) -> None:
    entries = (json.dumps({"name": f"{row.group}/{row.case}/{row.size}", "label": row.path,
                           **{name: float(f"{speed:.4g}") for name, speed in row.speeds.items()}})
               for row in run.rows)
    context = json.dumps({"machine": run.machine, "cccl": run.cccl, "peak": run.peak, "commit": run.commit})
    path.write_text(f'{{"context": {context}, "benchmarks": [\n' + ",\n".join(entries) + "\n]}\n")


def speed_text(speed: float | None) -> str:
    if speed is None:
        return ""
    return f"{speed:.0f}" if speed >= 100 else f"{speed:.3g}"


def ratio_text(row: Row, other: str) -> str:
    return f"{row.speeds['thrust_ext'] / row.speeds[other]:.2f}" if other in row.speeds else ""


def markdown(table: list[list[str]], text_columns: int = 1) -> str:
    """The first line is the header, and figures follow the text columns. Columns that are empty below it are dropped."""
    columns = [column for column in zip(*table) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    lines = [[cell.rjust(width) if i >= text_columns else cell.ljust(width) for i, (cell, width) in enumerate(zip(line, widths))]
             for line in zip(*columns)]
    lines.insert(1, ["-" * (width - 1) + (":" if i >= text_columns else "-") for i, width in enumerate(widths)])
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def groups(run: Run) -> dict[str, list[Row]]:
    order = list(dict.fromkeys(row.group for row in run.rows if not row.group.startswith(LOSE)))
    return {name: [row for row in run.rows if row.group == name] for name in order}


def time_unit(group: str) -> tuple[str, float] | None:
    """For a group whose figures are times or sizes: the unit to show, and how many saved units make one."""
    if group.startswith("memory"):
        return ("KiB", 1024)
    if group.startswith(("calls", "transfers", "vectors")):
        return ("µs", 1000)
    return ("ms", 1) if group == "programs" else None


def time_table(name: str, rows: list[Row], unit: str, scale: float) -> str:
    others = ["stock", "small_allocation", "pool", "nosync", "tenths"]
    table = [[f"{name} ({unit})", "size", "thrust_ext", *others, *(f"× {each}" for each in others)]]

    def gains(some: list[Row]) -> list[str]:
        return [f"{geometric_mean(row.speeds[each] / row.speeds['thrust_ext'] for row in some):.2f}"
                if each in some[0].speeds else "" for each in others]

    for size in dict.fromkeys(row.size for row in rows):
        sized = [row for row in rows if row.size == size]
        table += [[row.case, size, *(speed_text(row.speeds[each] / scale) if each in row.speeds else ""
                                     for each in ["thrust_ext", *others]), *gains([row])] for row in sized]
        if name == "programs":
            table.append(["geometric mean", size, "", *("" for _ in others), *gains(sized)])
    return markdown(table)


def peak_text(row: Row, peak: int) -> str:
    """Only for ranges that no cache holds."""
    return f"{row.speeds['thrust_ext'] / peak:.0%}" if peak and "GiB" in row.size else ""


def group_table(name: str, rows: list[Row], peak: int) -> str:
    if unit := time_unit(name):
        return time_table(name, rows, *unit)
    contenders = list(dict.fromkeys(itertools.chain(["thrust_ext", "stock", "baseline"], *(r.speeds for r in rows))))
    table = [[f"{name} (GB/s)", "size", "path", *contenders, "of peak", *(f"× {each}" for each in RIVALS)]]
    for row in rows:
        table.append([row.case, row.size, row.path, *(speed_text(row.speeds.get(each)) for each in contenders),
                      peak_text(row, peak), *(ratio_text(row, each) for each in RIVALS)])
    return markdown(table)


def duel_ratio(row: Row, contender: str = "thrust_ext") -> float:
    return row.speeds["stock"] / row.speeds[contender]


def duels(run: Run) -> list[Row]:
    return [row for row in run.rows if row.group.startswith(LOSE) and row.speeds]


def ratio_to_slower_stock(row: Row) -> float:
    """Stock and its twin run the same code, so only what trails both is more than noise or placement."""
    return max(row.speeds["stock"], row.speeds["twin"]) / row.speeds["thrust_ext"]


def is_outside_bound(row: Row) -> bool:
    stock = max(row.speeds["stock"], row.speeds["twin"])
    return row.speeds["thrust_ext"] - stock > (MAX_LOSS * row.speeds["thrust_ext"] if stock >= 1000 else MAX_SHORT_LOSS)


def count_under(rows: list[Row], contender: str) -> int:
    return sum(duel_ratio(row, contender) < MIN_RATIO for row in rows)


def worst_duels(run: Run, shown: int) -> str:
    rows = sorted(duels(run), key=lambda row: (not is_outside_bound(row), ratio_to_slower_stock(row)))
    table = [["worst first", "size", "condition", "path", "thrust_ext ns", "stock ns", "twin ns", "× the slower"]]
    table += [[row.case, row.size, row.group.removeprefix(LOSE), row.path,
               *(speed_text(row.speeds[each]) for each in ("thrust_ext", "stock", "twin")),
               f"{ratio_to_slower_stock(row):.2f}"] for row in rows[:shown]]
    return (f"{markdown(table)}\n\nOf {len(rows)} rows, {sum(duel_ratio(row) >= MIN_GAIN for row in rows)} gain 15% or more. "
            f"thrust_ext is under {MIN_RATIO} of stock in {count_under(rows, 'thrust_ext')}, "
            f"and stock's twin in {count_under(rows, 'twin')}. "
            f"{sum(map(is_outside_bound, rows))} lose more than {MAX_LOSS:.0%}, or {MAX_SHORT_LOSS} ns in a short call.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, nargs="+")
    parser.add_argument("--save", type=Path, metavar="FILE", help="where to write the condensed JSON")
    parser.add_argument("--commit", help="the commit that was measured, for the saved file")
    parser.add_argument("--worst", type=int, default=25, metavar="N", help="how many of the worst rows to print")
    arguments = parser.parse_args()
    run = load(*arguments.json)
    run.commit = arguments.commit or run.commit
    if arguments.save:
        save(run, arguments.save)
    peak = f", whose memory's peak is {run.peak} GB/s" if run.peak else ""
    print(f"\n{run.machine}{peak}. CCCL {run.cccl}.")
    print("GB/s are bytes read plus bytes written. The baseline is a bare memset or copy.")
    if duels(run):
        print("\n" + worst_duels(run, arguments.worst))
    for name, rows in sorted(groups(run).items(), key=lambda group: (group[0] == "summary", group[0] == "programs")):
        print("\n" + group_table(name, rows, run.peak))


if __name__ == "__main__":
    main()
