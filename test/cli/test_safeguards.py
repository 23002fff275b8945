"""A safeguard that does nothing is never passed over in silence."""

from pathlib import Path

import pytest

from support import recordings as make
from support import wall

TRACK = f"track bag --box {wall.TARGET}"


def record_tag(position):
    recorded = [(make.INFO, make.info(wall.CAMERA))]
    for n in range(4):
        recorded += [(make.DEPTH, make.raw(wall.image(), n)), ("/tag", make.beacon(position, n))]
    make.write(Path("bag"), recorded)


@pytest.mark.parametrize(
    ("position", "metres"), [((0.3, 5, 1.5), "0.30"), ((0, 0, 1500), "1498.50")]
)
def test_the_summary_says_how_far_over_the_floor_the_tag_was(command, position, metres):
    record_tag(tuple(map(float, position)))
    assert f"a median of {metres} m off" in command(f"{TRACK} --beacon tag").out


def test_a_method_that_has_no_safeguards_names_those_that_were_asked_for(command):
    record_tag((0.0, 0.0, 1.5))
    run = command(f"{TRACK} --beacon tag --preset operator --set method=ipca")
    assert "ipca does not use identity.confirm_after" in run.err
    assert "ipca cannot use a tag" in run.err and "no usable position" in run.out
    assert not command(f"{TRACK} --set method=ipca").err
    assert not command(f"{TRACK} --beacon tag --preset operator --set method=Sparse").err
