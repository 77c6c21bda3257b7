"""Draws the manual's two charts of fills on CUDA."""

from pathlib import Path

from matplotlib import pyplot, rcParams
from report import Row, Run, groups

UNITS = {"KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
LINES = {"thrust_ext": "#0072B2", "old": "#E69F00", "new": "#D55E00", "baseline": "#444444"}


def size_bytes(row: Row) -> int:
    number, unit = row.size.split()
    return int(number) * UNITS[unit]


def series(rows: list[Row], old: Run, new: Run) -> list[tuple[str, str, list[float]]]:
    """The label, colour and speeds of each line. Speeds from another card are left out."""
    newest = [new.row(row.group, row.case, row.size).speeds["stock"] for row in rows]
    return [("thrust_ext", LINES["thrust_ext"], [row.speeds["thrust_ext"] for row in rows]),
            (f"stock Thrust {old.cccl}", LINES["old"], [row.speeds["stock"] for row in rows]),
            *([(f"stock Thrust {new.cccl}", LINES["new"], newest)] if new.machine == old.machine else []),
            ("cudaMemsetAsync", LINES["baseline"], [row.speeds["baseline"] for row in rows])]


def draw_charts(old: Run, new: Run, directory: Path) -> None:
    rcParams.update({"svg.hashsalt": "thrust_ext", "svg.fonttype": "none", "axes.spines.top": False,
                     "axes.spines.right": False})
    card = old.machine.removeprefix("CUDA on ")

    def save(name: str, title: str) -> None:
        pyplot.suptitle(title)
        pyplot.figlegend(*pyplot.gca().get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
        pyplot.savefig(directory / name, metadata={"Date": None})

    rows = [row for row in groups(old)["fill"] if "+" not in row.case or row.case == "1-byte +1"]
    *bars, baseline = series(rows, old, new)
    _, axes = pyplot.subplots(figsize=(9, 3.8), layout="constrained")
    for place, (label, colour, speeds) in enumerate(bars):
        axes.bar([i + 0.27 * (place - (len(bars) - 1) / 2) for i in range(len(rows))], speeds, 0.27, label=label, color=colour)
    axes.plot(baseline[2], "--", label=baseline[0], color=baseline[1])
    axes.set_xticks(range(len(rows)), [row.case.replace("-byte", "").replace(" +1", "\nunaligned") for row in rows])
    axes.set(xlabel="bytes in an element", ylabel="GB/s")
    save("by-element.svg", f"thrust::fill of 1 GiB on an {card}")

    _, panels = pyplot.subplots(1, 3, figsize=(9, 3.6), sharey=True, layout="constrained")
    for axes, case in zip(panels, ["1-byte", "3-byte", "4-byte"]):
        rows = sorted((row for row in old.rows if row.group in ("fill", "fill, by size") and row.case == case), key=size_bytes)
        for label, colour, speeds in series(rows, old, new):
            axes.plot([size_bytes(row) for row in rows], speeds, "--" if colour == LINES["baseline"] else ".-",
                      label=label, color=colour, linewidth=4 if label == "thrust_ext" else 1.3)  # Shows under a tie.
        axes.set(xscale="log", title=f"{case} elements")
        axes.set_xticks([2**12, 2**20, 2**26, 10 * 2**30], ["4 KiB", "1 MiB", "64 MiB", "10 GiB"])
        axes.minorticks_off()
    panels[0].set_ylabel("GB/s")
    save("by-size.svg", f"thrust::fill by the size of the range on an {card}")
