"""What can be asked of a fitted mixture estimator."""

from itertools import islice
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import DensityMixin, clone
from sklearn.utils import Bunch

from mixlib import algebra, information
from mixlib.arrays import Array, map_arrays
from mixlib.criteria import Criteria, criteria
from mixlib.estimators.base import Estimator, generator
from mixlib.estimators.checks import check_number, check_weights
from mixlib.families.base import Family
from mixlib.mixture import Mixture, Parameters
from mixlib.priors import Dirichlet
from mixlib.sources import Source, as_source

if TYPE_CHECKING:
    from mixlib.estimators.summary import Summary


class FittedMixture(DensityMixin, Estimator):
    """The half of a mixture estimator that needs only the fitted attributes."""

    weight_prior: Dirichlet | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    # What a family's estimator supplies

    def _family(self, fitted: bool) -> Family:
        raise NotImplementedError

    def _encode(self, X: Any, reset: bool, sample_weight: Any = None) -> Any:
        """X as numbers that the family accepts."""
        return self._rows(X, reset=reset, allow_nan=True)

    def _decode(self, rows: Array) -> Array:
        return rows

    def _components(self) -> Any:
        return self.means_

    def _named(self, components: Any) -> dict[str, Any]:
        """The components' arrays by their public names."""
        return {"means": components}

    def _keep_family(self, family: Any, columns: Array | None = None) -> None:
        """Store whatever ``_family`` needs after a fit, or after keeping only some columns."""

    def _check_regular(self) -> None:
        """Refuse a fit at which the observed information says nothing about the errors."""
        if self.model_.prior or self.model_.family.prior:
            raise ValueError("Louis's formula is for maximum likelihood; use the bootstrap.")

    # Between the estimator and the core

    @property
    def model_(self) -> Mixture:
        """The fitted model, for the functions of the core."""
        self._check_fitted()
        return Mixture(self._family(fitted=True), self.weight_prior)

    @property
    def parameters_(self) -> Parameters[Any]:
        """θ, for the functions of the core."""
        self._check_fitted()
        return Parameters(self.weights_, self._components())

    def _source(self, X: Any, sample_weight: Any, reset: bool = False) -> Source:
        rows = self._encode(X, reset, sample_weight)
        return as_source(rows, check_weights(sample_weight, rows.shape[0]))

    def _keep_parameters(self, model: Mixture, parameters: Parameters[Any]) -> None:
        self.weights_ = parameters.weights
        self.means_: Array
        for name, value in self._named(parameters.components).items():
            setattr(self, f"{name}_", value)
        self.n_parameters_ = model.n_parameters(parameters)

    def _frame(self, rows: Array, like: Any = None) -> Any:
        rows = self._decode(rows)
        names = getattr(like, "columns", self._names)
        if names is None or (like is not None and not hasattr(like, "iloc")):
            return rows
        import pandas as pd

        return pd.DataFrame(rows, columns=names, index=getattr(like, "index", None)).infer_objects()

    # Using the fit

    def predict(self, X: Any) -> Array:
        """Each row's most probable component."""
        return self.model_.labels(self._encode(X, False), self.parameters_)

    def predict_proba(self, X: Any) -> Array:
        """The responsibilities, N × K. A row with nothing observed gets the mixing weights."""
        return self.model_.responsibilities(self._encode(X, False), self.parameters_)

    def score_samples(self, X: Any) -> Array:
        """The log density of each row's observed cells."""
        return self.model_.log_density(self._encode(X, False), self.parameters_)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The mean log density of a row."""
        source = self._source(X, sample_weight)
        return self.model_.log_likelihood(source, self.parameters_) / source.total_weight

    def _criteria(self, X: Any, sample_weight: Any, icl: bool = False) -> Criteria:
        return criteria(self.model_, self._source(X, sample_weight), self.parameters_, icl)

    def aic(self, X: Any, sample_weight: Any = None) -> float:
        """−2 ln p + 2 × parameters. Smaller is better."""
        return self._criteria(X, sample_weight).aic

    def bic(self, X: Any, sample_weight: Any = None) -> float:
        """−2 ln p + parameters × ln N, where N leaves out empty rows. Smaller is better."""
        return self._criteria(X, sample_weight).bic

    def icl(self, X: Any, sample_weight: Any = None) -> float:
        """BIC − 2 Σₙ ln maxₖ γₙₖ, which also charges for overlap. Smaller is better."""
        return self._criteria(X, sample_weight, icl=True).icl

    def sample(self, n_samples: int = 1, random_state: Any = None) -> tuple[Any, Array]:
        """Independent rows and their components. Without a seed, every call differs."""
        check_number("n_samples", n_samples, 1)
        rows, labels = self.model_.sample(self.parameters_, n_samples, generator(random_state))
        return self._frame(rows), labels

    def impute(self, X: Any) -> Any:
        """A copy of X with each gap at its conditional mean, or at its likeliest level."""
        return self._frame(algebra.impute(self.model_, self._encode(X, False), self.parameters_), X)

    def condition(self, given: dict[Any, Any]) -> Self:
        """The fitted mixture of the other columns, given ``{name or position: value}``."""
        self._check_fitted()
        names = list(getattr(self, "feature_names_in_", []))
        row = np.full((1, self.n_features_in_), np.nan, dtype=object)
        for column, value in given.items():
            if column not in names and column not in range(self.n_features_in_):
                raise ValueError(f"There is no column {column!r} in {names or range(row.size)}.")
            row[0, names.index(column) if column in names else column] = value
        if names:
            import pandas as pd

            row = pd.DataFrame(row, columns=names)
        cells = np.asarray(self._encode(row, False)[0], dtype=float)
        model, parameters = algebra.conditional(self.model_, self.parameters_, cells)
        rest, result = np.flatnonzero(np.isnan(cells)), clone(self).set_params(init=None)
        vars(result).update({k: v for k, v in vars(self).items() if k.endswith("_")})
        result.n_features_in_ = len(rest)
        if names:
            result.feature_names_in_ = self.feature_names_in_[rest]
        result._keep_family(model.family, rest)
        result._keep_parameters(model, parameters)
        result.log_likelihood_, result.history_, result.statistics_ = np.nan, np.empty(0), {}
        return result

    def standard_errors(
        self,
        X: Any,
        sample_weight: Any = None,
        *,
        method: str = "louis",
        n_resamples: int = 200,
        random_state: Any = None,
    ) -> Bunch:
        """Standard errors from the training rows, named and shaped like the fitted attributes.

        ``method`` is ``"louis"`` (the observed information) or ``"bootstrap"`` (refits to
        resamples, with labels aligned). The result has ``weights``, ``means`` and so on.
        """
        source, model = self._source(X, sample_weight), self.model_
        if method == "louis":
            self._check_regular()
            errors = information.standard_errors(model, source, self.parameters_)
        elif method == "bootstrap":
            from mixlib.bootstrap import refits

            check_number("n_resamples", n_resamples, 2)
            draws = refits(model, source, self.parameters_, generator(random_state))
            errors = map_arrays(lambda *a: np.std(a, axis=0, ddof=1), *islice(draws, n_resamples))
        else:
            raise ValueError(f"method must be 'louis' or 'bootstrap', not {method!r}.")
        return Bunch(weights=errors.weights, **self._named(errors.components))

    def summary(self) -> "Summary":
        """The fit as a table, which prints as text and renders in Jupyter."""
        from mixlib.estimators.summary import summarize

        self._check_fitted()
        return summarize(self)
