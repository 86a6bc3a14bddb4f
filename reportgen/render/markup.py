"""The Jinja environment, and the pieces of HTML that the page and the paper share."""

from collections.abc import Sequence
from functools import cache
from html import escape

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from reportgen.content.blocks import Axis, Cell, Column, Row
from reportgen.render.style import BAD, GOOD, look_of
from reportgen.wording import printable

STRIP = 150  # The width of an interval's strip.
BAR = 72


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
    jinja.globals.update(swatch=swatch, cells=cells, scale=scale, kind=lambda block: type(block).__name__.lower())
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


def cells(row: Row, columns: Sequence[Column]) -> Markup:
    """Built here rather than in a template, since a report can hold tens of thousands."""
    return Markup("".join(map(_cell, row.cells, columns)))


def _cell(content: Cell, column: Column) -> str:
    html = _text(content.text)
    if content.strong:
        html = f"<b>{html}</b>"
    if content.span and column.axis:
        html = _strip(content, column.axis)
    elif content.model is not None:
        html = f'<span class="named">{swatch(content.model)}<span>{html}</span></span>'
    if content.bar is not None:
        bar = f'<rect width="{max(1, BAR * content.bar):.1f}" height="7" rx="1.5" fill="{GOOD if content.tone == "good" else BAD}"/>'
        html = f'<svg width="{BAR}" height="7" aria-hidden="true">{bar}</svg>'
    if content.interval:
        html += f" <small>{_text(content.interval)}</small>"
    if content.aside:
        html += f" <i>{_text(content.aside)}</i>"
    if content.badge:
        html += f' <mark class="{content.tone}">{_text(content.badge)}</mark>'
    tag = "th" if column.kind == "name" else "td"
    attributes = "" if column.kind in ("number", "name") else f' class="{column.kind}"'
    attributes += f' title="{_text(content.hint)}"' if content.hint else ""
    return f"<{tag}{attributes}>{html}</{tag}>"


def _text(text: str) -> str:
    return escape(text if text.isprintable() else printable(text))


def _along(axis: Axis, value: float) -> str:
    return f"{12 + (STRIP - 24) * axis.share(value):.1f}"


def _strip(content: Cell, axis: Axis) -> str:
    assert content.span is not None
    (value, low, high), look = content.span, look_of(content.model)
    grid = "".join(f"M{_along(axis, tick)} 0v22" for tick, _ in axis.ticks)
    whisker = "" if low is None or high is None else f"M{_along(axis, low)} 11H{_along(axis, high)}"
    return (
        f'<svg width="{STRIP}" height="22" aria-hidden="true"><path d="{grid}" stroke="#8a8f99" stroke-opacity=".25"/>'
        f'<path d="{whisker}" stroke="{look.colour}" stroke-width="2"/>'
        f'<path d="{look.outline}" transform="translate({_along(axis, value)} 11)" fill="{look.colour}"/></svg>'
    )


def scale(axis: Axis) -> Markup:
    """The ticks above a column of strips."""
    ticks = axis.ticks[:: 2 if sum(len(text) + 1 for _, text in axis.ticks) > 22 else 1]
    texts = "".join(f'<text x="{_along(axis, tick)}" y="10">{_text(text)}</text>' for tick, text in ticks)
    attributes = 'font-size="9.5" font-family="Helvetica, Arial, sans-serif" text-anchor="middle" fill="#5c6270" font-weight="normal"'
    return Markup(
        f'<svg class="still" width="{STRIP}" height="12" aria-hidden="true"><g {attributes}>{texts}</g></svg>'
    )
