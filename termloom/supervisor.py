"""Keeps one worker process alive for each job queue."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import call_command

from kg import jobs

CHECK_SECONDS = 1
POLL_SECONDS = 0.05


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
        # Its own group keeps Ctrl+C from it. In a session of its own, Linux would ignore its nice.
        with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as worker:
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
    if training:
        jobs.give_way()
    jobs.hand_out_again(queue)
    while True:
        # The library's own waiting takes the write lock for each look.
        while not jobs.is_waiting(queue):
            time.sleep(POLL_SECONDS)
        call_command(
            "db_worker", queue_name=queue, batch=True, startup_delay=False, max_tasks=1, verbosity=0
        )
        if training:
            return  # A fresh process gives the models' memory back.
