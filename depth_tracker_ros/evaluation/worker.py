"""The process of one run: a pickled job comes in, and the outcome goes out."""

import pickle
import sys
from contextlib import redirect_stdout

import cv2

from ..core.errors import DepthTrackerError
from .runs import Failure, Run, run


def main() -> None:
    cv2.setNumThreads(1)
    job = pickle.load(sys.stdin.buffer)
    outcome: Run | Failure
    try:
        with redirect_stdout(sys.stderr):
            outcome = run(*job)
    except DepthTrackerError as error:
        outcome = Failure(job.contender, job.sequence, str(error))
    pickle.dump(outcome, sys.stdout.buffer)
