"""The limits by which a run fails a build."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from .metrics import Scores, summarise

if TYPE_CHECKING:
    from .tables import Outcomes

MAX_FALL = 0.01
ROUNDING = 1e-9  # so that a figure at its very limit passes


class Verdict(NamedTuple):
    judged: int  # runs
    shortfalls: list[str]  # one for each run that fell short
    unjudged: list[str]  # the sequences that nothing holds to a figure
    failed: int  # runs that did not finish

    @property
    def has_passed(self) -> bool:
        """A gate that judged nothing has not."""
        return bool(self.judged) and not (self.shortfalls or self.failed)

    def __str__(self) -> str:
        if self.shortfalls:
            return f"{len(self.shortfalls)} of {self.judged} runs fell short"
        if self.failed:
            return f"{self.failed} of {self.judged + self.failed} runs could not be judged"
        if not self.judged:
            return "no run was judged; add labels, or give a --baseline that has these sequences"
        return f"{self.judged} of {self.judged} runs passed"


@dataclass(frozen=True)
class Gate:
    min_success: float | None = None
    max_wrong: float | None = None
    max_fall: float = MAX_FALL  # from a baseline's figure

    @property
    def has_limits(self) -> bool:
        return self.min_success is not None or self.max_wrong is not None

    def judge(self, outcomes: Outcomes) -> Verdict:
        """Each run by itself, since a mean would hide one sequence's fall. Peers are not judged."""
        judged, shortfalls, unjudged = 0, [], []
        for run in (run for run in outcomes.runs if run.contender.settings):
            if not (run.comparison and (self.has_limits or run.baseline)):
                unjudged.append(run.sequence.name)
                continue
            judged += 1
            baseline = summarise([run.baseline]) if run.baseline else None
            if found := self.shortfalls(summarise([run.comparison]), baseline):
                shortfalls.append(
                    f"{run.contender.name} on {run.sequence.name}: {', '.join(found)}"
                )
        failed = sum(bool(failure.contender.settings) for failure in outcomes.failures)
        return Verdict(judged, shortfalls, [*dict.fromkeys(unjudged)], failed)

    def shortfalls(self, scores: Scores, baseline: Scores | None = None) -> list[str]:
        found = []
        if self.min_success is not None and scores.success < self.min_success - ROUNDING:
            found.append(f"success {scores.success:.4f} is under {self.min_success:g}")
        if self.max_wrong is not None and scores.wrong > self.max_wrong + ROUNDING:
            found.append(f"wrong {scores.wrong:.4f} is over {self.max_wrong:g}")
        if baseline:
            for change, sign, before, now in (
                ("success fell", 1, baseline.success, scores.success),
                ("wrong rose", -1, baseline.wrong, scores.wrong),
                ("MOTA fell", 1, baseline.mota, scores.mota),
                ("IDF1 fell", 1, baseline.idf1, scores.idf1),
            ):
                if sign * (before - now) > self.max_fall + ROUNDING:
                    found.append(f"{change} from {before:.4f} to {now:.4f}")
        return found
