"""The method's steps, each against a plain statement of what it should do."""

import numpy as np

from edge_runtime.program import stage_module
from tests.support.models import gestures
from trainer.augment import vary, warp
from trainer.compact.budget import Budget, Plan
from trainer.compact.candidates import candidates
from trainer.compact.head import fit_head
from trainer.compact.ledger import Ledger
from trainer.compact.ramps import Ramp, ramp_stage
from trainer.compact.sample import Sample, draw
from trainer.compact.selection import select
from trainer.integer import stages
from trainer.integer.counts import conditioned
from trainer.integer.engine import evaluate
from trainer.integer.graph import join, part
from trainer.integer.layout import lay_out

PLAN = Plan((2, 64), classes=2, cpu="cortex-m0", group=1, dimensions=1)


def test_draws_follow_the_root_of_class_size_and_repeat_evenly():
    classes = np.repeat([0, 1], [900, 100])
    drawn = draw(classes, 1200, True, np.random.default_rng(0))
    assert np.abs(np.bincount(classes[drawn]) - [900, 300]).max() <= 1
    assert set(np.bincount(drawn)[900:]) <= {3, 4}
    assert len(set(once := draw(classes, 1200, False, np.random.default_rng(0)))) == len(once) == 1000


def test_varying_turns_all_sensors_alike_and_leaves_other_channels():
    still = np.array([0, 0, 8000, 0, 0, 4000, 123], np.int16)
    counts = np.tile(still[:, None], (1, 1, 20))
    varied = vary(counts, np.zeros(500, int), [(0, 1, 2), (3, 4, 5)], np.random.default_rng(0))
    assert np.abs(np.linalg.norm(varied[:, :3], axis=1) - 8000).max() <= 1
    assert np.abs(varied[:, :3] - 2 * varied[:, 3:6]).max() <= 2
    assert (varied[:, 6] == 123).all()
    assert 8 < np.median(np.degrees(np.arccos(varied[:, 2, 0] / 8000))) < 16


def test_a_warp_moves_samples_a_little_and_keeps_channels_in_step():
    time = np.arange(200)
    warped = warp(np.array([[time, -time]], np.int16), np.zeros(300, int), np.random.default_rng(0))
    assert (warped[:, 0] == -warped[:, 1]).all()
    assert (np.diff(warped[:, 0]) >= 0).all()
    assert 1 < np.abs(warped[:, 0] - time).mean() < 3


def test_a_ramp_spans_its_range_and_clips_outside_it():
    signal = stages.condition((1, 1), 0, 1, 0, 2047)
    counts = np.array([-900, 100, 300, 500, 900], np.int16).reshape(-1, 1, 1)
    found = evaluate(ramp_stage([signal], [Ramp(0, 100, 500)]), counts).ravel()
    assert np.abs(found - [-511, -511, 0, 511, 511]).max() <= 1


def test_every_candidate_is_a_stage_that_the_runtime_accepts():
    for samples, sensors in [(3, []), (5, [(0, 1, 2)]), (25, [(0, 1, 2)]), (256, [])]:
        counts = np.rint(gestures(9, (3, samples))[0] * 9000).astype(np.int16)
        pool = candidates(conditioned(counts, 1, sensors), sensors, counts, np.random.default_rng(0))
        for stage in lay_out(join(pool)).stages:
            sizes = [span.size for span in (stage.out, *stage.inputs)]
            table = np.frombuffer(stage.table, "<i2").tolist()
            assert stage_module(stage.name).possible(sizes, list(stage.params), table), stage


def test_a_signal_is_paid_for_once():
    first, second = PLAN.signal(0), PLAN.signal(1)
    ledger = Ledger([stages.mean(first), stages.maximum(first), stages.maximum(second)], PLAN, Budget(9e3, 4e3, 2e3))
    assert ledger.prices()[0][1] == ledger.prices()[0][2]
    assert ledger.buy(0)
    bought, same_signal, other_signal = ledger.prices()[0]
    assert same_signal < other_signal < bought == np.inf


def selected(pool, table, classes):
    weights = np.full(len(classes), 1 / len(classes), np.float32)
    sample = Sample(None, classes, weights, len(classes))
    ledger = Ledger(pool, PLAN, Budget(9e3, 4e3, 2e3))
    ramps = select(np.rint(100 * np.array(table)), sample, ledger)
    return [pool.index(feature) for feature in ledger.features], ramps


def test_selection_takes_the_cheaper_twin_and_then_what_is_new():
    signal, classes = PLAN.signal(0), np.arange(2000) % 2
    strong, weak = np.random.default_rng(0).normal(size=(2, 2000)) + np.outer([2, 1], classes)
    pool = [stages.mean(signal), stages.mean(part(signal, 0, 4)), stages.maximum(signal)]
    assert selected(pool, [strong, strong, weak], classes)[0][:2] == [1, 2]


def test_selection_bends_a_feature_whose_middle_is_one_class():
    values = np.random.default_rng(0).normal(size=2000)
    _, ramps = selected([stages.mean(PLAN.signal(0))], [values], (np.abs(values) < 0.7).astype(int))
    assert abs(ramps[1].low) < 10 < ramps[1].high


def test_a_ramp_that_hardly_moves_leaves_the_other_weights_their_bits():
    classes = np.arange(4000) % 2
    values = np.random.default_rng(0).normal(0, 120, (4000, 1, 60)) + 70 * classes[:, None, None]
    values[:, 0, 0] = (np.arange(4000) < 100) * classes
    counts = np.rint(values).astype(np.int16)
    sample = Sample(counts, classes, np.full(4000, 1 / 4000, np.float32), 4000)
    decision = fit_head(stages.condition((1, 60), 0, 1, 0, 2047), sample, 1)
    assert np.mean(evaluate(decision, counts)[:, 0] == classes) >= 0.98
    assert np.median(np.abs(np.frombuffer(decision.inputs[0].table, "<i2"))) >= 50
