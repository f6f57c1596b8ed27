"""From the files that loggers write to arrays of windows.

    files ──> recordings ──> segments ──> windows
          reading       segments      windows

`reading` picks a reader for each file (`tables` for every delimited file, `formats` for the rest), then joins sensors
and finds labels.
`segments` brings a recording to a model's channels, units and rate. `windows` cuts what results.
"""

from trainer.recordings.options import ReadOptions
from trainer.recordings.reading import read_recordings
from trainer.recordings.recording import Recording, Tags
from trainer.recordings.segments import Segment, segments
from trainer.recordings.training import training_windows
from trainer.recordings.windows import Windows, model_windows

__all__ = [
    "ReadOptions",
    "Recording",
    "Segment",
    "Tags",
    "Windows",
    "model_windows",
    "read_recordings",
    "segments",
    "training_windows",
]
