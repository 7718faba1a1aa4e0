"""Where the rows live, and how a function of one block of rows is mapped and summed."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, TypeVar

import numpy as np

from mixlib.arrays import Array, has_gaps
from mixlib.threads import in_threads

T = TypeVar("T")

# The scratch of one block: 4 MB stays in cache, yet threads rarely meet at the GIL.
BLOCK_NUMBERS = 2**19
MIN_BLOCK_ROWS = 256
BLOCKS_PER_TASK = 8  # few enough for Ctrl-C to be prompt
LEAST_TASKS = 32  # before blocks are bundled, so that the threads finish together

# Until it has seen a larger array freed, glibc returns each block's scratch to the system, and the
# next block pays to map it again. This one is never touched, so it takes no memory.
np.empty(4 * BLOCK_NUMBERS)


def blocks(n_rows: int, width: int) -> list[slice]:
    """Equal slices of the rows, for work that needs ``width`` numbers of scratch a row.

    They depend on the shape alone, so sums round alike on any number of threads.
    """
    count = -(-n_rows // max(BLOCK_NUMBERS // max(width, 1), MIN_BLOCK_ROWS))
    if count <= 1:
        return [slice(0, n_rows)]
    count += count % 2
    return [slice(n_rows * i // count, n_rows * (i + 1) // count) for i in range(count)]


def sum_blocks(function: Callable[[slice], T], slices: list[slice]) -> T:
    """The sum of ``function`` over the slices, on all threads and in a fixed order."""
    if len(slices) == 1:
        return function(slices[0])
    size = min(max(len(slices) // LEAST_TASKS, 1), BLOCKS_PER_TASK)
    tasks = [slices[i : i + size] for i in range(0, len(slices), size)]
    partial_sums = in_threads(lambda task: reduce(operator.add, map(function, task)), tasks)
    return reduce(operator.add, partial_sums)


class Source(ABC):
    """N rows with optional weights, handed to functions in float64 blocks."""

    X: Any
    weights: Any

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """(N, D)."""

    @property
    def row_weight(self) -> float:
        """What one row counts for, at most 1. Tiny weights must not coarsen a tolerance."""
        return 1.0 if self.weights is None else min(1.0, float(self.weights.max()))

    @property
    def total_weight(self) -> float:
        return self.shape[0] if self.weights is None else float(self.weights.sum())

    @property
    def may_have_gaps(self) -> bool:
        return True

    @abstractmethod
    def sum(self, function: Callable[[Array, Array | None], T], width: int) -> T:
        """Add up ``function(rows, weights)`` over the blocks."""

    @abstractmethod
    def map(self, function: Callable[[Array], Array], width: int) -> Array:
        """Stack ``function(rows)`` over the blocks: one result for each row."""

    @abstractmethod
    def take(self, indices: Array | slice) -> tuple[Array, Array | None]:
        """Some rows and their weights, in memory."""


@dataclass(frozen=True)
class ArraySource(Source):
    """An array in memory or a memory map, of any numeric type. At most one block is copied."""

    X: Array
    weights: Array | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.X), self.X.shape[1]

    @cached_property
    def may_have_gaps(self) -> bool:
        if self.X.dtype.kind != "f":
            return self.X.dtype.kind not in "iub"
        return sum_blocks(lambda block: int(has_gaps(self.X[block])), blocks(*self.shape)) > 0

    @cached_property
    def _only_block(self) -> tuple[Array, Array | None]:
        return self.take(slice(None))

    def take(self, indices: Array | slice) -> tuple[Array, Array | None]:
        weights = None if self.weights is None else self.weights[indices]
        if isinstance(indices, slice) or not self.X.flags.c_contiguous:  # take would copy all of X
            return np.asarray(self.X[indices], dtype=float), weights
        return np.asarray(self.X.take(indices, axis=0), dtype=float), weights

    def sum(self, function: Callable[[Array, Array | None], T], width: int) -> T:
        if len(slices := blocks(len(self.X), width)) == 1:
            return function(*self._only_block)
        return sum_blocks(lambda block: function(*self.take(block)), slices)

    def map(self, function: Callable[[Array], Array], width: int) -> Array:
        slices = blocks(len(self.X), width)
        if len(slices) == 1:
            return function(self._only_block[0])
        probe = function(self.take(slice(0, 1))[0])
        result = np.empty((len(self.X), *probe.shape[1:]), probe.dtype)

        def fill(block: slice) -> int:
            result[block] = function(self.take(block)[0])
            return 0

        sum_blocks(fill, slices)
        return result


def as_source(X: Any, weights: Array | None = None) -> Source:
    """Wrap an (N, D) array, memory map or Dask array. A source passes through."""
    if isinstance(X, Source):
        return X
    if hasattr(X, "dask"):
        from mixlib.dask_source import DaskSource

        return DaskSource(X, weights)
    X = np.asarray(X)
    if X.ndim != 2:
        raise ValueError(f"X must have shape (N, D), not {X.shape}; for one column use X[:, None].")
    return ArraySource(X, None if weights is None else np.asarray(weights, dtype=float))
