"""The peak summaries of a batch at every scale, in one kernel that keeps each series in cache."""

import numpy as np

from undula.base.arrays import Floats, Floats32, Integers
from undula.base.kernels.kernel import kernel
from undula.base.kernels.packed import Packed, moving_means
from undula.topology.peaks import SUMMARY_NAMES, Bars, both_sides, summarise_peaks
from undula.topology.sublevel_sets import Pairing


def multiscale_summaries(
    packed: Packed, widths: list[int], scales: Floats, levels: Floats, usual_length: float
) -> Floats32:
    """Summarise each series twice smoothed, and then its slope, for each width in turn.

    Those signals' `scales` and `levels` are signals x channels. Sums over bars are rates, for each
    `usual_length` samples. The result is series x channels x signals x 2 x `SUMMARY_NAMES`.
    """
    longest = int(packed.lengths.max())
    pairing = Pairing.for_length(longest)
    shape = len(packed.lengths), len(packed.values), len(scales), 2, len(SUMMARY_NAMES)
    summaries = np.zeros(shape, dtype=np.float32)
    _fill(
        packed,
        np.array(widths),
        1 / scales.astype(np.float64),
        both_sides(levels.astype(np.float32)),
        usual_length,
        pairing,
        Bars.sized_for(pairing),
        np.empty((2, longest), np.float32),
        summaries,
    )
    return summaries


@kernel
def _fill(
    packed: Packed,
    widths: Integers,
    gains: Floats,
    levels: Floats32,
    usual_length: float,
    pairing: Pairing,
    bars: Bars,
    scratch: Floats32,
    summaries: Floats32,
) -> None:
    whole = np.zeros(2, np.int64)
    for series in range(len(summaries)):
        start, length = packed.bounds[series], packed.bounds[series + 1] - packed.bounds[series]
        smooth, slope, whole[1] = scratch[0, :length], scratch[1, :length], length
        for channel in range(len(packed.values)):
            values = packed.values[channel, start : start + length]
            for index in range(len(gains)):
                width, is_slope = widths[index // 2], index % 2
                if is_slope:
                    for sample in range(1, length):
                        slope[sample] = smooth[sample] - smooth[sample - 1]
                    slope[0] = slope[1] if length > 1 else 0
                else:
                    moving_means(values, whole, width, width // 2, 1, 0, slope)
                    moving_means(slope, whole, width, (width - 1) // 2, 1, 0, smooth)
                summarise_peaks(
                    slope if is_slope else smooth,
                    gains[index, channel],
                    levels[index, channel],
                    usual_length / length,
                    pairing,
                    bars,
                    summaries[series, channel, index],
                )
