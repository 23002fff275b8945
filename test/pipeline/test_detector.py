"""A detector's boxes as evidence."""

import math

import numpy as np
import pytest

from depth_tracker_ros import Box, Settings, State
from depth_tracker_ros.core.detections import Detection, Detections
from depth_tracker_ros.core.transforms import TransformTree
from depth_tracker_ros.pipeline.session import Session
from depth_tracker_ros.sources.entries import OPTICAL_FRAME
from support import wall
from support.detector import COLOUR, COLOUR_FRAME, MOUNT, in_colour

BOTH = wall.image(wall.TARGET, (wall.OTHER, 2000))
PERIOD, LATE = 6, 4  # frames


class Run:
    def __init__(self, settings=None, tf=(), **message):
        self.session = Session(Settings().with_values(settings or {}))
        self.index, self.results, self.refusals = 0, [], []
        self._tf, self._message, self._due = TransformTree(), message, {}
        for transform in tf:
            self._tf.add(transform)

    def play(self, frames, depth=BOTH, boxes=()):
        """`depth` and `boxes` may be functions of the frame's index."""
        for index in range(self.index, self.index + frames):
            seen = boxes(index) if callable(boxes) else boxes
            if index % PERIOD == 0 and (seen or not self._message.get("is_target")):
                self._due[index + LATE] = Detections(
                    tuple(seen), wall.stamp(index), **self._message
                )
            if message := self._due.pop(index, None):
                self.session.offer(message, self._tf)
            frame = wall.frame(index, depth(index) if callable(depth) else depth)
            self.results.append(self.session.process(frame, OPTICAL_FRAME))
            self.refusals += self.session.refusals
        self.index += frames
        return self.results[-1]

    @property
    def ids(self):
        return {result.track_id for result in self.results} - {""}


def person(box, **details):
    return Detection(box, "person", **details)


@pytest.mark.parametrize("is_target", [True, False])
@pytest.mark.parametrize("score", [0.05, 1.0])
def test_a_box_on_something_else_changes_nothing(is_target, score):
    settings = {"target.box": wall.TARGET, "detector.classes": "person"}
    run, alone = Run(settings, is_target=is_target), Run(settings)
    run.play(30, boxes=[person(wall.OTHER, score=score)])
    alone.play(30)
    assert run.results == alone.results


def test_a_late_box_on_the_target_starts_one_track_and_names_it():
    run = Run(is_target=True)
    result = run.play(
        30, lambda i: wall.image(wall.moved(5 * i)), lambda i: [person(wall.moved(5 * i))]
    )
    assert run.results[LATE].box.iou(wall.moved(5 * LATE)) > 0.85
    assert (run.ids, result.class_id) == ({"1"}, "person")
    assert result.box.iou(wall.moved(5 * 29)) > 0.85


def test_a_detector_that_is_always_ahead_still_starts_a_track():
    session = Session(Settings())
    for index in range(3):
        box = person(wall.moved(3 * (index + 2)))
        session.offer(Detections((box,), wall.stamp(index + 2), is_target=True))
        result = session.process(wall.frame(index, wall.image(wall.moved(3 * index))))
    assert result.box == wall.moved(6)


@pytest.mark.parametrize(
    ("classes", "detection", "seen", "starts"),
    [
        ("Person, dog", person(wall.OTHER), lambda i: True, True),
        ("person", person(wall.OTHER), lambda i: i != PERIOD, True),
        ([0], Detection(wall.OTHER, "0"), lambda i: True, True),
        ((), person(wall.OTHER), lambda i: True, False),
        ("dog", person(wall.OTHER), lambda i: True, False),
        ("person", person(wall.OTHER, score=0.1), lambda i: True, False),
        ("person", person(wall.OTHER), lambda i: i % (3 * PERIOD) == 0, False),
        ("person", person(Box(400, 330, 80, 80)), lambda i: True, False),  # on the wall
        ("person", person(Box(math.nan, 0, -5, math.inf)), lambda i: True, False),
    ],
)
def test_only_a_listed_box_that_keeps_coming_starts_a_track(classes, detection, seen, starts):
    run = Run({"detector.classes": classes})
    result = run.play(48, boxes=lambda i: [detection] * seen(i))
    assert run.results[2 * PERIOD].state is State.IDLE
    assert run.ids == ({"1"} if starts else set())
    assert not starts or result.box.iou(wall.OTHER) > 0.9


