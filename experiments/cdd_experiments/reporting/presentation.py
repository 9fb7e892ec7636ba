"""One style for every figure and table."""

from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib
from cycler import cycler

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
_PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
# Matplotlib looks these up in the style's cycle, so figures take the user's colours.
COLOURS = [f"C{index}" for index in range(len(_PALETTE))]
# The width of a page's text, in inches. A figure this wide prints its fonts at their stated size.
PAGE = 7.2
# The width of one of a journal's two columns.
COLUMN = 3.4
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=_PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "figure.constrained_layout.use": True,
    "figure.figsize": (6.4, 4.8),
    "figure.labelsize": "medium",
    "figure.titlesize": 9,
    "font.size": 8,
    "image.cmap": "cividis",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.bbox": "tight",
    "savefig.dpi": 180,
    # With a fixed salt, redrawing leaves an SVG file unchanged.
    "svg.hashsalt": "cdd",
    "text.parse_math": False,
}


def in_a_column() -> bool:
    """Returns whether the user wants figures so narrow that panels should be stacked."""
    return matplotlib.rcParams["figure.figsize"][0] < (COLUMN + PAGE) / 2


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([str(cell).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def picture(name: str, caption: str) -> str:
    """Returns the Markdown that shows one of a run's figures on its page."""
    return f"![{name}]({name}.png)\n\n{caption}".strip()


def listed(items: Iterable[str]) -> str:
    """Joins words as in "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def span(values: Iterable[float], form: str = ".2f") -> str:
    """Returns "least to greatest", or one number if both are written alike."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(format(ordered[end], form) for end in (0, -1)))


def duration(seconds: float) -> str:
    if seconds >= 999.5:
        return f"{seconds:,.0f} s"
    return f"{1e3 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
