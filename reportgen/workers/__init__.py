"""Runs the core's work on threads or on a Dask cluster, with a progress bar."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, TypeVar

from reportgen.core.workers import Workers
from reportgen.records import Record
from reportgen.workers.cluster import Cluster
from reportgen.workers.order import awaited, in_order
from reportgen.workers.progress import Bar, is_in_notebook

S = TypeVar("S")
T = TypeVar("T")
PARALLEL_ITEMS = range(200_000, 20_000_000)  # With fewer items the GIL prevents a gain. More use too much memory.


class Pool(Workers, Record):
    """Thread pools for score blocks and for models, with an optional cluster and progress bar."""

    for_blocks: Executor
    for_models: Executor  # A separate pool, because these threads wait for the block threads.
    jobs: int
    cluster: Cluster | None
    bar: Bar | None

    def map(
        self, function: Callable[..., T], calls: Sequence[tuple[Any, ...]], *, on_disk: bool = False
    ) -> Iterator[T]:
        if on_disk and self.cluster:
            results = self.cluster.map(function, calls)
        elif len(calls) == 1 or self.jobs == 1:
            results = super().map(function, calls)
        else:
            results = in_order(self.for_blocks.submit, function, calls, 2 * self.jobs)
        return iter(self.track("Blocks", results, len(calls)))

    def for_each(self, label: str, function: Callable[[S], T], subjects: Sequence[S], items: int) -> list[T]:
        """Apply a function to each run or model, two at a time if that is faster."""
        if not self._gains_from_threads(items):
            return super().for_each(label, function, subjects, items)
        results = in_order(self.for_models.submit, function, [(subject,) for subject in subjects], len(subjects))
        return list(self.track(label, results, len(subjects)))

    def start(self, function: Callable[[], T], items: int) -> Callable[[], T]:
        return partial(awaited, self.for_models.submit(function)) if self._gains_from_threads(items) else function

    def _gains_from_threads(self, items: int) -> bool:
        return self.jobs > 1 and not self.cluster and items in PARALLEL_ITEMS

    def track(self, label: str, steps: Iterable[T], total: int) -> Iterable[T]:
        is_main = threading.current_thread() is threading.main_thread()
        return self.bar.track(label, steps, total) if self.bar and is_main else steps


@contextmanager
def open_workers(jobs: int, scheduler: str | None, *, show_progress: bool) -> Iterator[Workers]:
    """Yield the workers. On exit the block threads stop first, which also ends the model threads that wait for them."""
    with ExitStack() as stack:
        for_blocks, for_models = ThreadPoolExecutor(jobs), ThreadPoolExecutor(2)
        stack.callback(for_models.shutdown, cancel_futures=True)
        stack.callback(for_blocks.shutdown, cancel_futures=True)
        is_terminal = sys.stderr is not None and sys.stderr.isatty()
        bar = Bar(stack) if show_progress and (is_terminal or is_in_notebook()) else None
        yield Pool(for_blocks, for_models, jobs, Cluster(scheduler, stack) if scheduler else None, bar)
