"""Labelled looks, cut from brief films by the package's own windows and memories.

A subject is followed as the tracker would follow it: the window is off centre, and the memory is
made of the network's own masks, once there is a network.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from depth_tracker_ros import Box, Settings
from depth_tracker_ros.tracking.sparse import memory, network
from depth_tracker_ros.tracking.sparse.detection import SURELY_THERE
from depth_tracker_ros.tracking.sparse.look import Look, surface_of, top_of
from depth_tracker_ros.tracking.sparse.memory import Memory
from depth_tracker_ros.tracking.sparse.network import SCALARS, TRAITS, Network
from depth_tracker_ros.tracking.sparse.proposals import best_apart, standing_out, survey
from depth_tracker_ros.tracking.sparse.window import (
    CELLS,
    HEAD,
    MASK_CELLS,
    PERSON,
    Place,
    Size,
    Window,
)
from depth_tracker_ros.tracking.surface import surface_depth

from .closeups import CloseUp
from .crowds import Crowd
from .figures import PARTS, People
from .film import Film, Shot, Subject, random_intervals
from .surveys import SURVEY, survey_sample
from .things import log_uniform
from .truth import Truth, sampled, truth_of

_MASK = MASK_CELLS, MASK_CELLS
LOOK = np.dtype(
    [
        ("codes", np.uint8, (CELLS, CELLS)),
        ("memory", np.uint8, (3, *_MASK)),
        ("setting", np.float32, 3),
        ("masks", np.uint8, (2, *_MASK)),
        ("labels", np.float32, len(SCALARS) + len(TRAITS)),  # NaN where there is none
    ]
)
FRAMES = 10  # in a film
MOST_FOLLOWED, MOST_IMPOSTORS = 4, 3  # in a film
FEWEST_CELLS = 30  # of something that could be taken for a person
SETTINGS = Settings().sparse
SIZES = {"person": PERSON, "head": HEAD}
REACH = {"person": 0.45, "head": 0.12}  # m from a window's centre, within which one is found there


class Guide(NamedTuple):
    """The networks as they are so far."""

    look: Network
    survey: Network


def draw_samples(
    seed: tuple[int, ...], count: int, people: People, guide: Guide | None
) -> tuple[np.ndarray, np.ndarray]:
    """At least `count` looks, and some whole images for the survey."""
    rng, looks, surveys = np.random.default_rng(seed), [], []
    while len(looks) < count:
        film = Crowd(rng, people, is_brief=True) if rng.random() < 0.5 else CloseUp(rng, people)
        cutter = Cutter(film, guide if rng.random() < 0.5 else None)
        rate = log_uniform(rng, 4, 20) if rng.random() < 0.85 else rng.uniform(20, 90)
        for shot in film.shots(random_intervals(rng, FRAMES, rate, gaps=0.1)):
            cutter.cut(shot)
            if rng.random() < (0.15 if film.is_close else 0.5):
                surveys.append(survey_sample(film, shot))
        looks += cutter.looks
    return np.array(looks, LOOK), np.array(surveys, SURVEY)


@dataclass
class Followed:
    memory: Memory
    place: Place  # where it truly was last
    size: Size  # as a tracker would have it


class Cutter:
    def __init__(self, film: Film, guide: Guide | None) -> None:
        self._film, self._rng, self._guide = film, film.rng, guide
        self._followed: dict[Subject, Followed] = {}
        self._impostors: list[tuple[Memory, np.ndarray]] = []  # each with its point in the world
        self.looks: list[tuple] = []

    def cut(self, shot: Shot) -> None:
        self._shot, rng = shot, self._rng
        self._truths: dict[Subject, Truth | None] = {}
        in_view = np.bincount(shot.tags[::4, ::4].ravel() // PARTS, minlength=512) > 6
        self._in_view = [s for s in self._film.subjects if in_view[s.owner]]
        for subject, followed in self._followed.items():
            self._follow(subject, followed)
        fresh = [s for s in self._in_view if s not in self._followed]
        for subject in fresh[: MOST_FOLLOWED - len(self._followed)]:
            if subject == self._film.subjects[0] or rng.random() < self._interest(subject):
                self._begin(subject)
        if (
            self._in_view
            and rng.random() < 0.8
            and (truth := self._truth(self._any()))
            and truth.shown > 0.3
        ):
            self._start_on(truth) if rng.random() < 0.55 else self._click(truth)
        if rng.random() < 0.25:
            self._click(None)
        kind = "head" if rng.random() < (0.8 if self._film.is_close else 0.03) else "person"
        for _ in range(1 if self._film.is_close else 2):
            self._search(kind)
        for impostor in self._impostors:
            self._follow_impostor(*impostor)
        if self._guide and rng.random() < (0.6 if self._film.is_close else 0.7):
            self._search_as_proposed(kind, self._guide)

    def _interest(self, subject: Subject) -> float:
        """The chance in each frame that it is followed too."""
        if self._film.is_close:
            return 0.02 if subject.kind == "person" else 0.2
        return 0.7 if subject.kind == "person" else 0.06

    def _any(self) -> Subject:
        """Of those in view, and rather one of the first."""
        return self._in_view[int(len(self._in_view) * self._rng.random() ** 2)]

    def _truth(self, subject: Subject) -> Truth | None:
        if subject not in self._truths:
            self._truths[subject] = truth_of(self._film, self._shot, subject)
        return self._truths[subject]

    def _begin(self, subject: Subject) -> None:
        truth = self._truth(subject)
        if truth and truth.shown > 0.5 and (size := self._size_of(truth)):
            window = Window(self._shot.frame, self._off(truth.place, size, 0.02), size)
            mask = self._spoilt(self._mask(window, subject))
            self._followed[subject] = Followed(Memory(window, mask, SETTINGS), truth.place, size)

    def _size_of(self, truth: Truth) -> Size | None:
        if truth.subject.kind == "person":
            return PERSON
        w, h = truth.size * np.exp(self._rng.normal(0, 0.08) + self._rng.normal(0, 0.06, 2))
        return (w, h) if math.sqrt(w * h) * self._shot.frame.lens.fx > 9 * truth.place[2] else None

    def _follow(self, subject: Subject, followed: Followed) -> None:
        rng, frame, truth, size = self._rng, self._shot.frame, self._truth(subject), followed.size
        place, planes = truth.place if truth else followed.place, followed.memory.planes
        if size != PERSON and rng.random() < 0.3:  # as after a loss
            planes = followed.memory.clear_view[0]
        lagging = tuple(np.add(place, rng.uniform(0, 1.2) * np.subtract(followed.place, place)))
        errors = rng.choice([0.04, 0.1, 0.22], 2, p=[0.45, 0.35, 0.2])
        centres = [self._off(place, size, errors[0])]
        if rng.random() < 0.5:
            centres.append(self._off(lagging, size, errors[1] / 2))
        if rng.random() < 0.5 and (decoy := self._decoy(subject, place, size)):
            centres.append(decoy)
        if size != PERSON and rng.random() < 0.3:  # where a search for it would look
            found = best_apart(frame, *standing_out(frame, size, frame.bounds), size, [])
            centres += [place for place in islice(found, 5) if rng.random() < 0.5]
        windows = [Window(frame, centre, size) for centre in centres]
        for window in windows:
            self._add(window, planes, truth, may_be_another=subject.kind == "person")
        followed.place = place
        if truth and truth.shown > 0.3 and rng.random() < 0.85:
            self._remember(followed, truth, windows[0])

    def _remember(self, followed: Followed, truth: Truth, window: Window) -> None:
        true_mask = self._mask(window, truth.subject)
        mask, place = self._spoilt(true_mask), self._off(truth.place, followed.size, 0.02)
        if self._guide:
            look = Look(self._guide.look, window, followed.memory.planes)
            if look.surface and _overlap(look.mask, true_mask) > 0.35:
                mask, place = look.mask, look.extent[0]
        if size := self._size_of(truth):
            followed.size = size if size == PERSON else tuple(np.add(size, followed.size) / 2)
        centred = Window(window.frame, place, followed.size)
        patch = followed.memory.explain(centred, centred.redraw(mask, window.box))
        if patch.eta < 0.6 and mask.any():
            followed.memory.learn(patch)

    def _decoy(self, subject: Subject, place: Place, size: Size) -> Place | None:
        """Where a tracker might slide to: what covers it, its like, or anything nearby."""
        rng, others = (
            self._rng,
            [s for s in self._in_view if s != subject and s.kind == subject.kind],
        )
        if (
            others
            and rng.random() < 0.5
            and (other := self._truth(others[rng.integers(len(others))]))
        ):
            return self._off(other.place, size, 0.05)
        return self._on_surface(*self._off(place, size, rng.choice([0.1, 0.6]))[:2])

    def _start_on(self, truth: Truth) -> None:
        """From a rough box. A person's may leave out the legs."""
        rng, frame, (x, y, w, h) = self._rng, self._shot.frame, truth.visible_box
        is_person = truth.subject.kind == "person"
        if is_person:
            h *= min(rng.uniform(0.5, 2.5), 1)
        centre = (x + w / 2, y + h / 2) + rng.normal(0, 0.05, 2) * (w, h)
        box = Box.around(*centre, *(w, h) * np.exp(rng.normal(0.02, 0.13) + rng.normal(0, 0.07, 2)))
        if min(box.w, box.h) < 5 or not (z := surface_depth(frame, box)):
            return
        window = Window(
            frame, (*box.centre, z), (box.w * z / frame.lens.fx, box.h * z / frame.lens.fy)
        )
        if rng.random() < 0.4 and (size := self._size_of(truth)):  # the second look, at the whole
            window = Window(frame, self._off(truth.place, size, 0.06), size)
        self._add(window, memory.chosen(window, box), truth)

    def _click(self, truth: Truth | None) -> None:
        """At any size of window. It holds the thing only if that is about its size."""
        rng, frame = self._rng, self._shot.frame
        pixel = truth.pixel(rng) if truth else rng.uniform(0, (frame.width, frame.height))
        if not (place := self._on_surface(*pixel)):
            return
        owner = sampled(self._shot.tags, Box.around(*pixel, 1, 1), 1, 1).item() // PARTS
        if not truth and owner:
            return
        scale = math.sqrt(truth.size[0] * truth.size[1]) if truth else 0.3
        side = scale * math.exp(rng.normal(0, 0.6))
        size, is_person = (side, side), truth and truth.subject.kind == "person"
        if rng.random() < (0.7 if is_person else 0.3):
            size = PERSON
        if truth and truth.subject.kind == "head" and size == PERSON:
            truth, is_person = self._truth(Subject(truth.subject.owner, "person")), True
        if is_person and size != PERSON:
            head = truth and self._truth(Subject(truth.subject.owner, "head"))
            truth = (
                head
                if head and head.visible_box.intersection(Box.around(*pixel, 1, 1)).area
                else None
            )
            scale, is_person = 0.18, False
        if truth and rng.random() < 0.35:
            place = self._off(truth.place, size, 0.06)
        window = Window(frame, place, size)
        fits = is_person or (size != PERSON and 0.55 < scale / window.scale < 1.5)
        self._add(window, memory.clicked(window, *pixel), truth if fits else None)

    def _search(self, kind: str) -> None:
        """With no memory: is a person, or a head, at this place?"""
        rng, frame, size = self._rng, self._shot.frame, SIZES[kind]
        owners = [s.owner for s in self._in_view if s.kind == "person"]
        luck, truth = rng.random(), None
        if owners and luck < 0.35:
            truth = self._truth(Subject(rng.choice(owners), kind))
        decoys = [s for s in self._in_view if s.kind == "thing"]
        if truth and truth.shows.any():
            place = self._somewhere_on(truth, size)
        else:
            decoy = (
                self._truth(decoys[rng.integers(len(decoys))]) if decoys and luck < 0.92 else None
            )
            place = self._on_surface(*rng.uniform(0, (frame.width, frame.height)))
            place = self._somewhere_on(decoy, size) if decoy and decoy.shows.any() else place
            truth = place and self._owner_at(kind, place)
            if decoy and not truth and kind == "person" and rng.random() < 0.15:
                centred = Window(frame, self._off(decoy.place, size, 0.04), size)
                self._mistake(centred, self._spoilt(self._mask(centred, decoy.subject)))
        if place and place[2] < (12 if kind == "person" else 3.5):
            self._add(Window(frame, place, size), memory.NOTHING, truth or None)

    def _somewhere_on(self, truth: Truth, size: Size) -> Place | None:
        """As a first look would be, or centred as a second."""
        if self._rng.random() < 0.4:
            return self._on_surface(*truth.pixel(self._rng))
        return self._off(truth.place, size, 0.04)

    def _search_as_proposed(self, kind: str, guide: Guide) -> None:
        """Where the survey points. Whom it doubts in plain view is shown once more.

        What it wrongly takes for a person is followed for one.
        """
        frame, size, rng = self._shot.frame, SIZES[kind], self._rng
        for place in islice(best_apart(frame, *survey(guide.survey, frame, kind), size, []), 6):
            window, truth = Window(frame, place, size), self._owner_at(kind, place)
            if not truth or rng.random() < 0.25:
                self._add(window, memory.NOTHING, truth)
            look = Look(guide.look, window, memory.NOTHING)
            if truth and truth.shown > 0.7 and getattr(look, kind) < SURELY_THERE:
                self._add(
                    Window(frame, self._off(truth.place, size, 0.04), size), memory.NOTHING, truth
                )
            if truth or not look.has_found:
                continue
            centred = Window(frame, look.extent[0], size)
            if getattr(look, kind) > -2 and not self._nearest(kind, centred.place):
                self._add(centred, memory.NOTHING, None)
                if kind == "person":
                    self._mistake(centred, centred.redraw(look.mask, window.box))

    def _mistake(self, window: Window, mask: np.ndarray) -> None:
        """Remember it as a person, so that the network learns not to take a memory's word."""
        if len(self._impostors) < MOST_IMPOSTORS and mask.sum() > FEWEST_CELLS:
            (u, v, z), projection = window.place, [*self._shot.projection, (0, 0, 0, 1)]
            point = np.linalg.solve(projection, (u * z, v * z, z, 1))
            self._impostors.append((Memory(window, mask, SETTINGS), point))

    def _follow_impostor(self, remembered: Memory, point: np.ndarray) -> None:
        u, v, z = self._shot.projection @ point
        if z > 0.3 and self._rng.random() < 0.5:
            window = Window(self._shot.frame, self._off((u / z, v / z, z), PERSON, 0.04), PERSON)
            self._add(window, remembered.planes, None, may_be_another=True)

    def _owner_at(self, kind: str, place: Place) -> Truth | None:
        """Whoever shows at the place, or else is nearest to it."""
        tags = sampled(self._shot.tags, Box.around(*place[:2], 5, 5), 3, 3)
        for subject in (Subject(owner, kind) for owner in self._film.traits):
            truth = self._truth(subject) if subject.shown_in(tags).any() else None
            if truth and abs(truth.place[2] - place[2]) < 1.5 * REACH[kind]:
                return truth
        return self._nearest(kind, place)

    def _nearest(self, kind: str, place: Place) -> Truth | None:
        def distance(truth: Truth) -> float:
            u, v, z = np.subtract(truth.place, place)
            scale = place[2] / self._shot.frame.lens.fx
            return math.hypot(u * scale, v * scale * (0.25 if kind == "person" else 1), z)

        truths = (self._truth(Subject(s.owner, kind)) for s in self._in_view if s.kind == "person")
        return min(
            (t for t in truths if t and distance(t) < REACH[kind]), key=distance, default=None
        )

    def _add(
        self, window: Window, planes: np.ndarray, truth: Truth | None, may_be_another: bool = False
    ) -> None:
        """`may_be_another`: where the person is absent, the one who is there is outlined."""
        if not window.box.intersection(window.frame.bounds).area:
            return
        depth, masks = window.depth(), np.zeros((2, *_MASK), np.float32)
        labels = dict.fromkeys((*SCALARS, *TRAITS), math.nan) | {"same": 0, "person": 0, "head": 0}
        found = self._found(window, depth, truth)
        labels["same"] = bool(found)
        if not found and may_be_another:
            found = self._found(window, depth, truth := self._nearest("person", window.place))
        if truth and found:
            masks[:], z, kind = found[:2], found[2], truth.subject.kind
            labels |= {"person": kind == "person", "head": kind == "head"}
            labels["depth"] = np.clip((truth.place[2] - z) / window.scale, -0.5, 0.5)
            if kind == "person" and window.size == PERSON:
                top = top_of(window, depth, masks[0], z, self._shot.moment.pose[2])
                traits = self._film.traits[truth.subject.owner]
                for name, value in (traits | {"stoop": traits["stature"] - top}).items():
                    mean, spread = TRAITS.get(name, (0, 1))
                    labels[name] = (value - mean) / spread
        sample = (
            window.encode(depth),
            planes,
            network.setting_of(window),
            np.rint(255 * masks.clip(0, 1)),
        )
        self.looks.append((*sample, list(labels.values())))

    def _found(
        self, window: Window, depth: np.ndarray, truth: Truth | None
    ) -> tuple[np.ndarray, np.ndarray, float] | None:
        """Its two masks and the depth of what shows, if enough of it shows in the window."""
        if (
            not truth
            or truth.shown < 0.08
            or abs(truth.place[2] - window.place[2]) > 2 * window.scale
        ):
            return None
        mask, whole = self._mask(window, truth.subject), window.redraw(truth.whole, truth.box)
        inside = whole.sum() * window.box.area / whole.size / (truth.whole.mean() * truth.box.area)
        z = surface_of(depth, mask)
        return (
            (mask, whole, z)
            if z and inside > 0.45 and mask.sum() > max(0.08 * whole.sum(), 4)
            else None
        )

    def _mask(self, window: Window, subject: Subject) -> np.ndarray:
        shows = subject.shown_in(sampled(self._shot.tags, window.box, CELLS, CELLS))
        return cv2.resize(shows.astype(np.float32), _MASK, interpolation=cv2.INTER_AREA)

    def _spoilt(self, mask: np.ndarray) -> np.ndarray:
        """Blurred, and grown or shrunk in places."""
        bias = cv2.resize(
            self._rng.normal(0, self._rng.uniform(0, 0.25), (5, 5)).astype(np.float32), _MASK
        )
        blurred = cv2.GaussianBlur(mask, (0, 0), self._rng.uniform(0.3, 1.2))
        return (1.5 * (blurred - 0.5 + 2 * bias * np.sqrt(blurred)) + 0.5).clip(0, 1)

    def _off(self, place: Place, size: Size, error: float) -> Place:
        """`error` is a standard deviation, as a share of the window."""
        window = Window(self._shot.frame, place, size)
        spread = window.box.w, window.box.h * (0.5 if size == PERSON else 1), 3 * window.scale
        u, v, z = place + error * self._rng.normal(0, spread)
        return u, v, max(z, place[2] / 2, 0.2)

    def _on_surface(self, u: float, v: float) -> Place | None:
        readings = self._shot.frame.sample(Box.around(u, v, 3, 3), 3, 3).ravel()
        readings = np.sort(readings[readings > 0])
        return (u, v, float(readings[len(readings) // 2])) if len(readings) else None


def _overlap(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.minimum(first, second).sum() / max(np.maximum(first, second).sum(), 1))
