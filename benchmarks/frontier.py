"""Sum up the output of `benchmarks.peers`, and plot accuracy against instructions and flash."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

COSTS = ("m0_instructions", "m4_instructions", "m0_flash", "m0_ram")
OURS, PEERS, DESKTOP = "#0b6bcb", "#c2570c", "#666666"


def means(path: Path) -> pl.DataFrame:
    """A row for each contender. Costs are geometric means over the tasks."""
    by_contender = pl.read_csv(path).group_by("contender", maintain_order=True)
    return by_contender.agg(pl.col("accuracy").mean().round(3), pl.col(*COSTS).log().mean().exp().round().cast(int))


def draw(axes: Axes, rows: pl.DataFrame, cost: str) -> None:
    def named(pattern: str) -> pl.DataFrame:
        return rows.filter(pl.col("contender").str.contains(pattern))

    ours = named("^compact").sort(cost)
    axes.plot(ours[cost], ours["accuracy"], "o-", color=OURS, label="motelet, by budget")
    for row in named("^compact$").iter_rows(named=True):
        axes.annotate("default", (row[cost], row["accuracy"]), (7, 0), textcoords="offset points", color=OURS)
    for pattern, marker, label in (("forest", "^", "emlearn forests"), ("net", "s", "emlearn networks")):
        axes.plot(named(pattern)[cost], named(pattern)["accuracy"], marker, color=PEERS, label=label)
    for accuracy in named("minirocket")["accuracy"]:
        axes.axhline(accuracy, color=DESKTOP, linestyle="--", linewidth=1, label="MiniROCKET (desktop only)")
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=Path, help="the CSV that benchmarks.peers printed")
    parser.add_argument("picture", type=Path, help="an .svg or .png to write")
    args = parser.parse_args()
    rows = means(args.figures)
    print(rows.write_csv(), end="")

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "frontier"})
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.7), sharey=True, layout="constrained")
    draw(left, rows, "m0_instructions")
    draw(right, rows, "m0_flash")
    left.set(xlabel="Instructions a decision, on an emulated Cortex-M0", ylabel="Accuracy on unseen wearers")
    right.set(xlabel="Flash, in bytes")
    figure.legend(*left.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(args.picture, metadata={"Date": None})


if __name__ == "__main__":
    main()
