import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent.parent / "examples"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(folder):
    """Runs the real command in the working folder. `.json` is what it wrote to out.json, if anything."""

    def run(*arguments, **how):
        line = [sys.executable, "-m", "reportgen", *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, encoding="utf-8", timeout=120, check=False, **how)
        assert "Traceback" not in done.stderr, done.stderr
        done.json = json.loads(Path("out.json").read_bytes()) if Path("out.json").exists() else None
        return done

    return run


def pytest_collection_modifyitems(items):
    """A test that starts a browser or another process is slow, whether or not it is marked."""
    for item in items:
        if {"browser", "command"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