@pytest.mark.parametrize(("count", "ids"), [(1, ["1"]), (5, ["", "1", "2"])])
def test_boxes_start_tracks_up_to_the_count_and_one_to_a_thing(count, ids):
    run = Run({"detector.classes": "person", "target.count": count})
    top = Box(280, 180, 80, 70)
    run.play(40, boxes=[person(box) for box in (wall.OTHER, wall.TARGET, top)])
    assert [result.track_id for result in run.session.results] == ids
    assert run.session.results[-1].box.iou(wall.TARGET if count == 1 else wall.OTHER) > 0.8


@pytest.mark.parametrize(("method", "repairs_it_alone"), [("sparse", True), ("ipca", False)])
def test_boxes_correct_a_first_box_that_held_only_a_part(method, repairs_it_alone):
    settings = {"target.box": (280, 180, 80, 65), "method": method}
    assert (Run(settings).play(45).box.iou(wall.TARGET) > 0.7) == repairs_it_alone
    run = Run(settings)
    result = run.play(45, boxes=[person(wall.TARGET)])
    assert result.box.iou(wall.TARGET) > 0.85 and run.ids == {"1"}
    assert result.size[1] == pytest.approx(120 * 1.5 / 525, rel=0.15)


def test_noisy_boxes_hardly_shake_a_good_track():
    random, run = np.random.default_rng(0), Run({"target.box": wall.TARGET})
    sides = np.array([80, 120, 80, 120])
    run.play(
        150, boxes=lambda _: [person(Box(*tuple(wall.TARGET) + random.normal(0, 0.1) * sides))]
    )
    assert np.mean([result.box.iou(wall.TARGET) for result in run.results]) > 0.93


def test_the_box_of_what_hides_the_target_is_not_its_evidence():
    cover = Box(270, 170, 50, 140)
    run = Run({"target.box": wall.TARGET})
    run.play(5)
    result = run.play(20, wall.image(wall.TARGET, (cover, 900)), [Detection(cover, "chair")])
    assert result.box and result.class_id == ""


@pytest.mark.parametrize(("name", "is_taken_back"), [("7", True), ("8", False), ("", False)])
def test_the_detectors_id_takes_a_lost_target_back_where_depth_alone_would_not(name, is_taken_back):
    run = Run({"target.box": wall.TARGET}, is_target=True)
    run.play(18, wall.image(), [person(wall.TARGET, name="7")])
    screen = (Box(150, 0, 250, 480), 800)
    assert run.play(12, wall.image(None, screen)).state is State.LOST
    further = Box(540, 195, 60, 90)  # a metre away
    result = run.play(12, wall.image(None, screen, (further, 2000)), [person(further, name=name)])
    assert run.ids == {"1"}
    assert bool(result.box and result.box.iou(further) > 0.7) == is_taken_back


def test_an_id_that_passes_to_a_neighbour_does_not_take_the_track_along():
    neighbour = wall.moved(130)
    run = Run({"target.box": wall.TARGET}, is_target=True)
    run.play(30, wall.image(wall.TARGET, (neighbour, 1500)), [person(wall.TARGET, name="7")])
    hidden = wall.image(None, (neighbour, 1500), (Box(0, 0, 390, 480), 800))
    run.play(45, hidden, [person(neighbour, name="7")])
    assert not any(result.box for result in run.results[30:])


