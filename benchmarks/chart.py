"""The races as one picture."""

from collections.abc import Sequence
from pathlib import Path


def draw(ratios: Sequence[tuple[str, float]], path: Path) -> None:
    """Each bar is a peer's time over ours, on a logarithmic scale."""
    import matplotlib

    matplotlib.use("agg")
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(9, 1 + 0.3 * len(ratios)), layout="constrained")
    labels, values = zip(*reversed(ratios))
    colours = ["#2a7f62" if value >= 1 else "#c8553d" for value in values]
    bars = axes.barh(labels, [value - 1 for value in values], left=1, color=colours)
    axes.bar_label(
        bars, [f"{value:.2g}×" if value < 10 else f"{value:.0f}×" for value in values], padding=3
    )
    axes.set(xscale="log", xlim=(min(values) / 3, max(values) * 2))
    axes.set_xlabel("the peer's time over ours (right of 1: we are faster)")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(y=0.01)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
    figure.savefig(path, dpi=110)
