"""The style of each model in every format: a colour, and a shape and a dash so that colour is never the only cue."""

import unicodedata

from reportgen.content.text_blocks import Name
from reportgen.records import Record

COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#8c7ae6",
    "#8f8f2e",
)  # After Okabe and Ito.
DASHES = ("", "6,3", "2,2.5", "9,3,2,3", "12,4")
SHAPES = {  # Plotly's name for each, and its outline around the origin.
    "circle": "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
    "square": "M-3.5-3.5h7v7h-7z",
    "diamond": "M0-4.8l4.8 4.8-4.8 4.8-4.8-4.8z",
    "triangle-up": "M0-4.6l4.6 8.2h-9.2z",
    "triangle-down": "M0 4.6l4.6-8.2h-9.2z",
    "cross": "M-1.5-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z",
    "x": "M0-2l2.3-2.3 2 2-2.3 2.3 2.3 2.3-2 2-2.3-2.3-2.3 2.3-2-2 2.3-2.3-2.3-2.3 2-2z",
}
GOOD, BAD, QUIET = COLOURS[0], COLOURS[1], "#8a8f99"
DEEPEST = 0.8  # The opacity of a heatmap's deepest tile, on which text can still be read.


class ModelStyle(Record):
    colour: str
    shape: str
    dash: str

    @property
    def outline(self) -> str:
        return SHAPES[self.shape]


def style_of(model: Name | None) -> ModelStyle:
    if model is None:
        return ModelStyle(QUIET, "circle", "")
    return ModelStyle(*(choices[model.id % len(choices)] for choices in (COLOURS, list(SHAPES), DASHES)))


def text_width(text: str, size: float) -> float:
    """Estimate the width of a text in a sans-serif font, erring on the wide side."""
    ems = (
        1
        if unicodedata.east_asian_width(c) in "WF"
        else 0.9
        if c in "MWmw…%@"
        else 0.7
        if c.isupper()
        else 0.32
        if c in "ijlft.,:;'| "
        else 0.58
        for c in text
    )
    return size * sum(ems)
