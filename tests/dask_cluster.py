"""A real Dask scheduler with worker processes, on loopback."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from distributed import Client

from tests.installation import free_port


@contextmanager
def dask_cluster(folder, workers=2):
    """Yields its address, a client, and the workers' processes by name."""
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:

        def start(*arguments):
            process = stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard",
                     "--dashboard-address=127.0.0.1:0"],
                    cwd=Path(__file__).parents[1],
                    env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)},
                    stderr=subprocess.DEVNULL,
                )
            )  # fmt: skip
            stack.callback(process.kill)
            return process

        start("scheduler", f"--port={port}")
        options = "--nthreads=1", "--no-nanny", "--memory-limit=0"
        processes = {
            name: start("worker", address, f"--name={name}", *options)
            for name in (f"worker-{n}" for n in range(workers))
        }
        client = stack.enter_context(Client(address, timeout=120, set_as_default=False))
        client.wait_for_workers(workers, timeout=120)
        yield address, client, processes
