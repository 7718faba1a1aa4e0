"""What a mixture asks of a family."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from mixlib.arrays import Array
from mixlib.sources import Source

LEAST_PROBABILITY = 1e-12  # keeps logarithms finite when an estimate lies on the boundary


class Density(Protocol):
    """K components made ready for one pass: whatever does not depend on the rows is done."""

    width: int  # numbers of scratch space for each row

    def evaluate(self, rows: Array) -> tuple[Array, Any]:
        """ln p(xₙ | k) as a new K × rows array, and the features that ``statistics`` reuses."""

    def statistics(self, features: Any, gamma: Array) -> Any:
        """The sufficient statistics of the block, weighted by the K × rows array ``gamma``."""


@dataclass(frozen=True)
class Collapse:
    """How far a fit's likelihood owes itself to degenerate components."""

    unearned: float = 0.0  # nats to take off before comparing the fit with another
    collapsed: bool = False  # some component sits on a handful of rows
    floored: tuple[int, ...] = ()  # the components that the floor holds up


class Family(ABC):
    """EM needs the three abstract methods. Each of the others unlocks one further feature."""

    parameter_names: ClassVar[tuple[str, ...]] = ("means",)
    prior: Any = None

    @abstractmethod
    def density(self, components: Any) -> Density:
        """Prepare the components for a pass over the data."""

    @abstractmethod
    def maximize(self, statistics: Any, old: Any, fixed: tuple[str, ...]) -> Any:
        """The components that maximise Q. ``old`` is None at the start."""

    @abstractmethod
    def coefficients(self, statistics: Any, components: Any) -> Any:
        """Σₙ Σₖ γₙₖ E[ln p(xₙ | k)] is linear in the statistics. What multiplies each of them?"""

    def density_for(self, components: Any, source: Source) -> Density:
        """:meth:`density`, made quicker by what is known of these rows."""
        return self.density(components)

    def log_prior(self, components: Any) -> float:
        return 0.0 if self.prior is None else float(self.prior.log_density(components))

    def allows(self, components: Any) -> bool:
        """Whether a user's start describes distributions at all."""
        return True

    def admits(self, statistics: Any) -> bool:
        """Whether extrapolated statistics are possible ones."""
        return bool(statistics.vector().min() >= 0)

    # Default fits

    softening: ClassVar[float] = 0.2  # a hard partition would start some probabilities at zero

    @property
    def separable(self) -> bool:
        """Whether a component's M step needs only its own statistics, so starts can run abreast."""
        return False

    def calibrated(self, rows: Array, weights: Array) -> Self:
        """The family with any data-dependent setting filled in."""
        return self

    def for_stream(self) -> Self:
        """The family without any setting that rows yet to come could contradict."""
        return self

    @property
    def view_kind(self) -> object:
        """Families that agree in this have the same :meth:`views`, which are then made once."""
        return type(self)

    def views(self, rows: Array, weights: Array) -> list[Array]:
        """Complete versions of the rows, in which K-means proposes partitions to start from."""
        return [centred_and_filled(rows, weights)]

    def neutral(self, rows: Array, n_components: int) -> Any:
        """Equal components, from which to take the first statistics of a partition."""
        raise NotImplementedError(f"{type(self).__name__} needs its start to be given.")

    def collapse(self, components: Any, counts: Array, loss: Callable[[Any], float]) -> Collapse:
        """``loss`` is the fall in ln p under other components. A bounded ln p cannot collapse."""
        return Collapse()

    # After the fit

    def n_parameters(self, components: Any, fixed: tuple[str, ...]) -> int:
        return 0 if "means" in fixed else int(components.size)

    def displace(self, components: Any, step: Array, fixed: tuple[str, ...]) -> Any:
        """The components moved along each free parameter, for standard errors."""
        raise NotImplementedError(f"{type(self).__name__} has no standard errors.")

    def sample(self, components: Any, labels: Array, rng: np.random.Generator) -> Array:
        """One row from each of the listed components."""
        raise NotImplementedError(f"{type(self).__name__} cannot be sampled.")

    def moments(self, components: Any) -> tuple[Array, Array]:
        """The components' means (K, D) and covariances (K, D, D)."""
        raise NotImplementedError(f"{type(self).__name__} has no moments.")

    def marginal(self, components: Any, columns: Array) -> tuple[Self, Any]:
        """The family and components of some columns alone."""
        return self, components[:, columns]

    def conditional(self, components: Any, row: Array) -> tuple[Self, Any]:
        """The same for a row's missing cells, given the rest. By default cells are independent."""
        return self.marginal(components, np.flatnonzero(np.isnan(row)))

    def guess(self, components: Any, rows: Array, gamma: Array) -> Array:
        """A value for every cell, of which imputation uses the missing ones."""
        return gamma.T @ components


def tilt(probabilities: Array, step: Array) -> Array:
    """Add ``step`` to the log odds of every outcome against the likeliest one."""
    tilted = probabilities * np.exp(np.insert(step, probabilities.argmax(), 0.0))
    return tilted / tilted.sum()


def centred_and_filled(rows: Array, weights: Array) -> Array:
    """The rows less their column means, with each gap at the mean."""
    observed = ~np.isnan(rows)
    shifted = np.where(observed, rows - np.nanmin(rows, axis=0), 0.0)
    return (shifted - weights @ shifted / (weights @ observed)) * observed
