"""The fields of a stream and a learner are checked before any kernel reads them."""

from array import array

import msgpack
import numpy as np
import pytest

from edge_runtime import ModelError, load
from edge_runtime.envelope import seal
from edge_runtime.learning import Learner
from edge_runtime.listing import Listing
from edge_runtime.stream import Stream
from tests.support.streams import activity_classifier, gesture_classifier


def changed(data, at, value):
    table = array("h", data[: len(data) // 2 * 2])
    table[at] = value
    return table.tobytes() + data[len(table) * 2 :]


def resealed(fields):
    return seal(fields, msgpack.packb)


def run_everything(data):
    """In CPython any index past an array's end, or a cell past 16 bits, raises and so fails the test."""
    model = load(data)
    stream, learner = Stream(model, accept_unfamiliar=True), Learner(model)
    stream.use(learner)
    for sample in np.random.default_rng(0).choice([-32768, 32767], (model.window + 8, 3)).tolist():
        stream.push(sample)
        if stream.poll():
            learner.enrol(1)


FORGERIES = {
    "sensors": [lambda _: [0, 1], lambda _: [0, 1, 1], lambda _: [0, 1, 3], lambda _: [0, 1, 2.0], lambda _: b"\0\1\2"],
    "gravity": [lambda _: [0, 0], lambda _: [0, 0, 40000], lambda _: None],
    "limits": [lambda v: changed(v, 0, -1), lambda v: changed(v, -1, 2048)],
    "confidence": [lambda v: changed(v, 1, 0), lambda v: changed(v, 1, 101), lambda v: v * 5],
    "centres": [lambda v: changed(v, 0, 256), lambda v: changed(v, 0, -1), lambda v: changed(v, -1, -2048)],
    "shapes": [lambda v: changed(v, -1, 1025)],
    "learning": [
        lambda v, at=at, value=value: changed(v, at, value)
        for at, value in [(0, -1), (0, 30000), (1, 0), (1, 257), (2, 0), (3, -1), (3, 30), (4, 2048)]
    ],
}
WRONG_SIZES = [lambda v: v[:-1], lambda v: v[:-2], lambda v: v + v[:2], lambda _: b"", lambda _: [1], lambda _: "text"]


@pytest.mark.parametrize("name", FORGERIES)
def test_an_impossible_field_is_refused_by_the_device_and_the_desktop(name):
    fields = gesture_classifier().model_.fields
    run_everything(resealed(fields))
    for forge in FORGERIES[name] + WRONG_SIZES * isinstance(fields[name], bytes):
        for use in (run_everything, Listing):
            with pytest.raises(ModelError, match=f"{name}|wrong type"):
                use(resealed(fields | {name: forge(fields[name])}))


def test_fields_that_do_not_suit_the_model_are_refused():
    gestures, tree = gesture_classifier().model_.fields, activity_classifier("tree").model_.fields
    misfits = [tree | {"centres": gestures["centres"]}, gestures | {"takes": False}]
    misfits.append({name: value for name, value in gestures.items() if name != "centres"})
    for fields in misfits:
        with pytest.raises(ModelError, match=r"centres|shapes"):
            Listing(resealed(fields))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_most_extreme_tables_that_are_allowed_run(sign):
    model = gesture_classifier().model_
    fields, width = model.fields, model.stages[-1].inputs[0].size
    dimensions = array("h", fields["learning"][:8])[2]
    means = array("h", [sign * 2047] * 3 * dimensions).tobytes()
    weights = bytes([127 if sign < 0 else 128]) * (len(fields["learning"]) - 8 - len(means))
    extreme = {
        "centres": array("h", [255] * width + [sign * 2047] * 3 * width).tobytes(),
        "shapes": array("h", [sign * 1024] * (len(fields["shapes"]) // 2)).tobytes(),
        "learning": changed(fields["learning"][:8], 3, 0) + means + weights,
    }
    run_everything(Listing(resealed(fields | extreme)).data)


def test_a_file_replaced_after_loading_is_refused(tmp_path):
    path = tmp_path / "model.msgpack"
    path.write_bytes(activity_classifier().model_.data)
    model = load(str(path))
    path.write_bytes(activity_classifier(zero=30.0).model_.data)
    with pytest.raises(ModelError, match="changed since it was loaded"):
        Stream(model)
