"""`depth.txt` and `groundtruth.txt` read the same however they were saved, or are refused."""

from contextlib import suppress

import numpy as np
import pytest

from depth_tracker_ros.core.errors import SourceError
from depth_tracker_ros.evaluation.labels import find_labels, read_labels
from depth_tracker_ros.sources import open_source
from depth_tracker_ros.sources.lists import holds_poses, read_images, read_poses
from support.recordings import encoded

STAMPS = [1305031102_160407000, 1305031102_200000000]
IMAGES = "timestamp filename\n1305031102.160407 depth/a.png\n1305031102.2 depth/b.png\n"
POSES = (
    "timestamp tx ty tz qx qy qz qw\n"
    "1305031102.160407 1.5 -2 0.25 0 0.6 0 0.8\n"
    "1305031102.2 1.75 -2 0.25 0 0.6 0 -0.8\n"
)


def columns(text, arrange):
    return "".join(",".join(arrange(line.split())) + "\n" for line in text.splitlines())


FORMS = {
    "TUM": lambda text: "# a title, 2 takes\n" * 80 + f"# {text}",
    "no header": lambda text: text.partition("\n")[2].rstrip(),
    "title": lambda text: f"2 carts in the hall\n\n{text}",
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n").replace("/", "\\"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "lined up": lambda text: text.replace(" ", "  \t ").replace("\n", " \n  "),
    "commas": lambda text: text.replace(" ", ", "),
    "decimal commas": lambda text: text.replace(".", ",").replace(",png", ".png"),
    "semicolons": lambda text: "sep=;\n" + FORMS["decimal commas"](text).replace(" ", ";"),
    "spreadsheet": lambda text: (
        "3 people in a hall,,\n,,\n" + columns(text, lambda c: [*c, ""]) + ",,\n\n"
    ),
    "quoted": lambda text: columns(text, lambda cells: [f'"{cell}"' for cell in cells]),
    "other order": lambda text: columns(text, lambda cells: cells[::-1]),
    "commented order": lambda text: "# " + columns(text, lambda c: c[::-1]).replace(",", " "),
    "further columns": lambda t: columns(t, lambda c: ["7" if c[0] < "a" else "", *c, "note"]),
    "capitals": lambda text: text.replace("timestamp", "Time(s)").replace(" q", " Q"),
    "minus sign": lambda text: text.replace("-", "\N{MINUS SIGN}"),
    "exponents": lambda text: text.replace("1305031102.2", "1.3050311022e+09"),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="list.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_images(saved, tmp_path, form):
    paths = [tmp_path / "depth/a.png", tmp_path / "depth/b.png"]
    assert read_images(saved(FORMS[form](IMAGES))) == list(zip(STAMPS, paths, strict=True))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_poses(saved, form):
    path = saved(FORMS[form](POSES))
    assert holds_poses(path)
    assert [pose[2:5] for pose in read_poses(path, *STAMPS)] == [
        (STAMPS[0], (1.5, -2, 0.25), (0, 0.6, 0, 0.8)),
        (STAMPS[1], (1.75, -2, 0.25), (0, 0.6, 0, -0.8)),
    ]


def test_a_name_may_have_spaces(saved):
    assert read_images(saved("1.5 my run/a b.png"))[0][1].parts[-2:] == ("my run", "a b.png")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1.0 a.png\n1.2 b.png\n1.1 c.png", "line 3: its time is before the line above"),
        ("1305031102160 a.png\n1305031102193 b.png", "33 apart.*not seconds"),
        ("1305031102160407000 a.png", "not seconds"),
        ("0.0 a.png\n33.3 b.png\n66.7 c.png", "not seconds"),
        ("0 a.png\n1 b.png\n2 c.png", "not seconds"),
        ("1.31E+09 a.png\n1.31E+09 b.png\n1.31E+09 c.png", "rounded"),
        ("1.0\n1.1 b.png", "line 1"),
        ("time,file\nn/a,a.png\n1.1,b.png", "line 2"),
        ("1.0,a.png\n#REF!,b.png", "line 2"),
        ("\n" * 1_000_001, "over 1 million lines"),
        ("1.0 a.png\n1.1", "line 2"),
        ("1.0 a.png\nl.1 b.png", "line 2"),
        ("1.0 rgb/a.png 1.0 depth/a.png", "line 1"),
        ("a.png\nb.png", "lists no images"),
        (IMAGES.encode("utf-16"), "UTF-16"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_doubtful_list_of_images_is_refused_with_the_cause(saved, text, cause):
    with pytest.raises(SourceError, match=cause):
        read_images(saved(text))


@pytest.fixture
def folder(tmp_path, saved):
    (tmp_path / "depth").mkdir()
    for name in "ab":
        saved(encoded(np.full((6, 8), 5000, np.uint16)), f"depth/{name}.png")
    saved(IMAGES, "Depth.TXT")
    return tmp_path


def test_a_rate_stands_in_for_times_that_are_refused(folder, saved):
    saved("2 depth/a.png\n1 depth/b.png", "Depth.TXT")
    assert [frame.stamp for frame in open_source(folder, rate=4)] == [0, 0.25]


def test_poses_at_other_times_and_in_any_order_are_interpolated(folder, saved):
    rows = (f"{1305031102 + n / 100} {n} 0 1 0 0 0 1\n" for n in reversed(range(0, 30, 3)))
    saved("".join(rows), "GroundTruth.txt")
    assert [frame.pose[0, 3] for frame in open_source(folder)] == pytest.approx([16.0407, 20])
    assert find_labels(folder) is None
    with pytest.raises(SourceError, match="poses, not labels"):
        read_labels(folder / "GroundTruth.txt")


@pytest.mark.parametrize("labels", ["1,2,3,4\n1,2,3,4", "1 2 5 2 5 7 1 7\n0\n", "1,2,3,4,1"])
def test_other_rows_are_labels(folder, saved, labels):
    path = saved(labels, "groundtruth.txt")
    assert find_labels(folder) == path and not open_source(folder).has_tf
    assert "taken for labels" in open_source(folder).notes[0]


def test_a_pose_that_was_not_measured_is_absent_and_a_faulty_row_is_named(folder, saved):
    saved(POSES.replace("1.5 -2 0.25 0 0.6 0 0.8", "nan " * 7), "groundtruth.txt")
    assert [frame.pose is None for frame in open_source(folder)] == [True, False]
    saved(POSES + "1305031102.3 1 2", "groundtruth.txt")
    with pytest.raises(SourceError, match="line 4"):
        open_source(folder)


def test_poses_on_another_clock_are_named(folder, saved):
    saved(POSES.replace("1305031102.", "1305031102"), "groundtruth.txt")
    assert "on one clock" in open_source(folder).notes[0]


def test_a_damaged_list_is_read_or_refused_but_never_crashes(saved):
    random, read = np.random.default_rng(0), 0
    for form in [*FORMS.values()] * 10:
        for text in (IMAGES, POSES):
            letters = list(form(text))[-300:]
            for place in random.integers(len(letters), size=2):
                letters[place] = random.choice([*',;\t\n" .-#0e', ""])
            path = saved("".join(letters))
            with suppress(SourceError):
                read += bool(read_poses(path, *STAMPS) if holds_poses(path) else read_images(path))
    assert read > 50
