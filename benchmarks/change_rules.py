"""What each rule of `find_changes` is worth: switch it off, and measure every source again.

python benchmarks/change_rules.py DATA
python benchmarks/change_rules.py DATA --only parts placing
"""

import argparse
import pickle
import warnings
from contextlib import ExitStack, contextmanager
from functools import partial
from hashlib import sha256
from pathlib import Path
from unittest.mock import patch

import numpy as np
from change_series import ONE_CHANGE, SOURCES, UNCHANGED, alternating, shuffled_price, uneven_levels
from detection_data import stock_returns
from measure import print_header, print_row

import undula
from undula.convert import as_one_series
from undula.detect import cycle
from undula.detect.changes import (
    kinds,
    noise,
    normality,
    pattern,
    rows,
    search,
    shocks,
    steps,
    tones,
    trend,
    views,
)
from undula.detect.preparation import counters, holds, prepare, proportion, treatment
from undula.detect.seasons import adjustment


def together(rows, kind, by_cycle=search._by_cycle):
    return by_cycle(rows, "pattern")


def same(first, *rest):
    return first


def nothing(*arguments):
    return None


def never(*arguments):
    return False


def on_samples(values, starts, *sizes, block_means=views.block_means):
    return block_means(values, np.floor(starts), *sizes)


def moves(values):
    return np.diff(values, prepend=values[0])


def never_calm(*arguments):
    return noise.noise_changes(*arguments)._replace(is_calm=False)


def open_places(values, positions, places=normality._places):
    return places(positions.astype(float), positions)


def no_root(*arguments, power=proportion._power):
    return float(power(*arguments) == 1)


def spreads_of_all(residuals, profile, is_early, spreads=adjustment._spreads):
    return spreads(residuals, profile, np.ones_like(is_early))


def weights(**changed):
    return [(views, "_VIEW_WEIGHTS", views._VIEW_WEIGHTS | changed)]


# Each rule, with the names that are replaced to switch it off.
RULES = {
    "none": [],
    "parts": [(pattern, "_seen_in_parts", lambda *arguments: [])],
    "placing": [(pattern, "sharpest_place", lambda rows, first, rough, last: rough)],
    "drift-null": [(views, "_DRIFT", 0.0)],
    "view-weights": [(pattern, "_most_gained", lambda gains, penalty: np.zeros(len(gains)))],
    "values-view": weights(values=0),
    "statistics-view": weights(statistics=0),
    "added-noise": [(views, "RESOLUTION", 1e-6)],
    "between-samples": [(views, "block_means", on_samples)],
    "forecast-errors": [(views, "forecast_errors", moves)],
    "two-cycles": [(cycle, "_LONGEST_CYCLE", 0)],
    "slipping-cycle": [(kinds, "only_repeats", never)],
    "tones": [(tones, "_less_steady_tones", nothing)],
    "linear-noise": [(kinds, "with_normal_shocks", shocks.Tamed)],
    "heavy-shocks": [(shocks, "_excess", nothing)],
    "lone-shocks": [(shocks, "_is_heavy", lambda sizes: True)],
    "forgotten-shocks": [(shocks, "_suit_ranks", never)],
    "undone-shocks": [(shocks, "_are_undone", never)],
    "end-of-tail": [(shocks, "end_of_tail", np.max)],
    "pairs": [(noise, "least_steady_pair", nothing)],
    "steady-slope": [(kinds, "without_drift", same)],
    "unrounding": [(rows, "_unrounded", same)],
    "glitches": [(rows, "cut_back", same)],
    "exact-rows": [(rows, "_is_exact", never)],
    "trend": [(kinds, "wanders", never)],
    "calm": [(kinds, "noise_changes", never_calm)],
    "trend-spikes": [(trend, "_without_spikes", trend.standardised)],
    "large-steps": [(kinds, "with_large_steps", same)],
    "noise": [(kinds, "noise_changes", lambda *arguments: noise.Tested(noise.NOTHING, False))],
    "glaring": [(kinds, "_glaring", lambda *arguments: noise.NOTHING)],
    "waveform": [(kinds, "cuts_waveform", never)],
    "recurring-steps": [(noise, "_recurring_steps", lambda *arguments: noise.NOTHING)],
    "smooth-curve": [(noise, "_cost_of_curve", lambda cost: np.inf)],
    "start-weight": [(normality, "start_weight", lambda values: 1.0)],
    "ranks": [(normality, "normal_scores", trend.standardised)],
    "dispersion": [(noise, "_dispersion", lambda *arguments: 1.0)],
    "redundancy": [(noise, "redundancy", lambda values: 1.0)],
    "closed-gaps": [(normality, "_places", open_places)],
    "stopping-cycle": [(trend, "_share_running", lambda *arguments: 1.0)],
    "laws": [(proportion, "_power", lambda *arguments: 0.0)],
    "roots": [(proportion, "_power", no_root)],
    "compound-growth": [(treatment.growth, "is_compound", never)],
    "cycles-apart": [(search, "_by_cycle", together)],
    "lone-leap": [(steps, "_lone_leap", nothing)],
    "one-unit-moves": [(holds, "_move_by_one_unit", never)],
    "cut-back": [(counters, "_is_cut_back", never)],
    "early-spreads": [(adjustment, "_spreads", spreads_of_all)],
}
# With any other rule off, a search of pattern answers as before, and that takes most of the time.
OF_PATTERN = "parts", "placing", "drift-null", "values-view", "statistics-view", "added-noise"
OF_PATTERN += "view-weights", "between-samples", "forecast-errors"
LONGEST = 100_000  # Only the ECGs are longer, and are cut to this.
ANSWERS = {}


