"""`motelet evaluate`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from edge_runtime.errors import MoteletError
from motelet.cli.arguments import AsJson, DataPaths, ModelPath
from motelet.cli.data_options import reads_data
from motelet.cli.output import print_json, print_scores, say

if TYPE_CHECKING:
    from trainer.model import IntegerModel
    from trainer.recordings import Recording, Windows


def labelled_windows(model: "IntegerModel", recordings: "Sequence[Recording]") -> "Windows":
    """Windows to score the model on, their labels spelled as it spells them. Tells the user what was assumed."""
    from trainer.recordings import model_windows
    from trainer.recordings.recording import listed

    known = model.fields["labels"]
    windows = model_windows(recordings, model.spec, labelled_only=True).spelled_as(known)
    found = list(dict.fromkeys(windows.y.tolist()))
    unknown = [label for label in found if label not in known]
    if unknown == found:
        raise MoteletError(
            f"{windows.file[0]}: the data's labels ({listed(found)}) are none of the model's ({listed(known)}). "
            "Say where the labels are with --label-column, --pattern or --labels, or use `motelet predict`."
        )
    say(*windows.notes)
    if unknown:
        say(f"the model has no class {listed(unknown)}, so those windows count as wrong")
    return windows


@reads_data
def evaluate(model_path: ModelPath, data: DataPaths, reading: dict[str, Any], as_json: AsJson = False) -> None:
    """Score a saved model on labelled recordings."""
    from trainer.model import IntegerModel
    from trainer.recordings import read_recordings
    from trainer.scoring import Scores

    model = IntegerModel.open(model_path)
    windows = labelled_windows(model, read_recordings(data, **reading))
    scores = Scores.of(windows.y, model.predict(windows.X))
    if as_json:
        print_json(scores.summary() | {"unlabelled": windows.unlabelled})
        return
    print_scores(scores)
    if windows.unlabelled:
        print(f"\nLeft out {windows.unlabelled:,} windows that are mostly unlabelled.")
