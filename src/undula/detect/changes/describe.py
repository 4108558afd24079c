"""Say what changed: in which rows, by which measure, and from what to what."""

from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from scipy.fft import next_fast_len, rfft

from undula.base.arrays import Booleans, Floats, Integers
from undula.base.data.scaling import power_of_two_scale
from undula.detect.changes.pairs import correlation_change
from undula.detect.changes.rows import cut_back
from undula.detect.cycle import cycle_of
from undula.detect.linear import chance_gain
from undula.detect.preparation import Prepared
from undula.detect.windows import MOST_SAMPLED

Measure = Literal[
    "level", "slope", "spread", "volatility", "period", "autocorrelation", "correlation"
]


class Description(NamedTuple):
    """The rows behind a change, strongest first, and what changed most in the first of them."""

    rows: Integers
    measure: Measure
    before: float
    after: float


class _Fit(NamedTuple):
    """A line fitted to one segment, and its residuals' statistics, with a value for each row."""

    size: Floats
    time: Floats
    level: Floats
    time_squares: Floats
    slope: Floats
    variance: Floats
    autocorrelation: Floats
    period: Floats
    volatility: Floats
    """The deviation of the steps from sample to sample, by their mean absolute deviation."""
    ends: Floats
    """The first and the last value."""


def describe(prepared: Prepared, positions: Integers) -> list[Description]:
    """Compare the segments on the two sides of each change."""
    if not len(positions):
        return []
    values = np.where(prepared.missing, np.nan, prepared.values)
    spans = [slice(*span) for span in pairwise([0, *positions.tolist(), prepared.length])]
    segments = [np.array(list(map(cut_back, values[:, span]))) for span in spans]
    fits = [_fit(one, prepared.elapsed[span]) for one, span in zip(segments, spans, strict=True)]
    descriptions = []
    for position, sides, (before, after), both in zip(
        positions, pairwise(spans), pairwise(fits), pairwise(segments), strict=True
    ):
        effects = _effects(before, after, prepared.elapsed[position])
        rows, evidence = _changed_rows(effects, before, after)
        measure = max(effects, key=lambda name: effects[name][rows[0]])
        # A change of one row's noise moves its correlations too, and is the plainer account.
        least = chance_gain(sides[1].stop - sides[0].start)
        if len(values) > 1 and (evidence < least or measure in ("level", "slope")):
            joint, pair, *numbers = correlation_change(*both)
            if joint > max(evidence, least / 2):
                descriptions.append(Description(np.array(pair), "correlation", *numbers))
                continue
        if measure in ("period", "autocorrelation"):
            numbers = [getattr(fit, measure)[rows[0]] for fit in (before, after)]
        else:
            numbers = [_natural(prepared, rows[0], side, position, measure) for side in sides]
        descriptions.append(Description(rows, measure, float(numbers[0]), float(numbers[1])))
    return descriptions


def _fit(values: Floats, elapsed: Floats, with_period: bool = True) -> _Fit:
    known = ~np.isnan(values)
    size = known.sum(axis=1).astype(float)

    def mean(terms: Floats) -> Floats:
        return np.asarray(terms.sum(axis=1, where=known) / np.maximum(size, 1))

    time, level = mean(known * elapsed), mean(values)
    offsets, rest = known * (elapsed - time[:, None]), np.where(known, values - level[:, None], 0)
    time_squares = (offsets**2).sum(axis=1) + 1e-9
    slope = (offsets * rest).sum(axis=1) / time_squares
    rest -= slope[:, None] * offsets
    variance = mean(rest**2)
    autocorrelation = (rest[:, 1:] * rest[:, :-1]).sum(axis=1) / (size * variance + 1e-12)
    rows = zip(rest, ~known, strict=True)
    period = np.array([_period(*row) if with_period else 0 for row in rows], float)
    present = [
        row[seen] if seen.any() else np.zeros(1) for row, seen in zip(values, known, strict=True)
    ]
    steps = [cut_back(np.diff(row, prepend=row[0])) for row in present]
    volatility = np.array([np.sqrt(np.pi / 2) * abs(row - row.mean()).mean() for row in steps])
    ends = np.array([row[[0, -1]] for row in present]).T
    return _Fit(
        size, time, level, time_squares, slope, variance, autocorrelation, period, volatility, ends
    )


def _period(values: Floats, missing: Booleans) -> float:
    """Return the period to a tenth of a sample, by the spectrum's peak near the whole number."""
    if not (whole := cycle_of(values, missing).period):
        return 0.0
    size = next_fast_len(8 * min(len(values), MOST_SAMPLED), real=True)
    sizes = abs(rfft(values[:MOST_SAMPLED], size))
    first, last = max(1, int(size / (whole + 1))), int(size / max(2, whole - 1))
    fine = size / (first + int(sizes[first : last + 1].argmax()))
    return round(fine, 1) if abs(fine - whole) < 1 else float(whole)


