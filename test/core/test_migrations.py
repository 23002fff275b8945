import pytest

from depth_tracker_ros.core.settings import DECLARATIONS
from depth_tracker_ros.core.settings.files import load_settings
from depth_tracker_ros.core.settings.migrations import FORMER_NAMES, migrate


def test_the_table_leads_from_former_names_to_present_ones():
    assert not FORMER_NAMES.keys() & DECLARATIONS.keys()
    assert set(FORMER_NAMES.values()) <= {None, *DECLARATIONS}


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setitem(FORMER_NAMES, "sparse.dice", "seed")
    monkeypatch.setitem(FORMER_NAMES, "sparse.luck", None)


def test_a_renamed_setting_keeps_its_value_and_a_removed_one_is_named_once(table, tmp_path):
    (tmp_path / "old.yaml").write_text("sparse: {dice: 6, luck: 0.5}")
    told = []
    assert load_settings(tmp_path / "old.yaml", tell=told.append).seed == 6
    assert "sparse.dice is now seed" in told[0]
    assert "".join(told).count("sparse.luck") == 1


def test_the_present_name_wins_in_either_order(table):
    assert migrate({"seed": 1, "sparse.dice": 2})[0] == {"seed": 1}
    assert migrate({"sparse.dice": 2, "seed": 1})[0] == {"seed": 1}


def test_other_names_pass_in_silence(table):
    assert migrate({"seed": 1, "fps": 30}) == ({"seed": 1, "fps": 30}, [])


@pytest.mark.parametrize(
    ("values", "is_named"),
    [
        ({"confidence.keep": 0.25, "confidence.regain": "0.4"}, False),
        ({"confidence.keep": 0.5, "confidence.regain": 0.6}, True),
        ({"confidence.keep": 0.5, "method": "ipca"}, False),
    ],
)
def test_a_changed_confidence_names_what_sparse_uses_once(values, is_named):
    kept, notes = migrate(values)
    assert kept == values and "".join(notes).count("identity.min_probability") == is_named
