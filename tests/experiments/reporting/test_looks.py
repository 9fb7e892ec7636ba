import io

import matplotlib
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from PIL import Image

from cdd_experiments.experiment import UsageError
from cdd_experiments.reporting.crowding import crowding
from cdd_experiments.reporting.fitting import fitted
from cdd_experiments.reporting.looks import Look
from cdd_experiments.reporting.presentation import COLOURS, PAGE, STYLE


def chart(ticks=3, width=PAGE):
    figure = Figure(figsize=(width, 2))
    axes = figure.subplots()
    for colour in COLOURS[:4]:
        axes.plot([0, ticks - 1], [0, 1], color=colour, label=f"from $5 to $_6 in {colour}")
    axes.set_xticks(range(ticks), [f"tick {place:02}" for place in range(ticks)])
    figure.legend(loc="outside upper center", ncols=4)
    return figure


def saved(figure):
    figure.savefig(file := io.BytesIO())
    return Image.open(file)


def test_a_style_sets_fonts_colours_and_resolution_but_text_stays_text(tmp_path):
    (tmp_path / "rc").write_text(
        "font.size: 12\nsavefig.dpi: 40\naxes.prop_cycle: cycler(color=['ff0000'])\n"
        "text.usetex: True\ntext.parse_math: True\nbackend: TkAgg\n"
    )
    look = Look.of(["ggplot", str(tmp_path / "rc")], None, [])
    found = []
    for _, figure, caution in fitted(lambda: {"chart": chart()}, look):
        (axes,), label = figure.axes, figure.legends[0].get_texts()[0]
        found += [caution, label.get_fontsize(), to_hex(axes.lines[0].get_color())]
        found += [to_hex(axes.get_facecolor()), label.get_parse_math() or label.get_usetex()]
        assert saved(figure).width == pytest.approx(40 * PAGE * 12 / 8, rel=0.03)
    assert found == ["", 12, "#ff0000", "#e5e5e5", False]


@pytest.mark.parametrize(("ticks", "smaller", "warned"), [(3, False, False), (11, True, True)])
def test_a_figure_wraps_and_then_shrinks_to_fit_a_column(ticks, smaller, warned):
    with matplotlib.rc_context(STYLE):
        assert crowding(chart(ticks, width=3.4)) == "some text runs over the edge"
    figures = fitted(lambda: {"chart": chart(ticks)}, Look({"font.size": 5.5}, width=3.4))
    _, figure, caution = next(figures)
    assert 3.2 <= saved(figure).width / STYLE["savefig.dpi"] <= 3.4
    boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    assert boxes[0].x1 < boxes[1].x0
    assert (figure.axes[0].get_xticklabels()[0].get_fontsize() < 5.5) == smaller
    assert ("give it more width" in caution) == warned
    assert list(figures) == []


def test_matplotlibs_default_is_a_style():
    assert Look.of(["default"], None, []).settings()["font.size"] == 10


def test_a_file_in_a_format_not_asked_for_is_not_left_stale(tmp_path):
    (tmp_path / "chart.svg").touch()
    files = Look(formats=[]).files(tmp_path, "chart")
    assert [path.name for path in files] == ["chart.png", "chart.svg"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [(None, "neither a file nor"), ("font.size: big", "big")],
)
def test_a_bad_style_is_named(tmp_path, contents, message):
    if contents:
        (tmp_path / "rc").write_text(contents)
    with pytest.raises(UsageError, match=message):
        Look.of([str(tmp_path / "rc")], None, [])
