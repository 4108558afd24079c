import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import undula
from undula import InputError, Monitor
from undula.detect.stream.channel import CHANNEL
from undula.detect.stream.watch import watch


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def sine(rng, n, period, noise=0.3):
    return np.sin(np.cumsum(np.broadcast_to(2 * np.pi / period, n))) + rng.normal(0, noise, n)


def step(n, at):
    return 1.0 * (np.arange(n) >= at)


def starts(x, monitor=None):
    return [alarm.index for alarm in (monitor or Monitor()).update_many(x)]


def copied(monitor):
    return pickle.loads(pickle.dumps(monitor))


UNCHANGED = {
    "white": lambda rng, n: rng.normal(size=n),
    "t3": lambda rng, n: rng.standard_t(3, n),
    "AR(0.5)": lambda rng, n: lfilter([1], [1, -0.5], rng.normal(size=n)),
    "AR(0.9)": lambda rng, n: lfilter([1], [1, -0.9], rng.normal(size=n)),
    "sine": lambda rng, n: sine(rng, n, 200),
    "rounded": lambda rng, n: rng.normal(size=n).round(),
    "walk": lambda rng, n: rng.normal(size=n).cumsum(),
}


@pytest.mark.parametrize("name", UNCHANGED)
def test_false_alarms_keep_to_the_budget(name, rng):
    count = sum(len(starts(UNCHANGED[name](rng, 50_000))) for _ in range(10))
    assert 0.4 <= count / 50 <= 3


@pytest.mark.parametrize(("budget", "channels"), [(300, 1), (1000, 1), (2000, 8)])
def test_the_budget_is_for_all_channels_together(budget, channels, rng):
    count = len(starts(rng.normal(size=(40 * budget, channels)), Monitor(budget)))
    assert 0.4 <= count / 40 <= 2


@pytest.mark.parametrize(
    ("make", "kind", "longest"),
    [
        (lambda rng, after: rng.normal(after), "level", 30),
        (lambda rng, after: rng.normal(0, 1 + after), "spread", 20),
        (lambda rng, after: sine(rng, len(after), 30 - 10 * after), None, 25),
    ],
)
def test_changes_are_caught_soon(make, kind, longest, rng):
    runs = [Monitor().update_many(make(rng, step(1300, 1000))) for _ in range(200)]
    caught = [run[-1] for run in runs if run and run[-1].detected_at >= 1000]
    assert len(caught) >= 190
    assert np.median([alarm.detected_at for alarm in caught]) <= 1000 + longest
    assert np.median([abs(alarm.index - 1000) for alarm in caught]) <= longest / 2
    assert kind is None or np.mean([alarm.kind == kind for alarm in caught]) > 0.8


