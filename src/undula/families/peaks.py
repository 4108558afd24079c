"""The peaks and valleys of a series at several scales, by sublevel persistence."""

from collections.abc import Iterator

import numpy as np

from undula.base.arrays import Array, Floats, Floats32
from undula.base.data.dataset import Dataset
from undula.base.data.lengths import blurred
from undula.base.data.units import Compressor, rough_quantiles
from undula.base.kernels.packed import Packed, batches, spread_sample
from undula.base.kernels.parallel import parallel_map
from undula.base.storable import require
from undula.families.family import Family
from undula.topology.peak_scales import multiscale_summaries
from undula.topology.peaks import LEVELS, SUMMARY_NAMES, bar_shares

_WIDTHS = (1, 2, 4, 8, 16, 32)
_MOST_SCALES_OVER_CHANNELS = 72
_LEVEL_RANKS = (np.arange(LEVELS) + 0.5) / LEVELS
_TRAINING_SAMPLES = 16_384


class PeakFamily(Family):
    """The settings, learned data and arithmetic of `undula.PeakFeatures`."""

    short_name = "peaks"
    _scaling = "standardised"
    _is_multiscale = True

    def __init__(self, n_jobs: int | None = -1) -> None:
        self.n_jobs = n_jobs

    def signals(self, packed: Packed) -> Iterator[Packed]:
        """Yield the smoothed series and then its slope, for each width in turn."""
        for width in self.widths_:
            # A moving mean of even width is off centre by half a sample, which the second cancels.
            smooth = packed.smoothed(width, width // 2).smoothed(width, (width - 1) // 2)
            yield smooth
            yield smooth.differences()

    def check_state(self) -> None:
        """Refuse a loaded state that would take the kernels out of bounds."""
        shape = (2 * len(self.widths_), self.n_channels_)
        require(all(type(width) is int and width in _WIDTHS for width in self.widths_), "a width")
        require(self.length_ >= 1, "the usual length")
        require(self.scales_.shape == shape and self.scales_.min() > 0, "the scales")
        require(self.compressor_.medians.shape == shape[1:], "the channel count")
        require(self.levels_.shape == (*shape, LEVELS), "the levels")

    def _learn(self, data: Dataset) -> None:
        self.length_ = float(np.median(data.lengths))
        widths = [width for width in _WIDTHS if width == 1 or 6 * width <= self.length_]
        skip = -(-len(widths) * data.n_channels // _MOST_SCALES_OVER_CHANNELS)
        self.widths_ = widths[::skip]
        sample = spread_sample(data.series, _TRAINING_SAMPLES)
        self.compressor_ = Compressor.learn(sample)
        scales, levels = [], []
        for signal in self.signals(self.compressor_.pack(sample)):
            deviations = signal.values.std(axis=1)
            scales.append(np.where(deviations > 1e-10, deviations, 1))
            quantiles = [rough_quantiles(channel, _LEVEL_RANKS) for channel in signal.values]
            levels.append(np.array(quantiles, dtype=np.float32) / scales[-1][:, None])
        self.scales_, self.levels_ = np.array(scales), np.array(levels)

    def _names(self) -> list[str]:
        return self._per_channel(
            [
                f"width{width}.{signal}.{side}.{summary}"
                for width in self.widths_
                for signal in ("level", "slope")
                for side in ("valleys", "peaks")
                for summary in SUMMARY_NAMES
            ]
        )

    def _describe_all(self, data: Dataset) -> Array:
        shape = (len(data), self.n_channels_, len(self.scales_), 2, len(SUMMARY_NAMES))
        features: Floats32 = np.empty(shape, dtype=np.float32)

        def describe(batch: slice) -> None:
            packed = self.compressor_.pack(data.series[batch])
            features[batch] = multiscale_summaries(
                packed, self.widths_, self.scales_, self.levels_, self.length_
            )

        parts = batches(data.lengths, data.n_channels, self.n_jobs)
        parallel_map(describe, parts, self.n_jobs, "Features: peaks")
        return features.reshape(len(data), -1)

    def _attribute(self, values: Floats, weights: Floats, counted: Floats) -> Floats:
        relevance = np.zeros(values.shape)
        by_diagram = counted.reshape(len(values), -1, 2, len(SUMMARY_NAMES))
        for index, signal in enumerate(self.signals(self.compressor_.pack([values]))):
            for channel, samples in enumerate(signal.values):
                scaled = samples.astype(np.float64) / self.scales_[index, channel]
                levels = self.levels_[index, channel]
                shares = bar_shares(scaled, levels, by_diagram[channel, index])
                # An extremum stands for the swing around it, which is wider than the smoothing.
                relevance[channel] += blurred(shares, 4 * self.widths_[index // 2])
        return relevance
