"""The Gaussian estimator against mclust and norm, and its floor and prior."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from mixlib import GaussianMixture, datasets
from mixlib.families.gaussian.structures import NAMES
from mixlib.priors import Beta, Wishart
from tests.support import REFERENCE, SEEDS, blobs, climbs

TABLES = {"faithful": datasets.old_faithful, "iris": datasets.iris, "penguins": datasets.penguins}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("case", REFERENCE["structures"])
def test_the_fourteen_structures_reach_mclusts_maxima(case, name):
    known = REFERENCE["structures"][case]
    X, labels = TABLES[known["data"]](), np.array(list(known["start"]), dtype=int)
    X = X[~np.isnan(X).any(axis=1)]
    gm = GaussianMixture(labels.max() + 1, covariance_type=name, init=labels).fit(X)
    expected = known["vve_maximum"] if name == "VVE" else known["log_likelihood"][name]
    assert gm.log_likelihood_ == pytest.approx(expected, abs=1e-4)
    assert gm.n_parameters_ == known["n_parameters"][name]
    assert gm.covariances_.shape == (*gm.means_.shape, X.shape[1])
    assert climbs(gm.history_)


@pytest.mark.parametrize("shape", ["full", "tied", "VVE"])
def test_air_quality(shape):
    known = REFERENCE["airquality"]
    gm = GaussianMixture(covariance_type=shape, tol=0).fit(datasets.air_quality(as_frame=True))
    assert gm.feature_names_in_.tolist() == known["columns"]
    assert gm.log_likelihood_ == pytest.approx(known["loglik"], abs=1e-8)
    assert_allclose(gm.means_[0], known["mean"], rtol=1e-6)
    assert_allclose(gm.covariances_[0], known["covariance"], rtol=1e-5)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("case", ["faithful_K2", "iris_K3", "penguins_K3"])
def test_the_default_start_finds_the_known_maximum(case, seed):
    known = REFERENCE["structures"][case]
    gm = GaussianMixture(int(case[-1]), random_state=seed).fit(TABLES[known["data"]]())
    assert gm.log_likelihood_ == pytest.approx(known["log_likelihood"]["VVV"], abs=1e-3)


def test_the_default_floor_does_not_move_a_healthy_fit():
    X = datasets.iris()
    floored, free = (GaussianMixture(3, floor=f, random_state=0).fit(X) for f in (None, 0))
    assert_allclose(floored.covariances_, free.covariances_, rtol=1e-10)


@pytest.mark.filterwarnings("ignore:.*variance floor")
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("floor", [0.1, [0.2, 0.1, 0.05, 0.1]])
def test_a_given_floor_holds_and_the_likelihood_still_climbs(name, floor):
    labels = np.arange(3).repeat(50)
    gm = GaussianMixture(3, covariance_type=name, floor=floor, init=labels, accelerate=False)
    gm.fit(datasets.iris())
    assert np.linalg.eigvalsh(gm.covariances_ - np.eye(4) * floor).min() > -1e-12
    assert climbs(gm.history_)


def test_a_wishart_prior_gives_the_posterior_mode():
    X, scale = blobs()[0], np.array([[0.02, 0.01], [0.01, 0.03]])
    gm = GaussianMixture(prior=Wishart(scale, 13)).fit(X)
    expected = (300 * np.cov(X.T, ddof=0) + np.linalg.inv(scale)) / (300 + 13 - 3)
    assert_allclose(gm.covariances_[0], expected)


@pytest.mark.filterwarnings("ignore:.*variance floor")
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("size", [(1, 3), (2, 1), (3, 2), (6, 10)])
def test_tiny_tables_give_a_finite_fit(name, size):
    X = np.random.default_rng(0).normal(size=size)
    gm = GaussianMixture(min(2, len(X)), covariance_type=name, n_init=2, random_state=0).fit(X)
    assert gm.converged_
    assert gm.log_likelihood_ == pytest.approx(gm.score_samples(X).sum(), abs=1e-3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"covariance_type": "round"}, "covariance type.*'round'"),
        ({"floor": -1}, "floor"),
        ({"floor": np.inf}, "floor"),
        ({"floor": [1, 1, 1]}, "floor"),
        ({"prior": Wishart(np.eye(3), 6)}, "3 columns.*2"),
        ({"prior": Beta(2, 2)}, "prior"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        GaussianMixture(**settings).fit(blobs()[0])


def test_predictions_follow_attributes_that_are_changed_in_place():
    X = datasets.old_faithful()
    gm = GaussianMixture(1).fit(X)
    gm.score_samples(X)
    for attribute in (gm.covariances_, gm.means_):
        attribute *= 1.1
        law = multivariate_normal(gm.means_[0], gm.covariances_[0])
        assert_allclose(gm.score_samples(X), law.logpdf(X))
