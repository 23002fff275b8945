"""Where a target is sought in one view: among whole bodies, and wherever its silhouette fits."""

from __future__ import annotations

import math

import numpy as np

from ..bodies import Place
from ..surface import centre_depths
from ..view import View
from .extent import Fit
from .grid import Window
from .order import COMPARABLE
from .search import Search
from .sighting import SAME_PLACE, Sighting
from .target import Target
from .track import Track
from .weighing import HOPELESS, discount_for_strangers, sight, weigh

MOST_BODIES = 4
SMALLEST, LARGEST, LONGEST = 0.08, 2.0, 3.5  # times the target's area, area and side, for a body
GROWN = 1.2  # times its usual area, from which a body may hold a second thing
MERGING_TIME = 0.5  # s for which a track that went unseen may be that thing
MERGING_DEPTH, MERGING_REACH = 0.1, 1.2  # of the range beyond a thickness, and of the body's box

PLAIN_MISFIT, PLAIN_PRIOR, PLAIN_SHOWING = 4.0, 2.0, 0.4  # of a body that needs no second opinion
HINTS, CLOSE = 2, 2.0  # most suspects and neighbours that are searched, and sides to a neighbour
CONVINCING = 1.5  # log odds from which recovery is not asked
RECOVERY_PERIOD = 0.1  # s; it costs as much as the rest of a frame
SCREENED, RANKED, VERIFIED = 60, 20, 2  # most places from recovery that are read, trusted, searched


def measure(view: View, target: Target, others: list[Track], looks_around: bool) -> list[Sighting]:
    """The first is where the target is expected. It changes nothing but the random generator."""
    fits = _fit_bodies(view, target, others) if target.uses_bodies else []
    if plain := _in_plain_view(view, target, fits, looks_around):
        return plain

    search = Search(view, target.appearance, target.track.extent)
    sightings = sight(view, target, _propose(view, target, search, others, looks_around), fits)
    if target.is_lost(view):
        if view.ticks(RECOVERY_PERIOD) and all(s.log_odds < CONVINCING for s in sightings):
            places = [search.at(place) for place in _recover(view, target, sightings)]
            sightings += sight(view, target, places)
        discount_for_strangers(target.track, sightings, others)
    return sightings


def _fit_bodies(view: View, target: Target, others: list[Track]) -> list[Fit]:
    """Those of a likely size in a likely place, the likeliest first."""
    track, extent = target.track, target.track.extent
    width, height = (max(extent.size[i], extent.usual[i]) * (1 + extent.is_open[i]) for i in (0, 1))
    area, suspects, ranked = math.prod(extent.size), _suspects(track, others), []
    for body in view.bodies:
        is_too_long = body.size[0] > LONGEST * width or body.size[1] > LONGEST * height
        if is_too_long or not SMALLEST * area < body.area < LARGEST * width * height:
            continue
        point = view.point(extent.centre(view, body, track.place))
        prior = track.prior.log_odds(point)
        for suspect in suspects:
            if math.dist(point, suspect.filter.position) < extent.side:
                prior = max(prior, math.log(suspect.suspicion[track]))
        if prior > HOPELESS:
            ranked.append((prior + min(math.log(body.area / area), 0), body))
    ranked.sort(key=lambda pair: -pair[0])
    likely = (body for rank, body in ranked[:MOST_BODIES] if rank > ranked[0][0] + HOPELESS)
    fits = (extent.fit(view, body, track.place) for body in likely)
    return [fit for fit in fits if target.is_lost(view) or not _is_merged(view, track, fit, others)]


def _is_merged(view: View, track: Track, fit: Fit, others: list[Track]) -> bool:
    """Whether the body has grown where another track should be."""
    if fit.body.area < GROWN * track.extent.area:
        return False
    box, (u, v, z) = fit.window.box(view).scaled(MERGING_REACH), fit.window.place
    reach = box.w / 2, box.h / 2, 2 * track.extent.radius(z) + MERGING_DEPTH * z
    return any(
        other.unseen < MERGING_TIME
        and other.extent.side > COMPARABLE * track.extent.side
        and all(abs(a - b) < r for a, b, r in zip(other.place, (u, v, z), reach, strict=True))
        for other in others
    )


def _in_plain_view(
    view: View, target: Target, fits: list[Fit], looks_around: bool
) -> list[Sighting]:
    """A body that stands free where it is expected needs no search, and seldom a look."""
    if not (target.track.is_free and fits) or target.is_lost(view):
        return []
    if (fit := fits[0]).misfit > PLAIN_MISFIT or fit.showing < PLAIN_SHOWING:
        return []
    if looks_around or len(fits) > 1 or fit.body.cuts.is_covered:
        sightings = sight(view, target, [], fits)
    else:
        sightings = [weigh(view, target, fit.window, fit, None)]
    return sightings if sightings[0].is_whole and sightings[0].log_prior > PLAIN_PRIOR else []


def _propose(
    view: View, target: Target, search: Search, others: list[Track], looks_around: bool
) -> list[Place]:
    """Peaks near the prediction, then places where it may come out or a look-alike may be."""
    track, expected = target.track, view.point(target.track.place)

    def is_in_view(place: Place) -> bool:
        box = Window(place, track.extent.size).box(view)
        return box.scaled(2).intersection(view.frame.bounds).area > 0

    def distance(other: Track) -> float:
        return math.dist(other.filter.position, expected) / track.extent.side

    places = search.around(track.place, track.sigma()) if is_in_view(track.place) else []
    neighbours = sorted((o for o in others if not o.is_free and distance(o) < CLOSE), key=distance)
    hinting = dict.fromkeys(_suspects(track, others)[:HINTS] + neighbours[:HINTS])
    hints = [other.place for other in hinting]
    if track.hiding and track.hiding.surfacing:
        hints.append(track.hiding.surfacing)
    places += [search.at(hint) for hint in hints if is_in_view(hint)]
    if target.spot.is_intact:
        places.append(target.spot.place)
    if looks_around and places:
        places += search.in_front(track.place) + ([] if track.hiding else search.beside(places[0]))
    return places


def _suspects(track: Track, others: list[Track]) -> list[Track]:
    return sorted((o for o in others if track in o.suspicion), key=lambda o: -o.suspicion[track])


def _recover(view: View, target: Target, tried: list[Sighting]) -> list[Place]:
    """The likeliest new places that the recovery strategy proposes."""
    if not (target.recovery and len(boxes := target.recovery.propose(view.frame))):
        return []
    rough = np.column_stack([boxes[:, :2] + boxes[:, 2:] / 2, centre_depths(view.frame, boxes)])
    places = [(u, v, z) for u, v, z in rough[rough[:, 2] > 0][:SCREENED].tolist()]
    places = [p for p in places if target.track.prior.log_odds(view.point(p)) > HOPELESS]
    if len(places) > RANKED:  # too many to be a detector's findings, in order
        sightings = sorted(sight(view, target, places), key=lambda sighting: -sighting.evidence)
        places = [sighting.window.place for sighting in sightings]
    return [p for p in places if all(s.separation(view, p) > SAME_PLACE for s in tried)][:VERIFIED]
