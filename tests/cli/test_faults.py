"""What a command says when it meets an error that it did not expect."""

import errno
import sys
import tempfile
import threading

import pytest

from dronesim.cli import main
from dronesim.storage import faults


@pytest.fixture
def fail(monkeypatch, capsys):
    """The exit code and the message of a command that raises this."""
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)

    def run(error):
        def command(**_):
            raise error

        monkeypatch.setattr(main, "app", command)
        with pytest.raises(SystemExit) as end:
            main.main()
        return end.value.code, capsys.readouterr().err

    return run


def test_the_traceback_goes_to_a_log_that_one_line_names(fail, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["dronesim", "join", "--password", "hunter2"])
    code, message = fail(RuntimeError("half a character \ud800\nand a second line"))

    (log,) = faults.log_folder().iterdir()
    assert (code, message.count("\n")) == (3, 1)
    assert str(log) in message
    assert "in command" in log.read_text("utf-8")
    assert "hunter2" not in log.read_text("utf-8")


def test_an_error_in_a_thread_is_logged_too(fail, capsys):
    fail(SystemExit(0))
    thread = threading.Thread(target=lambda: 1 / 0, name="listen-server")
    thread.start()
    thread.join()

    (log,) = faults.log_folder().iterdir()
    assert str(log) in capsys.readouterr().err
    assert "thread: listen-server" in log.read_text("utf-8")


def test_a_full_disk_is_not_called_a_fault_in_the_program(fail):
    error = OSError(errno.ENOSPC, "No space left on device", "a.csv")
    assert fail(error) == (2, "dronesim: a.csv: cannot be written: No space left on device\n")
    assert not faults.log_folder().exists()


def test_the_log_goes_elsewhere_if_it_must_and_failing_that_the_message_says_where(fail, home, tmp_path, monkeypatch):
    home.touch()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert str(tmp_path / "dronesim-error-") in fail(KeyError("a"))[1]
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    assert "test_faults.py:" in fail(KeyError("a"))[1]


def test_only_the_newest_logs_are_kept(fail):
    faults.log_folder().mkdir(parents=True)
    for number in range(30):
        (faults.log_folder() / f"dronesim-error-20000101-0000{number:02}-0000.log").touch()
    _, message = fail(KeyError("a"))

    kept = sorted(log.name for log in faults.log_folder().iterdir())
    assert (len(kept), kept[0]) == (faults.KEPT_LOGS, "dronesim-error-20000101-000011-0000.log")
    assert kept[-1] in message
