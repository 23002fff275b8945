"""Strangers, stops and calibration, on films that nothing was fitted on: python -m training.judge

A cart follows the first person of a crowd. They pair again, by a new box, after two seconds in
plain view with no box on them.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from matplotlib.figure import Figure

from depth_tracker_ros import DepthTrackerError, Settings
from depth_tracker_ros.pipeline.session import Session

from .aids import Ids, Tag
from .crowds import Crowd
from .figures import PARTS, People
from .film import Film, Shot
from .truth import Truth, sampled, truth_of

STREAM = 3  # keeps these films' seeds apart from those that are trained on
SECONDS, RATE = 40, 15  # of a film; Hz
PLAIN, NEAREST, FURTHEST = 0.7, 0.9, 6.0  # the share that shows of someone in plain view, and m
PATIENCE, ASTRAY = 2.0, 1 / 3  # s: before pairing again, and on someone else for a stranger
THRESHOLDS = 0.5, 0.7, 0.85, 0.95
BINS = 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999, 1.0


@dataclass
class Tally:
    stops: int = 0
    strangers: int = 0
    plain: int = 0  # frames
    held: int = 0
    boxes: list[tuple[float, bool]] = field(default_factory=list)  # confidence, and whether right


class Variant(NamedTuple):
    name: str
    values: Mapping[str, object]  # of settings
    aid: Callable[[Crowd], Tag | Ids] | None = None


AIDED = (
    Variant("a tag", {}, Tag),
    Variant("ids", {"detector.trust_ids": True}, Ids),
)


class Cart:
    def __init__(self, film: Crowd, variant: Variant) -> None:
        self._session, self.tally = Session(Settings().with_values(variant.values)), Tally()
        self._aid = variant.aid and variant.aid(film)
        self._is_paired, self._missed, self._astray = False, 0, 0

    def see(self, film: Film, shot: Shot, truth: Truth | None) -> None:
        tally = self.tally
        is_plain = bool(truth and truth.shown > PLAIN and NEAREST < truth.place[2] < FURTHEST)
        for message in self._aid.messages(shot) if self._aid else ():
            self._session.offer(message)
        result = self._session.process(shot.frame)
        if truth and is_plain and (not self._is_paired or self._missed >= PATIENCE * RATE):
            try:
                self._session.clear_target()
                self._session.set_target(truth.visible_box)
            except DepthTrackerError:
                return
            tally.stops += self._is_paired and self._astray < ASTRAY * RATE
            self._is_paired, self._missed, self._astray = True, 0, 0
            return
        is_right = False
        if box := result.box:
            owners = np.bincount(sampled(shot.tags, box, 24, 24).ravel() // PARTS, minlength=512)
            own = owners[film.subjects[0].owner]
            is_on = bool(truth and box.iou(truth.visible_box) > 1 / 2)
            is_right = is_on or (own > 0 and 3 * own > owners[list(film.traits)].max())
            tally.boxes.append((result.confidence, is_right))
            tally.held += is_plain and is_on
            self._astray = 0 if is_right else self._astray + 1
            tally.strangers += self._astray == round(ASTRAY * RATE)
        tally.plain += is_plain
        self._missed = 0 if is_right else self._missed + is_plain


def judge_film(seed: int, people: Path | None, variants: list[Variant]) -> list[Tally]:
    cv2.setNumThreads(1)
    rng, cast = np.random.default_rng((STREAM, seed)), People(people, is_held_back=True)
    while (film := Crowd(rng, cast, is_brief=False)).mount != "cart":
        pass
    carts = [Cart(film, variant) for variant in variants]
    for shot in film.shots([1 / RATE] * (SECONDS * RATE)):
        truth = truth_of(film, shot, film.subjects[0])
        for cart in carts:
            cart.see(film, shot, truth)
    return [cart.tally for cart in carts]


def total(tallies: tuple[Tally, ...]) -> Tally:
    counts = (
        sum(getattr(tally, name) for tally in tallies)
        for name in ("stops", "strangers", "plain", "held")
    )
    return Tally(*counts, [box for tally in tallies for box in tally.boxes])


def draw(tallies: list[Tally], hours: float, path: Path) -> None:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    calibration, trade = figure.subplots(1, 2)
    confidence, is_right = np.transpose(tallies[0].boxes)
    bins = np.digitize(confidence, BINS[1:-1])
    said, found = (
        np.bincount(bins, 1 - column) / np.maximum(np.bincount(bins), 1)
        for column in (confidence, is_right)
    )
    calibration.loglog([1e-4, 1], [1e-4, 1], color="silver", label="exactly calibrated")
    calibration.loglog(
        said, np.maximum(found, 1e-4), "o-", label="measured (none is drawn at 0.0001)"
    )
    calibration.set(
        xlabel="1 − confidence", ylabel="share of boxes on something else", title="Calibration"
    )
    calibration.legend(frameon=False)
    stops, strangers = np.transpose([(t.stops, t.strangers) for t in tallies]) / hours
    trade.plot(stops, strangers, "o-")
    for threshold, *at in zip(THRESHOLDS, stops, strangers, strict=True):
        trade.annotate(f"{threshold:g}", at, xytext=(5, 5), textcoords="offset points")
    trade.set(
        xlabel="stops an hour", ylabel="strangers an hour", title="By identity.min_probability"
    )
    trade.margins(0.15)
    trade.set_ylim(bottom=0)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.judge", description=__doc__)
    parser.add_argument("--people", type=Path, help="with none, everyone is a mannequin")
    parser.add_argument("--films", type=int, default=90, help=f"of {SECONDS} s each")
    parser.add_argument("--picture", type=Path)
    args = parser.parse_args()
    variants = [Variant(str(p), {"identity.min_probability": p}) for p in THRESHOLDS]
    variants += AIDED
    with ProcessPoolExecutor() as pool:
        films = pool.map(
            partial(judge_film, people=args.people, variants=variants), range(args.films)
        )
        tallies = [total(column) for column in zip(*films, strict=True)]
    hours = args.films * SECONDS / 3600
    print("| Threshold or aid | Strangers an hour | Stops an hour | Held | Wrong boxes |")
    for (name, *_), tally in zip(variants, tallies, strict=True):
        wrong = np.mean([not is_right for _, is_right in tally.boxes])
        rates = f"{tally.strangers / hours:.0f} | {tally.stops / hours:.0f}"
        print(f"| {name} | {rates} | {tally.held / tally.plain:.3f} | {wrong:.2%} |")
    if args.picture:
        draw(tallies[: len(THRESHOLDS)], hours, args.picture)


if __name__ == "__main__":
    main()
