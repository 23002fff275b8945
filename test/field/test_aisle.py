"""What a cart's camera meets. `support.situations` holds each scenario and its rules."""

import pytest

from support.aisle import SCENARIOS, run


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_tracker_keeps_to_its_target(name):
    assert run(name).faults == []
