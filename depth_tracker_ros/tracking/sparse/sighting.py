"""A measurement, as one track would take it."""

from __future__ import annotations

from dataclasses import dataclass

from ..bodies import Body, Place
from ..view import View
from .appearance import Look
from .extent import Fit
from .grid import Window
from .layers import BEHIND
from .track import Track

SAME_PLACE, ON_ITS_SPOT = 0.55, 0.45  # by `separation`
THICKNESS = 1.1  # radii that count there as much as a width
MOST = 0.7  # share of a body that a window must hold, to leave no room in it for another thing
SLACK = 1.15  # times that window's size
WHOLE, PARTED = 2.0, -3.0  # nats of rank for being a whole body, and for its being a mere piece


@dataclass(eq=False)
class Sighting:
    track: Track
    window: Window
    point: list[float]  # the window's centre, in the world
    log_prior: float  # log odds from motion alone
    evidence: float  # log-likelihood ratio from size and looks
    body: Body | None  # that it is on
    is_whole: bool  # whether it is all of that body, or a silhouette that fits on part of it
    eta: float = 0.0
    fit: Fit | None = None
    look: Look | None = None
    unmoved: float | None = None  # nats in the log prior for being scenery, if that can be told
    is_parted: bool = False  # a rigid thing under cover shows in pieces, which its silhouette joins

    @property
    def log_odds(self) -> float:
        return self.log_prior + self.evidence

    @property
    def rank(self) -> float:
        """Among the sightings of one thing, the highest is taken to place it best."""
        return self.log_odds + WHOLE * self.is_whole + PARTED * self.is_parted

    @property
    def whole(self) -> Body | None:
        return self.body if self.is_whole else None

    def separation(self, view: View, place: Place) -> float:
        """From here to a place, in widths, heights or thicknesses: whichever is most."""
        (u, v, z), (fx, fy), extent = self.window.place, view.focal, self.track.extent
        width, height = map(max, self.window.size, extent.room)
        across, down = abs(u - place[0]) * z / fx / width, abs(v - place[1]) * z / fy / height
        return max(across, down, abs(z - place[2]) / (THICKNESS * extent.radius(z)))

    def shares_a_body(self, other: Sighting) -> bool:
        mine, theirs = self.body, other.body
        return bool(
            mine and theirs and (mine.label in theirs.labels or theirs.label in mine.labels)
        )

    def is_same_thing(self, view: View, other: Sighting) -> bool:
        if self.body and other.body and self.shares_a_body(other):
            if self.body.is_rest != other.body.is_rest:
                return False
            if self.is_whole and other.is_whole:
                return True
            if body := self.whole or other.whole:
                whole, part = (self, other) if self.is_whole else (other, self)
                # A sliver beside an occluder can take its label, since bodies lie on coarser cells.
                z = part.window.place[2]
                if z - body.place[2] > BEHIND * part.track.extent.radius(z):
                    return False
                # A bystander that holds a body of two is still at one place in it.
                if not whole.fit and part.separation(view, view.place(whole.point)) < ON_ITS_SPOT:
                    return True
                return body.share_inside(part.window.box(view).scaled(SLACK)) > MOST
        elif self.is_whole and other.is_whole and self.track is not other.track:
            return False
        return (
            self.separation(view, other.window.place) < SAME_PLACE
            and other.separation(view, self.window.place) < SAME_PLACE
        )
