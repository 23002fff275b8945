"""From a bag with no labels, through an annotation tool's files, to a gate."""

import json
import re
import shutil
from configparser import ConfigParser
from pathlib import Path
from zipfile import ZipFile

import cv2
import numpy as np
import pytest

from depth_tracker_ros.drawing.overlay import colourise
from depth_tracker_ros.evaluation.labels import find_labels, read_labels
from depth_tracker_ros.evaluation.mot import write_zip
from support import recordings as make
from support import wall

BOX = f"--box {wall.TARGET}"
START = f"--set target.box={wall.TARGET}"
SPAN, NAME = "--start 0.49 --end 1.31", "frames_15-39_of_45"
ROWS = "1,1,280.0,180.0,80.0,120.0,1,1,1.0\r\n3,1,280.0,180.0,80.0,120.0,1,1,1.0\r\n"
EXPORT = {"gt/gt.txt": ROWS, "gt/labels.txt": NAME}  # as Datumaro writes it for CVAT


def depth(n):
    """A plate stands beside another, and is covered on frames 20 to 22."""
    cover = [(wall.TARGET.scaled(1.5), 800)] * (20 <= n < 23)
    return wall.image(wall.TARGET, (wall.OTHER, 2000), *cover)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    images = [(make.DEPTH, make.raw(depth(n), n)) for n in range(45)]
    folder = tmp_path_factory.mktemp("data") / "walk"
    return make.write(folder, [(make.INFO, make.info(wall.CAMERA)), *images])


@pytest.fixture
def bag(recorded, command):
    return Path(shutil.copytree(recorded, "bags/walk"))


def test_a_corrected_label_makes_the_gate_fail_on_a_swap(bag, command):
    assert command(f"convert bags/walk pictures --format mot {SPAN}").out.endswith(f" {NAME}\n")
    assert command(f"track bags/walk {BOX} {SPAN} --mot first.zip").status == 0
    with ZipFile("first.zip") as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    assert files["gt/labels.txt"] == Path("pictures/gt/labels.txt").read_text()
    gate = f"bench bags --no-peers {START} --primary --max-strangers 0 --force"
    write_zip(bag / "task_walk_annotations_mot 1.1.zip", files)
    assert "1 of 1 runs passed" in command(gate).out

    # The user knows better: while covered, the two changed places.
    rows = [row for row in files["gt/gt.txt"].splitlines() if int(row.split(",")[0]) <= 5]
    for picture in range(9, 26):
        rows += [f"{picture},1,{wall.OTHER},1,1,1", f"{picture},2,{wall.TARGET},1,1,1"]
    write_zip(bag / "task_walk_annotations_mot 1.1.zip", files | {"gt/gt.txt": "\n".join(rows)})
    run = command(gate)
    assert run.status == 1 and "on walk: strangers 1 is over 0" in run.err
    page = Path("out/bench/report.html").read_text()
    assert re.search(r"frames 2\d–39<br>on 2, not on 1", page)


def test_with_no_labels_the_report_has_each_retake_beside_the_last_sighting(bag, command):
    assert "look for swaps" in command(f"bench bags --no-peers {START}").err
    page = Path("out/bench/report.html").read_text()
    stills = re.findall(r"<img [^>]*><figcaption><b>([\w ]+), track 1</b><br>.*?frame (\d+)", page)
    assert [title for title, _ in stills] == ["Started", "Last seen", "Retaken", "Soon after"]
    assert (stills[0][1], stills[1][1]) == ("0", "19") and int(stills[2][1]) >= 23


def test_the_pictures_are_clean_and_count_from_one(bag, command):
    command(f"convert bags/walk pictures --format mot {SPAN}")
    info = ConfigParser()
    info.read("pictures/seqinfo.ini")
    numbers = [info.getint("Sequence", key) for key in ("seqLength", "frameRate", "imWidth")]
    assert numbers == [25, 30, 640] and len(list(Path("pictures/img1").iterdir())) == 25
    for picture, frame in (5, 19), (6, 20):
        expected = colourise(wall.frame(frame, depth(frame)))
        assert cv2.absdiff(cv2.imread(f"pictures/img1/{picture:06}.jpg"), expected).mean() < 1


def test_an_unusable_frame_keeps_its_place_as_a_black_picture(command):
    images = [make.colour(0), make.raw(wall.image(), 1), make.colour(2), make.raw(wall.image(), 3)]
    make.write(Path("bag"), [(make.DEPTH, image) for image in images])
    assert "frame 0: its picture is black" in command("convert bag pictures --format mot").err
    pictures = [cv2.imread(str(path)) for path in sorted(Path("pictures/img1").iterdir())]
    assert np.any(pictures, axis=(1, 2, 3)).tolist() == [False, True, False, True]


