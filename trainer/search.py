"""Compares methods, window lengths, budgets and sensors on held-out wearers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from joblib import Parallel, delayed

from edge_runtime.errors import MoteletError
from trainer.cost import Cost, model_cost
from trainer.holdout import Split, hold_out
from trainer.methods import classifier_class
from trainer.model import IntegerModel
from trainer.recordings import Windows
from trainer.scoring import Scores
from trainer.sensors import named_sensors
from trainer.training_run import fitted

Limits = Mapping[str, int]  # by CompactClassifier's names: max_instructions, max_flash, max_ram

_RUNGS = ((5_000, 2_560), (10_000, 3_072), (20_000, 4_096), (80_000, 12_288))  # instructions and flash
_MOST_SENSORS = 8  # to try leaving out


@dataclass(frozen=True)
class Trial:
    method: str
    window: int  # samples
    budget: Limits = field(default_factory=dict)
    without: tuple[str, ...] = ()  # channels left out


@dataclass(frozen=True)
class Result:
    trial: Trial
    scores: Scores
    cost: Cost
    model: IntegerModel  # fitted without the held-out windows


def within(cost: Cost, limits: Limits) -> bool:
    spent = {"max_instructions": cost.worst_instructions, "max_flash": cost.flash, "max_ram": cost.ram}
    return all(spent[name] <= limit for name, limit in limits.items())


def frontier(results: Sequence[Result]) -> list[Result]:
    """Those that no other matches or beats in accuracy, instructions and flash at once; the cheapest first."""
    merits = [(-each.scores.accuracy, each.cost.worst_instructions, each.cost.flash) for each in results]
    kept = [
        result
        for i, result in enumerate(results)
        if not any(
            np.less_equal(rival, merits[i]).all() and (rival, j) < (merits[i], i) for j, rival in enumerate(merits)
        )
    ]
    return sorted(kept, key=lambda result: result.cost.worst_instructions)


def _keeping(windows: Windows, without: Sequence[str]) -> Windows:
    if not without:
        return windows
    spec = windows.spec
    kept = [index for index, name in enumerate(spec.channels) if name not in without]
    by_channel = {name: getattr(spec, name) for name in ("channels", "units", "unit_scales", "levels")}
    fewer: dict = {name: tuple(values[i] for i in kept) for name, values in by_channel.items() if values}
    return replace(windows, X=windows.X[:, kept], spec=replace(spec, **fewer))


def _fit(trial: Trial, windows: Windows, cpu: str, seed: int) -> IntegerModel:
    classifier = classifier_class(trial.method)(random_state=seed)
    if trial.method == "compact":
        classifier.set_params(cpu=cpu, **trial.budget)
    return fitted(classifier, _keeping(windows, trial.without)).model_


def _run(trial: Trial, windows: Windows, split: Split, cpu: str, seed: int) -> Result | str:
    """The result, or why there is none."""
    try:
        model = _fit(trial, windows[split.train], cpu, seed)
    except MoteletError as error:
        return str(error)
    test = _keeping(windows[split.test], trial.without)
    return Result(trial, Scores.of(test.y, model.predict(test.X)), model_cost(model, cpu), model)


class Search:
    """`cuts` are the same recordings in windows of different lengths, the usual one first."""

    def __init__(self, cuts: Sequence[Windows], limits: Limits, cpu: str = "cortex-m0", seed: int = 0) -> None:
        self.limits, self.cpu, self.seed = dict(limits), cpu, seed
        self.usual = cuts[0]
        split = hold_out(self.usual, seed)
        if split is None:
            raise MoteletError("there is too little data to hold any out, so nothing can be compared; record more")
        self.split = split
        self.cuts: dict[int, tuple[Windows, Split]] = {}
        for windows in cuts:
            # Scores compare only if they are on the same people and classes.
            if set(windows.y.tolist()) == set(self.usual.y.tolist()) and (same := self._same_split(windows)):
                self.cuts.setdefault(windows.X.shape[2], (windows, same))

    def _same_split(self, windows: Windows) -> Split | None:
        group = {"wearers": "wearers", "recordings": "recording", "takes": "take"}.get(self.split.kind)
        if group is None:
            return hold_out(windows, self.seed)
        test = np.isin(getattr(windows, group), getattr(self.usual, group)[self.split.test])
        return replace(self.split, train=np.flatnonzero(~test), test=np.flatnonzero(test)) if test.any() else None

    def budgets(self) -> list[Limits]:
        """The stated limits, and a ladder of budgets cut down to them."""
        rungs = [{"max_instructions": instructions, "max_flash": flash} for instructions, flash in _RUNGS]
        capped = [self.limits | {name: min(n, self.limits.get(name, n)) for name, n in rung.items()} for rung in rungs]
        return [dict(items) for items in dict.fromkeys(tuple(sorted(each.items())) for each in (self.limits, *capped))]

    def sensors(self) -> list[tuple[str, ...]]:
        """The channels of each sensor that could be left out. Data without names is matched by position, so none."""
        names = self.usual.spec.channels
        groups = [tuple(names[axis] for axis in axes) for axes in named_sensors(names)]
        groups += [(name,) for name in names if not any(name in group for group in groups)]
        return groups if all(names) and 1 < len(groups) <= _MOST_SENSORS else []

    def trials(self, methods: Sequence[str]) -> list[Trial]:
        """The compact method at every length and budget, and without each sensor. Slower ones at the usual length."""
        usual = self.usual.X.shape[2]
        if "compact" not in methods:
            return [Trial(method, window) for method in methods for window in self.cuts]
        trials = [Trial("compact", window, budget) for window in self.cuts for budget in self.budgets()]
        trials += [replace(trials[0], without=sensor) for sensor in self.sensors()]
        return trials + [Trial(method, usual) for method in methods if method != "compact"]

    def run(self, trials: Sequence[Trial], jobs: int = -1) -> Iterator[Result | str]:
        """In order, each trial's result or why it has none. The work goes to joblib's active backend."""
        tasks = (delayed(_run)(trial, *self.cuts[trial.window], self.cpu, self.seed) for trial in trials)
        return Parallel(jobs, return_as="generator", batch_size=1)(tasks)

    def best(self, results: Sequence[Result]) -> Result | None:
        """The most accurate within the limits; of equals, the cheapest."""
        allowed = [result for result in results if within(result.cost, self.limits)]
        return max(allowed, key=lambda each: (each.scores.accuracy, -each.cost.worst_instructions), default=None)

    def refit(self, result: Result) -> IntegerModel | None:
        """Fitted to all the data, or None if that would outgrow limits that the trial kept to."""
        model = _fit(result.trial, self.cuts[result.trial.window][0], self.cpu, self.seed)
        outgrown = within(result.cost, self.limits) and not within(model_cost(model, self.cpu), self.limits)
        return None if outgrown else model
