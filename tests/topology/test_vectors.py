import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from undula import InputError
from undula.topology import betti_curve, landscape, persistence_image

from oracles.diagrams import diagrams

seeded = settings(derandomize=True, deadline=None, max_examples=60)
any_diagram = st.integers(0, 1).flatmap(lambda endless: diagrams(endless=endless))
GRID = np.linspace(-2, 6, 33)  # It meets the ends of the bars that are rounded.


@seeded
@given(any_diagram)
def test_the_betti_curve_agrees_with_gudhi(diagram):
    representations = pytest.importorskip("gudhi.representations")
    expected = representations.BettiCurve(predefined_grid=GRID).fit_transform([diagram])[0]
    assert betti_curve(diagram, GRID).tolist() == expected.tolist()


@seeded
@given(any_diagram, st.integers(1, 6))
def test_the_landscape_agrees_with_gudhi(diagram, n_layers):
    representations = pytest.importorskip("gudhi.representations")
    oracle = representations.Landscape(n_layers, len(GRID), sample_range=[-2, 6])
    # gudhi scales by sqrt(2), and needs an endless bar to die somewhere past the grid.
    expected = oracle.fit_transform([np.minimum(diagram, 1000)]).reshape(n_layers, -1) / np.sqrt(2)
    assert landscape(diagram, GRID, n_layers) == pytest.approx(expected)


@seeded
@given(any_diagram)
def test_the_image_agrees_with_gudhi(diagram):
    representations = pytest.importorskip("gudhi.representations")
    oracle = representations.PersistenceImage(0.7, lambda bar: bar[1], [5, 4], [-2, 2, 0, 9])
    expected = oracle.fit_transform([diagram[np.isfinite(diagram[:, 1])]]).reshape(4, 5)
    image = persistence_image(diagram, np.linspace(-2, 2, 5), np.linspace(0, 9, 4), 0.7)
    assert image == pytest.approx(expected)


def test_an_image_with_two_bandwidths_holds_the_total_lifetime():
    axis = np.arange(-10, 10, 0.5)
    image = persistence_image(np.tile([1.0, 3.0], (20_000, 1)), axis, axis, (0.5, 1.5))
    image *= 0.5**2 / 20_000
    assert image.sum() == pytest.approx(2)
    assert image.sum(axis=0) @ (axis - 1) ** 2 / 2 == pytest.approx(0.5**2, rel=1e-3)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: betti_curve([], 50), "grid"),
        (lambda: landscape([], [0, np.nan]), "grid"),
        (lambda: landscape([], GRID, n_layers=0), "n_layers"),
        (lambda: persistence_image([], GRID, GRID, 0), "bandwidth"),
        (lambda: persistence_image([], GRID, GRID, (1, 1, 1)), "bandwidth"),
    ],
)
def test_a_bad_parameter_is_named(call, named):
    with pytest.raises(InputError, match=named):
        call()
