"""Switch off each rule of the anomaly detector in turn, to see what it is worth.

python benchmarks/anomaly_rules.py DATA [--only RULE ...] [--longest 12000]

Real series count through the mean over their sources. Simulated faults and clean series cover
what the benchmark lacks.
"""

import argparse
from collections import defaultdict
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from anomalies import judged
from clean_series import FAMILIES
from detection_data import tsb_ad
from measure import print_header, print_row

import undula
from undula.detect.anomalies import (
    against_itself,
    against_reference,
    events,
    evidence,
    excursions,
    gather,
    history,
    rows,
    scores,
    series,
    spikes,
    stretches,
)
from undula.detect.preparation import counters, proportion
from undula.detect.seasons import expectation, recurrence, units

CURVES = ("statistics", "values", "shape", "local shape")


def without_curve(name, curves=stretches._curves):
    """Leave out one of the four distances."""

    def replaced(*arguments):
        found = curves(*arguments)
        return [one for at, one in enumerate(found) if len(found) == 1 or CURVES[at] != name]

    return patch.object(stretches, "_curves", replaced)


def nothing(row):
    return np.zeros(len(row.values))


def no_spikes(row, spike_scores=against_itself.spike_scores):
    return spike_scores(row)._replace(scores=nothing(row))


RULES = {
    "none": nullcontext(),
    **{name: without_curve(name) for name in CURVES},
    "clean centres": patch.object(stretches, "CLEAN_SHARE", 1.0),
    "spikes": patch.object(against_itself, "spike_scores", no_spikes),
    "edges": patch.object(spikes, "_stands_out", lambda values, _: np.isfinite(values)),
    "repeats": patch.object(
        against_itself, "repeats", lambda row, _: (nothing(row) > 0, nothing(row))
    ),
    "mending": patch.object(against_itself, "_mended", lambda trace, _: trace.values),
    "bursts": patch.object(against_itself, "with_bursts", lambda scores: (scores, scores > 1)),
    "stuck": patch.object(against_itself, "stuck_scores", nothing),
    "excursions": patch.object(against_itself, "excursion_scores", nothing),
    "excursions of spread": patch.object(excursions, "_of_spread", lambda *_: ()),
    "long cycles": patch.object(against_itself, "long_cycle_scores", lambda *_: []),
    "linear noise": patch.object(against_itself, "linear_noise", lambda values: None),
    "drift": patch.object(against_itself, "drift_of", nothing),
    "joining": patch.object(evidence, "_join_pieces", lambda *_: None),
    "laws of noise": patch.object(proportion, "_power", lambda *_: 0.0),
    "smallest step": patch.object(rows, "LEAST_MOVES", np.inf),
    "switches": patch.object(scores, "_is_switch", lambda values: False),
    "commands": patch.object(scores, "_commands", lambda *_: []),
    "relations": patch.object(gather, "residuals", lambda *_: ()),
}
# What these do shows in none of the columns here, so only planted_anomalies.py measures them.
OTHER_RULES = {
    "blame": patch.object(events, "_highest_as_target", lambda *_: 0.0),
    "dropouts": patch.object(counters, "_unknown_gains", counters.is_reset),
    "healthy part": patch.object(against_reference, "_healthy_part_is_odd", lambda *_: False),
    "shared drift": patch.object(against_reference, "_less_shared_drift", lambda *both: both),
    "in phase": patch.object(history, "in_phase", lambda past, new: past),
    "habits": patch.object(series, "is_habit", lambda *_: False),
    "last place": patch.object(units, "_last_place", lambda known: 0.0),
    "far days": patch.object(expectation, "_FAR", np.inf),
    "days of the month": patch.object(recurrence, "_monthly", lambda errors, *_: 0.0),
    "trends": patch.object(expectation, "trends", lambda *_: ()),
}


def planted(rng, fault):
    """Return 2,000 samples that are odd from 800, and where that ends."""
    x, noise = rng.normal(size=(2, 2000))
    end = {"long stay": 1400, "spike": 801}.get(fault, 900)
    inside = (np.arange(2000) >= 800) & (np.arange(2000) < end)
    return {
        "spike": x + 10 * inside,
        "long stay": x + 2 * inside,
        "burst": x * (1 + 5 * inside),
        "stuck": x * ~inside,
        "tall pulse": (np.arange(2000) % 100 < 5) * (1 + inside / 2),
        "relation": np.c_[x, np.where(inside, -x, x) + noise / 10],
        "chatter": np.c_[x, np.cumsum(inside | (rng.random(2000) < 0.02)) % 2],
    }[fault], end


def simulated():
    """Return the share of faults that give one event on them, and of clean series with any."""
    rng, find = np.random.default_rng(0), partial(undula.find_anomalies, n_jobs=1)
    hits = []
    for fault in ("spike", "long stay", "burst", "stuck", "tall pulse", "relation", "chatter") * 5:
        x, end = planted(rng, fault)
        hits.append([event.start < end and event.end > 800 for event in find(x)] == [True])
    clean = [family for name, family in FAMILIES.items() if name != "Student t3"]
    clean += [lambda rng, n: rng.poisson(0.05, n), lambda rng, n: rng.poisson(0.02, n).cumsum() % 2]
    clean += [lambda rng, n: rng.normal(np.arange(n) % rng.uniform(5, 40) < 2, 0.02)]
    return np.mean(hits), np.mean([bool(find(family(rng, 2000))) for family in clean * 5])


def mean_of_sources(files):
    sources = defaultdict(list)
    for source, file in files:
        sources[source].append(judged(file)[:2])
    return np.mean([np.mean(own, axis=0) for own in sources.values()], axis=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds anomaly/")
    parser.add_argument("--only", nargs="*", choices=RULES, default=RULES)
    parser.add_argument("--longest", type=int, default=12_000, help="leave out larger files")
    options = parser.parse_args()
    one, several = (
        [
            (source, file)
            for source, file in tsb_ad(options.data, kind)
            if (file["values"].std(axis=0) > 0.0).sum() * len(file["values"]) <= limit
        ]
        for kind, limit in (("U", options.longest), ("M", 7 * options.longest))
    )
    print(f"{len(one)} files of one channel, and {len(several)} of several.\n")
    measures = [f"{kind}: {name}" for kind in ("One", "Several") for name in ("VUS-PR", "F1")]
    print_header("Without", *measures, "Faults found", "Clean with an event")
    for name in options.only:
        with RULES[name]:
            print_row(name, *mean_of_sources(one), *mean_of_sources(several), *simulated())
