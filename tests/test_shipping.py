"""The project as a newcomer meets it: installed from a wheel, and through the commands in its docs."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
DOCS = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").glob("*.md"))]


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


def blocks(path, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", path.read_text())


@pytest.mark.parametrize("path", [path for path in DOCS if blocks(path, "(?:sh|python)")], ids=lambda path: path.name)
def test_the_commands_in_the_docs_run(path, folder, examples):
    shutil.copytree(examples, folder / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    commands = [["bash", "-ec", block] for block in blocks(path, "sh") if block.startswith("reportgen")]
    commands += [[sys.executable, "-c", block] for block in blocks(path, "python") if "torch" not in block]
    for command in commands:
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 3), f"{command[-1]}\n{done.stderr}"


@pytest.mark.parametrize("path", DOCS, ids=lambda path: path.name)
def test_the_links_in_the_docs_lead_somewhere(path):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", path.read_text())
    assert [target for target in targets if not (path.parent / target).exists()] == []
