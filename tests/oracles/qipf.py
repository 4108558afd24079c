"""The modes by their definition, differentiated numerically in 60 digits."""

import mpmath
import numpy as np


@mpmath.workdps(60)
def modes_by_definition(point, centres, sigma, n_modes):
    point = [mpmath.mpf(float(value)) for value in np.atleast_1d(point)]
    centres = np.reshape(centres, (-1, len(point))).tolist()
    sigma, nudge = mpmath.mpf(sigma), mpmath.mpf(10) ** -15

    def wave(axis=0, shift=0):
        place = [value + shift * (index == axis) for index, value in enumerate(point)]
        squares = [sum((a - b) ** 2 for a, b in zip(place, row, strict=True)) for row in centres]
        return mpmath.sqrt(sum(mpmath.exp(-s / 2 / sigma**2) for s in squares) / len(centres))

    here = wave()
    around = [wave(axis, shift) for axis in range(len(point)) for shift in (-nudge, nudge)]
    modes = []
    for order in range(1, n_modes + 1):
        height = mpmath.hermite(order, here)
        laplacian = sum(mpmath.hermite(order, there) - height for there in around) / nudge**2
        modes.append(float(sigma**2 / 2 * laplacian / height))
    return np.array(modes)
