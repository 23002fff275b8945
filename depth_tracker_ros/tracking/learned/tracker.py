"""One frame of `sparse_learned`: predict, measure, associate, update, identify."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from ...core.box import Box
from ...core.settings import Settings
from ..protocol import Hint, Outcome
from ..view import View
from . import fitted
from .association import pair_odds, pairs_in_gate
from .detection import Detection
from .identity import settle
from .measurement import Measurement
from .population import Population
from .solver import marginals
from .start import first_look
from .target import Target
from .upright import Upright
from .view import GroundedView


class LearnedTracker:
    has_eta: ClassVar[bool] = True

    def __init__(self, settings: Settings, models: fitted.Fitted | None = None) -> None:
        self.settings, self._fitted = settings, models or fitted.load()
        self.targets: dict[str, Target] = {}
        self.population = Population(self._fitted.odds, np.random.default_rng(settings.seed))
        self._measurement = Measurement(self._fitted)
        self._view: GroundedView | None = None

    def add(self, view: View, box: Box, key: str) -> None:
        upright = self._upright(view)
        box = upright.box(box)
        look = first_look(self._fitted.look, upright.view.frame, box, self.settings.target.sought)
        track = self.population.adopt(Detection(upright.view, look), self.settings)
        self.targets[key] = Target(track, box, self._fitted.odds)
        self.population.identities.append(self.targets[key].identity)

    def remove(self, key: str) -> None:
        self.population.identities.remove(self.targets.pop(key).identity)

    def step(self, view: View, hints: Mapping[str, Sequence[Hint]]) -> dict[str, Outcome]:
        upright, population, settings = self._upright(view), self.population, self.settings
        hinted = {target: hints[key] for key, target in self.targets.items()}

        # Predict every track: the targets', the bystanders', and those that are lost.
        population.predict(upright.view)

        # Measure: look for each track with its memory, and at proposed places for the rest.
        detections, searched = self._measurement.measure(upright.view, population, hinted, settings)

        # Associate: the probability that each detection is each track's.
        shares, missed = marginals(self._odds(detections))

        # Update the tracks. Belief in who is who flows along the associations.
        born = population.update(detections, shares, missed, settings)

        # A new track may be a lost one, come out of hiding. Other hiding places are seen empty.
        population.explain(born, settings)
        population.rule_out_hiding_places(searched)
        population.prune(settings)

        # Identify: weigh that belief by each track's signature, and report what is sure enough.
        for target, own in hinted.items():
            target.identity.heed(own)
        settle(population.identities, view.elapsed)
        return {
            key: target.report(upright, population.tracks, settings)
            for key, target in self.targets.items()
        }

    def _upright(self, view: View) -> Upright:
        self._view = GroundedView(view, self._view)
        return Upright(self._view)

    def _odds(self, detections: Sequence[Detection]) -> np.ndarray:
        pairs = pairs_in_gate(self.population.tracks, detections)
        return pair_odds(pairs, self._fitted.odds["pair"])
