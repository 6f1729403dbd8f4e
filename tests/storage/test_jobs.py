import sys
import threading
from concurrent.futures import CancelledError

import pytest

from dronesim.storage.jobs import SWITCH_INTERVAL, AtOnce, Job, job_queue


def until_told(started, release):
    def work(job):
        job.report(0.25, "waiting")
        started.set()
        while not release.wait(0.005):
            job.report(0.25)
        return "made"

    return work


def test_a_job_shows_its_progress_gives_way_and_ends_with_its_result():
    started, release, usual = threading.Event(), threading.Event(), sys.getswitchinterval()
    job = Job("test", until_told(started, release))
    assert started.wait(30)
    assert (job.share, job.doing, job.done) == (0.25, "waiting", False)
    assert sys.getswitchinterval() == pytest.approx(SWITCH_INTERVAL, rel=0.01)
    release.set()
    assert (job.result(), job.error, job.wait(30)) == ("made", None, True)
    assert sys.getswitchinterval() == pytest.approx(usual)


def test_an_error_is_kept_for_whoever_asks():
    job = Job("test", lambda _: 1 / 0, AtOnce())
    assert (job.done, type(job.error)) == (True, ZeroDivisionError)
    with pytest.raises(ZeroDivisionError):
        job.result()


def test_cancelling_ends_a_running_job_and_spares_a_queued_one_its_turn():
    started, ran = threading.Event(), []
    with job_queue("test") as queue:
        first, second = Job("first", until_told(started, threading.Event()), queue), Job("second", ran.append, queue)
        assert started.wait(30)
        second.cancel(ran.append)
        first.cancel(ran.append)
    assert (first.done, first.error, second.done, ran) == (True, None, True, [])
    with pytest.raises(CancelledError):
        first.result()


def test_what_a_job_made_too_late_is_disposed_of():
    disposed = []
    Job("test", lambda _: "made", AtOnce()).cancel(disposed.append)
    assert disposed == ["made"]
