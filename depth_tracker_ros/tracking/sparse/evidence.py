"""Log-likelihood ratios, in nats, of a sighting being the target against its being anything else.

A target that is followed may change. One that is lost is judged more sharply.
"""

from __future__ import annotations

import math

from .appearance import ABSURD, Appearance, Look
from .silhouette import HIDDEN, NATS_PER_SCORE

IMPOSSIBLE = -30.0

# A silhouette. Pairs are for a target that is followed, and for one that is lost.
PEAK = 3.3, 4.3  # for looking as usual
DISTINCTION = 1.5, 3.5  # more, times the usual likeness
LEEWAY = 3.5  # standard deviations of likeness below the usual, at which the evidence is 0
LEAST_LEEWAY, MOST_LEEWAY = (0.35, 0.25), 0.55  # of likeness
BETTER = 0.05  # of likeness above the usual, which still counts
LEAST_USUAL = -0.1  # likeness that is asked of a lost target, however poor its own
HALF_SEEN, CLEAR = 10.0, 0.15  # times η above this, for a lost target
FLAT, STANDS_OUT = 12.0, 0.1  # against a plane, where the target stood out by so many radii
BARE = 0.35  # share of what shows that must hold a surface, on pain of `EMPTY`
OPEN_MARGIN = 0.3  # share of it that may be nearer before the outline is a gap's and not its own

# A body.
BODY = 5.0  # for being of the target's size
ATTACHED = 6.0  # less, for a target that is never a body of its own
BODY_HALF_SEEN, GLIMPSE = 5.0, 0.3  # times η above this, for a lost target
EMPTY, FILLED = 25.0, 0.6  # times the shortfall of surface from this share of the silhouette
MISSING, ROUNDED = 15.0, 0.2  # times the share that is neither spanned nor hidden, above this
LEAST_SHOWING = 0.2  # of the silhouette, over which that share is taken
IN_A_GAP, FRAMED = 10.0, 0.35  # times the share of nearer margin above this
RESIDUAL_SIGMA = 0.12  # share of the window that the past views do not explain
MOST_STRANGE = 4.0
RIGID, CHANGE = 10.0, 0.15  # times the likeness that a rigid thing has lost beyond this
SIZE_FREEDOM = 4.0  # degrees, of Student's t


def of_silhouette(appearance: Appearance, look: Look, lost: bool) -> float:
    usual = max(appearance.usual, LEAST_USUAL) if lost else appearance.usual
    leeway = min(max(LEEWAY * appearance.spread, LEAST_LEEWAY[lost]), MOST_LEEWAY)
    shortfall = max(usual - look.likeness, -BETTER)
    shown = (PEAK[lost] + DISTINCTION[lost] * usual) * (1 - shortfall / leeway)
    shown -= NATS_PER_SCORE * max(shortfall - ABSURD, 0)
    evidence = look.showing * shown + (1 - look.showing) * NATS_PER_SCORE * HIDDEN
    evidence -= EMPTY * max(BARE * look.showing - look.present, 0)
    evidence -= max(evidence, 0) * max(look.framed - OPEN_MARGIN, 0)
    evidence -= FLAT * look.showing * flatness(appearance, look, lost)
    if lost:  # half of a hand looks much like half of a head
        evidence -= HALF_SEEN * max(look.eta - CLEAR, 0)
    return evidence


def flatness(appearance: Appearance, look: Look, lost: bool) -> float:
    """0 to 1. Where it cannot be told, only a followed target has the benefit of the doubt."""
    if appearance.protrusion < STANDS_OUT:
        return 0.0
    if math.isnan(look.protrusion):
        return float(lost and appearance.is_backed)
    return min(max(1 - look.protrusion / (appearance.protrusion / 3), 0), 1)


def of_body(
    appearance: Appearance,
    look: Look | None,
    eta: float,
    freedom: float,
    spanned: float,
    lost: bool,
) -> float:
    """Whatever its shape, while it is followed.

    `freedom` is how often the target stands free, and `spanned` the body's share of its window.
    """
    evidence = of_showing(eta, lost) - ATTACHED * (1 - freedom)
    if not look:
        return evidence
    evidence -= IN_A_GAP * max(look.framed - FRAMED, 0)
    if spanned < 1 or lost:  # the rest of it must be hidden, and not just missing
        evidence -= MISSING * max(1 - spanned - look.hidden - ROUNDED, 0)
        evidence -= EMPTY * max(FILLED - look.present / max(1 - eta, LEAST_SHOWING), 0)
    if lost:  # the sparse model judges identity
        strangeness = (look.residual - appearance.residual) / RESIDUAL_SIGMA - 1
        evidence -= min(max(strangeness, 0), MOST_STRANGE)
        evidence -= RIGID * appearance.rigidity * max(appearance.usual - look.aligned - CHANGE, 0)
    return max(evidence, of_silhouette(appearance, look, lost))


def of_showing(eta: float, lost: bool) -> float:
    """Of a body that is the right size, as far as it shows."""
    return BODY * min((1 - eta) / (1 - GLIMPSE), 1) - lost * BODY_HALF_SEEN * max(eta - GLIMPSE, 0)


def of_size(misfit: float, is_strict: bool) -> float:
    """From a squared Mahalanobis distance in 2D: a Gaussian, or else a heavy tail."""
    if is_strict:
        return -misfit / 2
    return -(SIZE_FREEDOM + 2) / 2 * math.log1p(misfit / SIZE_FREEDOM)
