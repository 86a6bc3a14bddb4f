"""Files of each released format, which are never edited, still open whole."""

import json
import shutil
from pathlib import Path

import pytest

import reportgen

RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def card(folder):
    shutil.copytree(RELEASED, folder, dirs_exist_ok=True)
    return reportgen.evaluate(config="config-1.toml").to_dict()


def leaves(value, path=()):
    """Every plain value by its path. Findings go by their codes, since more may be raised."""
    if path == ("findings",):
        value = {f"{finding['code']} {finding['model']}": finding for finding in value}
    if not isinstance(value, dict | list):
        return {path: value}
    inner = value.items() if isinstance(value, dict) else enumerate(value)
    return {found: leaf for key, each in inner for found, leaf in leaves(each, (*path, key)).items()}


def test_config_1_gives_every_key_and_value_of_schema_1(card):
    stored, now = leaves(json.loads((RELEASED / "scorecard-1.json").read_bytes())), leaves(card)
    assert stored.keys() <= now.keys()
    point_values = [path for path in stored if path[-1] in ("value", "name", "items", "fingerprint", "passed")]
    assert [now[path] for path in point_values] == [pytest.approx(stored[path]) for path in point_values]


def test_ledger_1_knows_its_results_again(card):
    assert card["ledger"]["looks"] == 2
    assert Path("ledger-1.jsonl").read_bytes() == (RELEASED / "ledger-1.jsonl").read_bytes()
