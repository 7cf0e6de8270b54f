"""Timing people at work. A person's `step` saves an item, fetches the next, and names the first."""

import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks import harness

ROUNDS, STEPS_PER_ROUND = 5, 20
TOGETHER_SECONDS = 10
PAUSE_SECONDS = 0.05


def _milliseconds(person):
    return 1000 * harness.timed(person.step)[0]


def in_turns(people):
    """They take turns, so that a busy moment on the machine slows them all."""
    times = {name: [] for name in people}
    for _ in range(ROUNDS):
        for name, person in people.items():
            times[name] += [_milliseconds(person) for _ in range(STEPS_PER_ROUND)]
    return {name: harness.percentiles(values) for name, values in times.items()}


def together(people):
    """All at once and without a pause. A step that fails is counted and tried again."""
    started, done, errors = time.perf_counter(), [], []

    def work(person):
        while time.perf_counter() - started < TOGETHER_SECONDS:
            try:
                done.append(harness.timed(person.step))
            except OSError as error:
                errors.append(error)

    with ThreadPoolExecutor(len(people)) as pool:
        list(pool.map(work, people))
    return harness.percentiles([1000 * seconds for seconds, _ in done]) | {
        "per_second": round(len(done) / (time.perf_counter() - started), 1),
        "done_twice": len(done) - len({item for _, item in done}),
        "errors": len(errors),
    }


def beside(person, action, *arguments):
    """One person works for as long as the action takes."""
    times = []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(harness.timed, action, *arguments)
        while not running.done():
            times.append(_milliseconds(person))
            time.sleep(PAUSE_SECONDS)
    seconds = round(running.result()[0], 1)
    return harness.percentiles(times) | {"longest_ms": round(max(times)), "seconds": seconds}
