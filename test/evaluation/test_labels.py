import tracemalloc
from contextlib import suppress

import numpy as np
import pytest

from depth_tracker_ros import Box, State
from depth_tracker_ros.core.errors import SourceError
from depth_tracker_ros.evaluation.labels import check_numbering, read_labels, read_track
from depth_tracker_ros.evaluation.records import UNNAMED

EXPECTED = {0: Box(10, 20.5, 30, 40), 1: None, 2: Box(-1, 21, 31, 41)}
CLEAN = "frame,x,y,w,h\n0,10,20.5,30,40\n1,,,,\n2,-1,21,31,41\n"
FORMS = {
    "clean": CLEAN,
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "semicolons and decimal commas": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "title and empty rows": f"Hall, take 2,,,\n\n,,,,\n{CLEAN},,,,\n\n",
    "typed": "Frame  X  Y  Width  Height\n0  10 20.5 30 40\n1\n# lost\n2 -1 21 31 41 ",
    "quoted": '"frame","x","y","w","h"\n"0","10","20,5","30","40"\n1,NA,NA,NA,NA\n2,-1,21,31,41',
    "other columns": "note,h (px),w_px,y,x,Frame no.\n"
    '"a, b",41,31,21,-1,2.0\nhidden,0,0,0,0,1\n,40,30,20.5,10,0',
    "numbered rows": "id,frame,x,y,w,h\n1,0,10,20.5,30,40\n2,1,,,,\n3,2,-1,21,31,41\n",
    "a class": "frame,label,x,y,w,h\n0,cup,10,20.5,30,40\n1,,,,,\n2,cup,-1,21,31,41\n",
    "two files joined": CLEAN + CLEAN,
    "no header": CLEAN.partition("\n")[2],
    "PTB": "10,20.5,30,40,1\r\nNaN,NaN,NaN,NaN,1\r\n-1,21,31,41,3\r\n",
    "VOT": "10,20.5,30,40\nnan,nan,nan,nan\n-1,21,31,41\n\n",
    "VOT through a spreadsheet": "10;20,5;30;40\n;;;\n-1;21;31;41\n;;;\n",
    "VOT polygons": "10,40,25,20.5,40,40,25,60.5\n0\n-1,21,30,21,30,62,-1,62\n",
}


def boxes_in(path):
    return {frame: shown[UNNAMED].box for frame, shown in read_labels(path).items()}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "labels.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_labels(saved, form):
    assert boxes_in(saved(FORMS[form])) == EXPECTED


def test_a_frame_without_a_row_has_no_label(saved):
    assert list(read_labels(saved("frame,x,y,w,h\n0,1,2,3,4\n50,1,2,3,4"))) == [0, 50]


def test_a_title_in_an_old_encoding_does_no_harm(saved):
    assert boxes_in(saved(f"Büro\n{CLEAN}".encode("cp1252"))) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "header frame,x,y,w,h"),
        ("frame,x,y,w,h\n", "no rows"),
        (CLEAN.encode("utf-16"), "save it as CSV"),
        (CLEAN + "3,1,2,,4", "line 5.*not a box"),
        (CLEAN + "3,1,2,-3,4", "line 5.*not a box"),
        (CLEAN + "3,1,2,inf,4", "line 5.*not a box"),
        (CLEAN + "3,1,2,3,four", "line 5.*'four' is not a number"),
        (CLEAN + "3,1,5,2,3,4", "line 5.*decimals with a point"),
        (CLEAN + "2,1,2,3,4", "also on line 4"),
        (CLEAN + "#REF!,1,2,3,4", "line 5.*not a number"),
        (CLEAN + "2.5,1,2,3,4", "not a frame"),
        (CLEAN + "1.000,1,2,3,4", "thousands"),
        (CLEAN + '3,1,2,3,"4\n4,1,2,3,4\n', "quotation mark"),
        ("x,y,w,h\n1,2,3,4", "no column named frame"),
        ("frame,x,y,w,h,x\n0,1,2,3,4,5", "two columns are named x"),
        ("frame,x1,y1,x2,y2\n0,1,2,3,4", "header frame,x,y,w,h"),
        ("10,1,2,3,40\n20,1,2,3,40", "name them"),
        ("0,1,2,3,4,1\n1,1,2,3,4,1\n2,1,2,3,4,1", "first column counts frames"),
        ("1,2,3,4\n1,2,3", "line 2: 3 values"),
        ("# TUM poses\n1305031098.6 1.3 0.6 1.6 0.6 0.5 -0.3 -0.3", "not a box"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(saved, content, cause):
    with pytest.raises(SourceError, match=cause):
        read_labels(saved(content))


def test_a_damaged_file_is_read_or_refused_but_never_crashes(saved):
    random, read = np.random.default_rng(0), 0
    for text in [*FORMS.values()] * 40:
        letters = list(text)
        for place in random.integers(len(letters), size=2):
            letters[place] = random.choice([*',;\t\n" .-#0e', ""])
        with suppress(SourceError):
            labels = boxes_in(saved("".join(letters)))
            assert all(box is None or box.area > 0 for box in labels.values())
            read += 1
    assert read > 50


def test_labels_counted_from_one_are_noticed():
    check_numbering({0: None, 9: None}, frames=10)
    with pytest.raises(SourceError, match="count from 1"):
        check_numbering({1: None, 10: None}, frames=10)


def test_a_result_keeps_its_stamps_states_and_confidence(saved):
    text = "frame,stamp,state,x,y,w,h,confidence\n7,0.1,idle,,,,,\n8,0.2,tracking,1,2,3,4,0.5"
    idle, (stamp, [result]) = read_track(saved(text)).values()
    assert idle.results[0].state is State.IDLE
    assert (stamp, result.box, result.confidence) == (0.2, Box(1, 2, 3, 4), 0.5)


def test_the_labels_of_the_bear(real_data):
    labels = boxes_in(real_data / "ptb/bear_front/bear_front.txt")
    assert list(labels) == list(range(281))
    assert None in labels.values()


@pytest.mark.parametrize("form", ["clean", "no header", "PTB", "VOT"])
def test_memory_is_a_small_multiple_of_the_file(saved, form):
    row = {"PTB": "280,180,80,120,{1}\n", "VOT": "280,180,80,120\n"}.get(
        form, "{0},280,180,80,120\n"
    )
    rows = "".join(row.format(n, n + 1) for n in range(30_000))
    path = saved("frame,x,y,w,h\n" * (form == "clean") + rows)
    tracemalloc.start()
    labels = read_labels(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(labels), labels[29_999][UNNAMED].box) == (30_000, Box(280, 180, 80, 120))
    assert peak < 6 * path.stat().st_size


@pytest.mark.parametrize(
    ("piece", "times", "limit"),
    [("0\n", 5_000_001, "5 million lines"), ("1,", 10**6, "100000 char")],
)
def test_a_file_past_a_limit_is_refused(saved, piece, times, limit):
    with pytest.raises(SourceError, match=limit):
        read_labels(saved(piece * times))
