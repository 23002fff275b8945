"""`make test-model` runs these, since they need PyTorch and Numba."""

import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pytest

pytest.importorskip("numba")
torch = pytest.importorskip("torch")

from depth_tracker_ros.tracking.sparse import fitted  # noqa: E402
from depth_tracker_ros.tracking.sparse.network import Network  # noqa: E402
from training import judge  # noqa: E402
from training.figures import People  # noqa: E402
from training.fit_networks import Trainer  # noqa: E402
from training.labels import Label, forgive_lapses  # noqa: E402
from training.meshes import block, draw  # noqa: E402
from training.networks import Looker, Surveyor  # noqa: E402
from training.samples import draw_samples  # noqa: E402

MANNEQUINS = People(None)


@pytest.fixture(scope="module")
def samples():
    return draw_samples((0,), 400, MANNEQUINS, None)


def test_a_floor_that_runs_under_the_camera_is_drawn_exactly():
    projection = np.array([[100, 0, 49.5, 0], [0, 100, 49.5, 0], [0, 0, 1, 0]])
    inverse, tags = np.zeros((100, 100), np.float32), np.zeros((100, 100), np.uint16)
    draw(block((0, 1.5, 0), (900, 1, 900)), projection, inverse, tags, 7)
    expected = np.maximum(np.arange(100) - 49.5, 0) / 100
    assert inverse == pytest.approx(np.tile(expected, (100, 1)).T, abs=1e-5)
    assert set(tags[50:].ravel()) == {7}


def test_a_seed_gives_the_same_samples(samples):
    again = draw_samples((0,), 400, MANNEQUINS, None)
    assert [part.tobytes() for part in again] == [part.tobytes() for part in samples]


def test_what_shows_is_within_the_whole(samples):
    shows, whole = samples[0]["masks"].swapaxes(0, 1).astype(int)
    assert np.maximum(shows - whole, 0).sum() < 0.05 * shows.sum()


@pytest.mark.parametrize(("model", "part"), [(Looker, 0), (Surveyor, 1)])
def test_a_network_learns_and_opencv_runs_it_as_pytorch_does(samples, model, part):
    torch.manual_seed(0)
    data, rng = samples[part], np.random.default_rng(0)
    trainer = Trainer(model(), data.dtype, len(data), batch=16)
    trainer.add(data)
    first, _, last = (sum(trainer.train(n, (0.1, 0.2), rng).values()) for n in (16, 640, 160))
    assert last < 0.8 * first

    blob = model.batch(data[:1])[0]
    outputs = Network(trainer.export())(blob)
    for output, expected in zip(outputs, trainer.model.eval()(torch.tensor(blob)), strict=True):
        assert output == pytest.approx(expected[0].detach().numpy(), abs=1e-3)


@pytest.mark.parametrize(
    ("seen", "in_hindsight"), [("AAB-AA", "AAAAAA"), ("AA--BB", "AA--BB"), ("ABBBBBBA", "ABBBBBBA")]
)
def test_a_brief_lapse_is_forgiven_and_a_swap_is_not(seen, in_hindsight):
    labels = [Label(n / 10, *[name.strip("-") or None] * 2) for n, name in enumerate(seen)]
    forgive_lapses(labels)
    assert "".join(label.subject or "-" for label in labels) == in_hindsight


def test_a_short_run_makes_every_fitted_file(tmp_path):
    subprocess.run([sys.executable, "-m", "training", "--trial", "--out", tmp_path], check=True)
    made, shipped = fitted.load(tmp_path).odds, fitted.load().odds
    for group, values in shipped.items():
        assert {name: value.shape for name, value in made[group].items()} == {
            name: value.shape for name, value in values.items()
        }
        assert all(np.isfinite(value).all() for value in made[group].values())


@pytest.fixture(scope="module")
def held_back():
    """The shipped tracker's tally over eight minutes of mannequins that nothing was fitted on."""
    film = partial(judge.judge_film, people=None, variants=[judge.Variant("default", {})])
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        return judge.total([tally for (tally,) in pool.map(film, range(12))])


def test_the_shipped_tracker_does_not_get_worse_on_films_that_nothing_was_fitted_on(held_back):
    assert held_back.strangers <= 4
    assert held_back.held / held_back.plain >= 0.82


@pytest.mark.xfail(raises=AssertionError, reason="it has 4 strangers, and holds 0.83")
def test_the_shipped_tracker_keeps_to_its_person_on_those_films(held_back):
    assert held_back.strangers <= 1
    assert held_back.held / held_back.plain >= 0.85
