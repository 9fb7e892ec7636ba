"""Working on several blocks of rows at once, since most of NumPy uses one core only."""

import collections
import functools
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from cdd_jax._arrays.namespace import using_numpy

Result = TypeVar("Result")

# More would mostly wait for the interpreter's lock.
_MOST_THREADS = 8
# BLAS has one thread count for the whole process, so only one caller at a time may change it.
_borrowing = threading.Lock()


def in_threads(
    function: Callable[[int], Result], entries: Sequence[int]
) -> Generator[Result, None, None]:
    """Yields a NumPy kernel's result for each entry, in order.

    It borrows the threads that BLAS may use, so `OMP_NUM_THREADS` and `threadpoolctl` limit both.
    """
    if len(entries) < 2 or not _borrowing.acquire(blocking=False):
        yield from map(function, entries)
        return
    try:
        threads = min((library["num_threads"] for library in _blas().info()), default=1)
        if threads == 1:
            yield from map(function, entries)
            return
        with _blas().limit(limits=1):
            yield from _in_pool(function, entries, min(threads, _MOST_THREADS))
    finally:
        _borrowing.release()


def _in_pool(
    function: Callable[[int], Result], entries: Sequence[int], threads: int
) -> Iterator[Result]:
    def work(entry: int) -> Result:
        with using_numpy():
            return function(entry)

    # Only a few are started ahead, which bounds the memory and the wait after an interrupt.
    started: collections.deque[Future[Result]] = collections.deque()
    with ThreadPoolExecutor(threads) as pool:
        for entry in entries:
            started.append(pool.submit(work, entry))
            if len(started) > threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()


@functools.cache
def _blas() -> Any:
    # Imported here, so that `import cdd_jax` loads only JAX and NumPy.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
