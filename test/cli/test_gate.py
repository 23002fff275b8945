"""`bench` as a regression gate, on recordings with and without labels."""

import csv
import json
import re
import shutil
from dataclasses import replace

import cv2
import pytest

from depth_tracker_ros.cli.main import main
from depth_tracker_ros.sources.lists import write_poses
from depth_tracker_ros.sources.ptb import write_labels, write_ptb
from depth_tracker_ros.sources.scenes import SCENES, Ellipsoid, Scene, Shot
from support.labelled import ROOM, write_sequence

BENCH = "bench --no-peers"
NEAREST = "--set target.nearest=true"
BLIND = f"{NEAREST} --set target.band=5,6"  # nothing stands there, so it never starts


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def two_balls(time, seed):
    """The target is on the left. The other comes into view on the right."""
    left, right = (-0.4, 0, 1.5), (max(1.3 - 2 * time, 0.4), 0, 1.6)
    return Shot(
        {"target": [Ellipsoid(left, (0.3,) * 3)], "other": [Ellipsoid(right, (0.3,) * 3)]}, ROOM
    )


BALLS = Scene(two_balls, 1, 15, 160, 120)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A labelled folder, a bag with no labels, and a benchmark of both."""
    folder = tmp_path_factory.mktemp("data")
    write_ptb(folder / "all/balls", BALLS)
    write_labels(folder / "all/balls", [BALLS.label(n).box for n in range(len(BALLS))])
    assert main(["convert", str(folder / "all/balls"), str(folder / "all/bag")]) == 0
    arguments = [
        *f"{BENCH} {NEAREST}".split(),
        str(folder / "all"),
        "--out",
        str(folder / "before"),
    ]
    assert main(arguments) == 0
    return folder


def test_an_automatic_start_gives_what_track_gives(data, command, tmp_path):
    (own,) = (data / "before/runs").iterdir()
    command("track --csv bag.csv --config", own / "settings.yaml", data / "all/bag")
    assert rows_of(tmp_path / "bag.csv") == rows_of(own / "bag.csv")
    figures = {row["sequence"]: row["success"] for row in rows_of(data / "before/by_sequence.csv")}
    assert figures == {"balls": "1.0", "bag": ""}


def test_the_same_run_passes_with_no_fall_allowed(data, command):
    run = command(f"{BENCH} {NEAREST} --max-fall 0 --baseline", data / "before", data / "all")
    assert (run.status, run.err) == (0, "")
    assert "2 of 2 runs passed" in run.out


def test_a_fall_names_each_sequence_and_keeps_the_report(data, command, tmp_path):
    run = command(f"{BENCH} {BLIND} --baseline", data / "before", data / "all")
    note, line = run.err.splitlines()
    assert run.status == 1
    assert "no track started on bag, balls" in note
    for text in line, (tmp_path / "out/bench/report.html").read_text():
        assert "on balls: success fell from 1.0000 to 0.0000" in text
        assert "on bag: success fell from 1.0000 to 0.0000" in text


def test_a_saved_run_gives_a_bag_its_first_box(data, command):
    run = command(f"{BENCH} --min-success 1 --baseline", data / "before", data / "all")
    assert "2 of 2 runs passed" in run.out


def test_a_sequence_that_is_gone_or_new_fails_against_the_baseline(data, command, tmp_path):
    shutil.copytree(data / "all/balls", tmp_path / "new")
    run = command(f"{BENCH} {NEAREST} new --baseline", data / "before", data / "all/bag")
    assert run.status == 1 and "2 of 3 runs could not be judged" in run.err
    assert "balls is in the baseline, and was not run" in run.err
    assert "on new: the baseline lacks it" in run.err


def test_a_baseline_in_which_no_track_starts_passes_nothing(data, command):
    assert command(f"{BENCH} {BLIND} --out blind", data / "all").status == 0
    run = command(f"{BENCH} {BLIND} --baseline blind", data / "all")
    assert run.status == 1 and run.err.count("it is held to follows nothing") == 2


def test_a_recording_at_any_depth_is_judged_or_named(data, command, tmp_path):
    for name in "good", "site/walk", "yard/walk":
        shutil.copytree(data / "all/balls", tmp_path / "bags" / name)
    assert "3 of 3 runs passed" in command(f"{BENCH} bags --min-success 0.9 --out first").out
    assert "3 of 3 runs passed" in command(f"{BENCH} bags --baseline first").out
    for name in "walk", "unlabelled":
        shutil.copy(next((data / "all/bag").glob("*.db3")), tmp_path / f"bags/{name}.db3")
    for name in "walk.labels.csv", "site/walk/labels.csv":
        labels = (data / "all/balls/labels.csv").read_text()
        (tmp_path / "bags" / name).write_text(re.sub(r"\n([3-9]),.*", r"\n\1,,,,", labels))
    run = command(f"{BENCH} bags --min-success 0.9 --force")
    assert run.status == 1 and "2 of 5 runs fell short, and 1 of 5" in run.err
    for words in "on site/walk: success", "on walk.db3: success", "unlabelled.db3 failed":
        assert words in run.err


@pytest.mark.parametrize("form", ["{n},{box}", "{picture},1,{box},1,1,1"])
def test_a_first_label_that_starts_no_track_gives_way_to_the_next(data, command, tmp_path, form):
    folder = shutil.copytree(data / "all/bag", tmp_path / "bag")
    boxes = ["0,0,2,2", *(BALLS.label(n).box for n in range(1, len(BALLS)))]
    rows = [form.format(n=n, picture=n + 1, box=box) for n, box in enumerate(boxes)]
    (folder / "labels.csv").write_text("\n".join(rows))
    assert command(f"{BENCH} bag").status == 0
    (saved,) = tmp_path.glob("out/bench/runs/*/bag.csv")
    assert [row["state"] for row in rows_of(saved)[:2]] == ["idle", "tracking"]
    (folder / "labels.csv").write_text("frame,x,y,w,h\n0,900,0,50,50\n5,900,0,50,50")
    assert "no track could start" in command(f"{BENCH} bag --force").err


def test_a_bag_that_is_one_file_has_its_labels_beside_it(data, command, tmp_path):
    shutil.copy(next((data / "all/bag").glob("*.db3")), tmp_path / "walk.db3")
    shutil.copy(data / "all/balls/labels.csv", tmp_path / "walk.labels.csv")
    assert "1 of 1 runs passed" in command(f"{BENCH} walk.db3 --min-success 1").out


def test_a_baseline_is_scored_against_the_labels_of_today(data, command, tmp_path):
    labels = shutil.copytree(data / "all", tmp_path / "all") / "balls/labels.csv"
    labels.write_text(re.sub(r"\n5,.*", "\n5,,,,", labels.read_text()))
    assert command(f"{BENCH} {NEAREST} all --baseline", data / "before").status == 0
    run = command(f"{BENCH} {NEAREST} all/balls --force --max-wrong 0.05")
    assert run.status == 1
    assert "on balls: wrong 0.0714 is over 0.05" in run.err


def test_a_gate_that_judges_nothing_fails(data, command):
    run = command(f"{BENCH} {NEAREST} --min-success 0", data / "all/bag")
    assert run.status == 1
    assert "no run was judged" in run.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("all --baseline all", "holds no saved runs"),
        ("demo --baseline before", "none of these sequences"),
        ("all --baseline before --out before --force", "input"),
        ("all --max-fall 0.1", "needs a --baseline"),
        ("all/bag", "no labelled box from which to start"),
    ],
)
def test_a_mistake_gives_one_line(data, command, monkeypatch, arguments, cause):
    monkeypatch.chdir(data)
    run = command(f"{BENCH} {arguments}")
    (line,) = run.err.splitlines()
    assert run.status and cause in line


def test_another_recording_under_the_same_name_is_no_match(data, command, tmp_path):
    write_sequence(tmp_path / "balls")
    run = command(f"{BENCH} balls --baseline", data / "before")
    assert run.status == 1
    assert "ends at frame 14, and the recording at 7" in run.err


def test_the_region_of_an_automatic_start_is_mirrored_with_the_images(data, command):
    left = f"{NEAREST} --set target.region=0,0,0.5,1"
    run = command(f"{BENCH} {left} --mirror --min-success 1", data / "all/balls")
    assert "2 of 2 runs passed" in run.out


def test_a_preset_starts_it_and_not_the_label(data, command):
    run = command(f"{BENCH} --preset person --min-success 0.1", data / "all/balls")
    assert "success 0.0000" in run.err  # no ball is a person


def write_balls_with_ids(folder):
    """Returns the labels' rows."""
    write_ptb(folder, BALLS)
    rows = [
        f"{n},{name},{box}"
        for n in range(len(BALLS))
        for name, label in zip(("<i>$a", "b"), BALLS.take(n)[1].values(), strict=True)
        if (box := label.box) and label.shown > 0.95
    ]
    (folder / "labels.csv").write_text("\n".join(["frame,id,x,y,w,h", *rows]))
    return rows


