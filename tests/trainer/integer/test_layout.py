import numpy as np
import pytest

from tests.support.models import SHAPE, hard_windows
from trainer.integer import stages
from trainer.integer.engine import evaluate
from trainer.integer.graph import join, part
from trainer.integer.layout import lay_out


def channel(index):
    return stages.condition(SHAPE, index, 2, 0, 9000)


@pytest.mark.parametrize("seed", range(20))
def test_sharing_cells_never_changes_a_value(seed):
    rng = np.random.default_rng(seed)
    values = [channel(index) for index in range(3)]
    for _ in range(25):
        a, b = (values[i] for i in rng.integers(len(values), size=2))
        made = [stages.mean(a), stages.maximum(join([a, b])), part(a, 0, (a.size + 1) // 2)]
        made += [stages.above(a, stages.mean(b)), stages.halve(join([b, a, b]))]
        values.append(made[rng.integers(len(made))])
    wanted = [values[i] for i in rng.integers(len(values), size=12)]
    counts = hard_windows()[-4:]
    np.testing.assert_array_equal(evaluate(join(wanted), counts), np.hstack([evaluate(v, counts) for v in wanted]))


def test_equal_stages_run_once_and_signals_take_turns():
    features = [measure(channel(index)) for measure in (stages.mean, stages.minimum) for index in range(3)]
    layout = lay_out(join(features))
    assert [stage.name for stage in layout.stages].count("condition") == 3
    assert layout.cells == 64 + 6
