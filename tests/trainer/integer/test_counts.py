import numpy as np
import pytest

from trainer.integer.counts import Scaling, conditioned
from trainer.integer.engine import compiled, evaluate
from trainer.sensors import likely_sensors, named_sensors

G = np.random.default_rng(0).normal(0, 0.4, (50, 3, 40)) + np.array([0, 0, 1])[:, None]


def signals(X):
    sensors = likely_sensors(X)
    counts = Scaling.fit(X, sensors).counts(X)
    return np.stack([evaluate(signal, counts) for signal in conditioned(counts, 1, sensors)], 1)


@pytest.mark.parametrize("X", [G * 9.81, G * 1e-9, G * 1e12, np.rint(G * 4096), np.rint(G * 2**20).astype(int)])
def test_any_unit_gives_the_same_signals(X):
    assert np.abs(signals(G)).max() > 1700
    np.testing.assert_allclose(signals(X), signals(G), rtol=0.01, atol=2)


def test_whole_numbers_that_fit_are_the_counts():
    X = np.rint(G * 50)
    np.testing.assert_array_equal(Scaling.fit(X).counts(X), X)


def test_a_stray_spike_saturates_and_costs_little_resolution():
    spiked = G.copy()
    spiked[3, 1, 7] = 1e9
    scaling = Scaling.fit(spiked)
    assert scaling.counts(spiked)[3, 1, 7] == 32767
    assert scaling.scales[1] < 5 * Scaling.fit(G).scales[1]


def test_a_large_offset_is_taken_off():
    pressure = 101325 + G[:, :1]
    assert np.ptp(Scaling.fit(pressure).counts(pressure).astype(int)) > 30000


@pytest.mark.parametrize(
    ("names", "sensors"),
    [
        (["aX", "aY", "aZ", "gX", "gY", "gZ"], [(0, 1, 2), (3, 4, 5)]),
        (["heart", "RA_zacc", "RA_xacc", "RA_yacc"], [(2, 3, 1)]),
        (["x-axis", "y-axis", "z-axis"], [(0, 1, 2)]),
        (["flex1", "flex2", "flex3"], []),
    ],
)
def test_sensors_are_found_by_name(names, sensors):
    assert named_sensors(names) == sensors


def test_code_with_nowhere_to_cache_still_compiles():
    names = {}
    exec("def double(x): return 2 * x", names)
    assert compiled(names["double"])(21) == 42
