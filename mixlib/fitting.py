"""The default fit: race several short starts, distrust collapse, and finish the winner."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from mixlib import starts, subsample
from mixlib.arrays import TINY, Array
from mixlib.driver import Run
from mixlib.families.base import Collapse
from mixlib.mixture import Mixture, Parameters
from mixlib.racing import ROUGH_TOLERANCE, Attempt, Settings, race
from mixlib.repeats import tabulated
from mixlib.sources import Source, as_source
from mixlib.threads import serial_blas

ROWS_PER_PARAMETER = 30
EMPTY = 1e-3  # rows
SPARE_NUMBERS = 750_000  # the search may always use this much memory, or else half the data's
OVERLAPPING, COINCIDENT = 0.01, 0.99  # cosines between two components' responsibilities

Start: TypeAlias = Parameters[Any]


def _overlaps(gamma: Array, weights: Array | None) -> Array:
    """The cosine between each pair of components' responsibilities, above the diagonal."""
    products = gamma.T * (1 if weights is None else weights) @ gamma
    sizes = np.sqrt(products.diagonal() + TINY)
    return np.triu(products / sizes / sizes[:, None], 1)


class Problem:
    """Data made ready for fitting any number of models with at most ``most_components``."""

    def __init__(
        self,
        data: Any,
        most_components: int,
        rng: np.random.Generator,
        settings: Settings,
        names: Array | None = None,
    ) -> None:
        self.data, self.rng, self.settings = tabulated(as_source(data)), rng, settings
        self.n_given = as_source(data).shape[0]
        self._use(subsample.draw(self.data, most_components, rng, names))

    def _use(self, sample: subsample.Subsample) -> None:
        self.sample, self.trial_data = sample, sample.source
        self._views: dict[Any, list[Array]] = {}
        if sample.is_everything:
            self.data = self.trial_data

    def calibrated(self, model: Mixture) -> Mixture:
        return replace(model, family=model.family.calibrated(self.sample.rows, self.sample.weights))

    def check_room_for(self, n_components: int) -> None:
        if n_components > (n_distinct := len(self.sample.rows)):
            raise ValueError(
                f"n_components={n_components} is more than the {n_distinct} distinct rows "
                f"(n_samples={self.n_given})."
            )

    def start(self, model: Mixture, gamma: Array, near: Start) -> Start:
        """The M step for responsibilities of the subsample, with ``near`` to fill its gaps."""
        return model.maximize(model.summarize(self.trial_data, gamma, near))

    def noise(self, model: Mixture, parameters: Parameters[Any], data: Source) -> float:
        """The least gain on ``data`` that is worth a search's while.

        A fit to a subsample gains half a nat for each parameter from chance alone.
        Climbing on at that scale trades real groups for clumps that the other rows do not have.
        """
        return ROUGH_TOLERANCE if data is self.data else model.n_parameters(parameters) / 2

    def race(self, model: Mixture, field: list[Start], tol: float = 0.0) -> Attempt:
        """The best of some starts on the subsample. ``tol`` can only make it rougher."""
        tol = max(tol, self.noise(model, field[0], self.trial_data))
        return race(model, self.trial_data, field, self.settings, tol)

    def responsibilities(self, attempt: Attempt) -> Array:
        return attempt.model.responsibilities(self.trial_data, attempt.run.parameters)

    def views(self, model: Mixture) -> list[Array]:
        family = model.family
        if family.view_kind not in self._views:
            self._views[family.view_kind] = family.views(self.sample.rows, self.sample.weights)
        return self._views[family.view_kind]

    def fresh_starts(self, model: Mixture, K: int, n_tries: int) -> list[Start]:
        """Starts from K-means partitions of the subsample."""
        softening, sample = model.family.softening, self.sample
        near, shares = starts.neutral(model, sample.rows, K), np.eye(K) * (1 - softening)
        shares += softening / K
        n_tries = n_tries if K > 1 else 1
        partitions = starts.partitions(self.views(model), sample.weights, K, n_tries, self.rng)
        return [self.start(model, shares.take(labels, axis=0), near) for labels in partitions]

    def split_starts(self, model: Mixture, gamma: Array, near: Start) -> list[Start]:
        """Starts with one more component than ``gamma`` has: each of its own cut in two."""
        splits = starts.splits(gamma, self.views(model)[0], self.sample.weights)
        return [self.start(model, halves, near.subset(parents)) for halves, parents in splits]

    def rearranged(
        self, attempt: Attempt, least_overlap: float, finish: Callable[[Attempt], Attempt]
    ) -> Attempt:
        """Merge the two components that overlap most and split another, for as long as it pays.

        This leaves many poor maxima, and also the saddles at which two components coincide, where
        the likelihood can be so flat that no stopping rule could tell it from a maximum. An empty
        component is such a saddle too.
        """
        while True:
            near, gamma = attempt.run.parameters, self.responsibilities(attempt)
            cosines = _overlaps(gamma, self.sample.weights)
            if near.weights.min() * self.n_given < EMPTY:  # merging it away loses nothing
                cosines[near.weights.argmax(), near.weights.argmin()] = np.inf
            if cosines.max() < least_overlap:
                return attempt
            first, second = divmod(int(cosines.argmax()), len(cosines))
            gamma[:, first] += gamma[:, second]
            kept = np.delete(np.arange(len(cosines)), second)
            splits = self.split_starts(attempt.model, gamma[:, kept], near.subset(kept))
            rival, (sound, earned) = finish(self.race(attempt.model, splits)), attempt.merit
            by_chance = self.noise(attempt.model, near, attempt.data) / len(cosines)  # one is new
            if not rival.merit > (sound, earned + max(by_chance, ROUGH_TOLERANCE)):
                return attempt
            attempt = rival

    def winner(self, model: Mixture, K: int, n_tries: int, tol: float = 0.0) -> Attempt:
        """Race fresh starts, and race again on more rows if the subsample proves too small.

        Distinct groups show in a few rows. Overlapping ones need many for each parameter, or the
        race is won by fitting noise.
        """
        field = self.fresh_starts(model, K, n_tries)
        winner = self.race(model, field, tol)
        found, (N, D) = winner.run.parameters, self.data.shape
        affordable = max(N * D // 2, SPARE_NUMBERS) // (5 * (D + K))
        wanted = min(ROWS_PER_PARAMETER * model.n_parameters(found), N // 3, affordable)
        if wanted < 1.5 * self.sample.weights.sum() or self.sample.is_everything:
            return winner
        others, weights = self.data.take(slice(0, None, N // subsample.LEAST_ROWS))
        if _overlaps(model.responsibilities(others, found), weights).max() < OVERLAPPING:
            return winner
        self._use(subsample.draw(self.data, K, self.rng, least_rows=wanted))
        return self.race(model, [found, *field[: n_tries // 2]], tol)

    def best_start(self, model: Mixture, K: int) -> Attempt:
        """The best attempt that a search of the subsample finds."""
        winner = self.winner(model, K, self.settings.n_init)
        return self.rearranged(winner, OVERLAPPING, lambda rival: rival)

    def converge(self, attempt: Attempt) -> Attempt:
        """Carry an attempt from the subsample to the end, on all the rows."""
        return self.on_all_rows(attempt).advance(self.settings.tol)

    def on_all_rows(self, attempt: Attempt) -> Attempt:
        """Carry an attempt from the subsample to the data."""
        if self.sample.is_everything:
            return attempt
        return Attempt(attempt.model, self.data, attempt.run.parameters, self.settings)


@dataclass(frozen=True)
class Fit:
    """``model`` has the settings that were measured from the data, such as the floor."""

    model: Mixture
    run: Run[Parameters[Any]]
    collapse: Collapse

    @property
    def parameters(self) -> Parameters[Any]:
        return self.run.parameters


def finished(attempt: Attempt, in_order: bool = True) -> Fit:
    """The fit, by default with its components sorted by the first column in which means differ."""
    result, collapse = attempt.run, attempt.collapse
    if in_order:
        components = result.parameters.components
        means = getattr(components, "means", components).reshape(len(result.parameters.weights), -1)
        keys = (means - means.min(axis=0)) / (np.ptp(means, axis=0) + TINY)
        order = np.lexsort(keys.round(4).T[::-1])  # rounded, so that noise breaks no tie
        parameters, statistics = result.parameters.subset(order), result.statistics.subset(order)
        result = replace(result, parameters=parameters, statistics=statistics)
        floored = tuple(new for new, old in enumerate(order) if old in collapse.floored)
        collapse = replace(collapse, floored=floored)
    return Fit(attempt.model, result, collapse)


def fit(
    model: Mixture,
    data: Any,
    n_components: int,
    rng: np.random.Generator,
    settings: Settings | None = None,
    start: Callable[[Mixture], Parameters[Any]] | None = None,
    names: Array | None = None,
) -> Fit:
    """Fit a mixture with nothing to tune.

    ``start``, if given, replaces the search: it maps the calibrated model to its first parameters.
    ``names`` are the columns' names, for error messages.

    >>> from mixlib import datasets
    >>> from mixlib.families import Gaussian
    >>> found = fit(Mixture(Gaussian()), datasets.old_faithful(), 2, np.random.default_rng(0))
    >>> round(found.run.objective, 2)
    -1130.26
    """
    settings = settings or Settings()
    with serial_blas:
        problem = Problem(data, n_components, rng, settings, names)
        problem.check_room_for(n_components)
        model = problem.calibrated(model)
        if start is None:
            attempt = problem.converge(problem.best_start(model, n_components))
        else:
            attempt = Attempt(model, problem.data, start(model), settings).advance(settings.tol)
        if settings.accelerate and attempt.run.converged:
            attempt = problem.rearranged(attempt, COINCIDENT, problem.converge)
        return finished(attempt, in_order=start is None)
