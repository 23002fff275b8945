"""Every contender on every sequence, on several cores.

Each run has a process of its own. That holds it to one thread without touching the caller's
settings, and a crash or a full memory loses that run alone.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed

from .runs import Failure, Job, Run

# Not `-m`, which would prefer whatever lies in the current folder to what this process imported.
WORKER = f"import sys; sys.path[:] = sys.argv[1:]; from {__package__}.worker import main; main()"
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class Benchmark:
    """A context manager; leaving it ends the runs that are still going."""

    def __init__(self, jobs: int) -> None:
        self._pool = ThreadPoolExecutor(jobs)
        self._workers: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._is_open = True
        # A worker that is killed cannot remove what it unpacked.
        self._scratch = tempfile.TemporaryDirectory(prefix="depth-tracker-")

    def __enter__(self) -> Benchmark:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_open = False
            for worker in self._workers:
                worker.kill()
        self._pool.shutdown(cancel_futures=True)
        self._scratch.cleanup()

    def run(self, jobs: Iterable[Job]) -> Iterator[Run | Failure]:
        """The outcomes, as they finish."""
        futures = [self._pool.submit(self._run_apart, job) for job in jobs]
        return (future.result() for future in as_completed(futures))

    def _run_apart(self, job: Job) -> Run | Failure:
        contender, sequence, _ = job
        environment = (
            os.environ | dict.fromkeys(THREAD_LIMITS, "1") | {"TMPDIR": self._scratch.name}
        )
        command, pipe = [sys.executable, "-c", WORKER, *sys.path], subprocess.PIPE
        with self._lock:
            if not self._is_open:
                return Failure(contender, sequence, "interrupted")
            worker = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment
            )
            self._workers.add(worker)
        output, errors = worker.communicate(pickle.dumps(job))
        with self._lock:
            self._workers.remove(worker)
        if worker.returncode == 0:
            return pickle.loads(output)
        last_words = errors.decode(errors="replace").strip().rpartition("\n")[2]
        return Failure(
            contender, sequence, f"its process ended ({worker.returncode}). {last_words}"
        )
