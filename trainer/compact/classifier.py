"""CompactClassifier: the steps of the method, in order."""

from dataclasses import replace

import numpy as np

from trainer.compact.budget import plan_for, with_defaults
from trainer.compact.candidates import candidates, channel_signals
from trainer.compact.head import fit_head
from trainer.compact.ledger import Ledger
from trainer.compact.ramps import ramp_stage
from trainer.compact.sample import sample_of
from trainer.compact.selection import select
from trainer.compact.sensor_check import trusted_sensors
from trainer.estimator import Examples, IntegerClassifier
from trainer.input_spec import InputSpec
from trainer.integer.engine import evaluate
from trainer.integer.graph import Node, join

SELECTION_CASES = 4000
HEAD_CASES = 12_000


class CompactClassifier(IntegerClassifier):
    """The most accurate model that fits a device budget. docs/compact.md describes the method.

    Parameters
    ----------
    max_flash : bytes of code and tables. By default 6,000, or 12,000 for data with no three-axis sensor.
    max_ram : bytes, with the input window and the stack. By default the window and 1,000 (or 3,000) more.
    max_instructions : for one decision, on the worst input. By default 40,000 (or 160,000).
    cpu : the core that the limits are for, "cortex-m0" or "cortex-m4".
    random_state : the same data and seed give the same model.
    input_spec : channel names, units and rate, to store in the model. Names also say which channels form a sensor.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(40, 3, 50)) * np.repeat([1, 5], 20)[:, None, None]
    >>> model = CompactClassifier(max_flash=2048, random_state=0).fit(X, ["calm"] * 20 + ["lively"] * 20)
    >>> model.predict(X[[0, -1]]).tolist()
    ['calm', 'lively']
    """

    method = "compact"

    def __init__(
        self,
        max_flash: int | None = None,
        max_ram: int | None = None,
        max_instructions: int | None = None,
        cpu: str = "cortex-m0",
        random_state: int | None = None,
        input_spec: InputSpec | None = None,
    ) -> None:
        self.max_flash = max_flash
        self.max_ram = max_ram
        self.max_instructions = max_instructions
        self.cpu = cpu
        self.random_state = random_state
        self.input_spec = input_spec

    def _learn(self, examples: Examples, rng: np.random.Generator) -> Node:
        examples = replace(examples, sensors=trusted_sensors(examples, rng))
        task = examples.counts.shape[1:], int(examples.classes.max()) + 1, self.cpu
        limits = self.max_instructions, self.max_flash, self.max_ram
        budget = with_defaults(limits, *task, motion=bool(examples.sensors))
        plan = plan_for(budget, *task)

        sample = sample_of(examples, SELECTION_CASES, rng)
        channels = channel_signals(sample.counts, plan.group, examples.sensors)
        pool = candidates(channels, examples.sensors, sample.counts, rng)
        ledger = Ledger(pool, plan, budget)
        ramps = select(evaluate(join(pool), sample.counts).T, sample, ledger)

        scaled = ramp_stage(ledger.features, ramps)
        sample = sample_of(examples, max(HEAD_CASES, len(examples.classes)), rng)
        return fit_head(scaled, sample, plan.dimensions)
