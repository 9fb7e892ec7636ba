"""The user's choice of style, width and file formats for the figures."""

import dataclasses
import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

import matplotlib
import matplotlib.style

from cdd_experiments.experiment import UsageError
from cdd_experiments.reporting.presentation import STYLE

Format = Literal["png", "pdf", "svg", "tiff"]
# Without a date, redrawing leaves a committed file unchanged.
_SAVING: dict[Format, dict[str, Any]] = {
    "png": {},
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
    "tiff": {"pil_kwargs": {"compression": "tiff_lzw"}},
}
_WHATEVER_THE_STYLE = {
    # Labels hold the user's own text, which must never be read as TeX.
    "axes.formatter.use_mathtext": False,
    "text.parse_math": False,
    "text.usetex": False,
    # The figures rely on this layout to make room for their legends.
    "figure.autolayout": False,
    "figure.constrained_layout.use": True,
    "savefig.bbox": "tight",
    "savefig.pad_inches": 0.01,
}


@dataclasses.dataclass(frozen=True)
class Look:
    """How to draw and save figures. The default is our own style, as PNG and PDF.

    Attributes:
        style: Matplotlib settings to lay over ours.
        width: every figure's width in inches, or None to leave that to the figure.
        formats: the kinds of file to write. A PNG is always written too, since pages show it.
    """

    style: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    width: float | None = None
    formats: Sequence[Format] = ("pdf",)

    @classmethod
    def of(cls, styles: Sequence[str], width: float | None, formats: Sequence[Format]) -> Self:
        """Reads each style, by its name or from its file. Later ones win."""
        style = {key: value for name in styles for key, value in _read(name).items()}
        return cls(style, width or style.get("figure.figsize", [None])[0], formats)

    @property
    def is_ours(self) -> bool:
        return not self.style and self.width is None

    def settings(self) -> dict[Any, Any]:
        """Returns what to pass to `matplotlib.rc_context`."""
        if self.is_ours:
            return STYLE
        # A size by name follows the style's `font.size`.
        return STYLE | {"figure.titlesize": "large"} | dict(self.style) | _WHATEVER_THE_STYLE

    def files(self, folder: Path, name: str) -> dict[Path, dict[str, Any]]:
        """Returns a figure's files, each with its options for `savefig`.

        A file in another format is among them if it exists, so that none keeps an old figure.
        """
        return {
            path: options
            for kind, options in _SAVING.items()
            if (path := folder / f"{name}.{kind}").exists() or kind in ("png", *self.formats)
        }


def _read(name: str) -> dict[Any, Any]:
    if name in matplotlib.style.library:
        return dict(matplotlib.style.library[name])
    if name == "default":
        return _without_backend(matplotlib.rcParamsDefault)
    path = Path(name).expanduser()
    if not path.is_file():
        names = matplotlib.style.available
        guesses = difflib.get_close_matches(name, names, n=1)
        remedy = f"did you mean {guesses[0]}?" if guesses else f"choose from {', '.join(names)}."
        raise UsageError(f"style {name!r} is neither a file nor a Matplotlib style; {remedy}")
    try:
        style = matplotlib.rc_params_from_file(path, fail_on_error=True, use_default_template=False)
    except ValueError as error:
        cause = str(error).partition("\n")[0]
        raise UsageError(f"cannot read the style in {path}: {cause}") from None
    return _without_backend(style)


def _without_backend(style: Mapping[Any, Any]) -> dict[Any, Any]:
    """A whole `matplotlibrc` may name a backend, but no window is opened here."""
    return {key: style[key] for key in style if key != "backend"}
