"""Where the scans and the captured motion come from."""

import csv
import subprocess
from pathlib import Path
from typing import NamedTuple

CACHE = Path.home() / ".cache" / "depth_tracker_ros" / "sources"
COMMITS = {
    "ICT-VGL/ICT-FaceKit": "da5f95a607f5e6b37755b38d3385d7f2853732e5",
    "maxxgx/motion-graphs": "45372d896ea84ca1b7f14b69f76d74f60106b8e3",
    "KseniiaCheloshkina/amc": "cc0ee085ee2396b92de5e47d5b59954ba8c57f5d",
    "zhfe99/aca": "d93b5c8da12dc473987f6ac5b3d528258fe86a76",
    "Enekoassets/ReActIdle": "90b0ac78b205001edf170f65ff372448ccd0f1c7",
}
CHECKOUTS = {repository.split("/")[1]: repository for repository in COMMITS}
FACE_MODEL = "ICT-FaceKit/FaceXModel"
TAKE_PATHS = {
    "motion-graphs": "MotionGraphs/resources/mocap/{actor}/{actor}_{trial}.amc",
    "amc": "data/{actor}/{actor}_{trial}.amc",
    "aca": "data/moc/{actor}/{actor}_{trial}.amc",
    "ReActIdle": "{trial}/{actor}_{trial}.bvh",
}


class Take(NamedTuple):
    path: Path
    name: str
    kind: str
    actor: str
    text: str


def download(cache: Path) -> Path:
    """Check out each repository that `cache` lacks, at its pinned commit."""
    for name, repository in CHECKOUTS.items():
        if (cache / name).exists():
            continue
        partial, url = cache / f"{name}.partial", f"https://github.com/{repository}.git"
        partial.mkdir(parents=True, exist_ok=True)
        fetch = ["fetch", "--depth=1", url, COMMITS[repository]]
        for step in (["init", "-q"], fetch, ["checkout", "-qf", "FETCH_HEAD"]):
            if subprocess.run(["git", *step], cwd=partial).returncode:
                raise OSError(f"git could not get {url}. Try again, or use --sources.")
        partial.rename(cache / name)
    return cache


def takes(checkouts: Path) -> list[Take]:
    """The recordings that takes.csv lists."""
    found = []
    for row in csv.DictReader(Path(__file__).with_name("takes.csv").read_text().splitlines()):
        source, actor = row["source"], row["actor"]
        prefix = "idle" if source == "ReActIdle" else "cmu"
        for trial in row["trials"].split():
            path = checkouts / source / TAKE_PATHS[source].format(actor=actor, trial=trial)
            if not path.is_file():
                raise FileNotFoundError(
                    f"{path} is missing. Check out {CHECKOUTS[source]} "
                    f"at {COMMITS[CHECKOUTS[source]]} as {checkouts / source}."
                )
            name = f"{prefix}_{path.stem}"
            found.append(Take(path, name, row["kind"], f"{prefix}_{actor}", row["text"]))
    return sorted(found, key=lambda take: take.name)
