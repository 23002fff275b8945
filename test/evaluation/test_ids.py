"""Labels and results that have ids."""

import pytest

from depth_tracker_ros import Box
from depth_tracker_ros.core.errors import SourceError
from depth_tracker_ros.evaluation.labels import read_labels, read_track
from depth_tracker_ros.evaluation.records import UNNAMED, Label

FIRST, SECOND = Box(10, 20.5, 30, 40), Box(50, 20, 30, 40)
EXPECTED = {
    0: {"1": Label(FIRST), "2": Label(SECOND, is_scored=False)},
    4: {"1": Label(None), "2": Label(SECOND)},
}
HEADER = "frame,id,x,y,w,h,scored\n"
ROWS = ["0,1,10,20.5,30,40,1\n", "0,2,50,20,30,40,0\n", "4,1,,,,,1\n", "4,2,50,20,30,40,1\n"]
CLEAN = HEADER + "".join(ROWS)
FORMS = {
    **{name: CLEAN.replace("id", name) for name in ("id", "Track ID", "person", "object_id")},
    "by person": HEADER + "".join(ROWS[n] for n in (1, 3, 0, 2)),
    "two files joined": CLEAN + CLEAN,
    "spreadsheet": "Hall;;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "typed": "Frame  Person  X Y W H Scored\n0 01 10 20.5 30 40\n0 2 50 20 30 40 no\n"
    "4 1\n4 2.0 50 20 30 40 TRUE",
    "numbered rows and a class": "id,object,track,frame,bb_left,bb_top,bb_width,bb_height,scored\n"
    "0,person,1,0,10,20.5,30,40,1\n1,person,2,0,50,20,30,40,0\n"
    "2,person,1,4,,,,,1\n3,person,2,4,50,20,30,40,1\n",
    "MOTChallenge": "1,1,10,20.5,30,40,1,1,1\n5,1,0,0,0,0,1,1,0\n"
    "1,2,50,20,30,40,0,1,0.2\n5,2,50,20,30,40,1,1,1\n",
}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "labels.csv").write_text(text, "utf-8")
        return tmp_path / "labels.csv"

    return save


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_labels_in_the_same_order(saved, form):
    labels = read_labels(saved(FORMS[form]))
    assert labels == EXPECTED | ({1: {}, 2: {}, 3: {}} if form == "MOTChallenge" else {})
    assert list(labels[0]) == ["1", "2"]


@pytest.mark.parametrize("spelling", ["Jose\u0301", "JOSE\u0301", "\uff2aos\xe9"])
def test_a_name_is_the_same_in_any_unicode_spelling(saved, spelling):
    labels = read_labels(saved(f"frame,id,x,y,w,h\n0,Jos\xe9,1,2,3,4\n1,{spelling},1,2,3,4"))
    assert [list(shown) for shown in labels.values()] == [["Jos\xe9"]] * 2


def test_a_name_is_the_same_in_any_case_and_a_bare_frame_holds_nobody(saved):
    labels = read_labels(saved("frame,person,x,y,w,h\n0,Ann,1,2,3,4\n1,ANN ,1,2,3,4\n2"))
    assert [list(shown) for shown in labels.values()] == [["Ann"], ["Ann"], []]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "4,2,1,2,3,4,1", "line 6: '2' in frame 4 is also on line 5"),
        (CLEAN + "8,,1,2,3,4,1", "line 6: its box has no id"),
        (CLEAN + "8,1,1,2,3,4,maybe", "line 6: 'maybe'"),
        (CLEAN.replace("id", "colour"), "tell them apart by a column id"),
        ("4,1,1,2,3,4\n4,2,5,6,7,8\n8,1,1,2,3,4", "frame,id,x,y,w,h"),
        ("1,1,1,2,3,4,1,1\n1,2,5,6,7,8,1,1\n2,1,1,2,3,4,1,1", "frame,id,x,y,w,h"),
        ("5,1,1,2,3,4,1,1\n9,1,1,2,3,4,1,1\n5,2,5,6,7,8,0,1", "frame,id,x,y,w,h"),
        ("0,1,1,2,3,4,1,1,1\n", "counted from 1"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(saved, text, cause):
    with pytest.raises(SourceError, match=cause):
        read_labels(saved(text))


def test_a_result_has_each_track_in_each_frame_after_however_long_a_wait(saved):
    idle = "".join(f"{n},idle,,,,,,\n" for n in range(20_000))
    tracks = "".join(f"{n},tracking,1,2,3,4,1,7\n{n},lost,,,,,0,8\n" for n in (20_000, 20_001))
    track = read_track(saved(f"frame,state,x,y,w,h,confidence,track_id\n{idle}{tracks}"))
    found = [(result.track_id, result.box) for result in track[20_001].results]
    assert found == [("7", Box(1, 2, 3, 4)), ("8", None)]


def test_a_saved_run_of_one_track_stands_for_labels_with_no_ids(saved):
    text = "frame,state,x,y,w,h,confidence,track_id\n0,idle\n1,tracking,1,2,3,4,1,1\n2,lost,,,,,0,1"
    boxes = [shown[UNNAMED].box for shown in read_labels(saved(text)).values()]
    assert boxes == [None, Box(1, 2, 3, 4), None]


def test_the_labels_of_the_real_crowd(real_data):
    labels = read_labels(real_data / "crowd/people.csv")
    assert {name for shown in labels.values() for name in shown} == set("ABC")
    assert labels[52]["A"] == Label(None, is_scored=False)
