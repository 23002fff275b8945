"""Remake every fitted file of the default tracker: python -m training --people FOLDER"""

from __future__ import annotations

import argparse
import logging
import shutil
import tempfile
from pathlib import Path

from depth_tracker_ros.tracking.sparse import fitted

from .fit_networks import fit_networks, fit_signer
from .fit_odds import fit_odds

# Each round draws so many looks, and trains on six times that.
ROUNDS, LOOKS, PASSES = 80, 18_000, 6
SIGNS = 200_000  # people, for the network that sees a raised hand
FRAMES = 160_000  # on which the tracker runs, to fit its odds
TRIAL = {"rounds": 2, "looks": 600, "signs": 200, "frames": 400}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--people", type=Path, help="a folder from `python -m training.assets`")
    source.add_argument(
        "--trial", action="store_true", help="a short run, on built-in solids alone"
    )
    parser.add_argument("--out", type=Path, help="by default the package's own files are replaced")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--odds-only", action="store_true", help="keep the package's networks")
    args = parser.parse_args()
    if args.trial and not args.out:
        parser.error(
            "a trial's weights are of no use; give --out, so that the package keeps its own"
        )
    for name in ("body", "head", "motion") if args.people else ():
        if not (args.people / f"{name}.npz").is_file():
            parser.error(
                f"{args.people} has no {name}.npz; make it with `python -m training.assets`"
            )

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    size = (
        TRIAL
        if args.trial
        else {"rounds": ROUNDS, "looks": LOOKS, "signs": SIGNS, "frames": FRAMES}
    )
    with tempfile.TemporaryDirectory() as name:
        scratch, out = Path(name), args.out or fitted.FOLDER
        if args.odds_only:
            for file in fitted.FILES:
                shutil.copy(fitted.FOLDER / file, scratch)
        else:
            fit_networks(scratch, args.people, args.seed, size["rounds"], size["looks"], PASSES)
            fit_signer(scratch, args.people, args.seed, size["signs"], PASSES)
        fit_odds(scratch, args.people, args.seed, size["frames"])
        lines = [
            fitted.checksum_line(path, path.read_bytes())
            for path in map(scratch.joinpath, fitted.FILES)
        ]
        (scratch / fitted.CHECKSUMS).write_text("\n".join(lines) + "\n")
        shutil.copytree(scratch, out, dirs_exist_ok=True, copy_function=shutil.copyfile)
        out.chmod(0o755)


if __name__ == "__main__":
    main()