def _effects(before: _Fit, after: _Fit, moment: float) -> dict[Measure, Floats]:
    """Estimate, for each measure and row, the log-likelihood per sample that its change gains."""
    size = before.size + after.size + 1e-9
    pooled = (before.size * before.variance + after.size * after.variance) / size + 1e-4

    def gain(difference: Floats, variance: Floats) -> Floats:
        return np.asarray(np.log1p(difference**2 / (variance * size * pooled)))

    def log_ratio(first: Floats, second: Floats) -> Floats:
        """Return the log of two variances' arithmetic mean over their geometric mean."""
        share = before.size / size
        return np.asarray(
            np.log(share * first / second + 1 - share) - share * np.log(first / second)
        )

    # The jump between the two lines where they should meet, and the bend between them.
    counts = 1 / np.maximum(before.size, 1e-9) + 1 / np.maximum(after.size, 1e-9)
    old, new = (fit.level + fit.slope * (moment - fit.time) for fit in (before, after))
    reaches = ((moment - fit.time) ** 2 / fit.time_squares for fit in (before, after))
    jump = gain(new - old, counts + sum(reaches))
    bend = gain(after.slope - before.slope, 1 / before.time_squares + 1 / after.time_squares)
    step = gain(after.level - before.level, counts)
    is_sloped = (
        gain(before.slope, 1 / before.time_squares) + gain(after.slope, 1 / after.time_squares)
        > step / 4
    )
    # Few cycles measure a period roughly, and real ones waver by a few percent.
    margin = np.minimum(1 + before.period / 20, before.period * (0.03 + before.period * counts / 2))
    moved = np.abs(after.period - before.period) > margin
    # Discount the spread and autocorrelation of short segments, which are mostly chance.
    trust = (1 - 2 * counts).clip(0)
    effects: dict[Measure, Floats] = {
        "level": np.where(is_sloped, jump, step),
        "slope": bend,
        "spread": trust * log_ratio(before.variance + pooled / 20, after.variance + pooled / 20),
        "period": np.where(moved & (before.period * after.period > 0), 1.0, 0.0),
        "autocorrelation": trust
        * log_ratio(1.01 - before.autocorrelation, 1.01 - after.autocorrelation)
        / 2,
    }
    # Lines through a random walk differ by chance, so a clear change in its steps comes first.
    wild = np.maximum(before.volatility, after.volatility) ** 2 + 1e-12
    volatility = log_ratio(before.volatility**2 + wild / 20, after.volatility**2 + wild / 20)
    drift = (after.slope - before.slope) ** 2 / (wild * counts)
    least = np.maximum(chance_gain(size.max()), np.maximum(_leap(before, after), drift))
    is_volatility = _wanders(before, after) & (size * volatility > least)
    effects = {measure: effect * ~is_volatility for measure, effect in effects.items()}
    return effects | {"volatility": volatility * is_volatility}


def _wanders(before: _Fit, after: _Fit) -> Booleans:
    """Tell which rows move like a random walk on both sides."""
    is_smooth = np.minimum(before.autocorrelation, after.autocorrelation) > 0.9
    return np.asarray(is_smooth & (before.period + after.period == 0))


def _leap(before: _Fit, after: _Fit) -> Floats:
    """Return the square of the step across the change, in usual steps."""
    usual = np.maximum(before.volatility, after.volatility) ** 2 + 1e-12
    return np.asarray((after.ends[0] - before.ends[1]) ** 2 / usual)


def _changed_rows(
    effects: dict[Measure, Floats], before: _Fit, after: _Fit
) -> tuple[Integers, float]:
    """Return the significant rows with a twentieth of the most evidence or more, and that most."""
    size, wanders = before.size + after.size, _wanders(before, after)
    correlation = (before.autocorrelation + after.autocorrelation) / 2
    # A row that wanders holds few independent values, so its level must leap to count.
    is_of_values = wanders & (effects["volatility"] == 0)
    correlation = np.clip(correlation, 0, np.where(is_of_values, 1, 0.9))
    evidence = size * (1 - correlation) / (1 + correlation) * np.max(list(effects.values()), axis=0)
    evidence = np.maximum(evidence, wanders * _leap(before, after))
    order = np.argsort(-evidence, kind="stable")
    least = max(chance_gain(1 + size.max()), evidence.max() / 20)
    return order[: max(1, int((evidence > least).sum()))], float(evidence.max())


def _natural(prepared: Prepared, row: int, side: slice, position: int, measure: Measure) -> float:
    """Measure one side of a change in the user's units. A sloping level is that at the change."""
    values = prepared.natural[row, side]
    if np.isnan(values).all():
        return np.nan
    scale = power_of_two_scale(values[~np.isnan(values)])
    fit = _fit(cut_back(values / scale)[None], prepared.elapsed[side], with_period=False)
    if measure == "level":
        is_sloped = fit.slope**2 * fit.time_squares > (20 + fit.size / 4) * fit.variance
        is_sloped |= bool(prepared.treatments[prepared.sources[row]].law.curve)
        level = fit.level + is_sloped * fit.slope * (prepared.elapsed[position] - fit.time)
        # A line through a curve can end on the wrong side of zero.
        return float((level.clip(0) if np.nanmin(values) >= 0 else level)[0] * scale)
    return float(
        (np.sqrt(fit.variance) if measure == "spread" else getattr(fit, measure))[0] * scale
    )
