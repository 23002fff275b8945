"""The same truth gives the same score, however it and the result are written."""

import tempfile
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from depth_tracker_ros.evaluation.labels import read_labels, read_track
from depth_tracker_ros.evaluation.metrics import compare, summarise
from depth_tracker_ros.evaluation.mot import write_zip

START = "0,0,10,10"
BOXES = st.sampled_from([None, START, "2,0,10,10", "6,0,10,10", "50,0,10,10"])
OF_IDS = {"mota", "idf1", "id_switches"}
quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def mot(frames):
    rows = ((n, *pair) for n, boxes in enumerate(frames, 1) for pair in enumerate(boxes, 1))
    return "".join(f"{n},{name},{box},1,1,1\n" for n, name, box in rows if box)


def with_ids(frames, absent):
    """A frame's own row says that it is labelled, if nobody has one."""
    rows = ["frame,id,x,y,w,h"]
    for n, boxes in enumerate(frames):
        own = [f"{n},{name},{box or ''}" for name, box in enumerate(boxes, 1) if box or absent]
        rows += own or [str(n)]
    return "\n".join(rows)


def of_one(boxes):
    return {
        "plain.csv": "frame,x,y,w,h\n" + "".join(f"{n},{b or ''}\n" for n, b in enumerate(boxes)),
        "ptb.txt": "".join(f"{b or 'NaN,NaN,NaN,NaN'},{n}\n" for n, b in enumerate(boxes, 1)),
        "vot.txt": "".join(f"{box or 0}\n" for box in boxes),
    }


def assert_all_agree(truths, results, length, ignored=()):
    found = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_zip(folder / "export.zip", {"gt/gt.txt": truths["gt.txt"]})
        for file, text in (truths | results).items():
            (folder / file).write_text(text)
        for truth in *truths, "export.zip":
            for result in results:
                pair = read_track(folder / result), read_labels(folder / truth, length)
                scores = asdict(summarise([compare(*pair, period=0.2)]))
                found.append({key: scores[key] for key in scores.keys() - ignored})
    assert found == [pytest.approx(found[0], nan_ok=True)] * len(found)


@quick
@given(st.lists(st.tuples(BOXES, BOXES), min_size=2, max_size=12))
def test_of_one_target(pairs):
    truth, boxes = zip((START, START), *pairs, strict=True)
    frames = [[box] for box in truth]
    truths = of_one(truth) | {"gt.txt": mot(frames), "ids.csv": with_ids(frames, absent=True)}
    results = {"rows.csv": of_one(boxes)["plain.csv"], "gaps.txt": mot([box] for box in boxes)}
    assert_all_agree(truths, results, len(truth), OF_IDS)


@quick
@given(st.lists(st.tuples(*[BOXES] * 4), min_size=2, max_size=12))
def test_of_several(rows):
    rows = [(START, "50,0,10,10") * 2] * 2 + rows
    truth, boxes = [row[:2] for row in rows], [row[2:] for row in rows]
    truths = {"gt.txt": mot(truth), "ids.csv": with_ids(truth, absent=False)}
    truths["absent.csv"] = with_ids(truth, absent=True)
    results = {"rows.csv": with_ids(boxes, absent=True), "gaps.txt": mot(boxes)}
    assert_all_agree(truths, results, len(rows))
