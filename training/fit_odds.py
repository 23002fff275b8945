"""Fits the odds of association, emergence and signatures to the tracker's own runs."""

from __future__ import annotations

import json
import logging
import math
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy, softplus

from depth_tracker_ros.tracking.solver import marginals
from depth_tracker_ros.tracking.sparse import emergence, resemblance
from depth_tracker_ros.tracking.sparse.fitted import NETWORKS, Fitted, parse_odds
from depth_tracker_ros.tracking.sparse.network import TRAITS, WORN, Network
from depth_tracker_ros.tracking.sparse.perceptron import perceptron
from depth_tracker_ros.tracking.sparse.signature import likeness, log_likelihood_ratio, personhood

from .figures import People
from .runs import Record, Weighing, record_runs
from .starts import BANDS

STREAM = 2  # keeps these films' seeds apart from all others
WORKERS = 2
PRIOR = 5.0  # cases that the first guess is worth; those of one film are much alike
STEPS, MISLABELLED = 300, 0.002  # of a small fit, and the share of its cases that may be
ROUND_SHARES = 0.1, 0.3, 0.6  # of the frames; each round runs on the odds of those before
HIDDEN, WEIGHT_DECAY, EPOCHS, BATCH = 24, 0.05, 25, 256
MOST_TRACKS, MOST_DETECTIONS = 20, 12
MEMBERS = 4  # fits of each perceptron
FEWEST_CASES = 50  # to fit a perceptron to
USUAL_CLUTTER = 0.08  # in a square or cubic scale
LEAST_SPREAD = 0.01  # of a trait, in its unit squared
POSITIVE = "floor", "brief", "lasting"  # fitted as their logarithms
SHARES = "weight", "trait_outlier", "outlier", "twin"  # and as their log odds

log = logging.getLogger(__name__)


def fit_pairs(weighings: list[Weighing]) -> dict[str, Tensor]:
    """Through the solver, so that it is the marginal probabilities that are calibrated."""
    weighings = [w for w in weighings if (w.pairs.indices < (MOST_TRACKS, MOST_DETECTIONS)).all()]
    mean, spread = _standard(np.concatenate([w.pairs.features for w in weighings]))
    fitted = _perceptron(len(mean), HIDDEN)
    order = torch.randperm(len(weighings)).split(BATCH)
    batches = [_batch([weighings[i] for i in indices], mean, spread) for indices in order]
    optimiser = torch.optim.AdamW(fitted.values(), weight_decay=WEIGHT_DECAY)
    steps = max(EPOCHS * len(batches), 400)
    schedule, losses = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, steps), []
    for step in range(steps):
        features, index, is_true, existence, is_judged = batches[step % len(batches)]
        odds = torch.zeros(is_true.shape, dtype=torch.float64).index_put(
            index, perceptron(features, fitted, torch).double().exp()
        )
        shares, missed = marginals(odds * existence[..., None])
        right = torch.where(is_true.any(-1), (shares * is_true).sum(-1), missed)
        loss = -(right[is_judged] + 1e-9).log().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
    log.info("%d frames: %.4f nats a track", len(weighings), np.mean(losses[-len(batches) :]))
    return _unstandardised(fitted, mean, spread)


def fit_personhood(cases: list[tuple]) -> dict[str, Tensor]:
    quality, is_person = torch.tensor(cases).reshape(-1, 2).T

    def loss(fitted: dict[str, Tensor]) -> Tensor:
        return binary_cross_entropy(
            personhood(quality.double(), fitted, torch).exp(), is_person.double()
        )

    return _minimise(loss if cases else None, {"slope": 2, "offset": 0}, len(cases))


def fit_starts(cases: list[tuple]) -> dict[str, Tensor]:
    """Logistic regression, from the guess that the look's own log odds are right."""
    guess = {"slopes": [1, 0, 0, 0, 0, 0], "offset": 0}
    features = torch.tensor([row for row, _ in cases], dtype=torch.float64)
    is_true = torch.tensor([is_true for _, is_true in cases], dtype=torch.float64)

    def loss(fitted: dict[str, Tensor]) -> Tensor:
        nats = features @ fitted["slopes"] + fitted["offset"]
        return binary_cross_entropy(nats.sigmoid(), is_true)

    return _minimise(loss if cases else None, guess, PRIOR * len(cases))


