"""`motelet report`, as a browser shows it."""

import base64
import csv
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import motelet
from tests.support.cli import run_cli
from tests.support.models import gestures
from trainer.methods import METHODS, classifier_class

LABELS = ("<script>alert(1)</script>", '_$5 & "a" $6', "café 走\nb")
SHOWN = ("<script>alert(1)</script>", '_$5 & "a" $6', r"café 走\nb")
CHANNELS = ("$a$_x", "$a$_y", "$a$_z")
QUIET = "background-networking", "component-update", "sync", "default-apps", "domain-reliability"
VIEWS = {
    "compact": ["Features"],
    "nsds": ["Shapelets", "Distance space"],
    "olpp": ["Projection and words"],
    "kfcm": ["Centres", "Memberships"],
    "tree": ["The tree", "Shapelets"],
    "incremental-tree": ["The tree", "Shapelets"],
}
SMALL = {"nsds": {"p": 0.5, "r": 0.5}}


def write_recording(path, wearer, seed, mislabelled=0):
    """Three bouts of six windows. The first `mislabelled` samples carry the last label."""
    rng, time = np.random.default_rng(seed), np.arange(576) / 50
    label = np.arange(576) // 192
    samples = np.sin(6 * (1 + 2 * label) * time + rng.uniform(0, 6, (3, 1))) + rng.normal(0, 0.05, (3, 576))
    label[:mislabelled] = 2
    names = [name.replace("\n", " ") for name in LABELS]  # read as the model spells them
    with path.open("w", newline="", encoding="utf-8") as stream:
        rows = ([t, *values.round(3), names[k], wearer] for t, values, k in zip(time, samples.T, label, strict=True))
        csv.writer(stream).writerows([["time", *CHANNELS, "label", "wearer"], *rows])
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "train").mkdir()
    for seed in range(3):
        write_recording(folder / "train" / f"{seed}.csv", f"w{seed}", seed)
    write_recording(folder / "<b>$new$'.csv", "<i>ann</i>", 9, mislabelled=64)
    return folder


def trained(folder, method):
    path = folder / f"<u>{method}.msgpack"
    if not path.exists():
        windows = motelet.training_windows(motelet.read_recordings(folder / "train"), "32")
        model = classifier_class(method)(random_state=0, input_spec=windows.spec, **SMALL.get(method, {}))
        model.fit(windows.X, windows.spelled_as(LABELS).y).save(path)
    return path


def report(*arguments, to):
    outcome = run_cli("report", *arguments, "-o", to)
    assert outcome.code == 0, outcome.err
    return to.read_text(encoding="utf-8")


def pictures(html):
    return [ElementTree.fromstring(base64.b64decode(data)) for data in re.findall(r'svg\+xml;base64,([^"]*)', html)]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = [f"--disable-{name}" for name in QUIET]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium", args=flags)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
def test_it_opens_offline_fits_any_screen_and_keeps_text_as_text(method, folder, browser, tmp_path):
    html = report(trained(folder, method), folder / "<b>$new$'.csv", to=tmp_path / "r.html")
    page, problems, requests = browser.new_page(), [], []
    for event in ("console", "pageerror", "dialog", "requestfailed"):
        page.on(event, lambda problem: problems.append(problem))
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "r.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for width in (1280, 320):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].every(each => !each.complete || each.naturalWidth > 0)")
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == [(tmp_path / "r.html").as_uri()]

    titles = page.locator("h2").all_inner_texts()
    assert {"Accuracy", *VIEWS[method], "Confused classes", "Worst mistakes", "Timelines", "Cost"} <= set(titles)
    assert page.locator("script, b, i, u").count() == 0
    text = page.locator("body").inner_text()
    names = *SHOWN, *CHANNELS, "<i>ann</i>", "<b>$new$'.csv", f"<u>{method}"
    assert [name for name in names if name not in text] == []
    assert "training data" not in text
    page.close()

    elements = [element for picture in pictures(html) for element in picture.iter()]
    assert {*SHOWN[1:], *CHANNELS, "<i>ann</i>"} <= {element.text for element in elements}
    assert not any(element.tag.endswith("script") for element in elements)


def test_it_says_when_the_data_was_trained_on(folder, tmp_path):
    model, part = trained(folder, "kfcm"), folder / "train" / "1.csv"
    assert "This is the training data" in report(model, part, to=tmp_path / "r.html")
    mixed = report(model, part, folder / "<b>$new$'.csv", to=tmp_path / "r.html")
    assert "About 50% of these windows were in the training data" in mixed


def test_ten_thousand_windows_of_many_classes_wearers_and_shapelets_fit_in_five_megabytes(tmp_path):
    """Noise gives the most shapelets, the longest curves and the most kinds of mistake."""
    rng, rows = np.random.default_rng(0), 10_000 * 64 + 600 * 64
    columns = {"time": np.arange(rows) / 50} | {axis: rng.normal(0, 1, rows).round(2) for axis in "xyz"}
    tags = np.arange(rows) // 192 % 60, np.minimum(np.arange(rows) // 1024, 500)
    table = np.column_stack([*columns.values(), *tags])
    np.savetxt(
        tmp_path / "day.csv",
        table,
        "%.2f,%.2f,%.2f,%.2f,class_%d,wearer_%d",
        header="time,x,y,z,label,wearer",
        comments="",
    )
    spec = motelet.InputSpec(("x", "y", "z"), rate_hz=50, hop=64)
    model = motelet.ShapeletTreeClassifier(candidates=3, max_length=0.2, random_state=0, input_spec=spec)
    model.fit(rng.normal(0, 1, (900, 3, 128)), [f"class_{i % 60}" for i in range(900)]).save(tmp_path / "m.msgpack")
    html = report(tmp_path / "m.msgpack", tmp_path / "day.csv", to=tmp_path / "r.html")
    assert int(re.search(r"windows</dt><dd>([\d,]+)", html)[1].replace(",", "")) >= 10_000
    assert len(html.encode()) < 5_000_000


@pytest.mark.parametrize("method", ["compact", "nsds", "olpp", "kfcm", "tree"])
@pytest.mark.filterwarnings("error")
def test_one_flat_window_of_one_class_is_enough(method, tmp_path):
    X, y, _ = gestures(12, (1, 12))
    classifier_class(method)(random_state=0, **SMALL.get(method, {})).fit(X, y).save(tmp_path / "m.msgpack")
    np.savez(tmp_path / "one.npz", X=np.full((1, 1, 12), 0.5), y=y[:1])
    assert pictures(report(tmp_path / "m.msgpack", tmp_path / "one.npz", to=tmp_path / "r.html"))


@pytest.mark.parametrize("target", ["train/0.csv", "<u>kfcm.msgpack", "train"])
def test_it_replaces_nothing_but_a_page(target, folder):
    model = trained(folder, "kfcm")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    outcome = run_cli("report", model, folder / "train", "-o", folder / target)
    assert (outcome.code, target in outcome.err) == (1, True)
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


def test_a_missing_extra_is_named(folder, monkeypatch):
    monkeypatch.setattr("motelet.extras.find_spec", lambda name: None)
    assert "needs the report extra" in run_cli("report", trained(folder, "kfcm"), folder / "train").err
