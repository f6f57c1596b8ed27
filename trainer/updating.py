"""Continues a saved incremental tree with further recordings, as `motelet train --update` does."""

import os
from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.model import IntegerModel
from trainer.recordings import Recording, Windows, model_windows
from trainer.recordings.recording import counted, listed
from trainer.tree import IncrementalShapeletTreeClassifier as Tree


def open_tree(path: str | os.PathLike) -> Tree:
    model = IntegerModel.open(path)
    if (method := model.fields["method"]) != Tree.method:
        raise MoteletError(
            f"{path}: its method is {method}, and only {Tree.method} can be updated; "
            f"train again on all the data, with --method {Tree.method} to allow updates"
        )
    if "memory" not in model.training:
        raise MoteletError(f"{path}: this copy was exported and cannot learn; use the file that training saved")
    return Tree.from_model(model)


def new_windows(tree: Tree, recordings: Sequence[Recording]) -> Windows:
    """Labelled windows, cut as the tree takes them and labelled as it spells its classes."""
    known = tree.classes_.tolist()
    windows = model_windows(recordings, tree.model_.spec, labelled_only=True).spelled_as(known)
    labels = windows.y.tolist()
    if isinstance(known[0], str):
        labels = list(map(str, labels))
    elif words := [label for label in labels if isinstance(label, str)]:
        file = windows.file[labels.index(words[0])]
        raise MoteletError(f"{file}: has the label {words[0]!r}, but the model's labels are numbers ({listed(known)})")
    added = [label for label in dict.fromkeys(labels) if label not in known]
    notes = [f"new to the model: {listed(added)}"] if added else []
    return replace(windows, y=np.array(labels), notes=windows.notes + notes)


def unlearned(tree: Tree, windows: Windows) -> Windows:
    """So that a folder can be given again after files were added to it."""
    learned = tree.has_learned(windows.X, windows.y)
    if learned.all():
        raise MoteletError(f"{listed(dict.fromkeys(windows.file), 3)}: the model has already learned every window")
    notes = [f"left out {counted(int(learned.sum()), 'window')} that the model had already learned"] * bool(
        learned.any()
    )
    return replace(windows[~learned], notes=windows.notes + notes)


def updated(tree: Tree, windows: Windows) -> Tree:
    """A copy of the tree that has also learned the windows."""
    return copy(tree).partial_fit(windows.X, windows.y)
