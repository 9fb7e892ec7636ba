"""Drawing figures at the user's width and font size, with nothing clipped or overlapping.

Legends and long labels wrap first. If that is not enough, the figure is drawn again with everything
on it smaller, step by step.
"""

import textwrap
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from cdd_experiments.reporting.crowding import crowding, hides_the_data
from cdd_experiments.reporting.looks import Look
from cdd_experiments.reporting.presentation import PAGE, STYLE

_STEP = 0.88
# Most journals refuse smaller text, in points.
_LEGIBLE = 5
_FONTS = [
    *("font.size", "axes.titlesize", "axes.labelsize", "xtick.labelsize", "ytick.labelsize"),
    *("legend.fontsize", "legend.title_fontsize", "figure.titlesize", "figure.labelsize"),
]
_GAPS = [
    *("axes.titlepad", "axes.labelpad", "xtick.major.pad", "ytick.major.pad"),
    *("xtick.major.size", "ytick.major.size", "xtick.minor.size", "ytick.minor.size"),
]


def fitted(
    plot: Callable[[], Mapping[str, Figure]], look: Look
) -> Iterator[tuple[str, Figure, str]]:
    """Yields each figure's name, the figure, and a caution if it has one.

    Matplotlib reads some settings only on saving, so save each figure before taking the next.
    """
    with matplotlib.rc_context(look.settings()):
        if look.is_ours:
            yield from ((name, figure, "") for name, figure in plot().items())
            return
        # The figures are sized for our own font, so they grow and shrink with the style's.
        zoom = max(_points("xtick.labelsize"), _points("ytick.labelsize")) / STYLE["font.size"]
        # `in_a_column` reads the width from here, in inches at our own font size.
        room: dict[Any, Any] = {"figure.figsize": (look.width / zoom if look.width else PAGE, 4.8)}
        done: set[str] = set()
        scale, pending = 1.0, True
        while pending:
            with matplotlib.rc_context(_scaled_settings(scale) | room):
                figures = plot()
                for name in [name for name in figures if name not in done]:
                    figure = figures[name]
                    width = look.width or zoom * figure.get_figwidth()
                    if (caution := _fit(figure, width, zoom, scale)) is not None:
                        done.add(name)
                        yield name, figure, caution
            scale, pending = scale * _STEP, len(done) < len(figures)


def _fit(figure: Figure, width: float, zoom: float, scale: float) -> str | None:
    """Returns a caution, or "" if none is needed, or None if the figure needs a smaller scale."""
    # At a squeeze of 1, the text takes the same share of the width as in our own style.
    squeeze = zoom * scale * figure.get_figwidth() / width
    # A diagram's labels must stay inside its shapes, so only its own proportions will do.
    if squeeze > 1.01 and not any(axes.axison for axes in figure.axes):
        return None
    height = figure.get_figheight() * zoom * scale
    pictures = all(axes.get_aspect() != "auto" for axes in figure.axes if _is_panel(axes))
    # Pictures keep their shape, while a narrower chart still needs its height for its labels.
    figure.set_size_inches(width, height / squeeze if pictures or squeeze < 1 else height)
    # Letters are a little wider or narrower at another resolution.
    if (dpi := matplotlib.rcParams["savefig.dpi"]) != "figure":
        figure.set_dpi(dpi)
    _scale_artists(figure, zoom * scale, scale)
    _wrap(figure)
    if problem := crowding(figure):
        _wrap_panel_titles(figure)
        problem = crowding(figure)
    # If text collides with this much room to spare, smaller text will not help.
    if problem and squeeze > 0.7:
        return None
    if squeeze > 1.01 and not pictures and hides_the_data(figure):
        return None
    # Saving would lay the figure out again, and could move what has just been checked.
    figure.set_layout_engine("none")
    if problem:
        return f"is crowded: {problem}."
    if scale < 1 and (size := _points("xtick.labelsize")) < _LEGIBLE:
        return f"fits {width:.3g} inches only with text of {size:.1f} pt; give it more width."
    return ""


def _is_panel(axes: Axes) -> bool:
    return axes.has_data() and axes.get_label() != "<colorbar>"


def _points(key: Any) -> float:
    return FontProperties(size=matplotlib.rcParams[key]).get_size_in_points()


def _scaled_settings(scale: float) -> dict[Any, Any]:
    settings: Any = matplotlib.rcParams
    return {
        key: settings[key] * scale for key in _FONTS + _GAPS if isinstance(settings[key], float)
    }


def _scale_artists(figure: Figure, text_scale: float, line_scale: float) -> None:
    """Scales what a figure's code may have sized for itself, which no setting reaches."""
    from_settings = set(map(_points, _FONTS))
    for text in set(figure.findobj(Text)):
        if (size := text.get_fontproperties().get_size_in_points()) not in from_settings:
            text.set_fontsize(size * text_scale)
    ticks = {line for axes in figure.axes for line in axes.xaxis.findobj() + axes.yaxis.findobj()}
    for line in set(figure.findobj(Line2D)):
        line.set_linewidth(line.get_linewidth() * line_scale)
        line.set_markeredgewidth(line.get_markeredgewidth() * line_scale)
        if line not in ticks:
            line.set_markersize(line.get_markersize() * line_scale)
    for artist in {*figure.findobj(Patch), *figure.findobj(LineCollection)}:
        artist.set_linewidth(artist.get_linewidth() * line_scale)  # type: ignore[attr-defined]


def _break_lines(text: Text, room: float) -> None:
    """Breaks a text that is wider than `room` pixels, unless that takes many lines."""
    # Matplotlib's own wrapping changes when the saved figure is cropped.
    lines, excess = text.get_text().splitlines(), text.get_window_extent().width / room
    if 1 < excess < 3:
        letters = max(int(max(map(len, lines)) / excess), 1)
        text.set_text("\n".join(textwrap.fill(x, letters, break_long_words=False) for x in lines))


def _wrap_panel_titles(figure: Figure) -> None:
    for axes in figure.axes:
        for text in axes.title, axes.xaxis.label:
            _break_lines(text, axes.bbox.width)


def _wrap(figure: Figure) -> None:
    """Breaks the titles, and the legends above and below the panels, into more lines."""
    for part in figure, *figure.subfigs:
        for text in part.texts:
            _break_lines(text, 0.94 * part.get_window_extent().width)
    handles = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    for legend in list(figure.legends):
        labels = [text.get_text() for text in legend.get_texts()]
        box = legend.get_window_extent()
        if box.width <= 0.97 * figure.bbox.width or not handles.keys() >= set(labels):
            continue
        side = "upper" if box.y0 + box.y1 > figure.bbox.height else "lower"
        options: dict[str, Any] = {
            "loc": f"outside {side} center",
            "markerscale": legend.markerscale,
        }
        for columns in range(min(len(labels), 5), 0, -1):
            legend.remove()
            legend = figure.legend([handles[x] for x in labels], labels, ncols=columns, **options)
            if legend.get_window_extent().width <= 0.97 * figure.bbox.width:
                break
