"""Where block functions run: on threads, or on a Dask cluster. Also the progress bar."""

import logging
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from threading import Timer
from typing import Any, TypeVar

from reportgen.core.scores import Workers
from reportgen.errors import InputError

T = TypeVar("T")
PATIENCE = 2.0  # Seconds before a bar appears.
CLUSTER_TIMEOUT = 5


class Pool(Workers):
    def __init__(self, threads: Executor, jobs: int, cluster: "Cluster | None", bar: "Bar | None") -> None:
        self.threads, self.jobs, self.cluster, self.bar = threads, jobs, cluster, bar

    def map(self, function: Callable[..., T], calls: Sequence[tuple[Any, ...]], on_disk: bool = False) -> Iterator[T]:
        if on_disk and self.cluster:
            return iter(self.track("Blocks", self.cluster.map(function, calls), len(calls)))
        if len(calls) == 1 or self.jobs == 1:
            return iter(self.track("Blocks", super().map(function, calls), len(calls)))
        return iter(self.track("Blocks", _in_order(self.threads.submit, function, calls, 2 * self.jobs), len(calls)))

    def track(self, label: str, steps: Iterable[T], total: int) -> Iterable[T]:
        return self.bar.track(label, steps, total) if self.bar else steps


def _in_order(
    submit: Callable[..., "Future[T]"], function: Callable[..., T], calls: Sequence[tuple[Any, ...]], ahead: int,
    wait: Callable[[Any], T] = Future.result,
) -> Iterator[T]:  # fmt: skip
    """Only a few calls run ahead, so that results do not pile up. The fixed order makes every sum repeatable."""
    running: deque[Future[T]] = deque()
    for call in calls:
        running.append(submit(function, *call))
        if len(running) > ahead:
            yield wait(running.popleft())
    while running:
        yield wait(running.popleft())


class Cluster:
    """The scheduler runs a lost worker's blocks again elsewhere."""

    def __init__(self, address: str, stack: ExitStack) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "--scheduler takes the dask extra. Install it with: pip install 'dask[distributed]'"
            ) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.address = address
        try:
            self.client: Any = stack.enter_context(Client(address, timeout=CLUSTER_TIMEOUT, set_as_default=False))  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise InputError(
                f"--scheduler {address} cannot be reached ({error}). Is `dask scheduler` running there?"
            ) from None
        self._wait_for_workers()
        if not all(self.client.run(find_spec, "reportgen").values()):
            raise InputError(f"A worker of {address} lacks reportgen. Install the same version on each.")

    def _wait_for_workers(self) -> None:
        try:
            self.client.wait_for_workers(1, timeout=CLUSTER_TIMEOUT)
        except TimeoutError:
            raise InputError(
                f"--scheduler {self.address} has no workers. Start one with: dask worker {self.address}"
            ) from None

    def map(self, function: Callable[..., T], calls: Sequence[tuple[Any, ...]]) -> Iterator[T]:
        def submit(*call: Any) -> Any:
            return self.client.submit(partial(*call), pure=False)

        return _in_order(submit, function, calls, 2 * max(1, sum(self.client.nthreads().values())), self._result)

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            while True:
                try:
                    return future.result(timeout=CLUSTER_TIMEOUT)
                except TimeoutError:
                    self._wait_for_workers()
        except (KilledWorker, CancelledError, OSError) as error:
            raise InputError(f"The cluster at {self.address} failed: {error}") from None


class Bar:
    """Draws nothing, and loads nothing, until the work has taken a while."""

    def __init__(self, stack: ExitStack) -> None:
        self.stages: list[list[Any]] = []
        self.stack = stack.enter_context(ExitStack())
        timer = Timer(PATIENCE, self._show)
        timer.start()
        stack.callback(timer.join)
        stack.callback(timer.cancel)

    def track(self, label: str, steps: Iterable[T], total: int) -> Iterator[T]:
        self.stages.append(stage := [label, 0, total])
        try:
            for step in steps:
                yield step
                stage[1] += 1
        finally:
            self.stages = [other for other in self.stages if other is not stage]

    def _show(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        def draw() -> Table:
            stages, done, scale = list(self.stages), 0.0, 1.0
            for _, step, total in stages:
                scale /= max(total, 1)
                done += step * scale
            row = Table.grid(padding=(0, 1))
            row.add_row(
                stages[0][0] if stages else "Working", ProgressBar(1, done, 30, pulse=not stages), f"{done:.0%}"
            )
            return row

        self.stack.enter_context(Live(console=Console(stderr=True), transient=True, get_renderable=draw))


@contextmanager
def open_workers(jobs: int, scheduler: str | None, show_progress: bool) -> Iterator[Workers]:
    with ExitStack() as stack:
        threads = ThreadPoolExecutor(jobs)
        stack.callback(threads.shutdown, cancel_futures=True)
        bar = Bar(stack) if show_progress and sys.stderr.isatty() else None
        yield Pool(threads, jobs, Cluster(scheduler, stack) if scheduler else None, bar)
