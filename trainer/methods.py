"""The methods by the names that users type. Each is imported only when asked for."""

import os
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from edge_runtime.errors import MoteletError

if TYPE_CHECKING:
    from trainer.estimator import IntegerClassifier

METHODS = {
    "compact": "trainer.compact:CompactClassifier",
    "nsds": "trainer.nsds:NSDSClassifier",
    "olpp": "trainer.olpp:OLPPClassifier",
    "kfcm": "trainer.kfcm:KFCMClassifier",
    "tree": "trainer.tree:ShapeletTreeClassifier",
    "incremental-tree": "trainer.tree:IncrementalShapeletTreeClassifier",
}


def classifier_class(method: str) -> "type[IntegerClassifier]":
    if method not in METHODS:
        raise MoteletError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    return resolve_name(METHODS[method])


def load(path: str | os.PathLike) -> "IntegerClassifier":
    """The fitted classifier that a model file holds."""
    from trainer.model import IntegerModel

    model = IntegerModel.open(path)
    return classifier_class(model.fields["method"]).from_model(model)
