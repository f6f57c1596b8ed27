"""Motion classifiers of a few kilobytes that give the desktop's answers on a microcontroller."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from edge_runtime.errors import ModelError, MoteletError
from trainer.input_spec import InputSpec
from trainer.methods import METHODS, load

if TYPE_CHECKING:
    from trainer.compact import CompactClassifier as CompactClassifier
    from trainer.judging import judge as judge
    from trainer.kfcm import KFCMClassifier as KFCMClassifier
    from trainer.kshape import KShape as KShape
    from trainer.mirror import mirrored as mirrored
    from trainer.nsds import NSDSClassifier as NSDSClassifier
    from trainer.olpp import OLPPClassifier as OLPPClassifier
    from trainer.recordings import model_windows as model_windows
    from trainer.recordings import read_recordings as read_recordings
    from trainer.recordings import training_windows as training_windows
    from trainer.replay import find_events as find_events
    from trainer.tree import IncrementalShapeletTreeClassifier as IncrementalShapeletTreeClassifier
    from trainer.tree import ShapeletTreeClassifier as ShapeletTreeClassifier

# Imported on first use, so that the command line starts at once.
_LAZY = {
    path.partition(":")[2]: path
    for path in (
        *METHODS.values(),
        "trainer.kshape:KShape",
        "trainer.judging:judge",
        "trainer.mirror:mirrored",
        "trainer.replay:find_events",
        "trainer.recordings:read_recordings",
        "trainer.recordings:training_windows",
        "trainer.recordings:model_windows",
    )
} | {"plots": "motelet.plots"}
__all__ = ["InputSpec", "ModelError", "MoteletError", "load"]
__all__ += list(_LAZY)


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'motelet' has no attribute {name!r}")
    return resolve_name(_LAZY[name])


def __dir__() -> list[str]:
    return __all__
