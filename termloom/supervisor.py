"""Keeps one worker process alive for each job queue."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import call_command

from kg import jobs

CHECK_SECONDS = 1


@contextmanager
def workers() -> Iterator[None]:
    stop = threading.Event()
    keepers = [threading.Thread(target=_keep_alive, args=(name, stop)) for name in jobs.QUEUES]
    with jobs.announce_worker():
        for keeper in keepers:
            keeper.start()
        try:
            yield
        finally:
            stop.set()
            for keeper in keepers:
                keeper.join()


def _keep_alive(queue: str, stop: threading.Event) -> None:
    command = [sys.executable, "-P", "-m", "termloom", "worker", "--queue", queue]
    while not stop.is_set():
        # Leaving the block closes the pipe, which tells the worker to exit.
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
            while not stop.wait(CHECK_SECONDS) and worker.poll() is None:
                pass


def work(queue: str) -> None:
    """The body of a worker process. It ends with its supervisor, however that ends."""

    def exit_with_supervisor() -> None:
        while os.read(sys.stdin.fileno(), 1):
            pass
        os._exit(0)

    threading.Thread(target=exit_with_supervisor, daemon=True).start()
    training = queue == "models"
    if training and hasattr(os, "nice"):
        os.nice(10)  # Curators' clicks come before training.
    jobs.hand_out_again(queue)
    call_command(
        "db_worker",
        queue_name=queue,
        interval=0.5,
        startup_delay=False,
        max_tasks=1 if training else None,  # A fresh process gives the models' memory back.
        verbosity=0,
    )
