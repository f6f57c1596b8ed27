"""The report: its heading, and the sections that every method has."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

import matplotlib.style
import numpy as np

from trainer.cost import CPUS, model_cost
from trainer.explaining.signals import amount
from trainer.fingerprint import Overlap
from trainer.model import IntegerModel
from trainer.recordings import Recording, Windows, segments
from trainer.recordings.recording import counted, listed
from trainer.report.layout import SVG_STYLE, Card, Section, Table, card, render, spanning
from trainer.report.plots import costs, features, scores
from trainer.report.plots.timelines import Timeline, timeline
from trainer.report.plots.windows import mistake
from trainer.report.separation import pair_plane, separators
from trainer.report.study import Pair, Study
from trainer.report.views import method_sections

PAIR_CARDS, MOST_PAIRS, MISTAKES, TIMELINES = 6, 200, 6, 6
CONTINUOUS = 4  # windows in one stretch, for a recording to have a timeline


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def provenance(overlap: Overlap | None, windows: int) -> str:
    """What the scores are worth, given how many of the windows the model was trained on."""
    remedy = "Report on other wearers to see how it does in use."
    if overlap is None:
        return "This copy of the model has no record of its training windows. Scores on those would flatter it."
    if overlap.whole:
        return f"This is the training data, so these scores flatter the model. {remedy}"
    if overlap.windows:
        share = max(overlap.windows / windows, 0.01)
        return f"About {share:.0%} of these windows were in the training data, which flatters the scores. {remedy}"
    if windows < overlap.spacing:
        return "These windows are too few to tell whether the model was trained on them."
    return "No training windows were found in this data. Wearers that the model has seen would still flatter it."


def _accuracy(study: Study) -> Section:
    wide = scores.confusion(study, spanning(2)) if scores.columns_for(study) > 1 else None
    cards = [card(scores.accuracy_by_class(study)), card(scores.confusion(study), wide=wide)]
    cards += [card(scores.accuracy_by_wearer(study))] if study.by_wearer else []
    classes = [
        [
            study.names[row["label"]],
            f"{row['windows']:,}",
            *(_percent(row[key]) for key in ("recall", "precision", "f1")),
        ]
        for row in study.scores.by_class()
    ]
    wearers = [[wearer, f"{windows:,}", _percent(share)] for wearer, windows, share in study.by_wearer]
    tables = [
        Table("Every class in figures", ["class", "windows", "recall", "precision", "F1"], classes),
        Table("Every wearer in figures", ["wearer", "windows", "accuracy"], wearers),
    ]
    text = "Each window is judged alone, by the same integer model that a device runs."
    text += "" if study.by_wearer else " The data names no wearers."
    return Section("Accuracy", text, cards, tables)


def _pair_card(study: Study, pair: Pair) -> Card:
    names, points = (study.names[pair.first], study.names[pair.second]), []
    for feature, accuracy, medians in pair_plane(study, *pair[:2]):
        typical = ", ".join(
            f"{amount(median, feature.unit)} for {name}" for median, name in zip(medians, names, strict=True)
        )
        points.append(f"{feature.name}: typically {typical}; alone it sorts {accuracy:.0%}")
    return card(features.pair(study, *pair[:2]), f"Confused in {counted(pair.mistakes, 'window')}.", points=points)


def _confused(study: Study) -> Section:
    if not study.pairs:
        return Section("Confused classes", "No two classes of this data were taken for each other.")
    rows = []
    for first, second, mistakes in study.pairs[:MOST_PAIRS]:
        best = separators(study, first, second)[0]
        rows.append(
            [f"{study.names[first]}, {study.names[second]}", best.feature.name, mistakes, f"{best.accuracy:.0%}"]
        )
    text = (
        "For the pairs that are confused most: a typical window of each class, and the two features that part them "
        "best, with some of the mistakes ringed. The share that a feature sorts is that of its best threshold on a "
        "sample of these windows; 50% is chance, and the best of many features passes 60% by luck alone."
    )
    title = "Every confused pair" if len(rows) == len(study.pairs) else f"The {len(rows)} most confused pairs"
    table = Table(title, ["classes", "what parts them best", "mistakes", "sorts"], rows, 2)
    return Section("Confused classes", text, [_pair_card(study, pair) for pair in study.pairs[:PAIR_CARDS]], [table])


def _short(file: str) -> str:
    """A folder's name often holds the label or the wearer, so one is kept."""
    return "/".join(PurePath(file).parts[-2:])


def _place(windows: Windows, case: int, recording: Recording) -> str:
    place = [_short(windows.file[case])]
    if recording.kind != "stream":
        place.append(f"case {np.count_nonzero(windows.recording[: case + 1] == windows.recording[case])}")
    elif np.isnan(windows.start_s[case]):
        place.append(f"from sample {windows.start[case]:,} of a take")
    else:
        place.append(f"{windows.start_s[case]:,.1f} to {windows.end_s[case]:,.1f} s")
    if windows.wearers is not None and windows.wearers[case] is not None:
        place.append(f"wearer {windows.wearers[case]}")
    return ", ".join(place)


