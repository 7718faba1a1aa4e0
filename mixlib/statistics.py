"""Expected sufficient statistics: they add over blocks of rows, and they scale (Result 9.6)."""

from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any, Self

import numpy as np

from mixlib.arrays import Array, map_arrays


@cache
def _summed_fields(kind: Any) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind) if field.metadata.get("summed", True))


@dataclass(frozen=True)
class Statistics:
    """The counts Nₖ of (9.18). A family adds a field for each further sum over the rows."""

    counts: Array

    def _sums(self) -> dict[str, Any]:
        kind: Any = type(self)
        return {name: getattr(self, name) for name in _summed_fields(kind)}

    def __add__(self, other: Self) -> Self:
        other = other.aligned(self)
        return replace(self, **{k: v + getattr(other, k) for k, v in self._sums().items()})

    def __mul__(self, factor: float) -> Self:
        return replace(self, **{k: v * factor for k, v in self._sums().items()})

    def __sub__(self, other: Self) -> Self:
        return self + other * -1.0

    def arrays(self) -> dict[str, Array]:
        """The fields by name, from which the statistics can be made again."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def aligned(self, other: Self) -> Self:
        """The same information, measured from the origin that ``other`` uses."""
        return self

    def centred(self) -> Self:
        """The same information, measured from the origin that keeps the most digits."""
        return self

    def subset(self, indices: Array) -> Self:
        """Those of the listed components, in that order. A field that all share stays as it is."""
        K = len(self.counts)
        return map_arrays(lambda array: array[indices] if len(array) == K else array, self)

    def vector(self) -> Array:
        """All the sums, end to end."""
        return np.concatenate(list(self._sums().values()), axis=None)

    def with_vector(self, vector: Array) -> Self:
        """The inverse of :meth:`vector`."""
        sums, start = {}, 0
        for name, old in self._sums().items():
            sums[name] = vector[start : start + old.size].reshape(old.shape)
            start += old.size
        return replace(self, **sums)

    def units(self) -> Array | float:
        """What to divide :meth:`vector` by to free it of the data's units."""
        return 1.0