def test_a_scene_s_pictures_have_its_labels_under_its_own_frame_numbers(command):
    span = "--start 1 --end 1.2"
    command(f"convert demo pictures --format mot {span}")
    box = read_labels(Path("pictures/gt/gt.txt"))[30]["1"].box
    command(f"track demo {span} --box {box} --csv run.csv --mot run.txt")
    assert Path("run.txt").read_text().startswith(f"1,1,{box.x:.2f},")
    for result in "run.csv", "run.txt":
        scores = json.loads(command(f"score {result} pictures --json").out)
        assert (scores["frames"], scores["success"], scores["mota"]) == (6, 1, 1)


def save(place, files):
    if place.suffix.lower() == ".zip":
        return write_zip(place, files)
    for name, text in files.items():
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        (place / name).write_bytes(text.encode())
    return None


@pytest.mark.parametrize(
    ("place", "files"),
    [
        ("", EXPORT),
        ("", {"gt.txt": ROWS, "labels.txt": NAME}),
        ("job 7", EXPORT | {"img1/000001.jpg": "", ".DS_Store": ""}),
        ("Export (1).ZIP", EXPORT),
        ("a.zip", {f"a/{n}": text for n, text in EXPORT.items()} | {"__MACOSX/a/gt/._gt.txt": ""}),
        ("a.zip", {"gt\\gt.txt": "\ufeff" + ROWS, "gt\\labels.txt": f"\ufeffcart\r\n{NAME}\r\n"}),
        ("", {"gt/gt.txt": ROWS.replace(",", ";").replace(".", ","), "gt/labels.txt": NAME}),
        ("", EXPORT | {"gt/labels.txt": "person", "seqinfo.ini": f"name=walk_{NAME}"}),
    ],
)
def test_an_export_is_read_however_it_was_saved(tmp_path, place, files):
    save(tmp_path / place, files)
    labels = read_labels(find_labels(tmp_path))
    assert list(labels) == list(range(15, 40))
    assert {n: shown["1"].box for n, shown in labels.items() if shown} == {
        15: wall.TARGET,
        17: wall.TARGET,
    }


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"annotations.xml": "<annotations/>"}, "no gt.txt, but annotations.xml; export the task"),
        (EXPORT | {"gt/gt.txt": ""}, "has no boxes"),
        (
            EXPORT | {"gt/gt.txt": ROWS + "4,-1,1,2,3,4,1,1,1"},
            "export.zip, line 3: its box belongs",
        ),
        (
            EXPORT | {"gt/gt.txt": ROWS + "26,1,1,2,3,4,1,1,1"},
            "picture 26, and its sequence has 25",
        ),
        (
            EXPORT | {"gt/labels.txt": "frames_15-39_of_90"},
            "of 90 frames, and this recording has 45",
        ),
        ({"gt/gt.txt": ROWS + "46,1,1,2,3,4,1,1,1"}, "goes up to frame 45"),
        ({"gt/gt.txt": ROWS + "9000000000,1,1,2,3,4,1,1,1"}, "5 million frames"),
        ({"a/gt/gt.txt": ROWS, "b/gt/gt.txt": ROWS}, "holds 2 sequences"),
        (None, "cut off"),
    ],
)
def test_a_bad_or_foreign_export_gives_one_line_and_no_output(bag, command, files, cause):
    write_zip(bag / "export.zip", files or EXPORT)
    if not files:
        make.cut(bag / "export.zip", 0.7)
    run = command("bench bags --no-peers --max-strangers 0")
    (line,) = run.err.splitlines()
    assert run.status == 1 and cause in line and not Path("out/bench").exists()


def test_of_two_versions_of_the_labels_neither_is_taken(bag, command):
    write_zip(bag / "export.zip", EXPORT)
    save(bag, EXPORT)
    assert read_labels(find_labels(bag))
    write_zip(bag / "export (1).zip", EXPORT | {"gt/gt.txt": ROWS.replace("280", "281")})
    assert re.search(r"gt\.txt and .*\(1\)\.zip both hold labels", command("bench bags").err)


def test_corrected_labels_are_never_overwritten(bag, command):
    line = f"convert bags/walk pictures --format mot {SPAN} --force"
    assert command(line).status == command(line).status == 0
    save(Path("pictures"), EXPORT)
    assert "gt/gt.txt is not as `convert` wrote it" in command(line).err
    assert "exists" in command(f"track bags/walk {BOX} --mot pictures/gt/gt.txt").err
    assert Path("pictures/gt/gt.txt").read_bytes() == ROWS.encode()
