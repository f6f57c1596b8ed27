"""The sections that show what a model is made of, which differ with the way that it decides."""

import numpy as np

from trainer.explaining.features import ramp_behind
from trainer.explaining.signals import amount
from trainer.explaining.tables import spelled, stored_rows
from trainer.recordings.recording import counted
from trainer.report.layout import Card, Section, Table, card
from trainer.report.plots import features, kfcm, olpp, shapelets
from trainer.report.plots.trees import Outline, Traffic
from trainer.report.study import Study

LARGE_SHAPELETS, SHEET = 9, 18
SHEET_BYTES = 1_800_000  # of the page; some 400 shapelets
FEATURE_CARDS, MOST_CENTRE_CARDS, MOST_OUTLINES = 5, 40, 6


def _sheets(study: Study, start: int) -> list[Card]:
    sheets: list[Card] = []
    for at in range(start, len(study.shapelets), SHEET):
        if sum(len(sheet.image.address) for sheet in sheets) > SHEET_BYTES:
            break
        some = study.shapelets[at : at + SHEET]
        sheets.append(
            card(shapelets.sheet(study, some, f"Ranks {at + 1} to {at + len(some)}: number, class and range"))
        )
    return sheets


def _shapelets(study: Study) -> list[Section]:
    count = sum(feature.shapelet is not None for feature in study.anatomy.features)
    if not count:
        return []
    large = study.shapelets[:LARGE_SHAPELETS]
    sheets = _sheets(study, len(large))
    text = (
        f"The model has {counted(count, 'shapelet')}: short shapes that it seeks in each window. Each is drawn in "
        "colour on the real window that it fits best, from the class that comes nearest to it. Below it, each dot is "
        "a window's root-mean-square distance from it, and the bar a class's median: a class that lies apart is one "
        "that the shapelet picks out. The most telling come first."
    )
    if any(feature.shapelet and feature.shapelet.norm for feature, _ in study.shapelets):
        text += " A distance in SD compares shape alone, in standard deviations of the stretch under the shapelet."
    cards = [card(shapelets.shapelet(study, *each)) for each in large]
    small = min(SHEET * len(sheets), len(study.shapelets) - len(large))
    more = "All the others, in small" if len(large) + small == count else f"{small} more; motelet.plots draws any"
    return [Section("Shapelets", text, cards, more={more: sheets})]


def _feature_table(study: Study) -> Table:
    medians = np.array([np.median(study.values[study.sample_truth == label], axis=0) for label in study.present])
    by_feature, rows = dict(zip(study.features, medians.T, strict=True)), []
    for feature in study.telling:
        own = by_feature[feature]
        ends = (
            f"{study.names[study.present[i]]}: {amount(own[i], feature.unit)}" for i in (own.argmin(), own.argmax())
        )
        rows.append([feature.name, *ends])
    return Table("Every feature", ["feature", "lowest median", "highest median"], rows, 3)


def _compact(study: Study) -> Section:
    text = (
        f"The model measures {counted(len(study.features), 'feature')} of a window, weighs them into a few "
        "directions, and names the class whose prototype (a star) is nearest. Beside that space are the features "
        "that best mark out one class from the rest, with a dot for each window and a bar at each median."
    )
    cards = [features.prototypes(study), *(features.feature_by_class(study, f) for f in study.telling[:FEATURE_CARDS])]
    return Section("Features", text, [card(figure) for figure in cards], [_feature_table(study)])


def _nsds(study: Study) -> Section:
    voters = len(study.anatomy.voters)
    text = (
        "A window becomes its distances from all the shapelets, and takes the class of the nearest stored example"
        + (f"; each of the {voters} channels does so alone, and they vote. " if voters > 1 else ". ")
        + "This is the plane of the two distances that part the classes best, with their shapelets."
    )
    nearest = dict(study.shapelets)
    axes = [shapelets.shapelet(study, each, nearest[each]) for each in features.clearest_plane(study)[0]]
    return Section("Distance space", text, [card(figure) for figure in (features.feature_space(study), *axes)])


def _olpp(study: Study) -> Section:
    classes, words = stored_rows(study.anatomy.decision)
    text = (
        f"A window is projected onto {counted(words.shape[1], 'direction')}. Breakpoints (grey lines) cut each into "
        f"letters, and the word that results takes the class of the nearest of {counted(len(words), 'stored word')}."
    )
    figures = [olpp.projection(study), olpp.words(study)]
    figures += [olpp.breakpoints(study, feature.cell.at) for feature in study.telling[:4]]
    rows = []
    for label in np.unique(classes):
        own = words[classes == label]
        rows.append([study.names[label], spelled(own[np.abs(own - np.median(own, 0)).sum(1).argmin()]), len(own)])
    table = Table("The most central word of each class", ["class", "word", "words stored"], rows, 2)
    return Section("Projection and words", text, [card(figure) for figure in figures], [table])


def _centres(study: Study) -> Section:
    classes = len(study.model.labels)
    wanted = [(label, group) for group in study.signals.groups for label in range(classes)]
    text = (
        "Each class has a few centres: typical shapes of a whole window, with each channel's level and size removed. "
        "Above each is the share of its class's windows that lie nearer to it than to the class's other centres."
    )
    text += " Only the first are shown; motelet.plots draws any." if len(wanted) > MOST_CENTRE_CARDS else ""
    cards, shown = [card(kfcm.centres(study, *each)) for each in wanted[:MOST_CENTRE_CARDS]], min(classes, 12)
    return Section("Centres", text, cards[:shown], more={"Further classes and channels": cards[shown:]})


def _memberships(study: Study) -> Section:
    text = (
        "A window is shared out among all centres by how near it comes to each, and the class that holds the most "
        "wins. In the first picture each thin line is a window, darker where it belongs more."
    )
    return Section("Memberships", text, [card(kfcm.memberships(study)), card(kfcm.own_membership(study))])


def _tree(study: Study) -> Section:
    traffic, waiting = Traffic(study), [0]
    outlines: list[Outline] = []
    while waiting and len(outlines) < MOST_OUTLINES:
        outlines.append(Outline(traffic, waiting.pop(0)))
        waiting = sorted(waiting + outlines[-1].rest, key=traffic.count, reverse=True)
    text = (
        f"Each of the tree's {counted(len(study.anatomy.features), 'node')} asks whether the window comes within some "
        "distance of a shapelet, drawn here on the window that fits it best. The bars show which classes reach a "
        f"node, of a sample of {counted(len(study.sample), 'window')}."
    )
    text += " These are the busiest branches; motelet.plots draws any." if waiting else ""
    return Section("The tree", text, [card(outline.figure()) for outline in outlines])


def method_sections(study: Study) -> list[Section]:
    decision = study.anatomy.decision
    if decision.stage == "membership":
        return [_centres(study), _memberships(study)]
    if decision.stage == "lookup":
        return [_olpp(study)]
    if decision.stage == "tree":
        return [_tree(study), *_shapelets(study)]
    if ramp_behind(decision):
        return [_compact(study), *_shapelets(study)]
    return [*_shapelets(study), _nsds(study)]