def fit_emergence(cases: list[tuple]) -> dict[str, Tensor]:
    """Each new track is one of the lost ones, or a stranger."""
    rows = np.concatenate([np.zeros((0, emergence.FEATURES), np.float32), *(r for r, _ in cases)])
    births = torch.tensor(
        [n for n, (_, truth) in enumerate(cases) for _ in truth], dtype=torch.int64
    )
    is_true = torch.tensor([is_true for _, truth in cases for is_true in truth])
    is_stranger = torch.tensor([not any(truth) for _, truth in cases])

    def loss(nats: Tensor) -> Tensor:
        total, right = (
            torch.zeros(len(cases)).index_add(0, births, ratios)
            for ratios in (nats.exp(), nats.exp() * is_true)
        )
        return -((right + is_stranger) / (1 + total) + MISLABELLED).log().mean()

    # The first guess is the particles' density over a usual clutter's. The fit corrects that.
    fitted, bias = _perceptron(emergence.FEATURES, HIDDEN // 3), -math.log(USUAL_CLUTTER)
    if len(cases) < FEWEST_CASES:
        fitted = {name: 0 * weights for name, weights in fitted.items()}
    else:
        (mean, spread), guess = _standard(rows), torch.from_numpy(rows[:, 0]) + bias
        features = (torch.from_numpy(rows) - mean) / spread
        misfit = _descend(
            lambda: loss(guess + perceptron(features, fitted, torch)), fitted, len(cases)
        )
        log.info("%d emergences: %.3f nats each, from %.3f", len(cases), misfit, loss(guess))
        fitted = _unstandardised(fitted, mean, spread)
    linear = fitted["linear"] + torch.eye(emergence.FEATURES)[0]
    return fitted | {"linear": linear, "bias": fitted["bias"] + bias}


def _averaged(fit: Callable[[list], dict[str, Tensor]], cases: list) -> dict[str, Tensor]:
    """One perceptron that is the mean of several. Each alone is erratic where it had no cases."""
    members = [fit(cases) for _ in range(MEMBERS)]
    each = {name: [member[name] for member in members] for name in members[0]}
    joined = {name: torch.cat(each[name], -1) for name in ("hidden", "offset", "output")}
    means = {name: sum(each[name]) / MEMBERS for name in ("linear", "bias")}
    return joined | means | {"output": joined["output"] / MEMBERS}


def _perceptron(inputs: int, hidden: int) -> dict[str, Tensor]:
    shapes = {"hidden": (inputs, hidden), "offset": (hidden,), "output": (hidden,)}
    shapes |= {"linear": (inputs,), "bias": ()}
    return {name: (0.1 * torch.randn(shape)).requires_grad_() for name, shape in shapes.items()}


def _standard(features: np.ndarray) -> tuple[Tensor, Tensor]:
    return torch.from_numpy(features.mean(0)), torch.from_numpy(features.std(0) + 0.05)


def _unstandardised(fitted: dict[str, Tensor], mean: Tensor, spread: Tensor) -> dict[str, Tensor]:
    hidden, linear = fitted["hidden"] / spread[:, None], fitted["linear"] / spread
    offsets = {"offset": fitted["offset"] - mean @ hidden, "bias": fitted["bias"] - mean @ linear}
    return fitted | {"hidden": hidden, "linear": linear} | offsets


def _batch(weighings: list[Weighing], mean: Tensor, spread: Tensor) -> tuple:
    """Padded to one size."""
    rows, columns = np.concatenate([w.pairs.indices for w in weighings]).T
    frames = np.repeat(np.arange(len(weighings)), [len(w.is_true) for w in weighings])
    is_true = np.zeros((len(weighings), rows.max() + 1, columns.max() + 1), bool)
    is_true[frames, rows, columns] = np.concatenate([w.is_true for w in weighings])
    existence, is_judged = np.zeros(is_true.shape[:2]), np.zeros(is_true.shape[:2], bool)
    for n, w in enumerate(weighings):
        count = min(len(w.pairs.existence), is_true.shape[1])
        existence[n, :count], is_judged[n, :count] = w.pairs.existence[:count], w.is_judged[:count]
    features = (
        torch.from_numpy(np.concatenate([w.pairs.features for w in weighings])) - mean
    ) / spread
    index = tuple(map(torch.from_numpy, (frames, rows, columns)))
    return features, index, *map(torch.from_numpy, (is_true, existence, is_judged))


def fit_people(pairs: list[tuple]) -> dict[str, Tensor]:
    """How people differ is counted: it is what two signatures of one person have in common."""
    traits = len(TRAITS) + len(WORN)
    same = [(first[0], second[0]) for first, second, is_same in pairs if is_same]
    means = torch.tensor(np.array([*same, np.ones((2, traits)), -np.ones((2, traits))])).clamp(
        -3, 3
    )
    mean = means.mean((0, 1))
    population = {"mean": mean, "spread": (means - mean).prod(1).mean(0).clamp(min=LEAST_SPREAD)}

    each = {"floor": -3, "brief": -2, "lasting": -0.5, "weight": 0.5, "trait_outlier": -3}
    guess = {name: [value] * traits for name, value in each.items()}
    guess |= {"twin": -4, "outlier": -4}
    if len({is_same for *_, is_same in pairs}) < 2:
        return population | _minimise(None, guess, 0)
    *signatures, labels = zip(*pairs, strict=True)
    first, second = (
        [torch.from_numpy(np.array(column)) for column in zip(*side, strict=True)]
        for side in signatures
    )

    def loss(fitted: dict[str, Tensor]) -> Tensor:
        return _balanced(log_likelihood_ratio(first, second, fitted | population, torch), labels)

    return population | _minimise(loss, guess, len(pairs))


def fit_things(cases: list[tuple]) -> dict[str, Tensor]:
    fitted = _perceptron(resemblance.FEATURES, HIDDEN // 3)
    if sum(not is_same for _, is_same in cases) < FEWEST_CASES:
        return {name: 0 * weights for name, weights in fitted.items()}
    rows, labels = zip(*cases, strict=True)
    mean, spread = _standard(features := np.array(rows, np.float32))
    standard = (torch.from_numpy(features) - mean) / spread
    misfit = _descend(
        lambda: _balanced(likeness(standard, fitted, torch), labels), fitted, len(cases)
    )
    log.info("%d things: %.3f nats each", len(cases), misfit)
    return _unstandardised(fitted, mean, spread)


def _balanced(nats: Tensor, labels: Sequence[bool]) -> Tensor:
    """The same subject and others weigh alike, so that the log odds are a likelihood ratio."""
    is_same = torch.tensor(labels)
    return (softplus(-nats[is_same]).mean() + softplus(nats[~is_same]).mean()) / 2


def _descend(loss: Callable[[], Tensor], fitted: dict[str, Tensor], count: int) -> float:
    """A perceptron's mean loss over `count` cases, with a Gaussian prior about 0."""
    optimiser = torch.optim.Adam(fitted.values(), 0.02)
    for _ in range(STEPS):
        misfit, prior = loss(), sum(weights.square().sum() for weights in fitted.values())
        optimiser.zero_grad()
        (misfit + PRIOR * prior / count).backward()
        optimiser.step()
    return misfit.item()


def _minimise(
    loss: Callable[[dict[str, Tensor]], Tensor] | None, guess: dict, count: float
) -> dict[str, Tensor]:
    """A mean loss over `count` cases, with a Gaussian prior about the first guess."""
    start = {name: torch.tensor(value, dtype=torch.float64) for name, value in guess.items()}
    raw = {name: value.clone().requires_grad_() for name, value in start.items()}
    optimiser = torch.optim.Adam(raw.values(), 0.05)
    for step in range(STEPS + 1):
        fitted = {
            name: value.exp() if name in POSITIVE else value.sigmoid() if name in SHARES else value
            for name, value in raw.items()
        }
        if not loss:
            return fitted
        misfit, prior = loss(fitted), sum((raw[name] - start[name]).square().sum() for name in raw)
        if step < STEPS:
            optimiser.zero_grad()
            (misfit + PRIOR * prior / count).backward()
            optimiser.step()
    log.info("%s of %d cases: %.3f nats each", next(iter(guess)), count, misfit.item())
    return fitted


def _record(
    seed: tuple[int, ...], frames: int, people: Path | None, folder: Path, odds: bytes
) -> Record:
    networks = (Network((folder / name).read_bytes()) for name in NETWORKS)
    return record_runs(seed, frames, People(people), Fitted(*networks, parse_odds(odds)))


def fit_all(records: list[Record]) -> bytes:
    groups = {
        "person": fit_people([pair for record in records for pair in record.people]),
        "thing": _averaged(fit_things, [case for record in records for case in record.things]),
    }
    for name, is_person in ("person_emergence", True), ("thing_emergence", False):
        groups[name] = _averaged(
            fit_emergence,
            [row for r in records for kind, *row in r.emergences if kind == is_person],
        )
    groups["personhood"] = fit_personhood([case for r in records for case in r.qualities])
    for kind in BANDS:
        groups[f"{kind}_start"] = fit_starts([case for r in records for case in r.starts[kind]])
    if records:
        groups["pair"] = _averaged(
            fit_pairs, [weighing for record in records for weighing in record.weighings]
        )
    rounded = {
        kind: {
            name: value.detach().double().numpy().round(5).tolist() for name, value in group.items()
        }
        for kind, group in groups.items()
    }
    return json.dumps(rounded).encode() + b"\n"


def fit_odds(folder: Path, people: Path | None, seed: int, frames: int) -> list[Record]:
    """With the networks that are in `folder`, on about so many frames."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    records: list[Record] = []
    odds = fit_all(records)
    with ProcessPoolExecutor(WORKERS, get_context("spawn")) as pool:
        for done, share in enumerate(ROUND_SHARES):
            task = round(share * frames / WORKERS), people, folder, odds
            jobs = [pool.submit(_record, (STREAM, seed, done, n), *task) for n in range(WORKERS)]
            records += [job.result() for job in jobs]
            (folder / "odds.json").write_bytes(odds := fit_all(records))
    return records
