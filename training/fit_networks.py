"""Trains the networks in rounds: one core trains while the other draws the next samples."""

from __future__ import annotations

import logging
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
import torch

from depth_tracker_ros.tracking.sparse.network import Network

from .figures import People
from .networks import Looker, Signer, Surveyor, to_onnx
from .samples import LOOK, Guide, draw_samples
from .signs import SIGN, draw_signs
from .surveys import SURVEY

KEPT_ROUNDS = 32  # whose samples are trained on
LEARNING_RATE, WEIGHT_DECAY, MOMENTUM = 4e-3, 0.03, 0.95
WARM_UP, COOL_DOWN = 0.02, 0.5  # shares of the run over which the rate rises, and falls to 0
PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
STREAM, SIGN_STREAM = 1, 5  # keep these films' seeds apart from all others

log = logging.getLogger(__name__)


class Muon(torch.optim.Optimizer):
    """Jordan's optimiser: momentum, made orthogonal. PyTorch's own takes no convolution kernels."""

    def __init__(self, kernels: list[torch.Tensor]) -> None:
        super().__init__(kernels, {"lr": LEARNING_RATE})
        self._momenta = [torch.zeros_like(kernel) for kernel in kernels]

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        rate = self.param_groups[0]["lr"]
        for kernel, momentum in zip(self.param_groups[0]["params"], self._momenta, strict=True):
            ahead = kernel.grad.lerp(momentum.lerp_(kernel.grad, 1 - MOMENTUM), MOMENTUM).flatten(1)
            x = (ahead / (ahead.norm() + 1e-9)).to(PRECISION)
            for _ in range(5):  # Newton and Schulz's iteration takes each singular value to about 1
                gram = x @ x.T
                x = torch.addmm(
                    x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
                )
            as_adam = 0.2 * max(x.shape) ** 0.5
            kernel.mul_(1 - rate * WEIGHT_DECAY).sub_(x.view_as(kernel), alpha=rate * as_adam)


class Trainer:
    def __init__(
        self, model: Looker | Surveyor | Signer, dtype: np.dtype, capacity: int, batch: int
    ) -> None:
        self.model, self._batch = model.to(memory_format=torch.channels_last), batch
        self._samples, self._count = np.zeros(capacity, dtype), 0
        kernels = [p for p in model.parameters() if p.ndim > 1 and min(p.shape[:2]) >= 16]
        others = [p for p in model.parameters() if not any(p is kernel for kernel in kernels)]
        self._optimisers = Muon(kernels), torch.optim.AdamW(others, weight_decay=0, fused=True)

    def add(self, samples: np.ndarray) -> None:
        """In place of the oldest."""
        self._samples[(self._count + np.arange(len(samples))) % len(self._samples)] = samples
        self._count += len(samples)

    def train(
        self, count: int, progress: tuple[float, float], rng: np.random.Generator
    ) -> dict[str, float]:
        """On `count` samples, from one share of the run to another. Returns the mean losses."""
        steps, totals, model = max(count // self._batch, 1), Counter(), self.model.train()
        for done in np.linspace(*progress, steps + 2)[1:-1]:
            picks = rng.integers(min(self._count, len(self._samples)), size=self._batch)
            blob, *truth = map(torch.from_numpy, model.batch(_mirrored(self._samples[picks])))
            with torch.autocast("cpu", torch.bfloat16, enabled=PRECISION is torch.bfloat16):
                outputs = model(blob.to(PRECISION, memory_format=torch.channels_last))
            losses = model.losses([output.float().contiguous() for output in outputs], *truth)
            model.zero_grad()
            sum(losses.values()).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 2.0, foreach=True)
            for optimiser in self._optimisers:
                optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(
                    done / WARM_UP, 1, (1 - done) / COOL_DOWN
                )
                optimiser.step()
            totals.update({name: loss.item() / steps for name, loss in losses.items()})
        return totals

    def export(self) -> bytes:
        return to_onnx(self.model, self._samples[:1])


def _mirrored(samples: np.ndarray) -> np.ndarray:
    """Every second one, from left to right."""
    for name in samples.dtype.names:
        if samples[name].ndim > 2:
            samples[name][::2] = samples[name][::2, ..., ::-1]
    return samples


_people = cache(People)


def _draw(
    seed: tuple[int, ...], count: int, people: Path | None, guide: list[bytes]
) -> tuple[np.ndarray, np.ndarray]:
    cv2.setNumThreads(1)
    return draw_samples(
        seed, count, _people(people), Guide(*map(Network, guide)) if guide else None
    )


def fit_networks(
    folder: Path, people: Path | None, seed: int, rounds: int, looks: int, passes: float
) -> None:
    """Each round draws `looks` samples, and trains on `passes` times as many."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    rng, guide = np.random.default_rng(seed), []
    looker = Trainer(Looker(), LOOK, min(rounds, KEPT_ROUNDS) * looks, batch=128)
    surveyor = Trainer(Surveyor(), SURVEY, rounds * looks // 16, batch=24)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        drawing = pool.submit(_draw, (STREAM, seed, 0), looks, people, guide)
        for done in range(rounds):
            new_looks, new_surveys = drawing.result()
            if done + 1 < rounds:
                drawing = pool.submit(_draw, (STREAM, seed, done + 1), looks, people, guide)
            looker.add(new_looks)
            surveyor.add(new_surveys)
            progress = done / rounds, (done + 1) / rounds
            losses = looker.train(round(passes * looks), progress, rng)
            losses.update(surveyor.train(round(passes * looks / 12), progress, rng))
            guide = [looker.export(), surveyor.export()]
            for name, weights in zip(("look.onnx", "survey.onnx"), guide, strict=True):
                (folder / name).write_bytes(weights)
            log.info(
                "round %d of %d: %s",
                done + 1,
                rounds,
                " ".join(f"{k} {v:.3f}" for k, v in losses.items()),
            )


def _draw_signs(seed: tuple[int, ...], count: int, people: Path | None, look: bytes) -> np.ndarray:
    cv2.setNumThreads(1)
    return draw_signs(seed, count, _people(people), Network(look))


def fit_signer(folder: Path, people: Path | None, seed: int, count: int, passes: float) -> None:
    """On so many people, as the look network in `folder` finds them."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    signer, look = Trainer(Signer(), SIGN, count, batch=128), (folder / "look.onnx").read_bytes()
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        task = count // 2, people, look
        for job in [pool.submit(_draw_signs, (SIGN_STREAM, seed, n), *task) for n in range(2)]:
            signer.add(job.result())
    rng = np.random.default_rng(seed)
    for progress in (0, 0.9), (0.9, 1):
        losses = signer.train(round(passes * count * (progress[1] - progress[0])), progress, rng)
    log.info("signs: %s", " ".join(f"{name} {loss:.3f}" for name, loss in losses.items()))
    (folder / "sign.onnx").write_bytes(signer.export())
