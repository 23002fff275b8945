"""A track that somebody asked for, with all that is known of its looks."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ...core.box import Box
from ...core.result import State
from ...core.settings import Settings
from ..machine import judge
from ..protocol import BLACKOUT, Match, Outcome, Recovery
from ..view import View
from .appearance import Appearance, Look
from .extent import Extent
from .first_box import first_window, open_sides
from .glance import Glance
from .hiding import HidingPlaces
from .report import Reporter
from .scenery import Scenery
from .sighting import Sighting
from .spot import Spot
from .stature import Stature
from .track import Track

PLACING_ERROR = 0.065, 0.08, 0.1  # share of the side, the side and the thickness
UNSEEN = 0.85  # η above which a window is a hiding place and not a sighting
# What a glimpse needs to move the track: while it is followed, and when it is lost.
GLIMPSE_LEAD, GLIMPSE_EVIDENCE = (0.6, 0.9), (-2.0, 0.0)  # of probability, and nats
RECOGNISED = 1.0  # nats of evidence from which a lost target is fully trusted
CERTAIN = 0.9  # confidence at which what is around it is taken for scenery
CALM, CALM_LEAD = 0.6, 0.98  # confidence and lead from which the next frames may be glanced at
LONGEST_LESSON = 0.25  # s that one look at a body can stand for

LEAST_FILL = 0.5  # of the usual fill of a window, for a first body that is partly covered
DOUBT_TIME = 0.07  # s in which a sighting of a rigid thing counts in full against the next
RIGID = 0.8  # share by which a rigid thing is slower to take a new size
FREEDOM_MEMORY = 1.0  # s
FIRST_FREEDOM = 0.5  # one frame without a body of its own does not show that it is attached
FREE_MISFIT, FREE_SHOWING = 6.0, 0.7  # of a body that shows the target to stand free
ALWAYS_FREE = 0.8  # freedom above which it is found again among the bodies, with no recovery
VANISHED = 0.15, 0.3, -0.8  # most surface, η and likeness of a window that is plainly empty

HIDDEN = Match(Box(0, 0, 0, 0), 0.0, 0.0, eta=1.0)


class Target:
    def __init__(
        self, view: View, box: Box, settings: Settings, strategy: type[Recovery] | None
    ) -> None:
        self.uses_bodies = settings.sparse.bodies
        window, body = first_window(view, box, self.uses_bodies)
        self.appearance = Appearance(view, window, settings.sparse)
        window = self.appearance.window
        extent = Extent(window.size, open_sides(view, window.box(view)))
        if body:
            extent.area = max(body.area, LEAST_FILL * extent.area)
        self.track = Track(view, window, extent, settings.sparse.process_noise, PLACING_ERROR)
        self.stature, self.scenery = Stature(window.size[view.upright]), Scenery(view, window, body)
        self.spot = Spot(view, self.appearance, extent.radius(window.place[2]))
        self.track.is_free = bool(body)
        self.freedom = 1.0 if body else FIRST_FREEDOM  # share of late frames in which it stood free
        self.doubt = 0.0  # nats of evidence against the last sightings, summed
        self.state, self.was_lost = State.TRACKING, False
        self.seen: Sighting | None = None  # in this frame
        self.glance: Glance | None = None
        self.recovery: Recovery | None = None
        self._rng, self._strategy = np.random.default_rng(settings.seed), strategy
        self._reporter, self._learned_at = (
            Reporter(view, box if body else window.box(view), body, self.appearance),
            view.time,
        )
        if body:
            self.stature.learn(view, body, 0.0)
        elif strategy:
            self.recovery = strategy(
                view.frame, window.box(view).intersection(view.frame.bounds), settings, self._rng
            )

    def is_lost(self, view: View) -> bool:
        return bool(self.track.hiding) or view.elapsed > BLACKOUT

    def update(
        self,
        view: View,
        settings: Settings,
        found: list[Sighting],
        chosen: Sighting | None,
        chance: float,
    ) -> Outcome:
        """Take the `chosen` one of its sightings, if its `chance` is enough, and report."""
        lead = max(2 * chance - 1, 0)  # its probability, less that of all the alternatives
        sighting, self.was_lost = chosen or next(iter(found), None), self.is_lost(view)
        sureness = lead
        if chosen and self.was_lost:  # however likely the place, it must look like the target
            sureness *= min(max(chosen.evidence / RECOGNISED, 0), 1)
        match = self._reporter.match(view, sighting, sureness, self.freedom) if sighting else HIDDEN
        self.state = judge(match, State.LOST if self.was_lost else self.state, settings)

        if chosen and self.state is not State.LOST:
            self._move(chosen)
            self._doubt(view, chosen)
            self._learn_looks(view, chosen)
            self._learn_setting(view, chosen, found, match)
            self._teach_recovery(view, settings, match)
            match = replace(match, is_still=self.spot.holds(view, chosen.window.place))
        elif chosen and self._is_sure_glimpse(chosen, lead):
            self._move(chosen)
        else:
            self._miss(view, sighting.look if sighting else None)
            match = replace(match, eta=found[0].eta) if found else match  # where it is expected
        self.glance = None
        if self.seen and self._is_calm(lead, match):
            self.glance = Glance(view, self.appearance.grid, self.seen, match)
        return Outcome(self.state, match)

    def _is_calm(self, lead: float, match: Match) -> bool:
        """Only a rigid thing keeps its box from one full frame to the next."""
        is_clear = self.state is State.TRACKING and not (self.was_lost or self.track.behind)
        is_sure = lead > CALM_LEAD and match.confidence > CALM and not self.doubt
        return is_clear and is_sure and self.appearance.is_rigid

    def _is_sure_glimpse(self, sighting: Sighting, lead: float) -> bool:
        """Too little shows to report or to learn, but it tells where the target is."""
        lost = self.was_lost
        is_sure = lead > GLIMPSE_LEAD[lost] and sighting.evidence > GLIMPSE_EVIDENCE[lost]
        return is_sure and sighting.eta < UNSEEN

    def _move(self, sighting: Sighting) -> None:
        if sighting.fit:
            pliancy = 1 - RIGID * self.appearance.rigidity
            self.track.extent.learn(
                sighting.fit, pliancy * max(self.track.unseen, self.track.view.elapsed)
            )
        self.track.update(sighting.point, sighting.eta)
        self.spot.yield_to(self.track.view, sighting.window.place)
        self.seen, self.track.is_free = sighting, sighting.is_whole

    def _doubt(self, view: View, sighting: Sighting) -> None:
        """A CUSUM test. Motion alone would keep a track on whatever it has slid onto."""
        weight = self.appearance.rigidity * min(view.elapsed / DOUBT_TIME, 1)
        self.doubt = max(self.doubt - weight * sighting.evidence, 0)

    def _miss(self, view: View, expected: Look | None) -> None:
        self.seen, self.doubt, track = None, 0.0, self.track
        track.miss()
        if track.hiding:
            return
        if expected and not self.was_lost:
            figures = expected.present, expected.eta, expected.likeness
            if all(figure < most for figure, most in zip(figures, VANISHED, strict=True)):
                track.filter.expect_manoeuvre()
        track.hiding = HidingPlaces(view, track.filter, track.R, track.erratic, self._rng)

    def _learn_looks(self, view: View, sighting: Sighting) -> None:
        elapsed, occluded = min(view.elapsed, BLACKOUT), self.state is State.PARTLY_OCCLUDED
        self._reporter.accept(sighting)
        if sighting.look:
            lesson = min(view.time - self._learned_at, LONGEST_LESSON if sighting.fit else elapsed)
            self.appearance.learn(sighting.look, lesson, occluded, sighting.is_whole)
            self._learned_at = view.time
        if sighting.fit:
            self.stature.learn(view, sighting.fit.body, elapsed)

    def _learn_setting(
        self, view: View, sighting: Sighting, found: list[Sighting], match: Match
    ) -> None:
        """Whether it stands free, and what else is in view."""
        if self.state is State.PARTLY_OCCLUDED:
            return
        is_free = sighting.is_whole or any(
            other.is_same_thing(view, sighting)
            for other in found
            if other.fit and other.fit.misfit < FREE_MISFIT and other.fit.showing > FREE_SHOWING
        )
        rate = -math.expm1(-min(view.elapsed, BLACKOUT) / FREEDOM_MEMORY)
        self.freedom += rate * (is_free - self.freedom)
        if view.is_whole and match.confidence > CERTAIN:
            self.scenery = Scenery(view, sighting.window, sighting.whole)

    def _teach_recovery(self, view: View, settings: Settings, match: Match) -> None:
        if self.freedom >= ALWAYS_FREE or not self._strategy:
            return
        occluded = self.state is State.PARTLY_OCCLUDED
        if self.recovery:
            self.recovery.learn(view.frame, match, min(view.elapsed, BLACKOUT), occluded)
        elif not occluded:
            box = match.box.intersection(view.frame.bounds)
            self.recovery = self._strategy(view.frame, box, settings, self._rng)
