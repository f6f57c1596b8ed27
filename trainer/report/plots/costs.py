"""What each kind of stage costs on a core."""

from dataclasses import dataclass

from matplotlib.figure import Figure

from trainer.cost import model_cost, stage_cost
from trainer.explaining.stage_jobs import STAGE_JOBS
from trainer.model import IntegerModel
from trainer.report.canvas import ACCENT, Canvas
from trainer.report.plots.scores import bars

MEASURES = "instructions", "flash"


@dataclass
class StageTotal:
    name: str
    job: str
    uses: int = 0
    instructions: float = 0  # on the worst input
    flash: float = 0


def stage_totals(model: IntegerModel, cpu: str) -> list[StageTotal]:
    """They add up to the model's cost. Code that kinds of stage share counts for the first to use it."""
    totals: dict[str, StageTotal] = {}
    paid: set[str] = set()
    for stage in model.stages:
        total, cost = (
            totals.setdefault(stage.name, StageTotal(stage.name, STAGE_JOBS[stage.name])),
            stage_cost(stage, cpu),
        )
        total.uses += 1
        total.instructions += cost.worst_instructions
        total.flash += cost.call + cost.table + sum(size for name, size in cost.functions.items() if name not in paid)
        paid.update(cost.functions)
    whole, rows = model_cost(model, cpu), list(totals.values())
    instructions = whole.worst_instructions - sum(row.instructions for row in rows)
    return [
        *rows,
        StageTotal("calls", "runs the stages", 1, instructions, whole.flash - sum(row.flash for row in rows)),
    ]


def cost(model: IntegerModel, cpu: str, measure: str) -> Figure:
    rows = sorted(stage_totals(model, cpu), key=lambda row: -getattr(row, measure))
    sizes = [getattr(row, measure) for row in rows]
    canvas = Canvas(f"{'Bytes of flash' if measure == 'flash' else 'Instructions at worst'}, on a {cpu}")
    texts = [f"{size:,.0f}" for size in sizes]
    bars(canvas, [row.name for row in rows], [size / sizes[0] for size in sizes], texts, [ACCENT])
    return canvas.figure
