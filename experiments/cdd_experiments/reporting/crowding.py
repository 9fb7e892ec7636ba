"""Whether a figure's text has room."""

import warnings
from collections.abc import Iterator

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

# A line's box is taller than its letters, so boxes may overlap by this share of the font's size.
_LEADING = 0.15
# A panel narrower than this many times the font's size shows too little.
_NARROWEST = 4
# The share of the width that the labels must leave for the panels.
_LEAST_FOR_PANELS = 0.4


def crowding(figure: Figure) -> str:
    """Lays a figure out, and returns the first thing that does not fit, or "" if all does."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "constrained_layout not applied")
        try:
            figure.draw_without_rendering()
        except UserWarning:
            return "the labels leave no room for the panels"
    margins = 2 * matplotlib.rcParams["savefig.pad_inches"]
    if figure.get_tightbbox().width + margins > figure.get_figwidth():
        return "some text runs over the edge"
    for axes in figure.axes:
        size = axes.xaxis.label.get_fontproperties().get_size_in_points() * figure.dpi / 72
        if axes.get_label() != "<colorbar>" and axes.bbox.width < _NARROWEST * size:
            return "a panel is too narrow"
        legend = axes.get_legend()
        if legend and legend.get_window_extent().width > 1.5 * axes.bbox.width:
            return "a legend is much wider than its panel"
    return _collision(figure)


def hides_the_data(figure: Figure) -> bool:
    """Returns whether labels take most of the width, or a legend lies on a curve."""
    places = np.linspace(0, figure.bbox.width, 200)
    inside = [(axes.bbox.x0 <= places) & (places <= axes.bbox.x1) for axes in figure.axes]
    return np.any(inside, axis=0).mean() < _LEAST_FOR_PANELS or any(
        line.get_transform()
        .transform_path(line.get_path())
        .intersects_bbox(legend.get_window_extent(), filled=False)
        for axes in figure.axes
        if (legend := axes.get_legend())
        for line in axes.lines
    )


def _collision(figure: Figure) -> str:
    hidden = {text for axes in figure.axes for text in _undrawn(axes)}
    texts = [
        text
        for text in dict.fromkeys(figure.findobj(Text))
        if text.get_visible() and text.get_text().strip() and text not in hidden
    ]
    boxes = np.array([_letters(text, figure.dpi) for text in texts]).reshape(-1, 4)
    before = (boxes[:, None, :2] < boxes[None, :, 2:]).all(axis=2)
    pairs = np.argwhere(np.triu(before & before.T, 1))
    if not len(pairs):
        return ""
    first, second = (texts[index].get_text() for index in pairs[0])
    return f"{first!r} overlaps {second!r}"


def _letters(text: Text, dpi: float) -> np.ndarray:
    """Returns a text's box, less its leading and with half a space at each end."""
    margin = _LEADING * text.get_fontproperties().get_size_in_points() * dpi / 72
    sign = 1 if text.get_rotation() == 90 else -1
    return Text.get_window_extent(text).extents + sign * margin * np.array([1, -1, -1, 1])


def _undrawn(axes: Axes) -> Iterator[Text]:
    """Yields the labels that Matplotlib keeps, and calls visible, but does not draw."""
    for axis in axes.xaxis, axes.yaxis:
        low, high = sorted(axis.get_view_interval())
        slack = 1e-9 * (high - low)
        drawn = {
            label
            for tick in [*axis.get_major_ticks(), *axis.get_minor_ticks()]
            if low - slack <= tick.get_loc() <= high + slack
            for label in (tick.label1, tick.label2)
        } | {axis.label, axis.get_offset_text()}
        shown = axes.axison and axes.get_visible() and axis.get_visible()
        yield from (text for text in axis.findobj(Text) if not shown or text not in drawn)
