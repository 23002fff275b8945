"""The runs that an earlier benchmark saved, to which a new one is held."""

from __future__ import annotations

from pathlib import Path
from unicodedata import normalize

from ..core.errors import SourceError
from .contenders import Contender
from .sequences import Sequence

RUNS, SETTINGS = "runs", "settings.yaml"


class Baseline:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser()
        ours = sorted(self.folder.glob(f"{RUNS}/*/{SETTINGS}"))  # a peer has no settings
        self._trackers = {path.parent.name: path.parent for path in ours}
        if not ours:
            raise SourceError(
                f"{folder} holds no saved runs; give --baseline the --out of an earlier bench"
            )

    @property
    def sequence_names(self) -> set[str]:
        return {name for own in self._trackers.values() for name in _runs_in(own)}

    def saved_run(self, contender: Contender, sequence: Sequence) -> Path | None:
        """That of the tracker of the same name, or of the only one."""
        if not contender.settings:
            return None
        own, *others = self._trackers.values()
        if others and contender.folder_name not in self._trackers:
            raise SourceError(
                f"{self.folder} has no tracker named {contender.name}; run one of "
                f"{', '.join(self._trackers)}, or give a baseline of one tracker"
            )
        return _runs_in(self._trackers.get(contender.folder_name, own)).get(sequence.name)


def _runs_in(folder: Path) -> dict[str, Path]:
    """By their sequences' names."""
    paths = folder.rglob("*.csv")
    return {normalize("NFC", str(path.relative_to(folder).with_suffix(""))): path for path in paths}
