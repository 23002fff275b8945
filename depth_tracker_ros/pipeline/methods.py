"""The names that `method` and `recovery` accept."""

from __future__ import annotations

from ..baselines.boosting import Boosting
from ..baselines.dikt import Dikt
from ..baselines.gkt import Gkt
from ..baselines.ipca import Ipca
from ..baselines.kfd import Kfd
from ..baselines.kpf import Kpf
from ..baselines.machine import Separately
from ..baselines.mean_shift import MeanShift
from ..baselines.mkt import Mkt
from ..baselines.paper import PaperTracker
from ..baselines.recovery.tld import TldDetector
from ..baselines.recovery.window import WiderWindow
from ..baselines.struck import Struck
from ..baselines.svt import Svt
from ..core.errors import SettingError
from ..core.settings import Settings
from ..tracking.protocol import Follower, Method, Recovery
from ..tracking.sparse import fitted
from ..tracking.sparse.tracker import SparseTracker

METHODS: dict[str, type[Method] | type[SparseTracker]] = {
    "sparse": SparseTracker,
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


def method_of(settings: Settings) -> type[Method] | type[SparseTracker]:
    if settings.method.lower() not in METHODS:
        raise SettingError(
            f"method cannot be {settings.method!r}; give one of {', '.join(METHODS)}"
        )
    method = METHODS[settings.method.lower()]
    if method is SparseTracker:
        fitted.load()  # so that damaged weights are reported before there is a target
    return method


def follower(settings: Settings) -> Follower:
    method, recovery = method_of(settings), RECOVERIES[settings.recovery]
    if issubclass(method, SparseTracker):
        return SparseTracker(settings)
    return Separately(method, recovery, settings)
