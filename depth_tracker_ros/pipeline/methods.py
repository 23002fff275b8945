"""The names that `method` and `recovery` accept."""

from __future__ import annotations

from ..baselines.boosting import Boosting
from ..baselines.dikt import Dikt
from ..baselines.gkt import Gkt
from ..baselines.ipca import Ipca
from ..baselines.kfd import Kfd
from ..baselines.kpf import Kpf
from ..baselines.mean_shift import MeanShift
from ..baselines.mkt import Mkt
from ..baselines.struck import Struck
from ..baselines.svt import Svt
from ..core.settings import Settings
from ..tracking.learned.tracker import LearnedTracker
from ..tracking.machine import Separately
from ..tracking.paper import PaperTracker
from ..tracking.protocol import Follower, Method, Recovery
from ..tracking.recovery.tld import TldDetector
from ..tracking.recovery.window import WiderWindow
from ..tracking.sparse.tracker import SparseTracker

METHODS: dict[str, type[Method] | type[SparseTracker] | type[LearnedTracker]] = {
    "sparse": SparseTracker,
    "sparse_learned": LearnedTracker,
    "sparse_paper": PaperTracker,
    "ipca": Ipca,
    "dikt": Dikt,
    "struck": Struck,
    "boosting": Boosting,
    "gkt": Gkt,
    "mean_shift": MeanShift,
    "kpf": Kpf,
    "mkt": Mkt,
    "svt": Svt,
    "kfd": Kfd,
}

RECOVERIES: dict[str, type[Recovery] | None] = {
    "tld": TldDetector,
    "window": WiderWindow,
    "none": None,
}


def follower(settings: Settings) -> Follower:
    method, recovery = METHODS[settings.method.lower()], RECOVERIES[settings.recovery]
    if issubclass(method, SparseTracker):
        return SparseTracker(recovery, settings)
    if issubclass(method, LearnedTracker):
        return LearnedTracker(settings)
    return Separately(method, recovery, settings)
