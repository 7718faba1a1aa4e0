import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mixlib.arrays import flatten
from mixlib.families import Gaussian, Gaussians
from mixlib.mixture import Mixture, Parameters
from tests.support import blobs

X, LABELS = blobs()
each_kind = pytest.mark.parametrize("shape", ["full", "tied", "diag"])


def moments(shape, rows, origin):
    near = Parameters(np.full(3, 1 / 3), Gaussians.isotropic(np.full((3, 2), origin), 1.0))
    return Mixture(Gaussian(shape)).summarize(X[rows], LABELS[rows], near)


@each_kind
def test_moments_about_different_origins_add_subtract_and_scale(shape):
    even, odd = moments(shape, np.s_[::2], -3), moments(shape, np.s_[1::2], 20)
    whole = moments(shape, np.s_[:], 0)
    assert_allclose((even + odd).means, X.reshape(3, -1, 2).mean(axis=1))
    assert_allclose((even + odd).scatter, whole.scatter)
    assert_allclose((whole - odd).scatter, even.scatter)
    assert_allclose((whole * 2.5).scatter, 2.5 * whole.scatter)
    assert_allclose(whole.centred().second, whole.scatter)


@each_kind
def test_a_vector_round_trips(shape):
    whole = moments(shape, np.s_[:], 1)
    assert_array_equal(flatten(whole.with_vector(2 * whole.vector())), flatten(whole * 2))
    assert whole.units().shape == whole.vector().shape


@each_kind
def test_renumbering_commutes_with_the_m_step(shape):
    model, whole, order = Mixture(Gaussian(shape)), moments(shape, np.s_[20:], 1), [2, 0, 1]
    expected = model.maximize(whole).subset(order)
    assert_allclose(flatten(model.maximize(whole.subset(order))), flatten(expected))
