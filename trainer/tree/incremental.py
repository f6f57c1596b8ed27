"""ISDTC: a shapelet tree that takes further series without being grown again from nothing."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from edge_runtime.arithmetic import LIMIT
from edge_runtime.errors import ModelError, MoteletError
from edge_runtime.field_checks import MOST_CLASSES
from trainer.estimator import Examples, as_windows
from trainer.input_spec import InputSpec
from trainer.integer import stages
from trainer.integer.graph import Node
from trainer.model import IntegerModel
from trainer.parameters import check_number
from trainer.signals import signals_of
from trainer.tree.classifier import ShapeletTreeClassifier
from trainer.tree.growth import Growth, forks_of
from trainer.tree.revision import Reviser, Watch

_MOST_CLIPPED = 0.01  # of a channel's new values; beyond this the tree's ranges are too narrow to keep


@dataclass(frozen=True)
class _Memory:
    """What a tree needs to go on learning. It is saved in the model's training record, which no export holds."""

    counts: np.ndarray
    classes: np.ndarray
    channels: Sequence[Node]  # the model holds only those that the tree reads
    watches: Sequence[Watch]
    seed: int

    def record(self) -> dict[str, Any]:
        return {
            "counts": self.counts.astype("<i2").tobytes(),
            "classes": self.classes.astype("<i2").tobytes(),
            "channels": [channel.params for channel in self.channels],
            "watches": [watch.record() for watch in self.watches],
            "seed": self.seed,
        }

    @classmethod
    def of(cls, model: IntegerModel) -> "_Memory":
        if "memory" not in model.training:
            raise ModelError("this copy of the model was exported and cannot learn; use the file that training saved")
        record, steps = model.training["memory"], model.stages[-1].params[0]
        try:
            classes = np.frombuffer(record["classes"], "<i2").astype(int)
            return cls(
                np.frombuffer(record["counts"], "<i2").reshape(len(classes), *model.shape),
                classes,
                [Node("condition", steps, (), params) for params in record["channels"]],
                [Watch.from_record(watch) for watch in record["watches"]],
                record["seed"],
            )
        except (ValueError, TypeError, LookupError) as error:
            raise ModelError("the model's training record is damaged; train it again") from error


def _appended(labels: np.ndarray, further: np.ndarray) -> np.ndarray:
    if (labels.dtype.kind in "OU") != (further.dtype.kind in "OU"):
        raise MoteletError(f"the labels so far are like {labels.tolist()[0]!r}, not like {further.tolist()[0]!r}")
    new = np.setdiff1d(further, labels)
    if len(labels) + len(new) > MOST_CLASSES:
        raise MoteletError(f"that makes {len(labels) + len(new)} classes, and the limit is {MOST_CLASSES}")
    return np.concatenate([labels, new]) if len(new) else labels


def _indexes(labels: np.ndarray, y: np.ndarray) -> np.ndarray:
    order = np.argsort(labels)
    return order[np.searchsorted(labels, y, sorter=order)]


