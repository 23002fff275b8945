from dataclasses import replace

import cv2
import numpy as np
import pytest

from depth_tracker_ros import Box, Settings
from depth_tracker_ros.core.errors import SettingError
from depth_tracker_ros.evaluation import benchmark
from depth_tracker_ros.evaluation.contenders import Contender, combine
from depth_tracker_ros.evaluation.peers import MISSING, PEERS, installed_peers
from depth_tracker_ros.evaluation.records import UNNAMED
from depth_tracker_ros.evaluation.runs import Failure, Job, run
from depth_tracker_ros.evaluation.sequences import Sequence
from depth_tracker_ros.evaluation.stills import STILL_GAP
from depth_tracker_ros.evaluation.tables import ACCURACY, Outcomes
from support.labelled import write_sequence

OURS = Contender("ours", Settings())


def truth(sample):
    return sample.labels[UNNAMED].box


@pytest.fixture(scope="module")
def ball(tmp_path_factory):
    return Sequence(write_sequence(tmp_path_factory.mktemp("data") / "ball"))


def test_a_mirrored_label_holds_the_same_pixels(ball):
    mirrored = replace(ball, mirrored=True)
    for plain, turned in zip(ball.samples(), mirrored.samples(), strict=True):
        size = int(truth(plain).w), int(truth(plain).h)
        inside = plain.frame.sample(truth(plain), *size)
        assert np.array_equal(turned.frame.sample(truth(turned), *size), inside[:, ::-1])


def test_a_shift_moves_only_the_first_box(ball):
    plain, shifted = (next(each.samples()) for each in (ball, replace(ball, shift=-3)))
    x, y, w, h = plain.starts[UNNAMED]
    assert (shifted.starts, shifted.labels) == ({UNNAMED: Box(x - 3, y - 3, w, h)}, plain.labels)


def test_a_vot_folder_starts_on_its_first_box(tmp_path, ball):
    (tmp_path / "depth").mkdir()
    for number, frame, *_ in ball.samples():
        cv2.imwrite(str(tmp_path / f"depth/{number + 1:08}.png"), frame.depth)
    lines = ["nan,nan,nan,nan", *(str(truth(sample)) for sample in ball.samples())]
    (tmp_path / "groundtruth.txt").write_text("\n".join(lines[:1] + lines[2:]))
    outcome = run(OURS, Sequence(tmp_path, {"scale": 1000, "rate": 15}))
    assert outcome.comparison.frame.tolist() == [2, 3, 4, 5, 6, 7]
    assert outcome.comparison.success() == 1


@pytest.mark.parametrize("name", PEERS)
def test_the_peers_follow_an_easy_target(ball, name):
    if name not in installed_peers():
        pytest.skip(MISSING)
    outcome = run(Contender(name), ball)
    assert outcome.comparison.success() == 1
    assert len(outcome.seconds) == 7


def test_the_stills_are_the_worst_frames_and_lie_apart(tmp_path):
    folder = write_sequence(tmp_path / "ball", frames=30)
    rows = (folder / "labels.csv").read_text().splitlines()
    rows[1 + 3] = "3,130,5,20,20"
    (folder / "labels.csv").write_text("\n".join(rows))
    outcome = run(OURS, Sequence(folder))
    worst, *others = outcome.worst
    assert (worst.frame, worst.verdict) == (3, "on something else")
    assert all(still.frame >= 3 + STILL_GAP for still in others)
    picture = cv2.imdecode(np.frombuffer(outcome.pictures[worst], np.uint8), cv2.IMREAD_COLOR)
    assert picture.shape == (300, 400, 3)


def test_contenders_are_named_by_what_differs_and_never_repeat():
    choices = {"method": ["sparse_paper"], "recovery": ["none", "window"], "seed": ["4"]}
    contenders = combine(Settings(), choices, [{"occlusion.lost": "0.9"}, {"seed": 4}])
    assert [contender.name for contender in contenders] == [
        "sparse_paper recovery=none",
        "sparse_paper recovery=none occlusion.lost=0.9",
        "sparse_paper recovery=window",
        "sparse_paper recovery=window occlusion.lost=0.9",
    ]
    assert {contender.settings.seed for contender in contenders} == {4}
    with pytest.raises(SettingError, match="method"):
        combine(Settings(), {"method": ["spars"]})


def test_times_are_compared_on_the_sequences_that_both_finished(ball):
    outcome, csrt, other = run(OURS, ball), Contender("csrt"), replace(ball, mirrored=True)
    found = [
        replace(outcome, seconds=np.full(10, 0.002)),
        replace(outcome, seconds=np.full(10, 0.004), sequence=other),
        replace(outcome, seconds=np.full(10, 0.040), contender=csrt),
        Failure(csrt, other, "no reason"),
    ]
    outcomes = Outcomes.sort([OURS, csrt], [ball, other], found)
    ours = outcomes.by_contender()[0]
    assert (ours["mean_ms"], ours["p99_ms"]) == pytest.approx((3, 4))
    assert ours["mean_over_csrt"] == pytest.approx(0.05)
    assert outcomes.summary(ACCURACY)[2][0] == "csrt (1 of 2)"


def test_a_worker_that_dies_is_a_failure_and_not_a_crash(ball, monkeypatch):
    monkeypatch.setattr(benchmark, "WORKER", "raise MemoryError")
    with benchmark.Benchmark(1) as runs:
        (outcome,) = runs.run([Job(OURS, ball)])
    assert "MemoryError" in outcome.cause
