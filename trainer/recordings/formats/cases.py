"""Builds a recording from examples that are already cut, as archives and arrays hold them."""

from collections.abc import Sequence

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.recordings.recording import (
    LARGEST_VALUE,
    NotARecording,
    Recording,
    Tag,
    Tags,
    as_samples,
    counted,
    tidy_tag,
)


def case_tags(values: Sequence[Tag | None], lengths: np.ndarray) -> Tags:
    per_case = Tags.of(None if value is None else tidy_tag(value) for value in values)
    return Tags(per_case.values, np.repeat(per_case.codes, lengths))


def from_cases(
    file: str, cases: Sequence[np.ndarray], labels: Sequence[Tag | None], lines: Sequence[int], unequal: bool = False
) -> Recording:
    """Each case is (time, channels), with NaN for a missing value or as padding at its end."""
    if not cases:
        raise NotARecording(f"{file}: holds no series.")
    whole, filled = [], 0
    for case, line in zip(cases, lines, strict=True):
        if case.shape[1] != cases[0].shape[1]:
            raise MoteletError(
                f"{file}, line {line}: has {counted(case.shape[1], 'channel')}, but the first series has "
                f"{cases[0].shape[1]}. Is the file cut short?"
            )
        known = ~np.isnan(case)
        if not known.any(axis=0).all() or (np.abs(case) > LARGEST_VALUE).any():
            raise MoteletError(f"{file}, line {line}: a channel has no values, or an infinite one. Remove the series.")
        case = case[: np.flatnonzero(known.any(axis=1))[-1] + 1]
        for channel in np.flatnonzero(~known[: len(case)].all(axis=0)):
            present = np.flatnonzero(known[:, channel])
            case[:, channel] = np.interp(np.arange(len(case)), present, case[present, channel])
            filled += len(case) - len(present)
        whole.append(case)
    lengths = np.array([len(case) for case in whole])
    unnamed = ("",) * cases[0].shape[1]
    return Recording(
        file,
        as_samples(np.concatenate(whole)),
        unnamed,
        unnamed,
        case_tags(labels, lengths),
        Tags.constant(None, lengths.sum()),
        np.cumsum(lengths) - lengths,
        kind="series" if unequal or lengths.min() < max(map(len, cases)) else "windows",
        takes=True,
        notes=[f"{counted(filled, 'missing value')} inside series filled in by interpolation"] if filled else [],
    )
