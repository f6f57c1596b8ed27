"""Converts a recording's values to a model's."""

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.input_spec import InputSpec
from trainer.recordings.recording import Recording
from trainer.recordings.units import conversion


def channel_factors(recording: Recording, order: list[int], spec: InputSpec, notes: list[str]) -> np.ndarray:
    """What to multiply the recording's channels `order` by."""
    factors = np.ones(len(order))
    for index, column in enumerate(order):
        unit, wanted = recording.units[column], spec.units[index] if spec.units else ""
        factor = conversion(unit, wanted) if unit and wanted else 1.0
        if factor is None:
            raise MoteletError(f"{recording.file}: {recording.channels[column]} is in {unit}, not {wanted}.")
        own_scale = recording.unit_scales[column] if recording.unit_scales else 1
        factors[index] = factor * own_scale / (spec.unit_scales[index] if spec.unit_scales else 1)
    return factors
