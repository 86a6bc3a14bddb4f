"""The project as a newcomer meets it: installed from a wheel, and through the commands in its docs."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs.pictures.take import run_examples

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
DOCS = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def name_of(path):
    return str(path.relative_to(ROOT))


def test_a_wheel_runs_outside_the_checkout(folder, examples):
    for name in ("reportgen", "templates"):
        shutil.copytree(ROOT / name, folder / "source" / name)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder / "source")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", "site", "./source"], check=True
    )
    shipped = {path.relative_to(folder / "site") for path in (folder / "site/reportgen").rglob("*.py")}
    assert {path.relative_to(ROOT) for path in (ROOT / "reportgen").rglob("*.py")} <= shipped
    script = (
        "import sys, reportgen, reportgen.templates as templates;"
        "reportgen.evaluate(sys.argv[1], output=['r.html', 'r.pdf']); print(templates.__file__)"
    )
    environment = os.environ | {"PYTHONPATH": str(folder / "site")}
    printed = subprocess.check_output(
        [sys.executable, "-c", script, examples / "cancer/forest.csv"], env=environment, text=True
    )
    assert printed.startswith(str(folder / "site"))
    assert (folder / "r.pdf").read_bytes().startswith(b"%PDF") and "Leaderboard" in (folder / "r.html").read_text()


@pytest.mark.parametrize("path", [path for path in DOCS if re.search("```(sh|python)", path.read_text())], ids=name_of)
def test_the_commands_in_the_docs_run(path, folder, examples):
    shutil.copytree(examples, folder / "examples")
    run_examples(path, folder)
    assert [
        name for name in re.findall(r"^(?:reportgen|  ).* -o (\S+)", path.read_text(), re.M) if not Path(name).exists()
    ] == []


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.+)", path.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", DOCS, ids=name_of)
def test_the_links_in_the_docs_lead_somewhere(path):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", path.read_text()):
        target = path.parent / name if name else path
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"


def test_the_gallery_links_a_report_of_every_example(folder, examples):
    shutil.copytree(examples, folder / "examples")
    subprocess.run([sys.executable, "examples/gallery.py", "gallery"], check=True)
    index = Path("gallery/index.html").read_text()
    assert {Path("gallery", name) for name in re.findall('href="(.+?)"', index)} == {*Path("gallery").iterdir()} - {
        Path("gallery/index.html")
    }
    assert [own.name for own in examples.iterdir() if own.is_dir() and f"examples/{own.name}/" not in index] == ["ci"]
