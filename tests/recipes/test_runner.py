import signal
import subprocess
import sys
from pathlib import Path

import pytest

from picsense.errors import PicsenseError
from picsense.recipes.runner import Schedule, duration, run_steps
from picsense.recipes.steps import Steps


@pytest.fixture
def steps(tmp_path):
    return Steps(tmp_path / "results", tmp_path / "work")


def test_steps_run_side_by_side(steps, toys):
    one = steps.add(steps.results / "one", 1, toys.meet, "two.pid")
    two = steps.add(steps.results / "two", 1, toys.meet, "one.pid")
    both = steps.add(steps.results / "both", 1, toys.join, one, two)
    run_steps(steps, steps.plan(), 2)
    assert both.read_text() == "metmet"


def test_a_fault_stops_only_what_depends_on_it(steps, toys):
    broken = steps.add(steps.results / "broken", 9, toys.refuse)
    after = steps.add(steps.results / "after", 1, toys.join, broken)
    steps.add(steps.results / "later", 1, toys.join, after, broken)
    steps.add(steps.results / "apart", 1, toys.join, "fine")
    with pytest.raises(PicsenseError, match="could not make broken: line 3 is broken"):
        run_steps(steps, steps.plan(), 1)
    assert [step.name for step in steps.plan()] == ["broken", "after", "later"]


def test_a_bug_keeps_its_traceback_and_ends_the_other_steps(steps, toys):
    steps.add(steps.results / "endless", 9, toys.meet, "never")
    steps.add(steps.results / "bug", 1, toys.divide)
    with pytest.raises(ZeroDivisionError):
        run_steps(steps, steps.plan(), 2)


def test_a_killed_step_is_explained(steps, toys):
    steps.add(steps.results / "large", 1, toys.crash)
    with pytest.raises(PicsenseError, match="fewer --jobs"):
        run_steps(steps, steps.plan(), 1)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_leaves_no_process_and_resumes(tmp_path, toys, stop):
    def is_gone():
        status = Path(f"/proc/{pid.read_text()}/status")
        return not status.exists() or "zombie" in status.read_text()

    pid = tmp_path / "work" / "held.pid"
    with subprocess.Popen(
        [sys.executable, toys.__file__, tmp_path], stderr=subprocess.DEVNULL
    ) as run:
        toys.wait_for(lambda: pid.exists() and pid.read_text())
        assert not is_gone()
        run.send_signal(stop)
    toys.wait_for(is_gone)
    steps = toys.gated(tmp_path)
    assert [step.name for step in steps.plan()] == ["held", "last"]
    (tmp_path / "work" / "gate").touch()
    run_steps(steps, steps.plan(), 1)
    assert (tmp_path / "results" / "last").read_text() == "amet"


def test_the_longest_chain_goes_first_and_the_time_left_follows_the_pace(steps, toys, monkeypatch):
    now = [0.0]
    monkeypatch.setattr("picsense.recipes.runner.time.monotonic", lambda: now[0])
    for name in "abcd":
        steps.add(steps.results / name, 20, toys.join)
    start = steps.add(steps.results / "start", 10, toys.join)
    steps.add(steps.results / "end", 30, toys.join, start)
    assert Schedule(steps, steps.plan(), 8).left() == pytest.approx(40)
    schedule = Schedule(steps, steps.plan(), 2)
    assert schedule.left() == pytest.approx(60)
    first, second = schedule.start(), schedule.start()
    assert (first.name, second.name, schedule.start()) == ("start", "a", None)
    now[0] = 20 * 60  # Twice as slow as was thought.
    assert schedule.finish(first) == 20
    assert schedule.left() == pytest.approx((2 * 110 - 20) / 2, rel=0.15)
    assert schedule.start().name == "end"


def test_durations():
    assert list(map(duration, (0.2, 14.6, 59.8, 200))) == [
        "12 s",
        "15 min",
        "1 h 0 min",
        "3 h 20 min",
    ]