def _mistakes(study: Study, windows: Windows, recordings: Sequence[Recording]) -> Section:
    if not len(study.mistakes):
        return Section("Worst mistakes", "The model made no mistakes on this data.")
    cards = []
    for case in study.mistakes[:MISTAKES]:
        why, place = study.explain(case), _place(windows, case, recordings[windows.recording[case]])
        cards.append(card(mistake(study, case, why), place, f"{why.headline()}. {why.summary}", points=why.lines(3)))
    text = (
        f"Of {counted(len(study.mistakes), 'mistake')}, these are the ones that the model was surest of, each kind "
        "once before any repeats. Look for wrong labels here first. Below each is what drove the answer"
    ) + ("." if why.is_path else ": each feature's share of the evidence, for it (+) or against it (-).")
    return Section("Worst mistakes", text, cards)


def _timelines(study: Study, windows: Windows, recordings: Sequence[Recording]) -> list[Section]:
    wearers = [None] * len(windows) if windows.wearers is None else windows.wearers.tolist()
    errors: Counter[tuple[int, object]] = Counter()
    far_in = windows.start >= (CONTINUOUS - 1) * study.model.shape[1]
    for case in np.flatnonzero(np.isin(windows.take, windows.take[far_in])):
        errors[windows.recording[case], wearers[case]] += int(study.truth[case] != study.chosen[case])
    cards = []
    for (index, wearer), _ in errors.most_common(TIMELINES):
        pieces = [piece for piece in segments(recordings[index], study.model.spec) if piece.wearer == wearer]
        line = Timeline.of(study.model, pieces)
        title = _short(recordings[index].file) + ("" if wearer is None else f", wearer {wearer}")
        caption = f"{counted(line.events, 'event')}, right for {line.agreement():.0%} of the labelled time."
        cards.append(
            card(timeline(study.model, line, title), caption, wide=timeline(study.model, line, title, spanning(3)))
        )
    text = (
        "Each recording is replayed as firmware would see it. The stream smooths its decisions into events, and "
        "reports nothing while the motion is unfamiliar."
    )
    if len(errors) > TIMELINES:
        text += f" These are the {TIMELINES} of {len(errors):,} with the most mistakes; motelet.plots draws any."
    return [Section("Timelines", text, cards)] if cards else []


def _cost(model: IntegerModel, cpu: str) -> Section:
    whole = model_cost(model, cpu)
    rows = [
        [f"{row.name}: {row.job}", row.uses, f"{row.instructions:,.0f}", f"{row.flash:,.0f}"]
        for row in costs.stage_totals(model, cpu)
    ]
    text = (
        f"Estimated for the exported C on a {cpu}. One decision takes {whole.mean_instructions:,} instructions, or "
        f"{whole.worst_instructions:,} at worst. The model needs {whole.flash:,} bytes of flash and {whole.ram:,} of "
        "RAM, without the stream. The profile command measures these on an emulated core."
    )
    cards = [card(costs.cost(model, cpu, measure)) for measure in costs.MEASURES]
    return Section("Cost", text, cards, [Table("Every stage", ["stage", "uses", "instructions", "flash"], rows)])


def page(
    model: IntegerModel,
    title: str,
    recordings: Sequence[Recording],
    windows: Windows,
    overlap: Overlap | None,
    cpu: str = CPUS[0],
) -> bytes:
    """One HTML file that needs nothing else. `windows` are the labelled ones of `recordings`."""
    study = Study(model, model.counts(windows.X), windows.y, windows.wearers)
    with matplotlib.style.context(["default", SVG_STYLE]):
        sections = [_accuracy(study), *method_sections(study), _confused(study), _mistakes(study, windows, recordings)]
        sections += [*_timelines(study, windows, recordings), _cost(model, cpu)]
    signals, whole = study.signals, model_cost(model, cpu)
    rate = f" at {signals.rate_hz:g} Hz" if signals.rate_hz else ""
    files = [_short(each.file) for each in recordings]
    notes = list(windows.notes)
    if windows.unlabelled:
        notes.append(f"{counted(windows.unlabelled, 'window')} left out as mostly unlabelled")
    if unknown := study.labels[len(model.labels) :]:
        notes.append(f"the model has no class {listed(unknown)}, so those windows count as wrong")
    return render(
        title=title,
        subtitle=(
            f"Method {model.fields['method']}, id 0x{model.fields['id']:08x}, {len(model.labels):,} classes. Windows: "
            f"{signals.duration(model.shape[1])} of {listed(signals.names, 6)}{rate}. Scored on {listed(files, 1)}."
        ),
        provenance=provenance(overlap, len(windows)),
        flatters=bool(overlap and overlap.windows),
        facts={
            "accuracy": _percent(study.scores.accuracy),
            "macro F1": _percent(study.scores.macro_f1),
            "windows": f"{len(windows):,}",
            "instructions": f"{whole.mean_instructions:,}",
            "flash": f"{whole.flash:,} B",
            "RAM": f"{whole.ram:,} B",
        },
        notes=notes,
        sections=sections,
    )
