"""The seasonal forecast, with lists and the standard library's median."""

import math
from statistics import median


def forecast(values, days, slots, floor, limits, cycles_kept=12, days_kept=7):
    """For days of fewer than 64 rows, of which the kernel uses all."""
    history, levels, level, n_shut = {}, [], 0.0, 0
    expected, counts = [math.nan] * len(values), [0] * len(values)
    for day in dict.fromkeys(days):
        rows = [row for row in range(len(values)) if days[row] == day]
        known = [row for row in rows if not math.isnan(values[row])]
        usual = {}
        for row in rows:
            if earlier := history.get(slots[row], [])[-cycles_kept:]:
                usual[row] = median(earlier)
                expected[row], counts[row] = level + usual[row], len(earlier)
        if known:
            n_shut = n_shut + 1 if all(values[row] <= floor for row in known) else 0
        offsets = [values[row] - usual[row] for row in known if row in usual]
        if n_shut > 2 or (offsets and abs(median(offsets) - level) > limits[rows[0]]):
            continue
        for row in known:
            history.setdefault(slots[row], []).append(values[row] - level)
        if offsets:
            levels.append(median(offsets))
            if len(levels) >= 3:
                level = median(levels[-days_kept:])
    return expected, counts
