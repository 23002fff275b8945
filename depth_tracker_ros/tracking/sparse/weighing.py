"""From places and bodies to a target's sightings, each with its prior and its evidence."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ...core.result import State
from ..bodies import Place
from ..view import View
from . import evidence
from .appearance import Look
from .extent import Fit
from .grid import Window
from .order import log_odds_of_order
from .sighting import Sighting
from .target import UNSEEN, Target
from .track import Track

HOPELESS = -8.0  # log prior that no likeness could overcome
UNLIKELY = -3.0  # nats of evidence that need no further check
STIFFNESS = 0.7, 0.3  # how far a body's patch keeps the target's size: followed, and lost
OWN = 0.65  # share of the surface in its window that a body must hold, not to be a fragment
ONE_THING = 1.2  # times the target's window, under which a body has no room for a second thing
VAST, EMBEDDED = 5.0, 2.0  # times its area, and nats: what stands free seldom returns in furniture
LOOKS_ALIKE, STROLL, GAMMA_SHAPE = 2.5, 1.0, 0.12  # nats; m/s of a known track; a vague prior
JUST_FREE = 0.7  # least freedom of a target that was a whole body when last seen


def sight(
    view: View, target: Target, places: list[Place], fits: Sequence[Fit] = ()
) -> list[Sighting]:
    """Look at the silhouette at each place, and then at each body."""
    if not (places or fits):
        return []
    extent, lost = target.track.extent, target.is_lost(view)
    windows = [Window(place, extent.size) for place in places]
    windows += [_stiffened(fit.window, target, lost) for fit in fits]
    labels = [()] * len(places) + [fit.body.labels for fit in fits]
    looks = target.appearance.look(view, windows, labels, extent)

    sightings = [weigh(view, target, look.window, None, look) for look in looks[: len(places)]]
    for fit, look in zip(fits, looks[len(places) :], strict=True):
        # Identity is judged where the silhouette lines up best on the body.
        fuller = [o for o in looks if o.label == look.label and o.present >= look.present]
        residual, aligned = min(o.residual for o in fuller), max(o.likeness for o in fuller)
        look = look._replace(residual=residual, aligned=aligned)
        if look.own >= OWN:
            sightings.append(weigh(view, target, fit.window, fit, look))
        else:
            sightings.append(weigh(view, target, look.window, None, look))
    if lost and target.freedom > 1 / 2:
        _charge_for_bodies(view, target, sightings)
    return sightings


def weigh(
    view: View, target: Target, window: Window, fit: Fit | None, look: Look | None
) -> Sighting:
    """A body, with or without a look at it, or a look alone."""
    track, appearance, lost = target.track, target.appearance, target.is_lost(view)
    eta = look.eta if look else max(1 - window.share_in_view(view) / window.fitting_share(view), 0)
    point = view.point(window.place)
    prior = track.prior.log_odds(point) + log_odds_of_order(track, window.place) - target.doubt
    prior += target.spot.log_odds(view, window.place)
    nats = evidence.IMPOSSIBLE  # being unseen already stands for every hiding place
    if fit and eta <= UNSEEN:
        freedom = max(target.freedom, JUST_FREE * track.is_free)
        nats = evidence.of_body(appearance, look, eta, freedom, fit.showing, lost)
        misfit = _misfit(view, target, fit) if lost else fit.misfit
        nats += evidence.of_size(misfit, is_strict=lost or appearance.is_rigid)
    elif look and eta <= UNSEEN:
        nats = evidence.of_silhouette(appearance, look, lost)
    unmoved = None
    if look and target.state is State.LOST and prior > HOPELESS and nats > UNLIKELY:
        radius = track.extent.radius(window.place[2])
        unmoved = target.scenery.evidence(view, appearance.grid, look, radius)
        prior += unmoved or 0
    body = (
        fit.body if fit else view.bodies.by_label.get(look.label) if look and look.label else None
    )
    is_parted = bool(fit) and appearance.is_rigid and eta > evidence.CLEAR and not lost
    return Sighting(
        track, window, point, prior, nats, body, bool(fit), eta, fit, look, unmoved, is_parted
    )


def discount_for_strangers(lost: Track, sightings: list[Sighting], others: list[Track]) -> None:
    """Where two look-alikes have come unannounced, there are more about than the prior assumes.

    Their rate has a gamma prior, and all but one of those that are seen count towards it.
    """
    known = [other for other in others if other.born <= lost.home_view.time]
    strangers = sum(
        all(
            math.dist(s.point, o.filter.position) > o.extent.side + STROLL * o.unseen for o in known
        )
        for s in sightings
        if s.fit and s.evidence > LOOKS_ALIKE
    )
    if strangers > 1:
        for sighting in sightings:
            sighting.log_prior -= math.log1p((strangers - 1) / GAMMA_SHAPE / lost.prior.company)


def _stiffened(window: Window, target: Target, lost: bool) -> Window:
    """Limbs change a body's size, and should not stretch its patch."""
    (width, height), (usual_width, usual_height) = window.size, target.track.extent.size
    kept = STIFFNESS[lost]
    size = width + kept * (usual_width - width), height + kept * (usual_height - height)
    return Window(window.place, size)


def _charge_for_bodies(view: View, target: Target, sightings: list[Sighting]) -> None:
    """A silhouette may fit on a body that is too small, too low or too vast to be the target."""
    room = ONE_THING * math.prod(target.track.extent.size)
    small = {
        s.fit.body.label: s.fit for s in sightings if s.fit and math.prod(s.window.size) < room
    }
    for sighting in sightings:
        if sighting.body and not sighting.fit:
            fit = small.get(sighting.body.label)
            misfit = (
                _misfit(view, target, fit) if fit else target.stature.shortfall(view, sighting.body)
            )
            sighting.evidence += evidence.of_size(misfit, is_strict=True)
            if sighting.body.area > VAST * target.track.extent.area:
                sighting.evidence -= EMBEDDED * target.freedom


def _misfit(view: View, target: Target, fit: Fit) -> float:
    """Of a body that comes back. Where its height does not show, its stature stands in."""
    is_unknown = any(fit.body.cuts.edges[view.upright]) or target.track.extent.is_open[view.upright]
    return fit.misfit + (target.stature.misfit(view, fit.body) if is_unknown else 0)
