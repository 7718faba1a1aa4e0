import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp, softmax

from mixlib.driver import run
from mixlib.families import Bernoulli, Gaussian, Gaussians, Poisson
from mixlib.mixture import Mixture, Parameters, hard, most_probable, soft
from mixlib.schedules import batch, squarem
from tests.support import blobs, climbs


@pytest.mark.parametrize("scale", [1, 1e3, 1e12])
def test_responsibilities_neither_overflow_nor_underflow(scale):
    log_joint = np.random.default_rng(0).normal(size=(4, 50)) * scale
    log_joint[0, :5] = -np.inf
    gamma, log_p = soft(log_joint.copy())
    assert_allclose(gamma, softmax(log_joint, axis=0), atol=1e-100)
    assert_allclose(log_p, logsumexp(log_joint, axis=0))


@pytest.mark.parametrize("K", [1, 3, 256, 300])
def test_the_lowest_component_wins_a_tie(K):
    log_joint = np.random.default_rng(0).integers(K, size=(K, 200)) * 1.0
    assert_array_equal(most_probable(log_joint), log_joint.argmax(axis=0))


def test_hard_em_with_equal_spheres_is_lloyds_algorithm():
    from sklearn.cluster import KMeans

    X = np.random.default_rng(0).normal(size=(200, 2))
    model = Mixture(Gaussian(), assign=hard, fixed=("weights", "covariances"))
    end = run(batch(model, X, Parameters(np.full(4, 0.25), Gaussians.isotropic(X[:4], 1))), None)
    assert model.objective_name == "classification log likelihood"
    expected = KMeans(4, init=X[:4], tol=0).fit(X).cluster_centers_
    assert_allclose(end.parameters.components.means, expected)


@pytest.mark.parametrize("schedule", [batch, squarem])
@pytest.mark.parametrize("assign", [soft, hard])
def test_a_component_that_no_row_wants_stays_finite(schedule, assign):
    X, means = blobs()[0], [[0, 0], [0, 8], [8, 0], [1e3, 1e3]]
    start = Parameters(np.full(4, 0.25), Gaussians.isotropic(means, 1))
    end = run(schedule(Mixture(Gaussian(floor=1e-3), assign=assign), X, start))
    assert end.converged and climbs(end.history)
    assert_allclose(end.parameters.weights, [1 / 3, 1 / 3, 1 / 3, 0], atol=0.01)


def test_only_the_familys_own_parameters_can_be_fixed():
    with pytest.raises(ValueError, match="covariances"):
        Mixture(Bernoulli(), fixed=("covariances",))


def test_a_component_of_weight_zero_wins_no_row():
    theta = Parameters(np.array([1.0, 0.0]), np.array([[5.0], [1000.0]]))
    assert Mixture(Poisson()).labels([[1000]], theta).tolist() == [0]
