"""What every classifier shares: scikit-learn's interface around an integer model."""

import os
import reprlib
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from edge_runtime.errors import MoteletError
from edge_runtime.field_checks import LONGEST_WINDOW, MOST_CHANNELS, MOST_CLASSES
from trainer.calibration import calibrated
from trainer.explaining import Anatomy, Explanation, anatomy_of, explain, readings
from trainer.fingerprint import fingerprint
from trainer.input_spec import InputSpec
from trainer.integer.counts import Scaling
from trainer.integer.graph import Node
from trainer.model import IntegerModel
from trainer.sensors import Sensor, likely_sensors
from trainer.threads import one_thread


@dataclass(frozen=True)
class Examples:
    """Checked training data."""

    counts: np.ndarray  # int16 (cases, channels, time)
    classes: np.ndarray  # each case's index into the labels
    wearers: np.ndarray | None  # each case's wearer, numbered from 0
    sensors: list[Sensor]  # certain if `trainer.sensors.named_sensors(spec.channels)` finds them
    spec: InputSpec
    scaling: Scaling


def as_windows(X: np.ndarray) -> np.ndarray:
    if X.ndim > 3 or 0 in X.shape:
        raise MoteletError(f"X must be (cases, channels, time) or (cases, time), not of shape {X.shape}")
    return X[:, None] if X.ndim == 2 else X


def class_index(labels: list, label: Any) -> int:
    if label not in labels:
        raise MoteletError(f"there is no class {label!r}; the classes are {reprlib.repr(labels)}")
    return labels.index(label)


def _completed(spec: InputSpec, channels: int, window: int) -> InputSpec:
    if channels > MOST_CHANNELS or window > LONGEST_WINDOW:
        limits = f"{MOST_CHANNELS} channels of {LONGEST_WINDOW} samples"
        raise MoteletError(f"X has {channels} channels of {window} samples, and the limit is {limits}")
    if spec.window not in (None, window) or {len(spec.channels), len(spec.units), len(spec.unit_scales)} - {
        0,
        channels,
    }:
        raise MoteletError(f"input_spec does not describe windows of (channels, time) = {(channels, window)}")
    return replace(
        spec,
        channels=tuple(map(str, spec.channels)) or ("",) * channels,
        units=tuple(map(str, spec.units)) or ("",) * channels,
        unit_scales=tuple(spec.unit_scales) or (1.0,) * channels,
        window=window,
        hop=spec.hop or window,
    )


