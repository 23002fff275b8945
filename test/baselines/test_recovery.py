from dataclasses import replace

import numpy as np
import pytest

from depth_tracker_ros import Box, Settings
from depth_tracker_ros.baselines.recovery.classifiers import MEMORY, Ferns, NearestNeighbour
from depth_tracker_ros.baselines.recovery.tld import TldDetector
from depth_tracker_ros.baselines.recovery.window import WiderWindow
from depth_tracker_ros.sources.scenes import Block, Ellipsoid
from support import wall
from support.stage import stage


def test_the_wider_window_spans_three_boxes():
    window = WiderWindow(wall.frame(0), wall.TARGET, Settings(), np.random.default_rng(0))
    boxes = window.propose(wall.frame(1))
    assert np.ptp(boxes, axis=0) == pytest.approx((240, 360, 0, 0), abs=5)


@pytest.mark.parametrize("place", [(0.5, 0.2, 1.5), (-1.2, -0.6, 3.2), (0.1, 0.0, 0.9)])
def test_tld_finds_the_target_anywhere_at_the_size_that_its_depth_gives(place):
    def ball(time):
        return [Ellipsoid(place if time else (-0.3, 0, 1.5), (0.3, 0.4, 0.2))]

    scene = stage(1, target=ball, shelf=lambda time: [Block((0.3, -0.5, 2), (1.2, 0.2, 0.2))])
    detector = TldDetector(scene.frame(0), scene.first_box, Settings(), np.random.default_rng(0))
    best = [Box(*detector.propose(scene.frame(index))[0]) for index in range(1, 6)]
    assert np.median([box.iou(scene.label(1).box) for box in best]) > 0.5


def test_tld_scans_no_more_windows_than_its_budget():
    settings = Settings().with_values({"tld.windows": 100})
    detector = TldDetector(wall.frame(0), wall.TARGET, settings, np.random.default_rng(0))
    clutter = np.random.default_rng(0).integers(1000, 4000, (480, 640), dtype=np.uint16)
    detector.least_variance = 0
    assert 90 < len(detector._scan(wall.frame(1, clutter))[0]) <= 101


def test_tld_proposes_nothing_on_a_bare_wall_or_a_blank_image():
    detector = TldDetector(wall.frame(0), wall.TARGET, Settings(), np.random.default_rng(0))
    blank = replace(wall.frame(1), depth=np.zeros((480, 640), np.uint16))
    assert (
        len(detector.propose(blank)) == len(detector.propose(wall.frame(1, wall.image(None)))) == 0
    )


def test_both_classifiers_learn_from_a_mistake():
    rng = np.random.default_rng(0)
    target = (rng.random((1, 100)) < 0.5).astype(np.float32)
    impostor = np.where(rng.random(100) < 0.12, 1 - target, target)
    nothing = np.zeros((0, 100), np.float32)
    ferns, neighbours = Ferns(10, 10, rng), NearestNeighbour(10)
    for classifier, judge in [(ferns, ferns.vote), (neighbours, neighbours.similarity)]:
        classifier.learn(target, nothing)
        before = judge(impostor)
        classifier.learn(nothing, np.repeat(impostor, 3, axis=0))
        assert judge(impostor) < before
        assert judge(impostor) < 0.5 < judge(target)


def test_the_remembered_patches_are_bounded():
    rng, neighbours = np.random.default_rng(0), NearestNeighbour(10)
    for _ in range(100):
        neighbours.learn(*rng.random((2, 3, 100), np.float32))
    assert len(neighbours._positives) == MEMORY
