"""The limits by which a run fails a build. What cannot be judged fails too."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from .metrics import Comparison, Scores, summarise

if TYPE_CHECKING:
    from .tables import Outcomes

MAX_FALL = 0.01
ROUNDING = 1e-9  # so that a figure at its very limit passes


class Verdict(NamedTuple):
    judged: int  # runs
    shortfalls: list[str]  # one for each run that fell short
    unjudged: list[str]  # one for each run that nothing holds to a figure, or that is missing
    failed: int  # runs that did not finish

    @property
    def has_passed(self) -> bool:
        return bool(self.judged) and not (self.shortfalls or self.unjudged or self.failed)

    @property
    def causes(self) -> list[str]:
        return self.shortfalls + self.unjudged

    def __str__(self) -> str:
        if not self.judged:
            return "no run was judged"
        left = len(self.unjudged) + self.failed
        total = self.judged + left
        faults = (
            f"{len(self.shortfalls)} of {total} runs fell short" * bool(self.shortfalls),
            f"{left} of {total} runs could not be judged" * bool(left),
        )
        return ", and ".join(filter(None, faults)) or f"{total} of {total} runs passed"


@dataclass(frozen=True)
class Gate:
    min_success: float | None = None
    max_wrong: float | None = None
    max_strangers: int | None = None
    max_fall: float = MAX_FALL  # from a baseline's figure

    @property
    def has_limits(self) -> bool:
        return any(n is not None for n in (self.min_success, self.max_wrong, self.max_strangers))

    def judge(self, outcomes: Outcomes, gone: Iterable[str] = ()) -> Verdict:
        """Each run by itself, since a mean would hide one sequence's fall. Peers are not judged.

        `gone` are the baseline's sequences that were not run.
        """
        judged, shortfalls = 0, []
        unjudged = [
            f"{name} is in the baseline, and was not run; give it too, or make a new baseline"
            for name in gone
        ]
        for run in (run for run in outcomes.runs if run.contender.settings):
            name = f"{run.contender.name} on {run.sequence.name}"
            if not run.comparison:
                unjudged.append(f"{name}: it has no labels; add some, or a baseline that has it")
            elif not (self.has_limits or run.baseline):
                unjudged.append(f"{name}: the baseline lacks it; make a new baseline")
            else:
                judged += 1
                if found := self.shortfalls(run.comparison, run.is_labelled, run.baseline):
                    shortfalls.append(f"{name}: {', '.join(found)}")
        failed = sum(bool(failure.contender.settings) for failure in outcomes.failures)
        return Verdict(judged, shortfalls, unjudged, failed)

    def shortfalls(
        self, run: Comparison, is_labelled: bool, baseline: Comparison | None = None
    ) -> list[str]:
        """Unless `is_labelled`, a saved run stood for the labels."""
        scores = summarise([run])
        found = [*self._against_limits(scores)]
        if baseline:
            found += self._against_baseline(scores, summarise([baseline]))
        # With no box at all, nothing can be wrong and nothing can fall.
        if run.present.any() and not run.reported.any():
            found.append("it follows nothing")
        reference_is_empty = not (is_labelled or run.present.any())
        if reference_is_empty or (baseline and run.present.any() and not baseline.reported.any()):
            found.append("the run that it is held to follows nothing; make a new baseline")
        return found

    def _against_limits(self, scores: Scores) -> Iterator[str]:
        if self.min_success is not None and scores.success < self.min_success - ROUNDING:
            yield f"success {scores.success:.4f} is under {self.min_success:g}"
        if self.max_wrong is not None and scores.wrong > self.max_wrong + ROUNDING:
            yield f"wrong {scores.wrong:.4f} is over {self.max_wrong:g}"
        if self.max_strangers is not None and scores.strangers > self.max_strangers:
            yield f"strangers {scores.strangers} is over {self.max_strangers}"

    def _against_baseline(self, scores: Scores, baseline: Scores) -> Iterator[str]:
        for change, sign, before, now in (
            ("success fell", 1, baseline.success, scores.success),
            ("wrong rose", -1, baseline.wrong, scores.wrong),
            ("MOTA fell", 1, baseline.mota, scores.mota),
            ("IDF1 fell", 1, baseline.idf1, scores.idf1),
        ):
            if sign * (before - now) > self.max_fall + ROUNDING:
                yield f"{change} from {before:.4f} to {now:.4f}"
        if scores.strangers > baseline.strangers:
            yield f"strangers rose from {baseline.strangers} to {scores.strangers}"
