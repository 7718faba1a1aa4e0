"""Chooses, for each block, the quickest form of the Gaussian density that is exact."""

from functools import cached_property
from typing import Any

from mixlib.arrays import Array, has_gaps
from mixlib.families.base import Density
from mixlib.families.gaussian.centred import Centred, CentredDiagonal
from mixlib.families.gaussian.components import Gaussians
from mixlib.families.gaussian.expanded import (
    MOST_CANCELLATION,
    Expanded,
    ExpandedDiagonal,
    ExpandedTied,
)
from mixlib.families.gaussian.gaps import WithGaps
from mixlib.families.gaussian.moments import DiagonalMoments, Moments, PooledMoments

FEW_COLUMNS = 5  # with no more, it saves nothing to treat a shared covariance specially


class GaussianDensity:
    """All the forms give the same densities, and moments of the same ``kind``."""

    def __init__(self, components: Gaussians, kind: type[Moments]) -> None:
        self.components, self.kind = components, kind
        self.diagonal = kind is DiagonalMoments and components.is_diagonal
        key = kind, components.means.tobytes(), components.variances.tobytes()  # they are writable
        if key not in components.prepared:
            components.prepared[key] = self._for_complete_rows()
        self.complete: Density = components.prepared[key]
        self.width = self.complete.width
        self.width_with_gaps = components.means.size * 3 // 4  # a row has K × D deviations

    def _for_complete_rows(self) -> Density:
        components, (K, D) = self.components, self.components.means.shape
        expanded: Expanded | ExpandedDiagonal | ExpandedTied | None = None
        if self.diagonal:
            expanded = ExpandedDiagonal(components)
        elif self.kind is PooledMoments and D > FEW_COLUMNS and components.is_tied:
            expanded = ExpandedTied(components)
        elif min(8 + 3 * K, 48) >= D:  # beyond, xxᵀ is too dear
            expanded = Expanded(components, self.kind)
        if expanded is not None and expanded.cancellation < MOST_CANCELLATION:
            return expanded
        return CentredDiagonal(components) if self.diagonal else Centred(components, self.kind)

    @cached_property
    def incomplete(self) -> Density:
        if self.diagonal:
            return CentredDiagonal(self.components)
        return WithGaps(self.components, self.kind)

    def evaluate(self, rows: Array) -> tuple[Array, Any]:
        if rows.shape[1] != self.components.means.shape[1]:
            raise ValueError(
                f"The rows have {rows.shape[1]} columns, "
                f"but the means have {self.components.means.shape[1]}."
            )
        form = self.incomplete if has_gaps(rows) else self.complete
        log_density, features = form.evaluate(rows)
        return log_density, (form, features)

    def statistics(self, features: Any, gamma: Array) -> Moments:
        form, own_features = features
        return form.statistics(own_features, gamma)