def test_many_changes_do_not_dull_it(rng):
    x = rng.normal(size=4000) + 3 * (np.arange(4000) // 200 % 2)
    found = starts(x)
    distances = np.abs(np.subtract.outer(found, range(200, 4000, 200)))
    assert (distances.min(axis=0) <= 15).all() and len(found) <= 19 + 2


def test_one_by_one_is_identical_to_any_batches_and_survives_restarts(rng, tmp_path):
    x = (
        np.column_stack([sine(rng, 3000, 50), rng.normal(size=3000)])
        + 3 * step(3000, 2000)[:, None]
    )
    x[rng.random(x.shape) < 0.02] = np.nan
    x[1500:1600, 1] = np.nan
    reference, x = np.split(x, [1000])
    single, whole, chunked = (Monitor().fit(reference) for _ in range(3))
    expected = [alarm for row in x if (alarm := single.update(row))]
    found = []
    for chunk in np.split(x, [1, 7, 510, 590, 1002]):
        found += chunked.update_many(chunk)
        undula.save(copied(chunked), tmp_path / "state")
        chunked = undula.load(tmp_path / "state")
    assert expected and found == expected == whole.update_many(x)
    assert single.state_.tobytes() == whole.state_.tobytes() == chunked.state_.tobytes()


def test_memory_stays_flat(rng):
    monitor = Monitor()
    monitor.update(0.0)
    size = len(pickle.dumps(monitor))
    monitor.update_many(rng.normal(size=100_000))
    assert len(pickle.dumps(monitor)) - size < 20 and size < 120_000


def test_alarms_name_the_channels_in_whatever_order_they_come(rng):
    frame = pd.DataFrame(rng.normal(size=(1600, 3)), columns=["amps", "flow", "heat"])
    frame.loc[1300:, ["flow", "heat"]] += 4
    monitor = Monitor().fit(frame[:1000])
    stream = frame[1000:][["heat", "amps", "flow"]]
    [alarm] = copied(monitor).update_many(stream)
    assert (alarm.index, set(alarm.channels)) == (300, {"flow", "heat"})
    assert list(filter(None, map(monitor.update, stream.to_dict("records")))) == [alarm]
    assert set(Monitor().update_many(frame.to_numpy()[1000:])[0].channels) == {1, 2}


def test_a_gap_leaves_no_trace(rng):
    monitor = Monitor()
    monitor.update_many(rng.normal(size=100))
    before = monitor.state_.tobytes()
    assert monitor.update(None) is monitor.update(np.nan) is None
    assert (monitor.state_.tobytes(), monitor.n_seen_) == (before, 102)


@pytest.mark.parametrize("length", [1, 10, 130])
def test_a_gap_in_a_cycle_is_no_change(length, rng):
    x = sine(rng, 1500, 40, noise=0.02) + step(1500, 1400)
    x[700 : 700 + length] = np.nan
    assert starts(x) == pytest.approx([1400], abs=2)


def test_a_step_during_a_long_gap_is_caught_and_drift_is_not(rng):
    def alarms_at_the_gap(x):
        x[1000 - rng.integers(20, 200) : 1000] = np.nan
        return any(1000 <= alarm.detected_at < 1030 for alarm in Monitor().update_many(x))

    steps = [sine(rng, 1100, 50, noise=0.1) + 8 * step(1100, 1000) for _ in range(20)]
    assert sum(map(alarms_at_the_gap, steps)) >= 18
    ramps = np.arange(1100) / 10 + rng.normal(size=(20, 1100))
    walks = rng.normal(size=(20, 1100)).cumsum(axis=1)
    assert sum(map(alarms_at_the_gap, [*ramps, *walks])) <= 2


def test_a_channel_may_report_less_often_than_the_rows_come(rng):
    x = np.full(30_000, np.nan)
    x[::30] = sine(rng, 1000, 40, noise=0.05) + step(1000, 800)
    assert starts(x) == pytest.approx([24_000], abs=60)


@pytest.mark.parametrize("at", [0, 4, 300])
@pytest.mark.parametrize("glitch", [-9999, 1e300])
def test_a_glitch_neither_alarms_nor_blinds(at, glitch, rng):
    x = rng.normal(size=700) + 2 * step(700, 500)
    x[at] = glitch
    assert starts(x) == pytest.approx([500], abs=5)


def test_a_sensor_that_sticks_or_comes_to_life_is_a_change(rng):
    x = rng.normal(size=900)
    x[300:600] = x[299]
    assert starts(x) == pytest.approx([300, 600], abs=10)
    assert starts(step(400, 200)) == pytest.approx([200], abs=3)


def test_fitted_on_a_long_cycle_it_keeps_its_budget_and_its_sight(rng):
    reference, x = np.split(sine(rng, 110_000, 500), [10_000])
    monitor = Monitor().fit(reference)
    assert len(starts(x, copied(monitor))) <= 20
    for at in (300, 640, 1111):
        found = starts(x[: at + 60] + 0.9 * step(at + 60, at), copied(monitor))
        assert found == pytest.approx([at], abs=10)


def test_the_stream_may_resume_anywhere_in_the_cycle_but_not_outside_it(rng):
    reference, x = np.split(sine(rng, 6000, 100, noise=0.1), [5000])
    monitor = Monitor().fit(reference)
    assert [starts(x[shift:][:300], copied(monitor)) for shift in (25, 50, 75)] == [[], [], []]
    assert starts(x[:300] + 5, monitor) == [0]


def test_a_reference_teaches_what_to_ignore_but_a_collapse_still_alarms(rng):
    volatility = np.exp(lfilter([1], [1, -0.99], rng.normal(0, 0.05, 60_000)))
    reference, x = np.split(rng.normal(0, volatility), [20_000])
    monitor = Monitor().fit(reference)
    assert len(starts(x, copied(monitor))) <= 8
    monitor.state_["least_allowance"] = monitor.state_["allowance"] = 50
    assert starts(x[:600] - 500 * step(600, 500), monitor) == pytest.approx([500], abs=3)


@pytest.mark.parametrize("value", [np.inf, "high", [1.0, 2.0], [[1.0]], []])
def test_a_bad_sample_is_refused_and_loses_nothing(value):
    monitor = Monitor()
    monitor.update(1.0)
    before = pickle.dumps(monitor)
    with pytest.raises(InputError):
        monitor.update(value)
    assert pickle.dumps(monitor) == before


@pytest.mark.parametrize(
    "settings", [{"false_alarm_every": 5}, {"false_alarm_every": np.nan}, {"max_order": 33}]
)
def test_bad_settings_are_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        Monitor(**settings)


def test_a_short_reference_is_refused(rng):
    with pytest.raises(InputError, match="at least 100"):
        Monitor().fit(rng.normal(size=99))


def test_a_state_that_would_index_out_of_bounds_is_refused(tmp_path):
    monitor = Monitor()
    monitor.update(1.0)
    monitor.state_["filled"] = 10**6
    undula.save(monitor, tmp_path / "state")
    with pytest.raises(InputError, match="damaged"):
        undula.load(tmp_path / "state")


@pytest.mark.parametrize("field", CHANNEL.names)
def test_a_scrambled_field_is_refused_or_spoils_no_other_channel(field, rng):
    x = np.sin(np.arange(1500) / 5)[:, None] + rng.normal(0, 0.1, (1500, 3))
    x[900::50] = np.nan
    monitor = Monitor()
    monitor.update_many(x[:900])
    state = monitor.state_
    state[field][1:2] = np.frombuffer(
        rng.bytes(CHANNEL[field].itemsize), CHANNEL[field].base
    ).reshape(CHANNEL[field].shape)
    try:
        monitor.check_state()
    except ValueError:
        assert field in ("age", "filled", "week", "treatment")
        return
    neighbours = state[[0, 2]].tobytes()
    rows = np.where([False, True, False], x[900:], np.nan)
    watch(state, rows, 900, np.inf, 32)
    assert state[[0, 2]].tobytes() == neighbours


def test_an_absent_key_or_a_bare_none_is_a_gap():
    rows = np.random.default_rng(0).normal(size=(50, 2))
    rows[20, 0] = rows[30] = np.nan
    samples = [{"a": a, "b": b} for a, b in rows]
    full, sparse = Monitor(), Monitor()
    for row, sample in enumerate(samples):
        full.update(sample)
        sparse.update({20: {"b": sample["b"]}, 30: None}.get(row, sample))
    assert sparse.state_.tobytes() == full.state_.tobytes()
