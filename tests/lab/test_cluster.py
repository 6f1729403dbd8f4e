import socket
import sys

import pytest

from dronesim import load_drone, load_track
from dronesim.garage.catalogue import shipped_parts
from dronesim.lab import cluster as dask_cluster
from dronesim.lab.blackbox.binary import decode
from dronesim.lab.cluster import run_job
from dronesim.lab.fit.twin import fit_twin
from dronesim.lab.sweep.ranking import sweep
from dronesim.lab.tune.search import tune_drone
from dronesim.lab.workers import Threads, open_workers
from dronesim.pilot.racing.skills import Skill
from dronesim.storage.errors import InputError
from tools.bench_tuner import BAD_TUNES, spoiled
from tools.cluster_rig import Saboteur, loopback_cluster
from tools.flown_logs import encode, freestyle, header_of


def test_a_real_cluster_gives_the_local_results_though_a_worker_is_killed_and_explains_its_end(tmp_path, monkeypatch):
    drone, track = load_drone("racer-5"), load_track("split-s")
    log = decode("flown", encode(freestyle(drone, 10), header_of(drone)))

    def results(workers):
        tuning = tune_drone(spoiled(*BAD_TUNES["mushy"]), workers, rounds=1)
        ranking = sweep(track, [*drone.kit, shipped_parts()["primer-5"]], workers, skill=Skill.CLUB, finalists=0)
        return tuning.after.tune, tuning.after.cost, ranking, fit_twin(log, "Twin", workers).drone

    with loopback_cluster(tmp_path) as rig:
        local = results(Threads())
        with open_workers(rig.address) as cluster:
            cluster._client.wait_for_workers(2, 120)
            saboteur = Saboteur(cluster, rig)
            assert results(saboteur) == local
            assert rig.workers[saboteur.killed].poll() is not None

            monkeypatch.setattr(dask_cluster, "code_stamp", lambda: "another")
            with pytest.raises(InputError, match="a worker runs another version"):
                list(cluster.map(abs, [1]))
            monkeypatch.setattr(dask_cluster, "PATIENCE", 0)
            for worker in rig.workers.values():
                worker.kill()
            with pytest.raises(InputError, match="no workers"):
                list(cluster.map(abs, [1]))
            rig.scheduler.kill()
            rig.scheduler.wait()
            with pytest.raises(InputError, match="connection to the scheduler was lost"):
                list(cluster.map(abs, [1]))


def test_a_job_runs_only_on_the_code_that_sent_it():
    assert run_job(dask_cluster.code_stamp(), abs, -2) == 2
    with pytest.raises(InputError, match="another version"):
        run_job("another", abs, -2)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(dask_cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match=f"{address}: no Dask scheduler"), open_workers(address):
            pass


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("", "not a scheduler's"),
        ("http://a:1", "not a scheduler's"),
        ("a:99999", "not a"),
        ("a:1", "uv sync --extra cluster"),
    ],
)
def test_a_bad_address_and_a_missing_dask_are_explained(address, cause, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=cause), open_workers(address):
        pass