def test_restart_after_lets_a_box_replace_a_target_that_is_long_lost():
    for patience, last in (0, "1"), (0.5, "2"):
        run = Run({"target.box": wall.TARGET, "target.restart_after": patience}, is_target=True)
        run.play(3)
        gone = wall.image(None, (wall.OTHER, 2000))
        assert run.play(30, gone, [person(wall.OTHER)]).track_id == last


def test_a_box_that_replaces_someone_who_waits_to_be_confirmed_gets_a_new_id():
    values = {"identity.confirm_after": 0.3, "target.restart_after": 1, "target.kind": "person"}
    standing = Box(250, 10, 160, 460)
    run = Run({"target.box": standing, **values}, is_target=True)
    run.play(3, wall.image(standing))
    assert run.play(20, wall.image(None)).awaits_confirmation
    assert run.play(30, wall.image(None, (wall.OTHER, 2000)), [person(wall.OTHER)]).track_id == "2"


COLOURED = {"frame_id": COLOUR_FRAME, "camera": COLOUR, "camera_frame": COLOUR_FRAME}


@pytest.mark.parametrize(
    ("box", "z"), [(wall.TARGET, 1.5), (wall.OTHER, 2), (Box(400, 300, 30, 30), 0.6)]
)
def test_a_colour_cameras_box_is_reprojected_at_the_things_own_depth(box, z):
    run = Run(tf=[MOUNT], is_target=True, **COLOURED)
    depth = wall.image(wall.TARGET, (box, 1000 * z))
    assert run.play(LATE + 1, depth, [person(in_colour(box, z))]).box.iou(box) > 0.9


def test_a_colour_camera_that_is_upside_down_is_reprojected_too():
    x, y, w, h = in_colour(wall.OTHER, 2)
    run = Run(tf=[MOUNT._replace(rotation=(0.0, 0.0, 1.0, 0.0))], is_target=True, **COLOURED)
    result = run.play(LATE + 1, boxes=[person(Box(1280 - x - w, 720 - y - h, w, h))])
    assert result.box.iou(wall.OTHER) > 0.9


def test_the_edge_of_the_detectors_view_does_not_trim_the_track():
    tall = Box(280, 200, 80, 270)
    run = Run({"target.box": tall}, tf=[MOUNT], **COLOURED)
    seen = in_colour(tall, 1.5).intersection(Box(0, 0, 1280, 720))
    result = run.play(60, wall.image(tall), [person(seen)])
    assert result.class_id == "person" and result.box.iou(tall) > 0.96


@pytest.mark.parametrize(
    ("tf", "message", "remedy"),
    [
        ([MOUNT], {"frame_id": COLOUR_FRAME}, "set detector.camera_info_topic"),
        ([MOUNT], COLOURED | {"camera_frame": "third"}, "set detector.camera_info_topic"),
        ([], COLOURED, "TF does not join"),
    ],
)
def test_a_box_that_cannot_be_reprojected_is_refused_with_the_reason(tf, message, remedy):
    run = Run(tf=tf, is_target=True, **message)
    result = run.play(LATE + 1, boxes=[person(wall.TARGET)])
    assert result.state is State.IDLE and remedy in result.reason
    assert COLOUR_FRAME in run.refusals[0]


def test_a_box_on_another_clock_is_refused_and_one_from_before_the_first_frame_is_not():
    session = Session(Settings())
    for index, (stamp, count) in enumerate([(wall.stamp(-10), 0), (5.0, 1)]):
        session.offer(Detections((person(wall.TARGET),), stamp, is_target=True))
        assert session.process(wall.frame(index)).state is State.IDLE
        assert len(session.refusals) == count


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("message", [{}, COLOURED])
@pytest.mark.parametrize("is_target", [True, False])
def test_no_absurd_box_harms_the_track(message, is_target):
    values = [0, -50, 1e-300, 0.01, 3, 300, 700, 1e9, 1e300, -1e300, math.inf, math.nan]
    settings = {"target.box": wall.TARGET, "detector.classes": "person", "target.count": 3}
    session, tf, random = Run(settings).session, TransformTree(), np.random.default_rng(0)
    tf.add(MOUNT)
    for index in range(20):
        for _ in range(40):
            box = person(Box(*random.choice(values, 4).tolist()))
            session.offer(Detections((box,), is_target=is_target, **message), tf)
        result = session.process(wall.frame(index), OPTICAL_FRAME)
        assert result.box.iou(wall.TARGET) > 0.9 and len(session.results) == 1


