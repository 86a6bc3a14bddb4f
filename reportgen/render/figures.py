"""Each chart as a file of its own, one column of a paper wide."""

import re
from collections import Counter

from reportgen.content.blocks import Figure, Report, walk
from reportgen.render import svg
from reportgen.render.typesetting import lay_out, warning_of_lost_characters

WIDTH = 320  # 3.33 inches.
TEXT_SIZE = 10.5


def render(report: Report) -> dict[str, str | bytes]:
    """As SVG and as PDF, by the file's name. A paper gives it a caption, so it has no title."""
    blocks = walk([block for section in report.sections for block in section.blocks])
    taken: Counter[str] = Counter()
    files: dict[str, str | bytes] = {}
    with warning_of_lost_characters():
        for picture in (picture for block in blocks if isinstance(block, Figure) for picture in block.pictures):
            stem = re.sub(r"[^a-z0-9]+", "-", picture.name.lower()).strip("-")[:60]
            taken[stem] += 1
            name = stem if taken[stem] == 1 else f"{stem}_{taken[stem]}"
            markup, width, height = svg.draw(picture, WIDTH, TEXT_SIZE, titled=False, with_legend=True)
            style = (
                f"@page {{ size: {width:.1f}px {height:.1f}px; margin: 0 }} * {{ margin: 0 }} svg {{ display: block }}"
            )
            files |= {f"{name}.svg": str(markup), f"{name}.pdf": lay_out(f"<style>{style}</style>{markup}").write_pdf()}
    return files
