"""`dronesim serve` and `dronesim join --bot`, as processes."""

import json
import logging
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from dronesim.course.track import TRACK_FORMAT
from dronesim.net import log
from dronesim.storage.document import write_document
from dronesim.storage.errors import InputError
from tools.network_rig import DASH


def test_four_bots_and_a_dedicated_server_race_and_print_the_same_results(tmp_path):
    def launch(*arguments):
        command = [sys.executable, "-m", "dronesim", *map(str, arguments), "--json"]
        process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, cwd=tmp_path))
        stack.callback(process.kill)
        return process

    write_document(tmp_path / "dash.toml", DASH, TRACK_FORMAT)
    with ExitStack() as stack:
        patient = ("--lag-window", 5, "--load-timeout", 200)  # With a machine that is busy.
        server = launch("serve", "--port", 0, "--results", "results", "--log-file", "server.log", *patient)
        address = "{host}:{port}".format(**json.loads(server.stdout.readline()))
        orders = ("--bot", "--room", "Club", "--wait-for", 4, "--track", "dash.toml")
        bots = [launch("join", address, "--name", name, *orders) for name in "ABCD"]
        printed = [bot.communicate(timeout=400)[0] for bot in bots]
        assert [bot.returncode for bot in bots] == [0] * 4
        for _ in range(1200):  # The replay is filed last.
            if any(tmp_path.glob("results/*.dsreplay")):
                break
            time.sleep(0.1)
        server.terminate()
        server.wait(timeout=120)
    assert address.startswith("127.0.0.1:")
    assert len(set(printed)) == 1
    results = json.loads(printed[0])["results"]
    assert sorted(row["name"] for row in results) == list("ABCD")
    assert [row["rank"] for row in results] == [1, 2, 3, 4]
    times = [row["time"] for row in results]
    assert times == sorted(times)
    assert times[0] > 1
    assert json.loads(next(tmp_path.glob("results/*.json")).read_bytes())["results"] == results
    assert "info    lobby     Room 'Club': A joins" in (tmp_path / "server.log").read_text()


def test_each_category_has_its_level_and_a_nickname_cannot_forge_a_line(tmp_path):
    handler = log.start_logging("error, Lobby=info,race=off", tmp_path / "log")
    try:
        log.lobby.info("%s joins", "Eve\nerror")
        log.lobby.debug("hidden"), log.race.error("hidden"), log.inputs.warning("hidden")
        log.transport.error("shown")
    finally:
        logging.getLogger("dronesim.net").removeHandler(handler)
        handler.close()
    lines = [line.split()[2:] for line in (tmp_path / "log").read_text().splitlines()]
    assert lines == [["info", "lobby", "Eve?error", "joins"], ["error", "transport", "shown"]]
    with pytest.raises(InputError, match="did you mean 'lobby'"):
        log.start_logging("loby=info")
