"""A real Dask scheduler and its workers, each a process of its own, on loopback."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

from dronesim.lab.cluster import Cluster

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Rig:
    def __init__(self, folder, stack):
        self._folder, self._stack, self.workers = folder, stack, {}
        self._file = folder / "scheduler.json"
        self.scheduler = self._start("dask_scheduler", "--port", "0")
        for _ in range(2400):
            try:
                self.address = json.loads(self._file.read_text())["address"]
                return
            except (OSError, ValueError):
                time.sleep(0.05)
        raise TimeoutError("the scheduler did not start")

    def add_worker(self, name):
        options = "--no-nanny", "--nthreads", "1", "--memory-limit", "0", "--local-directory", str(self._folder)
        self.workers[name] = self._start("dask_worker", "--name", name, *options)

    def _start(self, program, *options):
        command = [sys.executable, "-m", f"distributed.cli.{program}", "--scheduler-file", str(self._file)]
        with (self._folder / "dask.log").open("ab") as log:
            process = self._stack.enter_context(subprocess.Popen([*command, *LOOPBACK, *options], stderr=log))
        self._stack.callback(process.kill)
        return process


@contextmanager
def loopback_cluster(folder, workers=2):
    with ExitStack() as stack:
        rig = Rig(folder, stack)
        for number in range(workers):
            rig.add_worker(f"worker-{number}")
        yield rig


class Saboteur(Cluster):
    """Once a first result is in, it kills a worker that has a job in hand."""

    def __init__(self, cluster, rig):
        super().__init__(cluster._client, rig.address)
        self._rig, self._begun, self.killed = rig, False, None

    def _result(self, future):
        while self._begun and not self.killed and not future.done():
            if busy := [address for address, held in self._client.processing().items() if held]:
                self.killed = self._client.scheduler_info()["workers"][busy[0]]["name"]
                self._rig.workers[self.killed].kill()
        self._begun = True
        return super()._result(future)
