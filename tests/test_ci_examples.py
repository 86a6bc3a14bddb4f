"""The shell steps of the CI examples, run on local files against stand-ins for GitHub and GitLab."""

import json
import os
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from pathlib import Path
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from cases import right_on

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
CHECKOUTS = count()
FAKE_GH = r"""#!/bin/bash
# Answers as gh would once its --jq has run, from the files in $HOME.
case "$*" in
  "run list "*) [ ! -d "$HOME/baseline" ] || echo 7 ;;
  "api "*"/runs/7/artifacts?name=baseline "*) [ -f "$HOME/expired" ] || echo 1 ;;
  "run download 7 --name baseline --dir baseline") cp "$HOME"/baseline/* baseline ;;
  "api --paginate repos/o/r/issues/5/comments "*) [ ! -f "$HOME/comment" ] || echo 99 ;;
  *"POST repos/o/r/issues/5/comments --field body=@summary.md") cat summary.md >> "$HOME/comment" ;;
  *"PATCH repos/o/r/issues/comments/99 --field body=@summary.md") cat summary.md > "$HOME/comment" ;;
  *) exit 64 ;;
esac
"""


def checkout(home, right):
    """A fresh folder with the results of an evaluation."""
    folder = home / f"checkout-{next(CHECKOUTS)}"
    (folder / "results").mkdir(parents=True)
    right_on(right, 1000).write_csv(folder / "results/predictions.csv")
    return folder


def shell(script, folder, variables):
    path = os.pathsep.join([str(folder.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {"PATH": path, "HOME": str(folder.parent)} | variables
    return subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, check=False).returncode


def on_github(home, commit, right, pull_request=""):
    """The job's exit code. Its steps' conditions are taken to mean what their names say."""
    steps = yaml.safe_load((ROOT / "examples/ci/github.yml").read_text())["jobs"]["scorecard"]["steps"]
    fetch, score, show, post, keep = (step["run"] for step in steps if "run" in step and "name" in step)
    folder = checkout(home, right)
    variables = {"COMMIT": commit, "PULL_REQUEST": pull_request, "GITHUB_REPOSITORY": "o/r", "PAGE": f"page-{commit}"}
    variables |= {"GITHUB_WORKFLOW": "Scorecard", "GITHUB_STEP_SUMMARY": str(home / "job.md")}
    assert shell(fetch, folder, variables) == 0
    code = shell(score, folder, variables)
    assert [shell(step, folder, variables) for step in (show, post if pull_request else keep)] == [0, 0]
    if not pull_request:
        shutil.copytree(folder / "baseline", home / "baseline", dirs_exist_ok=True)
    return code


def test_github(tmp_path):
    (tmp_path / "gh").write_text(FAKE_GH)
    (tmp_path / "gh").chmod(0o755)
    assert on_github(tmp_path, "first", 900, "5") == 0
    assert [on_github(tmp_path, "aaa", 900), on_github(tmp_path, "bbb", 920)] == [0, 0]
    assert on_github(tmp_path, "ccc", 850, "5") == 3
    comment = (tmp_path / "comment").read_text()
    assert "new is 7.0 points worse than main" in comment and comment.count("Open the scorecard") == 1
    assert all(word in comment for word in ("(page-ccc)", "| aaa |", "| bbb |")) and "| first |" not in comment
    (tmp_path / "baseline/predictions.csv").write_text("label,prediction\n")
    assert on_github(tmp_path, "bad", 850, "5") == 2 and "could be made of bad" in (tmp_path / "comment").read_text()
    (tmp_path / "expired").touch()
    assert on_github(tmp_path, "ddd", 850, "5") == 0 and "no gate" in (tmp_path / "comment").read_text()


@pytest.fixture
def gitlab(tmp_path):
    """A server with the default branch's artifacts and one merge request's notes."""
    notes = [{"id": 0, "body": "Looks good"}]

    class Api(BaseHTTPRequestHandler):
        def answer(self, status, body=b"{}"):
            self.send_response(status if self.headers["PRIVATE-TOKEN"] == "secret" else 401)
            self.end_headers()
            self.wfile.write(body)

        def body(self):
            return parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["body"][0]

        def do_GET(self):
            if urlsplit(self.path).path == "/projects/1/merge_requests/5/notes":
                return self.answer(200, json.dumps(notes).encode())
            file = tmp_path / self.path.removeprefix("/projects/1/jobs/artifacts/main/raw/").removesuffix(
                "?job=baseline"
            )
            return self.answer(200, file.read_bytes()) if file.is_file() else self.answer(404)

        def do_POST(self):
            notes.append({"id": len(notes), "body": self.body()})
            self.answer(201)

        def do_PUT(self):
            notes[int(self.path.removeprefix("/projects/1/merge_requests/5/notes/"))]["body"] = self.body()
            self.answer(200)

    with HTTPServer(("127.0.0.1", 0), Api) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", notes
        server.shutdown()


def on_gitlab(home, address, name, commit, right, token="secret"):
    jobs, folder = yaml.safe_load((ROOT / "examples/ci/gitlab.yml").read_text()), checkout(home, right)
    job, (_, *fetch) = jobs[name], jobs[".scorecard"]["before_script"]
    variables = {
        "CI_API_V4_URL": address,
        "CI_PROJECT_ID": "1",
        "CI_MERGE_REQUEST_PROJECT_ID": "1",
        "CI_JOB_URL": "job",
    }
    variables |= {"CI_DEFAULT_BRANCH": "main", "CI_MERGE_REQUEST_IID": "5", "CI_COMMIT_SHORT_SHA": commit}
    variables |= {"SCORECARD_TOKEN": token}
    code = shell("\n".join([*fetch, *job["script"]]), folder, variables)
    assert shell("\n".join(job.get("after_script", [])), folder, variables) == 0
    kept = [*job["artifacts"]["paths"], *job["artifacts"].get("reports", {}).values()]
    assert code == 1 or all((folder / path).exists() for path in kept)
    if name == "baseline":
        shutil.copytree(folder / "baseline", home / "baseline", dirs_exist_ok=True)
    return code


def test_gitlab(tmp_path, gitlab):
    address, notes = gitlab
    assert on_gitlab(tmp_path, address, "scorecard", "first", 900) == 0
    assert [on_gitlab(tmp_path, address, "baseline", *run) for run in (("aaa", 900), ("bbb", 920))] == [0, 0]
    assert on_gitlab(tmp_path, address, "scorecard", "ccc", 850) == 3
    _, own = (note["body"] for note in notes)
    assert (
        "new is 7.0 points worse than main" in own and "| aaa |" in own and "job/artifacts/file/scorecard.html" in own
    )
    assert on_gitlab(tmp_path, address, "scorecard", "ddd", 850, token="expired") == 1