class IncrementalShapeletTreeClassifier(ShapeletTreeClassifier):
    """A shapelet tree with `partial_fit` (Wang and Wang's ISDTC). It can be saved, loaded and continued.

    No tree is grown until `min_series` series and two classes have come. After that a node searches again, and its
    subtree alone is rebuilt, when its rival shapelet leads by more than `tolerance` bits a series, or when it has
    grown by the share `growth`. An impure leaf waits for `min_split` series. The other parameters are
    ShapeletTreeClassifier's.

    >>> from motelet import IncrementalShapeletTreeClassifier
    >>> tree = IncrementalShapeletTreeClassifier(min_series=2, min_split=2, random_state=0)
    >>> tree = tree.partial_fit([[0, 9, 0, 0, 0, 0], [0, 0, 0, 9, 9, 9]], ["tap", "lift"])
    >>> tree.partial_fit([[9, 9, 9, 0, 0, 0]], ["drop"]).classes_.tolist()
    ['lift', 'tap', 'drop']
    """

    method = "incremental-tree"
    n_features_in_: int

    def __init__(
        self,
        min_series: int = 10,
        tolerance: float = 0.1,
        growth: float = 0.9,
        candidates: int | None = 384,
        min_length: float = 0.1,
        max_length: float = 0.8,
        distance: str = "both",
        ties: str = "clearest",
        max_depth: int | None = None,
        min_split: int = 4,
        max_steps: int = 128,
        early_abandon: bool = True,
        entropy_pruning: bool = True,
        random_state: int | None = None,
        input_spec: InputSpec | None = None,
    ) -> None:
        self.min_series = min_series
        self.tolerance = tolerance
        self.growth = growth
        super().__init__(
            candidates,
            min_length,
            max_length,
            distance,
            ties,
            max_depth,
            min_split,
            max_steps,
            early_abandon,
            entropy_pruning,
            random_state,
            input_spec,
        )

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn from further windows. A new label is appended to `classes_`, so `classes` is never needed or read."""
        self._check_parameters()
        waiting = getattr(self, "_waiting", [])
        checked, targets = validate_data(self, X, y, allow_nd=True, reset=not waiting and not hasattr(self, "model_"))
        check_classification_targets(targets)
        windows = as_windows(checked)
        if hasattr(self, "model_"):
            self._update(windows, targets)
            return self
        if waiting:
            if windows.shape[1:] != (shape := as_windows(waiting[0][0]).shape[1:]):
                raise MoteletError(f"the windows so far have (channels, time) = {shape}, not {windows.shape[1:]}")
            _appended(waiting[0][1], targets)
        waiting = [*waiting, (checked.copy(), targets.copy())]
        held = np.concatenate([labels for _, labels in waiting])
        if len(held) >= self.min_series and len(np.unique(held)) > 1:
            return self.fit(np.concatenate([series for series, _ in waiting]), held)
        self._waiting = waiting
        return self

    def has_learned(self, X: ArrayLike, y: ArrayLike) -> np.ndarray:
        """Which of these windows the tree already holds, with the same label."""
        counts, memory = self._counts(X), _Memory.of(self.model_)
        held = set(zip(map(np.ndarray.tobytes, memory.counts), self.classes_[memory.classes].tolist(), strict=True))
        return np.array([(w.tobytes(), label) in held for w, label in zip(counts, np.asarray(y).tolist(), strict=True)])

    def save(self, path: str | os.PathLike) -> None:
        self._check_grown()
        super().save(path)

    def _counts(self, X: ArrayLike) -> np.ndarray:
        self._check_grown()
        return super()._counts(X)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _check_grown(self) -> None:
        if held := getattr(self, "_waiting", []):
            count = sum(len(labels) for _, labels in held)
            needs = f"{self.min_series} series and two classes"
            raise NotFittedError(f"partial_fit holds {count} series, and grows no tree until it has {needs}")

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number(self, "min_series", 2)
        for name in ("tolerance", "growth"):
            check_number(self, name, 0, whole=False)

    def _grow(self, channels: Sequence[Node], examples: Examples, rng: np.random.Generator) -> Node:
        self._waiting = []
        nothing = _Memory(examples.counts[:0], examples.classes[:0], channels, [], int(rng.integers(1 << 31)))
        return self._revise(nothing, [], examples)

    def _revise(self, memory: _Memory, forks: Sequence[stages.Fork], examples: Examples) -> Node:
        rng = np.random.default_rng([memory.seed, len(examples.classes)])
        search = self._search(memory.channels, examples, rng)
        reviser = Reviser(search, forks, memory.watches, self.tolerance, self.growth)
        growth = Growth(examples.classes, self.min_split, self.max_depth, forks, len(memory.classes))
        grown, origins = growth.forks(reviser)
        watches = [memory.watches[o] if isinstance(o, int) else reviser.chosen[o.split] for o in origins]
        self._memory = replace(memory, counts=examples.counts, classes=examples.classes, watches=watches)
        return stages.tree(memory.channels, grown)

    def _remember(self) -> dict[str, Any]:
        return {"memory": self.__dict__.pop("_memory").record()}

    def _calibrated(self, model: IntegerModel, examples: Examples) -> IntegerModel:
        """Limits change slowly, so they stand until the root searches again, or classes or channels change."""
        watches = model.training["memory"]["watches"]
        searched = not watches or Watch.from_record(watches[0]).searched == len(examples.classes)
        if searched or len(model.labels) > len(self.classes_) or model.used_channels != self.model_.used_channels:
            return super()._calibrated(model, examples)
        return model.with_fields(
            **{name: value for name, value in self.model_.fields.items() if name not in model.fields}
        )

    def _update(self, windows: np.ndarray, y: np.ndarray) -> None:
        model = self.model_
        memory, arrivals = _Memory.of(model), model.counts(windows)
        labels = _appended(self.classes_, y)
        classes = np.concatenate([memory.classes, _indexes(labels, y)])
        scales, offsets = np.array(model.scaling.scales)[:, None], np.array(model.scaling.offsets)[:, None]

        misread = np.abs(arrivals * scales + offsets - windows) > np.where(scales == 1, 0, scales)
        clipped = np.abs(signals_of(memory.channels, arrivals)) == LIMIT
        if max(misread.mean((0, 2)).max(), clipped.mean((1, 2)).max()) <= _MOST_CLIPPED:
            counts = np.concatenate([memory.counts, arrivals])
            sensors = [(x, y, z) for x, y, z in np.reshape(model.fields.get("sensors", []), (-1, 3)).tolist()]
            examples = Examples(counts, classes, None, sensors, model.spec, model.scaling)
            self._adopt(self._revise(memory, forks_of(model), examples), labels, examples)
            return
        # Motion far stronger than any before, such as a first run after sitting: learn the ranges again, and the tree.
        features = self.n_features_in_
        _, examples = self._examples(np.concatenate([memory.counts * scales + offsets, windows]), classes, None)
        self.n_features_in_ = features
        self._adopt(self._learn(examples, np.random.default_rng(memory.seed)), labels, examples)
