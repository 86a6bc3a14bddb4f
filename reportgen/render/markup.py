"""The Jinja environment, and the pieces of HTML that the page and the paper share."""

from collections.abc import Sequence
from functools import cache
from html import escape
from itertools import repeat

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from reportgen.content.blocks import Axis, Cell, Column, Row
from reportgen.render.style import BAD, GOOD, QUIET, look_of
from reportgen.wording import printable

Size = tuple[float, int]
STRIP = 150, 22  # Of the strip in which an interval is drawn.
BAR = 56
LONG = 34  # Text of more letters may wrap anywhere.


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=PackageLoader("reportgen.templates", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,
        finalize=_finish,
    )
    jinja.globals.update(
        STRIP=STRIP, swatch=swatch, cells=cells, scale=scale, kind=lambda block: type(block).__name__.lower()
    )
    return jinja


def _finish(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.1f}".removesuffix(".0")
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def asset(name: str) -> str:
    jinja = environment()
    assert jinja.loader is not None
    return jinja.loader.get_source(jinja, name)[0]


@cache
def swatch(model: int, with_line: bool = False) -> Markup:
    look, half = look_of(model), 15 if with_line else 6
    line = f'<path d="M-15 0h30" stroke="{look.colour}" stroke-width="1.6" stroke-dasharray="{look.dash or "none"}"/>'
    return Markup(
        f'<svg class="swatch" width="{2 * half}" height="12" viewBox="-{half} -6 {2 * half} 12" aria-hidden="true">'
        f'{line * with_line}<path d="{look.outline}" fill="{look.colour}"/></svg>'
    )


def cells(row: Row, columns: Sequence[Column], strip: Size = STRIP) -> Markup:
    """Built here rather than in a template, since a report can hold tens of thousands."""
    return Markup("".join(map(_cell, row.cells, columns, repeat(strip))))


def _cell(content: Cell, column: Column, strip: Size) -> str:
    html = _text(content.text)
    if content.strong:
        html = f"<b>{html}</b>"
    if content.span and column.axis:
        html = _strip(content, column.axis, strip)
    elif content.model is not None:
        html = f'<span class="named">{swatch(content.model)}<span>{html}</span></span>'
    if content.bar is not None:
        bar = (
            f'<rect width="{max(1, BAR * content.bar):.1f}" height="7" rx="1.5" '
            f'fill="{GOOD if content.tone == "good" else BAD}"/>'
        )
        html = f'<svg width="{BAR}" height="7" aria-hidden="true">{bar}</svg>'
    if content.interval:
        html += f" <small>{_text(content.interval)}</small>"
    if content.aside:
        html += f" <i>{_text(content.aside)}</i>"
    if content.badge:
        html += f' <mark class="{content.tone}">{_text(content.badge)}</mark>'
    tag = "th" if column.kind == "name" else "td"
    is_long = column.kind != "number" and len(content.text) + len(content.aside) * (tag == "td") > LONG
    classes = [column.kind] * (column.kind in ("text", "drawing")) + ["long"] * is_long
    attributes = f' class="{" ".join(classes)}"' if classes else ""
    attributes += f' title="{_text(content.hint)}"' if content.hint else ""
    return f"<{tag}{attributes}>{html}</{tag}>"


def _text(text: str) -> str:
    return escape(text if text.isprintable() else printable(text))


def _along(axis: Axis, value: float, width: float) -> str:
    return f"{9 + (width - 18) * axis.share(value):.1f}"


def _strip(content: Cell, axis: Axis, size: Size) -> str:
    assert content.span is not None
    (value, low, high), look, (width, height) = content.span, look_of(content.model), size
    grid = "".join(f"M{_along(axis, tick, width)} 0v{height}" for tick, _ in axis.ticks)
    ends = [_along(axis, end, width) for end in (low, high) if end is not None]
    whisker = f"M{ends[0]} {height / 2}H{ends[1]}" if ends else ""
    place = f"translate({_along(axis, value, width)} {height / 2}) scale(.8)"
    return (
        f'<svg width="{width:.0f}" height="{height}" aria-hidden="true">'
        f'<path d="{grid}" stroke="{QUIET}" stroke-opacity=".25"/>'
        f'<path d="{whisker}" stroke="{look.colour}" stroke-width="1.8"/>'
        f'<path d="{look.outline}" transform="{place}" fill="{look.colour}"/></svg>'
    )


def scale(axis: Axis, strip: Size = STRIP) -> Markup:
    """The ticks above a column of strips."""
    width = strip[0]
    ticks = axis.ticks[:: 2 if 6 * sum(len(text) + 1 for _, text in axis.ticks) > width else 1]
    texts = "".join(f'<text x="{_along(axis, tick, width)}" y="10">{_text(text)}</text>' for tick, text in ticks)
    look = 'font-size="9" font-family="Helvetica, Arial, sans-serif" text-anchor="middle" fill="#5c6270"'
    return Markup(f'<svg class="still" width="{width:.0f}" height="12" aria-hidden="true"><g {look}>{texts}</g></svg>')
