"""A track that nobody asked for, and the little that is remembered of its looks."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from ..bodies import Body, Place
from ..view import View
from . import evidence
from .appearance import Look
from .extent import AREA_MEMORY, FILL, USUAL_MEMORY, Extent
from .grid import Window
from .sighting import Sighting
from .track import Track

PLACING_ERROR = 0.1, 0.14, 0.14  # share of the side, the side and the thickness
HOPELESS = -3.0  # log odds of a sighting that is not worth offering
EXPECTED = 2.0  # least log prior for what a target leaves of a body, which may be only its limb
HEAVY_TAIL = -1.0  # log prior below which the claim of one that is followed falls twice as fast
GAP = 0.25  # s unseen, after which it is no longer certain who is who
RUN = 3.0  # m/s

AREA_SIGMA, AREA_DRIFT = 0.3, 1.0  # of a log ratio, and more for each second of a gap
BREAKS_FREE = 2.0  # nats against a body, if it was last seen as a silhouette
GLIMPSE = 0.75  # η from which a body says nothing of where the whole of it is
GROWN_AREA, GROWN_WIDTH = 1.1, 1.2  # times its own, from which a body may hold a second thing
OWN_DEPTH = 0.6  # radii, the sigma by which its part of that body is told

LOOKALIKE = 4.5  # nats for a silhouette that looks as this bystander did
BENEFIT = 1.5  # nats more than the target's own, for one whose likeness is not known
LIKENESS_SIGMA, LEAST_SPREAD = 1.3, 0.06  # times the spread of the target's likeness, or this
LIKENESS_MEMORY = 3.0  # s
WELL_SEEN, UNSEEN = 0.4, 6.0  # share of the silhouette, and nats against having none


class Bystander:
    def __init__(self, view: View, sighting: Sighting, process_noise: float) -> None:
        extent = Extent(sighting.window.size)
        self.track = Track(view, sighting.window, extent, process_noise, PLACING_ERROR)
        self.track.is_free, self.is_missing = sighting.is_whole, False
        area = sighting.whole.area if sighting.whole else FILL * math.prod(sighting.window.size)
        self.area = self.whole_area = area  # m² that last showed, and lately at most
        self._likeness = sighting.look.likeness if sighting.look else None  # to the target

    def among_bodies(self, view: View, bodies: Iterable[Body]) -> Iterator[Sighting]:
        track, least, most = self.track, *sorted((self.area, self.whole_area))
        reach = track.extent.side + RUN * track.unseen
        sigma = AREA_SIGMA + min(AREA_DRIFT * track.unseen, AREA_SIGMA)
        for body in bodies:
            if _gap(view, body, track.place) > reach:
                continue
            change = math.log(body.area / min(max(body.area, least), most))
            eta = max(1 - body.area / self.whole_area, 0)
            nats = evidence.of_showing(eta, self.is_missing) - BREAKS_FREE * (not track.is_free)
            nats += evidence.of_size((change / sigma) ** 2, is_strict=False)
            if nats < HOPELESS:
                continue
            point = self._centre(view, body)
            prior = self._log_prior(point)
            if prior + nats > HOPELESS and (prior > EXPECTED or not body.is_rest):
                yield Sighting(
                    track, Window(body.place, body.size), point, prior, nats, body, True, eta
                )

    def among_silhouettes(self, found: list[Sighting], spread: float) -> Iterator[Sighting]:
        """Of a target whose own likeness has this `spread`."""
        track = self.track
        reach = track.extent.side + RUN * track.unseen
        for part in found:
            if part.look and abs(part.window.place[2] - track.place[2]) < reach:
                nats, prior = self._evidence(part, part.look, spread), self._log_prior(part.point)
                if prior + nats > HOPELESS:
                    yield Sighting(
                        self.track,
                        part.window,
                        part.point,
                        prior,
                        nats,
                        part.body,
                        False,
                        part.eta,
                        look=part.look,
                    )

    def update(self, sighting: Sighting) -> None:
        elapsed = min(self.track.unseen, GAP)
        if body := sighting.whole:
            self.area = body.area
            if sighting.eta > GLIMPSE:
                self.is_missing = True
                return
            if not body.is_rest:  # whose bounds may take in the other's limbs
                self.track.extent.grow(body.size, elapsed)
            memory = AREA_MEMORY if body.area > self.whole_area else USUAL_MEMORY
            self.whole_area += -math.expm1(-elapsed / memory) * (body.area - self.whole_area)
        elif sighting.look and self._likeness is not None:
            self._likeness += elapsed / LIKENESS_MEMORY * (sighting.look.likeness - self._likeness)
        self.track.update(sighting.point, sighting.eta)
        self.track.is_free, self.is_missing = sighting.is_whole, False

    def _centre(self, view: View, body: Body) -> list[float]:
        extent, expected, level = self.track.extent, self.track.place, 1 - view.upright
        is_wider = body.size[level] > GROWN_WIDTH * extent.size[level]
        if is_wider and body.area > GROWN_AREA * self.whole_area:
            expected = body.part_at(expected[2], OWN_DEPTH * extent.radius(expected[2]))
        return view.point(extent.centre(view, body, expected))

    def _evidence(self, part: Sighting, look: Look, spread: float) -> float:
        if self._likeness is None:
            return min(part.evidence + BENEFIT, LOOKALIKE)
        # What looks far more like the target than this ever did is not this.
        sigma = LIKENESS_SIGMA * max(spread, LEAST_SPREAD)
        change = (look.likeness - self._likeness) * (1 - part.eta) / sigma
        unlikeness = max(change, change / 2) ** 2 / 2
        return LOOKALIKE - unlikeness - UNSEEN * max(1 - look.present / WELL_SEEN, 0)

    def _log_prior(self, point: list[float]) -> float:
        prior = self.track.prior.log_odds(point)
        return prior if self.is_missing else prior - max(HEAVY_TAIL - prior, 0)


def _gap(view: View, body: Body, place: Place) -> float:
    """Metres from a place to a body, at least."""
    (u, v, z), (fx, fy), (width, height) = body.place, view.focal, body.size
    across, down = abs(u - place[0]) * z / fx - width, abs(v - place[1]) * z / fy - height
    return max(across, down, abs(z - place[2]))