def remembered(function, *arguments):
    key = function, sha256(pickle.dumps(arguments)).digest()
    if key not in ANSWERS:
        ANSWERS[key] = function(*arguments)
    return ANSWERS[key]


def case(values, truth):
    values = values[:LONGEST]
    marked = [[index for index in marks if index < len(values)] for marks in truth]
    return as_one_series(values), marked


def planted(rng, values):
    """Yield a real series with a brief, large shift, and with a step beside two glitches."""
    values = np.ravel(values)[:2500]
    at, since = len(values) // 2, np.arange(len(values)) - len(values) // 2
    yield case(values + 15 * values.std() * (since >= 0) * (since < 120), [[at]])
    glitches = 3000 * (rng.permutation(len(values)) < 2)
    yield case(values + values.std() * (3 * (since >= 0) + glitches), [[at]])


def columns(data, quick):
    """Return for each column its measure, and its series with their true changes."""
    rng, runs, every = np.random.default_rng(0), *((2, 15) if quick else (12, 1))
    lengths, halves = np.geomspace(10, 1500, runs), np.geomspace(5, 50, 3 * runs).astype(int)
    real = {
        name: (undula.change_covering, [case(*one[1:]) for one in list(load(data))[::every]])
        for name, load in SOURCES.items()
    }
    recurring = [case(alternating(rng, 300), [range(300, 6000, 300)])]
    recurring += [case(*uneven_levels(rng, 150)) for _ in range(runs // 4)]
    unchanged = [case(make(rng, int(n)), [[]]) for make in UNCHANGED.values() for n in lengths]
    single = [case(make(rng), [[500]]) for make in ONE_CHANGE.values() for _ in range(runs // 2)]
    short = [case(rng.normal(np.repeat([0, 4], half)), [[half]]) for half in halves]
    hosts = [values for _, values, _ in SOURCES["TSSB"](data)][:: 4 * every]
    returns = stock_returns(data)
    prices = [case(shuffled_price(rng, returns, n), [[]]) for n in (300, 1000) * 4 * runs]
    gapped = [
        case(np.where(rng.random(values.shape) < 0.2, np.nan, values), truth)
        for _, values, truth in [*SOURCES["TCPD"](data)][::every] * 4
    ]
    return real | {
        "TCPD with gaps": (undula.change_covering, gapped),
        "Planted": (is_among, [one for values in hosts for one in planted(rng, values)]),
        "Recurring": (undula.change_covering, recurring),
        "False": (has_any, unchanged),
        "False in prices": (has_any, prices),
        "One change": (is_placed, single),
        "Short step": (is_placed, short),
    }


def has_any(truth, found, length):
    return len(found) > 0


def is_placed(truth, found, length):
    return len(found) == 1 and abs(found[0] - truth[0][0]) <= max(1, 0.03 * length)


def is_among(truth, found, length):
    return (abs(found - truth[0][0]) <= 10).any()


def mean_score(measure, cases):
    prepared = ((prepare(data), truth) for data, truth in cases)
    scores = [measure(truth, search.search(one).positions, one.length) for one, truth in prepared]
    return float(np.mean(scores))


@contextmanager
def switched_off(rule):
    kept = [(tones, "cycle_of")] + [(kinds, "pattern_changes")] * (rule not in OF_PATTERN)
    savings = [(home, name, partial(remembered, getattr(home, name))) for home, name in kept]
    with ExitStack() as stack:
        for replacement in savings + RULES[rule]:
            stack.enter_context(patch.object(*replacement))
        yield


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds changepoint/")
    parser.add_argument("--only", nargs="*", choices=RULES, default=RULES)
    parser.add_argument("--quick", action="store_true", help="a small sample, to try the script")
    options = parser.parse_args()
    warnings.simplefilter("ignore", undula.Note)
    measured = columns(options.data, options.quick)
    print_header("Switched off", *measured)
    for rule in options.only:
        with switched_off(rule):
            print_row(rule, *(mean_score(*column) for column in measured.values()))