BACKPACK = Box(285, 195, 70, 80)


@pytest.mark.parametrize("score", [0.35, 1.0])
@pytest.mark.parametrize("classes", ["", "backpack", "person, backpack"])
@pytest.mark.parametrize("named_by", ["the settings", "the detector"])
def test_a_box_of_another_class_neither_relabels_nor_resizes(named_by, classes, score):
    settings = {"target.box": wall.TARGET, "detector.classes": classes}
    if named_by == "the settings" or classes == "backpack":
        settings["target.class_id"] = "pedestrian"
    run, alone = Run(settings), Run(settings)
    for each in run, alone:
        each.play(12, boxes=[person(wall.TARGET)] * (named_by == "the detector"))
    run.play(60, boxes=[Detection(BACKPACK, "backpack", score)])
    alone.play(60)
    assert run.results == alone.results


@pytest.mark.parametrize(
    ("own", "classes", "offered"),
    [
        ("target", "", "backpack"),
        ("pedestrian", "", "Person"),
        ("person", "", "0"),
        ("guide", "person", "person"),
        ("dog", "16", "16"),
        ("car", "", "truck"),
    ],
)
def test_a_box_of_a_related_class_counts(own, classes, offered):
    run = Run({"target.box": wall.TARGET, "target.class_id": own, "detector.classes": classes})
    assert run.play(12, boxes=[Detection(wall.TARGET, offered)]).class_id == offered


def test_the_related_box_is_taken_where_another_fits_better():
    run = Run({"target.box": wall.TARGET, "target.class_id": "pedestrian"})
    boxes = [Detection(wall.TARGET, "coat"), person(wall.TARGET.scaled(1.2))]
    assert run.play(12, boxes=boxes).class_id == "person"


def in_network(box, fit):
    """From the colour camera's 1280x720."""
    x, y, w, h = box
    return {
        "letterbox": ((640, 640), Box(x / 2, y / 2 + 140, w / 2, h / 2)),
        "crop": ((300, 300), Box((x - 280) / 2.4, y / 2.4, w / 2.4, h / 2.4)),
        "stretch": ((320, 240), Box(x / 4, y / 3, w / 4, h / 3)),
    }[fit]


@pytest.mark.parametrize("is_target", [True, False])
@pytest.mark.parametrize("fit", ["letterbox", "crop", "stretch"])
def test_boxes_in_a_networks_pixels_are_used_or_said_to_miss(fit, is_target):
    size, box = in_network(in_colour(wall.TARGET, 1.5), fit)

    def result(settings):
        run = Run(
            {"detector.classes": "person", **settings}, [MOUNT], is_target=is_target, **COLOURED
        )
        return run.play(30, wall.image(), [person(box)])

    assert result({"detector.image_size": size, "detector.fit": fit}).box.iou(wall.TARGET) > 0.9
    missed = result({})
    assert missed.state is State.IDLE and "miss" in missed.reason
    assert "detector.image_size" in missed.reason and "detector.classes" not in missed.reason


def test_the_edge_of_a_crop_of_the_depth_image_does_not_trim_the_track():
    wide = Box(40, 180, 160, 120)  # the crop begins at column 80
    run = Run({"target.box": wide, "detector.image_size": (240, 240), "detector.fit": "crop"})
    result = run.play(60, wall.image(wide), [person(Box(0, 90, 60, 60))])
    assert result.class_id == "person" and result.box.iou(wide) > 0.95
