"""KFCM as a classifier: fixed centres on the device, and the paper's batch refinement on the desktop."""

from itertools import islice

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from edge_runtime.arithmetic import LIMIT, LONGEST
from edge_runtime.listing import Listing
from edge_runtime.stages.correlate import MOST_WEIGHT
from edge_runtime.stages.membership import CURVE
from trainer.estimator import Examples, IntegerClassifier
from trainer.input_spec import InputSpec
from trainer.integer import stages
from trainer.integer.counts import conditioned
from trainer.integer.graph import Node, join
from trainer.kfcm.centres import MOST_CENTRES, by_k_means, by_k_shape, elbow, fuzzy_c_means
from trainer.kshape import unit_shapes
from trainer.parameters import check_choice, check_number
from trainer.signals import UNIT, group_for, signals_of

_CLUSTERINGS = {"k-shape": by_k_shape, "k-means": by_k_means}
_MOST_MEMBERS = 500  # of a class; a random sample this large places eight centres as well as all would
_MOST_CELLS = 2048


def centres_of(model: Listing) -> tuple[np.ndarray, np.ndarray]:
    """A saved model's centres, as unit shapes of (centres, channels, steps), and the class of each."""
    correlate, membership = model.stages[-2:]
    cells = np.frombuffer(correlate.table, "<i2").reshape(correlate.out.size // 2, -1, correlate.params[0])
    counts = np.frombuffer(membership.table, "<i2")[CURVE:]
    return unit_shapes(cells.astype(float)), np.repeat(np.arange(len(counts)), counts)


class KFCMClassifier(IntegerClassifier):
    """The class whose k-Shape centres hold the most fuzzy membership (Li, Jia and Tan's KFCM).

    Each class has `k` centres, or by default as many as the elbow of its errors calls for. `m` is the fuzzifier. A
    window is averaged down to at most `max_steps` (by default 128, shared among the channels, but 32 each at least),
    and may be shifted by the share `max_shift` of its length. The paper's baseline is `clustering="k-means"`.

    >>> from motelet import KFCMClassifier
    >>> X = [[0, 0, 9, 0, 0, 0], [0, 0, 0, 8, 0, 0], [0, 0, 0, 9, 9, 9], [0, 0, 8, 8, 8, 8]]
    >>> model = KFCMClassifier(random_state=0).fit(X, ["tap", "tap", "lift", "lift"])
    >>> model.predict_proba([[0, 0, 2, 0, 0, 0]]).round(1).tolist()
    [[0.0, 1.0]]
    """

    method = "kfcm"

    def __init__(
        self,
        k: int | None = None,
        m: float = 1.2,
        max_shift: float = 0.25,
        clustering: str = "k-shape",
        max_steps: int | None = None,
        random_state: int | None = None,
        input_spec: InputSpec | None = None,
    ) -> None:
        self.k = k
        self.m = m
        self.max_shift = max_shift
        self.clustering = clustering
        self.max_steps = max_steps
        self.random_state = random_state
        self.input_spec = input_spec

    def _learn(self, examples: Examples, rng: np.random.Generator) -> Node:
        check_number(self, "k", 1, 64, optional=True)
        check_number(self, "m", 1.05, 3, whole=False)  # the device's curve follows these exponents
        check_number(self, "max_shift", 0, 1, whole=False)
        check_number(self, "max_steps", 1, LONGEST, optional=True)
        check_choice(self, "clustering", _CLUSTERINGS)

        most_steps = self.max_steps or max(128 // examples.counts.shape[1], 32)
        signals = conditioned(examples.counts, group_for(examples.counts, most_steps, _MOST_CELLS))
        steps = signals[0].size
        unit = min(UNIT, MOST_WEIGHT // (steps * len(signals)) - 1)
        channels = [stages.normalise(signal, round(unit * steps**0.5)) for signal in signals]
        reach = round(self.max_shift * (steps - 1))
        groups = []
        for label in range(examples.classes.max() + 1):
            members = rng.permutation(np.flatnonzero(examples.classes == label))[:_MOST_MEMBERS]
            units = unit_shapes(signals_of(channels, examples.counts[members]).transpose(1, 0, 2).astype(np.float32))
            tried = list(islice(_CLUSTERINGS[self.clustering](units, reach, rng), self.k or MOST_CENTRES))
            groups.append(tried[-1 if self.k else elbow([error for _, error in tried])][0])

        centres = unit_shapes(np.concatenate(groups))
        cells = np.rint(centres * unit * centres[0].size ** 0.5).clip(-LIMIT, LIMIT)
        distances = stages.correlate(join(channels), cells, reach)
        return stages.membership(distances, [len(group) for group in groups], 2 / (self.m - 1))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each class's share of a window's membership, as the device finds it."""
        counts = self._counts(X)
        last = len(self.model_.stages) - 1
        shares = self.model_.cells_after(counts, {last: self.model_.stages[last].inputs[-1]})
        return shares / shares.sum(1, keepdims=True)

    def predict_refined(self, X: ArrayLike, aligned: bool = True, rounds: int = 100) -> np.ndarray:
        """Labels by the paper's rule: the centres first move, by fuzzy c-means, to suit this whole batch.

        So a window's label depends on the others, and no device gives it. With `aligned` the distance stays
        shape-based; without, it is Euclidean, as in the paper. The model itself does not change.
        """
        counts = self._counts(X)
        model = self.model_
        centres, classes = centres_of(model)
        correlate = len(model.stages) - 2
        cells = model.cells_after(counts, {correlate: model.stages[correlate].inputs[0]})
        units = unit_shapes(cells.reshape(-1, *centres.shape[1:]).astype(np.float32))
        found = fuzzy_c_means(units, centres, self.m, model.stages[correlate].params[1] if aligned else None, rounds)
        return self.classes_[(found @ np.eye(len(self.classes_))[classes]).argmax(1)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # scikit-learn's test series have two samples, and so no shape
        return tags