def test_every_track_that_starts_by_itself_is_scored_against_the_ids(command, tmp_path):
    write_balls_with_ids(tmp_path / "balls")
    several = f"balls {NEAREST} --set target.count=2"
    assert (
        command(f"{BENCH} {several}").status == command(f"track {several} --csv a.csv").status == 0
    )
    rows = rows_of(tmp_path / "a.csv")
    assert rows_of(tmp_path / "out/bench/runs/sparse/balls.csv") == rows
    assert {row["track_id"] for row in rows} == {"1", "2"}
    scores = json.loads(command("score --json a.csv balls").out)
    (figures,) = rows_of(tmp_path / "out/bench/by_sequence.csv")
    for name in "success", "mota", "idf1":
        assert float(figures[name]) == pytest.approx(scores[name], abs=1e-4)


def test_an_unusable_frame_ends_no_track_of_a_crowd(command, tmp_path):
    write_balls_with_ids(tmp_path / "balls")
    next(tmp_path.glob("balls/depth/*-12.png")).write_bytes(b"")
    assert "frame 11: skipped" in command(f"{BENCH} balls").err
    rows = rows_of(tmp_path / "out/bench/runs/sparse/balls.csv")
    states = [(row["track_id"], row["state"]) for row in rows if row["frame"] in ("11", "14")]
    assert states == [("1", "lost"), ("2", "lost"), ("1", "tracking"), ("2", "tracking")]


