"""Run the commands that the docs show, and take the pictures of what they write: `make pictures`."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from playwright.sync_api import Browser, sync_playwright

HERE = Path(__file__).parent
ROOT = HERE.parent.parent


class Shot(NamedTuple):
    page: str
    last: str  # A selector of what the picture ends with.
    first: str = "html"
    click: str = ""


SHOTS = {
    "scorecard": Shot("scorecard.html", "#mistakes"),
    "tutorial-plain": Shot("plain.html", "#found-slices"),
    "tutorial-change": Shot("change.html", "#slices"),
    "paper": Shot("suite.html", "#overview"),
    "mistakes": Shot("mistakes.html", "dialog", "dialog", click="#mistakes a[data-items]"),
    "pull-request": Shot("pull-request.html", "#leaderboard"),
    "cost": Shot("payments.html", "#leaderboard"),
    "risk": Shot("validation.html", "#calibration", "#calibration"),
}


def run_examples(page: Path, folder: Path) -> None:
    """Run a page's commands and scripts in order. A script that opens with `# NAME.py` is saved under that name."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", page.read_text()):
        if module := re.match(r"# (\w+\.py)\n", code):
            (folder / module[1]).write_text(code)
        elif "torch" not in code:
            command = ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
            if done.returncode not in (0, 3):
                raise RuntimeError(f"{code}\n{done.stderr}")


def take(browser: Browser, folder: Path, shot: Shot, path: Path) -> None:
    """The window is tall enough for every chart to be drawn, unless a click opens something that fills it."""
    page = browser.new_page(viewport={"width": 1200, "height": 760 if shot.click else 6000}, device_scale_factor=1.5)
    page.goto((folder / shot.page).as_uri())
    if shot.click:
        page.locator(shot.click).first.click()
    page.wait_for_timeout(4000)
    first, last = (page.locator(selector).bounding_box() for selector in (shot.first, shot.last))
    margin = 0 if shot.click else 16
    x, y = max(0, first["x"] - margin), max(0, first["y"] - margin)
    size = {"width": first["width"] + 2 * margin, "height": last["y"] + last["height"] + margin - y}
    page.screenshot(path=path, clip={"x": x, "y": y, **size})
    Image.open(path).convert("RGB").quantize(256, dither=Image.Dither.NONE).save(path, optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        shutil.copytree(ROOT / "examples", Path(scratch, "examples"))
        for name in ("README.md", "docs/tutorial.md", "docs/recipes.md"):
            run_examples(ROOT / name, Path(scratch))
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, shot in SHOTS.items():
            take(chromium, Path(scratch), shot, HERE / f"{name}.png")
