"""Where block functions run: on threads, or on a Dask cluster. Also the progress bar."""

import logging
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Timer
from typing import Any, TypeVar

from reportgen.core.scores import Workers
from reportgen.errors import InputError
from reportgen.version import __version__

S = TypeVar("S")
T = TypeVar("T")
SIDE_BY_SIDE = range(
    200_000, 20_000_000
)  # Items. Fewer keep Python too busy to share, and more would cost much memory.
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

    def each(self, label: str, function: Callable[[S], T], subjects: Sequence[S], items: int) -> list[T]:
        """Two at a time where that pays. They have threads of their own, since they wait for those of the blocks."""
        if self.jobs == 1 or self.cluster or items not in SIDE_BY_SIDE:
            return super().each(label, function, subjects, items)
        with ThreadPoolExecutor(2) as pair:
            return list(self.track(label, pair.map(function, subjects), len(subjects)))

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


def _connect(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.comm.addressing import get_address_host_port
    except ImportError:
        raise InputError("--scheduler takes Dask. Install it with: pip install 'dask[distributed]'") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        get_address_host_port(address)  # A client that is given a malformed address hangs when it closes.
    except ValueError:
        raise InputError(f"--scheduler takes an address like tcp://host:8786, not {address!r}.") from None
    try:
        return Client(address, timeout=CLUSTER_TIMEOUT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address} cannot be reached ({error}). Is `dask scheduler` running?") from None


def _version() -> str:
    return __version__


class Cluster:
    """The scheduler runs a lost worker's blocks again elsewhere."""

    def __init__(self, address: str, stack: ExitStack) -> None:
        self.address = address
        self.client = stack.enter_context(_connect(address))
        self._wait_for_workers()
        self.threads = max(1, sum(self.client.nthreads().values()))
        self._check_versions()

    def _check_versions(self) -> None:
        """Another version could count differently. The scheduler unpacks each task, so it needs the code too."""
        try:
            found = [self.client.run_on_scheduler(_version), *self.client.run(_version, on_error="ignore").values()]
        except ImportError:
            found = [None]
        if set(found) != {__version__}:
            raise InputError(f"Install reportgen {__version__} on the scheduler {self.address} and on each worker.")

    def _wait_for_workers(self) -> None:
        try:
            self.client.wait_for_workers(1, timeout=CLUSTER_TIMEOUT)
        except TimeoutError:
            raise InputError(
                f"--scheduler {self.address} has no workers. Start one with: dask worker {self.address}"
            ) from None

    def map(self, function: Callable[..., T], calls: Sequence[tuple[Any, ...]]) -> Iterator[T]:
        return _in_order(self._submit, function, calls, 2 * self.threads, self._result)

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Bound beforehand, so that Dask does not search the arguments for tasks of its own."""
        return self.client.submit(partial(function, *arguments), pure=False)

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


@dataclass
class Stage:
    """A stage that starts within another is one step of it."""

    label: str
    total: int
    done: int = 0


class Bar:
    """Draws nothing, and loads nothing, until the work has taken a while."""

    def __init__(self, stack: ExitStack) -> None:
        self.stages: list[Stage] = []
        self.stack = stack.enter_context(ExitStack())
        timer = Timer(PATIENCE, self._show)
        timer.start()
        stack.callback(timer.join)
        stack.callback(timer.cancel)

    def track(self, label: str, steps: Iterable[T], total: int) -> Iterator[T]:
        self.stages.append(stage := Stage(label, total))
        try:
            for step in steps:
                yield step
                stage.done += 1
        finally:
            self.stages = [other for other in self.stages if other is not stage]

    def _show(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        def draw() -> Table:
            stages, done, scale = list(self.stages), 0.0, 1.0
            for stage in stages:
                scale /= max(stage.total, 1)
                done += stage.done * scale
            label, share = (stages[0].label, f"{done:.0%}") if stages else ("Working", "")
            row = Table.grid(padding=(0, 1))
            row.add_row(label, ProgressBar(1, done, 30, pulse=not stages), share)
            return row

        self.stack.enter_context(Live(console=Console(stderr=True), transient=True, get_renderable=draw))


@contextmanager
def open_workers(jobs: int, scheduler: str | None, show_progress: bool) -> Iterator[Workers]:
    with ExitStack() as stack:
        threads = ThreadPoolExecutor(jobs)
        stack.callback(threads.shutdown, cancel_futures=True)
        bar = Bar(stack) if show_progress and sys.stderr.isatty() else None
        yield Pool(threads, jobs, Cluster(scheduler, stack) if scheduler else None, bar)
