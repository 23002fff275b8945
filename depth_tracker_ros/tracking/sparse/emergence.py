"""Whether a new track is a lost one that has come out of hiding, or a stranger.

The odds are a ratio of densities at the place where it appeared: the lost one's, over the
clutter density of strangers. They are revised over its first second, as its course shows.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...core.settings import Settings
from .association import GATE_SCALES, GATE_SPEED
from .clutter import Clutter
from .detection import Detection
from .perceptron import BRIEF, log_time, perceptron
from .track import Track

COURSE_TIME = 0.82  # s after which a new track's velocity no longer tells where it came from
COURSE_BLUR, STRANGERS_SPEED = 0.45, 0.8  # m/s along an axis: about a particle's, and about none
FEATURES, LEAST_DENSITY = 16, 1e-5
DENSITY, PURSUED = 0, 7  # two of the features
# However few strangers the fit expects, there are so many: things in a cubic scale, and people in
# a square one. A camera that pursues its target is allowed so many nats more.
LEAST_CLUTTER, PURSUIT = (1e-3, 0.02), 3.0
ANY_COURSE = 0.1  # probability that it takes a course that no particle has


class Emergence:
    def __init__(
        self,
        track: Track,
        lost: Mapping[Track, float],
        clutter: Clutter,
        fitted: Mapping[str, Any],
        settings: Settings,
    ) -> None:
        """`lost` gives each one's probability of being a target."""
        found = track.found
        self.track, self.sources = (
            track,
            [
                source
                for source in lost
                if source.family is track.family
                and math.dist(found.point, source.found.point) < reach_of(source, settings)
            ],
        )
        explained = [source.hiding.explain(found) for source in self.sources]
        self.existence = np.array([source.existence for source in self.sources])
        self._courses = [velocities for _, velocities in explained]
        rows = [
            _features(found, source, density, lost[source], clutter)
            for source, (density, _) in zip(self.sources, explained, strict=True)
        ]
        self.features = np.array(rows, np.float32).reshape(-1, FEATURES)
        # The likelihood of this track if it is each source, over that if it is a stranger.
        log_density, pursuit = self.features[:, [DENSITY, PURSUED]].T
        most = log_density - math.log(LEAST_CLUTTER[track.is_person]) + PURSUIT * pursuit
        self.ratios = np.exp(np.minimum(perceptron(self.features, fitted), most))

    def course_ratio(self, shares: np.ndarray) -> float:
        """The same for its velocity, if it is one of the sources with these probabilities."""
        track, level = self.track, 1 - np.square(self.track.view.vertical)
        velocity = np.array(track.filter.velocity)
        doubt = level @ [axis.Pvv for axis in track.filter.axes] / 2
        narrow, broad = COURSE_BLUR**2 + doubt, STRANGERS_SPEED**2 + doubt
        distances = np.square(np.array(self._courses) - velocity) @ level / narrow
        ratios = broad / narrow * np.exp((np.square(velocity) @ level / broad - distances) / 2)
        return float(ANY_COURSE + (1 - ANY_COURSE) * shares @ ratios.mean(axis=1))


def _features(
    found: Detection, source: Track, density: float, belief: float, clutter: Clutter
) -> list[float]:
    """The particles are only a model, so a fitted function says what their density is worth.

    How the new track looks is left to its signature, since a first look is often of a sliver.
    """
    (u, _, z), view, last = found.place, found.view, source.found
    from_edge = min(u, view.frame.width - u) * z / view.focal[0] / found.scale
    travel = math.dist(view.pose[:3, 3], last.view.pose[:3, 3])
    return [
        math.log(density + LEAST_DENSITY),
        # How the source went, and how far from there.
        log_time(source.unseen),
        source.is_left_behind,
        last.look.shown,
        math.log1p(math.dist(found.point, last.point) / found.scale),
        math.asinh((z - view.place(last.point)[2]) / found.scale),
        # A camera that follows someone finds them again more often than chance would.
        belief,
        belief * math.tanh(travel / (source.unseen + BRIEF)),
        # The clutter density: strangers come in at the edges.
        *clutter.log_rates,
        math.tanh(from_edge),
        math.log(z),
        # How far the particles can be trusted: it may have gone unnoticed, or the camera moved.
        math.log(source.hiding.survival),
        math.log(last.place[2]),
        source.quality,
        view.frame.pose is None,
    ]


def reach_of(track: Track, settings: Settings) -> float:
    """Metres from its last sighting within which `recovery` takes a lost track back."""
    if settings.recovery == "tld":
        return GATE_SCALES * track.scale + GATE_SPEED * track.unseen
    return max(track.size) * (settings.window.span if settings.recovery == "window" else 1) / 2
