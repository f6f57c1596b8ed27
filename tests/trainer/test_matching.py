import numpy as np
import pytest

from edge_runtime.arithmetic import FAR, LIMIT, squared_distance
from edge_runtime.stages.normalise import z_normalise
from tests.support.models import hard_windows
from trainer.matching import least_squares


def as_the_stages_do(series, shapelet, norm):
    best, cells, scratch = FAR, series.tolist(), [0] * len(shapelet)
    for start in range(len(cells) - len(shapelet) + 1):
        scratch[:] = cells[start : start + len(shapelet)]
        if norm:
            z_normalise(scratch, 0, 0, len(shapelet), norm)
        best = squared_distance(scratch, 0, shapelet.tolist(), 0, len(shapelet), best)
    return best


@pytest.mark.parametrize("norm", [0, 1500])
@pytest.mark.parametrize(("steps", "length"), [(1, 1), (5, 3), (24, 9), (50, 16), (40, 40), (256, 250)])
def test_distances_are_exactly_the_devices(steps, length, norm):
    """The longest case has square waves, whose stretches out of phase pass 2**31 beside one that matches."""
    series = np.ascontiguousarray((hard_windows((1, steps))[:, 0] >> 4).clip(-LIMIT))
    shapelets = series[[4, 8, -2], -length:].copy()
    expected = [[as_the_stages_do(one, shapelet, norm) for one in series] for shapelet in shapelets]
    for abandon in (False, True):
        assert least_squares(series, shapelets, norm, abandon).tolist() == expected
