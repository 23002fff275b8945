"""What is said of a sighting: the box of what shows, where it is covered, and how sure it is."""

from __future__ import annotations

import numpy as np

from ...core.box import Box
from ...core.result import Occlusion
from ..bodies import Body
from ..protocol import Match
from ..view import View
from .appearance import Appearance, Look
from .framing import Framing
from .grid import MARGIN
from .outline import Outline
from .sighting import Sighting

ENOUGH_SURFACE = 0.25  # share of the silhouette; a box on nothing but holes is only a guess
TRIMMED = 0.1  # η from which a box leaves out what is covered


class Reporter:
    def __init__(self, view: View, box: Box, body: Body | None, appearance: Appearance) -> None:
        self._appearance = appearance
        self._framing = Framing(view, box, appearance.window, body)
        self._outline = Outline(appearance.grid, appearance.first)

    def match(self, view: View, sighting: Sighting, lead: float, freedom: float) -> Match:
        """`lead` is the sighting's probability, less that of all the alternatives."""
        look, grid, whole = sighting.look, self._appearance.grid, sighting.window.box(view)
        trust = self._appearance.trust(look.likeness) if look else 1.0
        box, shift = whole, (0.0, 0.0)
        if fit := sighting.fit:
            box, shift, trust = self._framing.box(view, fit), fit.shift, max(trust, freedom)
        elif look and lead:
            box, shift = self._outlined(view, look), self._to_whole(look)
            trust *= min(look.present / ENOUGH_SURFACE, 1)
        cover = np.zeros(grid.shape, bool)
        if look:
            cover = (look.covered & (self._appearance.silhouette.mask > 1 / 2)).reshape(grid.shape)
        return Match(
            box=box,
            depth=sighting.window.place[2],
            confidence=lead * trust * (box.intersection(view.frame.bounds).area > 0),
            eta=sighting.eta,
            occlusion=Occlusion(whole, cover[MARGIN:-MARGIN, MARGIN:-MARGIN]),
            to_whole=(*shift, 0.0),
        )

    def accept(self, sighting: Sighting) -> None:
        """The last match was of this sighting, and was trusted."""
        if sighting.fit:
            self._outline.restart()
        else:
            self._outline.edges = self._edges

    def _outlined(self, view: View, look: Look) -> Box:
        mask = self._appearance.silhouette.mask
        self._edges = edges = self._outline.fitted(look.layers, mask, view.elapsed)
        if look.eta > TRIMMED:
            edges = self._outline.uncovered(edges, mask * ~look.layers.holes, look.covered)
        return self._outline.box(edges, look.window.box(view))

    def _to_whole(self, look: Look) -> tuple[float, float]:
        """Metres from the middle of what shows to that of the silhouette."""
        silhouette = self._appearance.silhouette
        shown = silhouette.share * ~look.covered
        if not (look.covered.any() and shown.any()):
            return 0.0, 0.0
        offsets = self._appearance.grid.offsets @ (silhouette.share - shown / shown.sum())
        across, down = (offsets * look.window.size).tolist()
        return across, down
