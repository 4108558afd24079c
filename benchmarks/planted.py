"""Compare answers with and without a rule, on real series in which something was planted.

A case takes the data folder and a random generator. It yields checks, each with its source's name.
A check runs a detector, and scores its answer from 0 to 1.
"""

import argparse
import warnings
from functools import wraps
from pathlib import Path

import numpy as np
from hosts import hosts
from measure import print_header, print_row

import undula

NOTICEABLE = 0.02


def in_hosts(length):
    """Make a case of a function that takes a host, its row numbers and a random generator."""

    def decorate(plant):
        @wraps(plant)
        def case(data, rng):
            for source, host in hosts(data, length):
                yield source, plant(host, np.arange(length), rng)

        return case

    return decorate


def compare(description, cases, switched_off):
    """Print a row for each case and each of the rules that it is listed with."""
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--only", nargs="*", help="the names of some cases")
    options = parser.parse_args()
    warnings.simplefilter("ignore", undula.Note)
    counts = "Series better, worse", "Sources better, worse"
    print_header("Rule", "Planted", "Series", "Score", "Without it", *counts)
    for case, rules in cases.items():
        if options.only and case.__name__ not in options.only:
            continue
        sources, checks = zip(*case(options.data, np.random.default_rng(0)), strict=True)
        kept = np.array([check() for check in checks], float)
        for rule in rules:
            with switched_off(rule):
                without = np.array([check() for check in checks], float)
            gains = kept - without
            by_source = np.array([gains[np.array(sources) == one].mean() for one in set(sources)])
            tallies = map(_better_and_worse, (gains, by_source))
            name = case.__name__.replace("_", " ")
            print_row(rule, name, len(checks), kept.mean(), without.mean(), *tallies)


def _better_and_worse(gains):
    return f"{np.sum(gains > NOTICEABLE)}, {np.sum(gains < -NOTICEABLE)}"
