import re
from xml.etree import ElementTree

import numpy as np
import pytest
from pypdf import PdfReader
from pypdfium2 import PdfDocument

import reportgen


def written(scorecard, folder):
    scorecard.write(folder / "r.pdf")
    pdf = PdfReader(folder / "r.pdf")
    return pdf, [" ".join(page.extract_text().split()) for page in pdf.pages]


def test_the_pdf_is_typeset(digits, folder):
    pdf, pages = written(digits, folder)
    for model in digits.to_dict()["models"]:
        assert model["name"] in pages[0] and f"{100 * model['metrics']['accuracy']['value']:.1f}" in pages[0]
    assert "Majority baseline" in pages[0] and len(pages) <= 8
    for kind in ("Table", "Figure"):
        numbers = sorted({int(number) for number in re.findall(rf"{kind} (\d+)\.", " ".join(pages))})
        assert numbers == list(range(1, len(numbers) + 1)) and len(numbers) > 4
    assert f"2 of {len(pages)}" in pages[1] and digits.to_dict()["test_set"]["fingerprint"] in pages[1]
    assert any("Confusion" in entry.title for entry in pdf.outline[1] if hasattr(entry, "get"))
    assert "We evaluated 3 models" in " ".join(pages) and "McNemar" in " ".join(pages)
    assert not any(page.images for page in pdf.pages)
    fonts = [
        font.get_object()["/DescendantFonts"][0]["/FontDescriptor"]
        for font in pdf.pages[0]["/Resources"]["/Font"].values()
    ]
    assert fonts and all({"/FontFile2", "/FontFile3"} & font.keys() for font in fonts)


def test_long_names_stay_within_the_margins(crowd, folder):
    _, pages = written(crowd, folder)
    for page in PdfDocument(folder / "r.pdf"):
        across, down = (np.flatnonzero((page.render().to_numpy() < 250).any(axis=(at, 2))) for at in (0, 1))
        assert across.min() >= 48 and across.max() <= 548 and down.max() <= 825
    assert "Majority baseline" in pages[0] and len(pages) <= 12


def test_every_part_of_the_protocol_is_on_paper(protocol, folder):
    titles = [entry.title for entry in written(protocol, folder)[0].outline[1] if hasattr(entry, "get")]
    assert {"Splits", "Slices", "Training", "Looks", "Checks"} <= {title.split(" ", 1)[1] for title in titles}


def test_names_stay_text_on_paper(awkward, folder):
    text = " ".join(written(awkward, folder)[1])
    assert all(name in text for name in ("<u>T</u> {{7*7}}", *awkward.to_dict()["classes"]))


def test_letter_paper_a_fixed_date_and_the_same_bytes(folder, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    for name in ("a", "b"):
        reportgen.evaluate({"m": [0, 1, 1]}, truth=[0, 1, 2], paper="letter", output=[f"{name}.pdf", f"{name}.html"])
    pdf = PdfReader("a.pdf")
    assert (pdf.pages[0].mediabox.width, pdf.pages[0].mediabox.height) == (612, 792)
    assert pdf.metadata.creation_date.date().isoformat() == "2023-11-14"
    assert all((folder / f"a.{kind}").read_bytes() == (folder / f"b.{kind}").read_bytes() for kind in ("pdf", "html"))


def test_a_character_that_no_font_has_raises_a_warning(folder):
    with pytest.warns(UserWarning, match="U\\+10FFFD|U\\+2FFF0"):
        reportgen.evaluate({"m\U0002fff0": [0, 1, 1]}, truth=[0, 1, 2], output="r.pdf")


def test_each_figure_is_a_vector_file_one_column_wide(examples, folder):
    reportgen.evaluate(examples / "cancer/*.csv", figures="figures")
    stems = {path.stem for path in (folder / "figures").iterdir()}
    assert {"confusion-1", "precision-recall", "threshold", "roc", "calibration"} <= stems
    for stem in stems:
        (page,) = PdfReader(folder / f"figures/{stem}.pdf").pages
        assert page.mediabox.width == 240 and not page.images
        assert ElementTree.parse(folder / f"figures/{stem}.svg").getroot().get("width") == "320"
    assert "forest" in PdfReader(folder / "figures/roc.pdf").pages[0].extract_text()