def _plain(value: Any) -> Any:
    """Numpy's numbers and arrays as msgpack can hold them."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


class IntegerClassifier(ClassifierMixin, TransformerMixin, BaseEstimator):
    """A method subclasses this, names itself in `method`, and writes `__init__` and `_learn`.

    After `fit`, `model_` is the integer model, which `predict` runs and `save` writes.
    """

    method: ClassVar[str]
    random_state: int | np.random.RandomState | None
    input_spec: InputSpec | None

    def _learn(self, examples: Examples, rng: np.random.Generator) -> Node:
        """Return the stage that decides."""
        raise NotImplementedError

    def _remember(self) -> dict[str, Any]:
        """What `_learn` found that the desktop needs beyond the stages; it comes back in `model_.training`."""
        return {}

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from windows (cases, channels, time), or (cases, time). `groups` names each window's wearer."""
        labels, examples = self._examples(X, y, groups)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(1 << 31))
        with one_thread():
            self._adopt(self._learn(examples, rng), labels, examples)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The label that a device gives each window."""
        counts = self._counts(X)
        return self.classes_[self.model_.decide(counts)[:, 0]]

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The features that a device decides by: (cases, features), in `feature_units_`. OLPP's are its letters."""
        counts = self._counts(X)
        return readings(self._anatomy().features, counts)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Such as "spread of acc magnitude". Channels are named by `input_spec`, not by `input_features`."""
        return np.array([feature.name for feature in self._anatomy().features], object)

    @property
    def feature_units_(self) -> list[str]:
        """Empty for a plain number, and where the data named no unit."""
        return [feature.unit for feature in self._anatomy().features]

    def explain(self, window: ArrayLike, rather_than: Any = None) -> Explanation:
        """What drove the decision on one window of (channels, time), or (time,). Print it, or read its fields.

        The answer is weighed against the class `rather_than`, or by default the one that came second.
        """
        counts = self._one_window(window)
        rival = None if rather_than is None else class_index(self.model_.fields["labels"], rather_than)
        return explain(self._anatomy(), counts, rival)

    def save(self, path: str | os.PathLike) -> None:
        """Write the model file. A file already there is replaced whole or not at all."""
        check_is_fitted(self, "model_")
        self.model_.save(path)

    @classmethod
    def from_model(cls, model: IntegerModel) -> Self:
        """The fitted estimator that saved `model`."""
        estimator = cls(input_spec=model.spec)
        stored = model.training.get("params")
        if isinstance(stored, dict):
            estimator.set_params(**{name: stored[name] for name in estimator.get_params() if name in stored})
        estimator.model_, estimator.classes_ = model, model.labels
        channels, window = model.shape
        estimator.n_features_in_ = window if channels == 1 else channels
        return estimator

    def _examples(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None) -> tuple[np.ndarray, Examples]:
        checked, targets = validate_data(self, X, y, allow_nd=True)
        windows = as_windows(checked)
        check_classification_targets(targets)
        labels, classes = np.unique(targets, return_inverse=True)
        if len(labels) < 2:
            raise MoteletError(f"the data has only one class, {_plain(labels[0])!r}; a classifier needs two or more")
        if len(labels) > MOST_CLASSES:
            raise MoteletError(f"the data has {len(labels)} classes, and the limit is {MOST_CLASSES}")
        if groups is not None and np.shape(groups) != (len(windows),):
            raise MoteletError(f"groups has shape {np.shape(groups)}, but there are {len(windows)} windows")
        wearers = None if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
        spec = _completed(self.input_spec or InputSpec(), *windows.shape[1:])
        sensors = likely_sensors(windows, spec.channels)
        scaling = Scaling.fit(windows, sensors)
        return labels, Examples(scaling.counts(windows), classes, wearers, sensors, spec, scaling)

    def _adopt(self, decision: Node, labels: np.ndarray, examples: Examples) -> None:
        params = {name: _plain(value) for name, value in self.get_params().items() if name != "input_spec"}
        if not isinstance(params["random_state"], int):
            params["random_state"] = None
        training = {"params": params, "fingerprint": fingerprint(examples.counts, examples.scaling)} | self._remember()
        stored = _plain(labels.tolist())
        model = IntegerModel.build(decision, self.method, stored, examples.spec, examples.scaling, training)
        self.model_ = self._calibrated(model, examples)
        self.classes_ = labels

    def _calibrated(self, model: IntegerModel, examples: Examples) -> IntegerModel:
        return calibrated(model, examples)

    def _counts(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "model_")
        # Without ensure_2d, scikit-learn leaves the shape to the model, whose message names both shapes.
        flat = getattr(X, "ndim", 2) < 3 and self.n_features_in_ == self.model_.shape[1]
        windows = validate_data(self, X, reset=False, allow_nd=True, ensure_2d=flat)
        return self.model_.counts(as_windows(windows))

    def _one_window(self, window: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "model_")
        values, shape = np.asarray(window), self.model_.shape
        if (1,) * (3 - values.ndim) + values.shape != (1, *shape):
            raise MoteletError(f"give one window of (channels, time) = {shape}, not an array of shape {values.shape}")
        return self._counts(values.reshape(1, *shape))[0]

    def _anatomy(self) -> Anatomy:
        check_is_fitted(self, "model_")
        return anatomy_of(self.model_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = []
        return tags
