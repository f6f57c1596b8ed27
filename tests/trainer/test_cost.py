"""costs.json describes today's C. If this fails after a kernel has changed, run `python -m benchmarks.calibrate`."""

import pytest

from benchmarks.calibrate import readings
from tests.support.models import SHAPE, every_stage
from trainer.cost import CPUS, stage_cost
from trainer.cost_forms import form_of


@pytest.mark.parametrize("cpu", CPUS)
def test_each_form_of_each_stage_costs_what_the_emulator_counts(cpu):
    stages = list({form_of(stage).name: stage for stage in every_stage().stages}.values())
    for stage, (name, found) in zip(stages, readings(stages, SHAPE[0], cpu), strict=True):
        cost = stage_cost(stage, cpu)
        assert found.worst <= cost.worst_instructions + 3 * (1 + len(stage.inputs)), name  # far cells cost extra
        assert found.stack <= cost.stack, name
        assert sum(found.functions.values()) == pytest.approx(sum(cost.functions.values()), abs=24), name
        if stage.name not in ("shapelets", "lookup", "tree") and name != "nearest long":  # those abandon early
            assert cost.worst_instructions <= 1.2 * found.worst + 3, name
