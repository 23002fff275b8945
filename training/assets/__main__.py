"""Build body.npz, head.npz and motion.npz from their public sources."""

import argparse
import sys
from pathlib import Path

import numpy as np

from . import sources
from .body import build_bodies
from .head import build_head
from .motion import build_motion


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.assets", description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the three files")
    parser.add_argument(
        "--sources",
        type=Path,
        metavar="DIR",
        help=f"download nothing, and read the checkouts {', '.join(sources.CHECKOUTS)} in DIR "
        f"(default: download them into {sources.CACHE})",
    )
    parser.add_argument("--seed", type=int, default=0, help="chooses the bodies and their clothes")
    args = parser.parse_args()
    if args.seed < 0:
        parser.error("--seed must be 0 or more")

    try:
        args.folder.mkdir(parents=True, exist_ok=True)
        checkouts = args.sources or sources.download(sources.CACHE)
        takes = sources.takes(checkouts)
        head = build_head(checkouts / sources.FACE_MODEL)
        body = build_bodies(args.seed)
        motion = build_motion(takes, body["joints"][0], body["ankle"][0])
        for name, arrays in {"body": body, "head": head, "motion": motion}.items():
            partial = args.folder / f"{name}.partial.npz"
            np.savez_compressed(partial, allow_pickle=False, **arrays)
            print("Wrote", partial.replace(args.folder / f"{name}.npz"))
    except OSError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
