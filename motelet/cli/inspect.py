"""`motelet inspect`."""

from collections.abc import Iterator
from typing import Any

from motelet.cli.arguments import AsJson, DataPaths
from motelet.cli.data_options import reads_data
from motelet.cli.output import print_json, print_table, shown

FEW = 3  # of more recordings, what all have in common is said once


def _facts(found: dict[str, Any]) -> Iterator[tuple[str, str]]:
    from trainer.recordings.recording import counted, listed

    for file in found["joined"]:
        yield "joined", file
    rate = f"at {found['rate_hz']:g} Hz ({found['seconds']:,.1f} s)" if found["rate_hz"] else "at an unknown rate"
    yield "rows", f"{found['rows']:,} {rate}" + (f", from {found['start']}" if found["start"] else "")
    if found["kind"] == "stream":
        yield "pieces", f"{found['pieces']:,}, with {counted(found['gaps'], 'gap')}"
    else:
        yield "pieces", f"{found['pieces']:,} examples of {'equal' if found['kind'] == 'windows' else 'unequal'} length"
    names = [name + f" ({unit})" * bool(unit) for name, unit in zip(found["channels"], found["units"], strict=True)]
    yield "channels", ", ".join(names) + ("; whole counts" if found["counts"] else "")
    clipped = [f"{name} {rows:,}" for name, rows in zip(found["channels"], found["clipped"], strict=True) if rows]
    if clipped:
        yield "clipped", f"rows at the end of the sensor's range: {', '.join(clipped)}"
    unlabelled = f"; {counted(found['unlabelled_rows'], 'row')} with none" if found["unlabelled_rows"] else ""
    yield "labels", listed(found["labels"], 30) + unlabelled if found["labels"] else "none"
    if found["wearers"]:
        yield "wearers", listed(found["wearers"], 30)
    yield from (("left out", item) for item in found["left_out"])
    yield from (("note", item) for item in found["notes"])


def _print_facts(title: str, facts: list[tuple[str, str]]) -> None:
    print(shown(title), *(f"  {name:9}{shown(fact)}" for name, fact in facts), "", sep="\n")


@reads_data
def inspect(data: DataPaths, reading: dict[str, Any], as_json: AsJson = False) -> None:
    """Say how recordings are understood, and what is left out."""
    from trainer.recordings import read_recordings
    from trainer.recordings.overview import overview

    found = overview(read_recordings(data, **reading))
    if as_json:
        print_json(found)
        return
    facts = [list(_facts(recording)) for recording in found["recordings"]]
    shared = [fact for fact in facts[0] if len(facts) > FEW and all(fact in own for own in facts)]
    for recording, own in zip(found["recordings"], facts, strict=True):
        _print_facts(recording["file"], [fact for fact in own if fact not in shared])
    if shared:
        _print_facts(f"All {len(facts):,} recordings", shared)
    print(", ".join(f"{part}: {len(items):,}" for part, items in found.items()).capitalize())
    rows = [
        [
            each["label"],
            f"{each['recordings']:,}",
            f"{each['rows']:,}",
            "-" if each["seconds"] is None else f"{each['seconds']:,.1f}",
            f"{each['share']:.1%}",
        ]
        for each in found["classes"]
    ]
    if rows:
        print_table(["class", "recordings", "rows", "seconds", "share"], rows)
