#!/usr/bin/env python3
"""Prints the benchmark's JSON as tables, and can save it without what identifies the machine."""

import argparse
import itertools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

OWN_FIELDS = {"name", "run_name", "run_type", "family_index", "per_family_instance_index", "repetitions",
              "repetition_index", "threads", "iterations", "real_time", "cpu_time", "time_unit"}
LOSE = "lose "
MIN_RATIO = 0.95
MAX_EXTRA_NANOSECONDS = 2
BASELINES = ["flat", "memset", "naive", "stock"]


@dataclass
class Row:
    group: str
    case: str
    size: str
    speeds: dict[str, float]  # GB/s of each contender; in the suite that tries to make us lose, nanoseconds a call


@dataclass
class Run:
    machine: str
    cccl: str
    rows: list[Row]


def load(*paths: Path) -> Run:
    """Google Benchmark leaves a file empty when its filter matches nothing."""
    files: list[dict[str, Any]] = [json.loads(text) for text in map(Path.read_text, paths) if text]
    if not files:
        raise SystemExit("No row was measured.")
    rows = []
    for entry in itertools.chain(*(file["benchmarks"] for file in files)):
        if entry.get("error_occurred"):
            raise SystemExit(f"{entry['name']}: {entry['error_message']}")
        group, case, size = entry["name"].split("/")[:3]
        rows.append(Row(group, case, size, {k: v for k, v in entry.items() if k not in OWN_FIELDS}))
    return Run(files[0]["context"]["machine"], files[0]["context"]["cccl"], rows)


def save(run: Run, path: Path) -> None:
    entries = (json.dumps({"name": f"{row.group}/{row.case}/{row.size}",
                           **{name: float(f"{speed:.4g}") for name, speed in row.speeds.items()}})
               for row in run.rows)
    context = json.dumps({"machine": run.machine, "cccl": run.cccl})
    path.write_text(f'{{"context": {context}, "benchmarks": [\n' + ",\n".join(entries) + "\n]}\n")


def speed_text(speed: float | None) -> str:
    if speed is None:
        return ""
    return f"{speed:.0f}" if speed >= 100 else f"{speed:.3g}"


def ratio_text(row: Row, other: str) -> str:
    return f"{row.speeds['thrust_ext'] / row.speeds[other]:.2f}" if other in row.speeds else ""


def markdown(table: list[list[str]]) -> str:
    """The first line is the header. Columns that are empty below it are dropped."""
    columns = [column for column in zip(*table) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    lines = [[cell.rjust(width) if i else cell.ljust(width) for i, (cell, width) in enumerate(zip(line, widths))]
             for line in zip(*columns)]
    lines.insert(1, ["-" * (width - 1) + (":" if i else "-") for i, width in enumerate(widths)])
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def groups(run: Run) -> dict[str, list[Row]]:
    order = list(dict.fromkeys(row.group for row in run.rows if not row.group.startswith(LOSE)))
    return {name: [row for row in run.rows if row.group == name] for name in order}


def group_table(name: str, rows: list[Row]) -> str:
    contenders = list(dict.fromkeys(itertools.chain(["thrust_ext", "stock", "ceiling"], *(r.speeds for r in rows))))
    table = [[name, "size", *contenders, "of ceiling", *(f"× {each}" for each in BASELINES)]]
    for row in rows:
        table.append([row.case, row.size, *(speed_text(row.speeds.get(each)) for each in contenders),
                      *(ratio_text(row, each) for each in ["ceiling", *BASELINES])])
    return markdown(table)


def duel_ratio(row: Row) -> float:
    return row.speeds["stock"] / row.speeds["thrust_ext"]


def is_tiny_tie(row: Row) -> bool:
    return duel_ratio(row) < MIN_RATIO and row.speeds["thrust_ext"] - row.speeds["stock"] <= MAX_EXTRA_NANOSECONDS


def worst_duels(run: Run, shown: int) -> str:
    """The worst rows first. Those that trail by no more than a tiny call may are counted, and not listed."""
    duels = [row for row in run.rows if row.group.startswith(LOSE)]
    ranked = sorted((row for row in duels if not is_tiny_tie(row)), key=duel_ratio)
    table = [["worst first", "size", "flags", "thrust_ext ns", "stock ns", "× stock"]]
    table += [[row.case, row.size, row.group.removeprefix(LOSE), speed_text(row.speeds["thrust_ext"]),
               speed_text(row.speeds["stock"]), f"{duel_ratio(row):.2f}"] for row in ranked[:shown]]
    lost = sum(duel_ratio(row) < MIN_RATIO for row in ranked)
    won = sum(duel_ratio(row) >= 1.15 for row in ranked)
    return (f"{markdown(table)}\n\nOf {len(duels)} rows, {won} gain 15% or more and {lost} are under {MIN_RATIO} of stock. "
            f"{len(duels) - len(ranked)} more are under it by at most {MAX_EXTRA_NANOSECONDS} ns.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, nargs="+")
    parser.add_argument("--save", type=Path, metavar="FILE", help="where to write the condensed JSON")
    parser.add_argument("--worst", type=int, default=25, metavar="N", help="how many of the worst rows to print")
    arguments = parser.parse_args()
    run = load(*arguments.json)
    if arguments.save:
        save(run, arguments.save)
    # The headline groups, whose names have no qualifier, come last, and "fill" stays on the screen.
    order = sorted(groups(run).items(), key=lambda group: (group[0] == "fill", "," not in group[0]))
    for name, rows in order:
        print("\n" + group_table(name, rows))
    if order:
        print("\nThe speeds above are GB/s read plus written.")
    if any(row.group.startswith(LOSE) for row in run.rows):
        print("\n" + worst_duels(run, arguments.worst))
    print(f"\n{run.machine}, CCCL {run.cccl}.")


if __name__ == "__main__":
    main()
