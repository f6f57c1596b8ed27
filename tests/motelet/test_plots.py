"""The pictures for notebooks show the model's own numbers."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from sklearn.metrics import confusion_matrix

import motelet
from motelet import plots
from tests.support.fitted import WEARERS, X, Y, fitted
from trainer.cost import model_cost
from trainer.recordings import Recording, Tags, segments
from trainer.replay import find_events
from trainer.report.plots.costs import stage_totals
from trainer.report.plots.timelines import Timeline
from trainer.report.plots.trees import Traffic
from trainer.report.separation import separators
from trainer.report.study import Study


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def study(method):
    return Study(fitted(method).model_, fitted(method).model_.counts(X), Y)


@pytest.mark.parametrize(
    ("method", "name", "arguments", "title"),
    [
        ("compact", "accuracy_by_class", (), "Accuracy by class"),
        ("compact", "accuracy_by_wearer", (WEARERS,), "Accuracy by wearer"),
        ("compact", "prototypes", (), "prototype"),
        ("nsds", "feature", ("distance to shapelet 2 in acc_x",), "shapelet 2 in acc_x"),
        ("nsds", "feature_space", (), "two clearest"),
        ("nsds", "shapelet", (3,), "Shapelet 3,"),
        ("nsds", "shapelets", (4,), "shapelets"),
        ("nsds", "confused_pair", ("move 2", "move 0"), "move 2 and move 0"),
        ("tree", "confused_pair", (), " and "),
        ("tree", "mistake", (), "taken for"),
        ("tree", "tree", (2,), "shapelet 2"),
        ("olpp", "projection", (), "projection"),
        ("olpp", "breakpoints", (2,), "Direction 2"),
        ("olpp", "words", (), "words"),
        ("kfcm", "centres", ("move 1",), "Centres of move 1"),
        ("kfcm", "memberships", (), "Memberships"),
    ],
)
def test_each_gives_a_figure_that_a_notebook_shows(method, name, arguments, title):
    figure = getattr(plots, name)(fitted(method), X, Y, *arguments)
    assert isinstance(figure, Figure)
    assert title in figure.get_label()
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_the_confusion_matrix_holds_the_counts():
    shown = {text.get_position(): int(text.get_text()) for text in plots.confusion(fitted("tree"), X, Y).axes[0].texts}
    counts = confusion_matrix(Y, fitted("tree").predict(X))
    assert shown == {(column, row): counts[row, column] for row, column in np.argwhere(counts)}


def test_a_decision_is_drawn_in_real_units():
    figure = plots.decision(fitted("compact"), X[0])
    assert figure.get_label().startswith(fitted("compact").predict(X[:1])[0])
    assert np.array([line.get_ydata() for line in figure.axes[0].lines]) == pytest.approx(X[0], abs=0.001)
    assert figure.axes[0].lines[0].get_xdata()[-1] == 47 / 50


def test_the_stages_costs_add_up_to_the_models():
    model = fitted("compact")
    whole, rows = model_cost(model.model_, "cortex-m4"), stage_totals(model.model_, "cortex-m4")
    assert 0 < rows[-1].instructions < 0.05 * whole.worst_instructions
    assert 0 < rows[-1].flash < 0.2 * whole.flash
    assert f"{rows[0].flash:,.0f}" in texts(plots.cost(model, "flash", "cortex-m4"))


def test_the_windows_that_reach_a_leaf_are_those_that_the_device_gives_its_class():
    found = study("tree")
    traffic, answers = Traffic(found), np.full(len(X), -1)
    for at, fork in enumerate(traffic.forks):
        for child, side in ((fork.near, traffic.near(at)), (fork.far, ~traffic.near(at))):
            if child < 0:
                answers[traffic.reach(at) & side] = -1 - child
    assert answers.tolist() == found.chosen[found.sample].tolist()


def test_a_separators_share_is_that_of_its_best_threshold():
    found = study("nsds")
    best = separators(found, 0, 1)[0]
    first, second = (found.values[found.sample_truth == label] for label in (0, 1))
    gaps = [np.abs((first <= cuts).mean(0) - (second <= cuts).mean(0)) for cuts in found.values]
    assert best.accuracy == pytest.approx(0.5 + np.max(gaps) / 2)


def test_a_timeline_holds_the_streams_events():
    model, order = fitted("compact"), np.argsort(Y[:45], kind="stable")
    samples = np.concatenate(X[order].transpose(0, 2, 1)).astype(np.float32)
    labels, nobody = Tags.of(Y[order].repeat(48).tolist()), Tags.constant(None, len(samples))
    spec = model.model_.spec
    recording = Recording("r.csv", samples, spec.channels, spec.units, labels, nobody, np.zeros(1, int), rate_hz=50)
    line, events = Timeline.of(model.model_, list(segments(recording, spec))), find_events(model, samples)
    assert line.events == len(events) >= 3
    assert all(line.names[k] == event.label for event in events for k in line.reported[event.start : event.end])
    assert line.agreement() > 0.7
    assert plots.timeline(model, recording, 10, 20).axes[1].get_xlim() == pytest.approx((10, 20), abs=0.05)


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda: plots.words(fitted("tree"), X, Y), "for the method olpp"),
        (lambda: plots.shapelet(fitted("kfcm"), X, Y), "there are none"),
        (lambda: plots.tree(fitted("tree"), X, Y, 0), "they run from 1"),
        (lambda: plots.confusion(fitted("tree"), X, Y[1:]), "y has shape"),
        (lambda: plots.confusion(fitted("tree"), X, WEARERS), "the classes are"),
        (lambda: plots.confused_pair(fitted("tree"), X, Y, "move 0", "jump"), "no class 'jump'"),
    ],
)
def test_a_picture_that_cannot_be_drawn_says_why(draw, cause):
    with pytest.raises(motelet.MoteletError, match=cause):
        draw()