def test_each_labelled_id_is_followed_from_its_first_label(command, tmp_path):
    rows = write_balls_with_ids(tmp_path / "balls")
    assert "IDF1" in command(f"{BENCH} balls --min-success 1").out
    (saved,) = tmp_path.glob("out/bench/runs/*/balls.csv")
    assert len(rows_of(saved)) == len(rows) > len(BALLS)
    scores = json.loads(command("score --json", saved, "balls").out)
    (figures,) = rows_of(tmp_path / "out/bench/by_sequence.csv")
    for name, value in {"success": 1, "mota": 1, "idf1": 1, "id_switches": 0}.items():
        assert scores[name] == float(figures[name]) == value
    assert "<i>" not in (tmp_path / "out/bench/report.html").read_text()


def test_with_primary_only_the_first_labelled_target_is_followed_and_scored(command, tmp_path):
    write_balls_with_ids(tmp_path / "balls")
    assert command(f"{BENCH} balls --primary --min-success 1").status == 0
    (saved,) = tmp_path.glob("out/bench/runs/*/balls.csv")
    assert len(rows_of(saved)) == len(BALLS)
    line = f"{BENCH} {NEAREST} balls --force --min-success 1"
    assert (command(line).status, command(f"{line} --primary").status) == (1, 0)


def test_a_tum_folders_poses_are_drawn_and_not_taken_for_labels(command, tmp_path):
    scene = replace(SCENES["cart"], duration=0.5, width=320, height=180)
    (folder := tmp_path / "tum").mkdir()
    frames, camera = list(scene), scene.camera
    for number, frame in enumerate(frames):
        cv2.imwrite(str(folder / f"{number}.png"), frame.depth)
    (folder / "depth.txt").write_text("".join(f"{f.stamp} {n}.png\n" for n, f in enumerate(frames)))
    write_poses(folder / "groundtruth.txt", ((frame.stamp, frame.pose) for frame in frames))
    line = f"{BENCH} tum --scale 1000 --intrinsics {camera.fx},{camera.fy},{camera.cx},{camera.cy}"
    assert "no labelled box" in command(line).err
    write_labels(folder, [scene.label(n).box for n in range(len(scene))])
    assert command(f"{line} --min-success 0.9").status == 0
    assert "From above, in the world frame" in (tmp_path / "out/bench/report.html").read_text()


def test_the_report_lists_each_loss_and_wrong_stretch_with_a_still(command, tmp_path):
    labels = write_sequence(tmp_path / "ball", frames=25) / "labels.csv"
    labels.write_text(re.sub(r"\n([34]),.*", r"\n\1,130,5,20,20", labels.read_text()))
    command(f"{BENCH} ball")
    page = (tmp_path / "out/bench/report.html").read_text()
    wrong, *_, lost = re.findall(r'<img [^>]*><figcaption><b class="\w+">(.*?)</figcaption>', page)
    assert wrong == "1. Wrong</b><br>0.20–0.27 s, frames 3–4<br>on something else"
    assert re.search(r"Lost</b><br>1\.\d+–1\.60 s, frames \d+–24 \(the end\)<br>Tracker: \w", lost)
