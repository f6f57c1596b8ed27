"""Runs every `sh` and `python` block of the manual, and checks its other commands and its links."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import typer
from markdown_it import MarkdownIt

import motelet
from motelet.cli import app
from tests.support.cli import run_cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
PACES = {"rest": 0.0, "walk": 1.7, "run": 2.9, "wave": 0.9}  # Hz


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(page):
    return [(token.info, token.content) for token in tokens(page) if token.type == "fence"]


def write_recording(path, wearer):
    rng, seconds = np.random.default_rng(wearer), np.arange(800) / 50
    lines = ["time_s,wearer,label,x (g),y (g),z (g)"]
    for turn, (label, pace) in enumerate(PACES.items()):
        swing = np.sin(2 * np.pi * pace * (0.95 + wearer / 50) * seconds)
        samples = np.outer(swing, np.roll([0.3, 0.1, 0.05], turn) * (1 + pace)) + rng.normal([0, 0, 1], 0.02, (800, 3))
        for time, row in zip(seconds + 16 * turn, samples.round(4), strict=True):
            lines.append(f"{time:.2f},{wearer},{label},{row[0]},{row[1]},{row[2]}")
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n")


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """The folder that the pages' examples assume."""
    folder = tmp_path_factory.mktemp("desk")
    for wearer in range(1, 5):
        write_recording(folder / f"recordings/wearer{wearer}.csv", wearer)
    write_recording(folder / "afternoon.csv", 5)
    assert run_cli("train", folder / "recordings", "-o", folder / "model.msgpack").code == 0
    return folder


RUNNABLE = [page for page in PAGES if {"sh", "python"} & {kind for kind, _ in blocks(page)}]


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.stem)
def test_the_examples_run(page, desk, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(desk, tmp_path / "desk"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    windows = motelet.training_windows(motelet.read_recordings("recordings"))
    names = {"X": windows.X, "y": windows.y, "wearers": windows.wearers}
    for kind, code in blocks(page):
        if kind == "python":
            exec(compile(code, page.name, "exec"), names)
        elif kind == "sh":
            done = subprocess.run(["bash", "-eo", "pipefail", "-c", code], capture_output=True, text=True, input="")
            assert done.returncode == 0, code + done.stderr


def test_every_command_and_option_that_is_named_exists():
    commands = typer.main.get_command(app).commands
    found = [
        match.groups()
        for page in PAGES
        for match in re.finditer(r"(?m)(?:^|`|\$ |bin/)motelet ([a-z]+)\b([^`\n#|]*)", page.read_text("utf-8"))
        if match[0][0] == "`" or match[1] in commands
    ]
    assert {name for name, _ in found} == set(commands)
    for name, rest in found:
        known = {option for parameter in commands[name].params for option in parameter.opts + parameter.secondary_opts}
        assert set(re.findall(r"(?<= )--?[a-z][a-z-]*", rest)) <= known | {"--help"}, name + rest


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    children = [child for token in tokens(page) for child in token.children or ()]
    for link in filter(None, (child.attrGet("href") or child.attrGet("src") for child in children)):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
                assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], link


def test_the_format_page_names_every_stage_and_field(desk):
    text = (ROOT / "docs/format.md").read_text("utf-8")
    stages = {path.stem for path in (ROOT / "edge_runtime/stages").glob("[a-z]*.py")}
    assert set(re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\|[^|]*", text.partition("## Stages")[2])))) == stages
    assert all(f"`{name}`" in text for name in motelet.load(desk / "model.msgpack").model_.fields)
