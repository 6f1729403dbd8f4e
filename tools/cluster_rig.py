"""A real Dask scheduler and its workers, each a process of its own, on loopback."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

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


class Saboteur:
    """Workers that kill one of the rig's processes, once, while it has a job in hand."""

    def __init__(self, cluster, rig):
        self._cluster, self._rig, self.killed = cluster, rig, None

    def map(self, function, jobs):
        client = self._cluster._client
        for result in self._cluster.map(function, jobs):
            if not self.killed and (busy := [address for address, held in client.processing().items() if held]):
                self.killed = client.scheduler_info(n_workers=-1)["workers"][busy[0]]["name"]
                self._rig.workers[self.killed].kill()
            yield result
