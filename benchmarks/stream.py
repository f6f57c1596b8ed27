"""Replay continuous recordings through a model's stream: how right its events are, how late, and what it costs."""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.micropython import TOOLS
from firmware_export.c_header import c_header
from firmware_export.runners import cortex, streams
from motelet.verification import desktop_reports, runtimes
from trainer.model import IntegerModel
from trainer.recordings import read_recordings
from trainer.recordings.segments import Segment, segments
from trainer.replay import replay, stream_counts

CLOCK_HZ, CYCLES_AN_INSTRUCTION = 16e6, 1.5
FIRMWARE = """#include "model.h"
static model_stream stream;
int entry(const int16_t *samples, int16_t *out, int count, int task) {
    static const model_stream_config config = { .never_skip = NEVER_SKIP };
    int news = 0;
    if (task == 0) return model_stream_init(&stream, &config);
    for (; count--; samples += MODEL_CHANNELS) {
        model_stream_push(&stream, samples);
        if (task == 2) news |= (int)model_stream_poll(&stream);
    }
    return news;
}
"""


def quality(model: IntegerModel, pieces: list[Segment], scored: list[str] | None) -> dict[str, float]:
    """Unknown counts as wrong. A delay runs from the start of a true bout to the first word of a right event."""
    labels = model.fields["labels"]
    wanted = [index for index, label in enumerate(labels) if not scored or label in scored]
    said, truths, delays, found, bouts = [], [], [], [], []
    for piece in pieces:
        truth = np.array([labels.index(each) if each in labels else -1 for each in (*piece.labels.values, None)])
        truth, given = truth[piece.labels.codes], np.full(len(piece.samples), -1)
        events = replay(model, stream_counts(model, piece.samples))
        for event in events:
            given[event.start : event.end] = labels.index(event.label)
            found.append(labels.index(event.label))
        edges = piece.labels.runs()
        for start, end in pairwise(edges):
            bouts.append(truth[start])
            right = [e for e in events if labels.index(e.label) == truth[start] and e.start < end and e.end > start]
            if truth[start] in wanted and right and right[0].announced > start:
                delays.append((right[0].announced - start) * piece.step_s)
        said.append(given)
        truths.append(truth)
    given, truth = np.concatenate(said), np.concatenate(truths)
    counted = np.isin(truth, wanted)
    return {
        "time_right": np.mean(given[counted] == truth[counted]),
        "time_unknown": np.mean(given[counted] < 0),
        "events_a_true_one": np.isin(found, wanted).sum() / np.isin(bouts, wanted).sum(),
        "events_a_true_one_all_classes": len(found) / np.sum(np.array(bouts) >= 0),
        "delay_s_median": float(np.median(delays)),
        "delay_s_90th": float(np.quantile(delays, 0.9)),
    }


def cost(model: IntegerModel, counts: np.ndarray) -> dict[str, float]:
    """On an emulated Cortex-M0, polling after every push."""
    figures: dict[str, float] = {}
    for name, never_skip in (("instructions_a_second_never_skipping", 1), ("instructions_a_second", 0)):
        sources = {"model.h": c_header(model, "model"), "main.c": FIRMWARE.replace("NEVER_SKIP", str(never_skip))}
        firmware = cortex.Firmware(sources, "cortex-m0")
        firmware.count_instructions()
        firmware.call(b"", 0, 0)
        firmware.call(counts.tobytes(), len(counts), 2)
        figures[name] = firmware.instructions * model.fields["rate_hz"] // len(counts)
    pushes = []
    for sample in counts[:256]:
        firmware.call(sample.tobytes(), 1, 1)
        pushes.append(firmware.instructions)
    return figures | {
        "duty_percent_at_16_MHz": 100 * figures["instructions_a_second"] * CYCLES_AN_INSTRUCTION / CLOCK_HZ,
        "push_instructions_mean": float(np.mean(pushes)),
        "push_instructions_most": max(pushes),
        "ram_static": firmware.static_ram,
        "ram_stack": firmware.stack,
        "flash": firmware.flash,
        "flash_of_predict_alone": cortex.predictor(model, "cortex-m0").flash,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("data", type=Path, help="labelled recordings of other wearers")
    parser.add_argument("--classes", nargs="+", help="score the time labelled with these alone")
    parser.add_argument("--cost", action="store_true", help="also count instructions and RAM, on the first recording")
    parser.add_argument("--compare", action="store_true", help="also replay all of it in MicroPython and on an M0")
    args = parser.parse_args()
    model = IntegerModel.open(args.model)
    pieces = [piece for recording in read_recordings(args.data) for piece in segments(recording, model.spec)]
    figures = quality(model, pieces, args.classes)
    figures |= cost(model, stream_counts(model, pieces[0].samples)) if args.cost else {}
    for name, value in figures.items():
        print(name, f"{round(value, 3):g}", sep=",", flush=True)
    if args.compare:
        counts = stream_counts(model, np.vstack([piece.samples for piece in pieces]))
        expected, among = desktop_reports(model, counts), runtimes(str(TOOLS / "micropython"))
        for name in ("MicroPython, viper", "C on an emulated cortex-m0"):
            same = among[name].play(model, streams.replay_script(counts)).reports == expected
            print(f"{name}: {'identical' if same else 'DIFFERENT'} over {len(expected):,} decisions and their events")


if __name__ == "__main__":
    main()
