"""One frame of the default tracker: predict, measure, associate, update, identify."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

import numpy as np

from ...core.box import Box
from ...core.settings import Settings
from ..protocol import Fix, Hint, Outcome
from ..solver import marginals
from ..view import View
from . import fitted
from .association import LooksByDetection, pair_odds, pairs_in_gate
from .detection import Detection
from .identity import settle
from .measurement import Measurement
from .population import Population
from .start import first_look
from .target import Target
from .upright import Upright


class SparseTracker:
    has_eta: ClassVar[bool] = True

    def __init__(self, settings: Settings, models: fitted.Fitted | None = None) -> None:
        self.settings, self._fitted = settings, models or fitted.load()
        self.population = Population(self._fitted.odds, np.random.default_rng(settings.seed))
        self._measurement = Measurement(self._fitted)
        self._looked = 0.0  # when

    def add(self, view: View, box: Box) -> Target:
        upright, population, settings = Upright(view), self.population, self.settings
        box = upright.box(box)
        if not population.identities:
            self._looked = view.time
        look = first_look(self._fitted.look, upright.view.frame, box, settings.target.sought)
        track = population.adopt(Detection(upright.view, look), settings)
        target = Target(track, box, self._fitted.odds)
        population.identities.append(target.identity)
        # Whoever else is in view now is known not to be it.
        population.admit(self._measurement.others(track, population, settings), settings)
        return target

    def remove(self, target: Target) -> None:
        self.population.identities.remove(target.identity)

    def step(self, view: View, targets: Mapping[Target, Sequence[Hint | Fix]]) -> list[Outcome]:
        """The network looks for each target five times a second, and more often if in doubt."""
        outcomes = {target: held for target in targets if (held := target.between_looks(view))}
        if due := {target: hints for target, hints in targets.items() if target not in outcomes}:
            outcomes |= self._look(view.after(view.time - self._looked), due, outcomes.keys())
        return [outcomes[target] for target in targets]

    def _look(
        self, view: View, targets: Mapping[Target, Sequence[Hint | Fix]], held: Iterable[Target]
    ) -> dict[Target, Outcome]:
        upright, population, settings = Upright(view), self.population, self.settings
        self._looked = view.time

        # Predict every track: the targets', the bystanders', and those that are lost.
        population.predict(upright.view)

        # Measure: look for each track with its memory, and at proposed places for the rest.
        detections, searched = self._measurement.measure(
            upright.view, population, targets, {target.belief.track for target in held}, settings
        )

        # Associate: the probability that each detection is each track's.
        shares, missed = marginals(self._odds(detections))

        # Update the tracks. Belief in who is who flows along the associations.
        born = population.update(list(detections), shares, missed, settings)

        # A new track may be a lost one, come out of hiding. Other hiding places are seen empty.
        population.explain(born, view.time, settings)
        population.rule_out_hiding_places(searched)
        population.prune(settings)

        # Identify: weigh that belief by signatures and aids, and report what is sure enough.
        is_anyone_lost = not all(target.belief.track for target in targets)
        self._measurement.watch_hands(
            population.tracks, is_anyone_lost and settings.identity.takes_signs
        )
        for target, hints in targets.items():
            target.belief.hear(hints, population.tracks)
        self._settle(view)
        for target in targets:
            target.belief.decide(view, population.tracks, settings)
        return {target: target.report(upright, population.tracks, settings) for target in targets}

    def _odds(self, detections: LooksByDetection) -> np.ndarray:
        pairs = pairs_in_gate(self.population.tracks, detections, self.population.clutter)
        return pair_odds(pairs, self._fitted.odds["pair"])

    def _settle(self, view: View) -> None:
        settle(self.population.identities, view.elapsed)
