"""Maps work over items, in this process or on a Dask cluster. Results come back in order."""

import pickle
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kg.errors import UserError
from mlpipeline.progress import Progress, silent

# It is pickled for a cluster, so it should load models and large tables only when first called.
type Work[Item, Result] = Callable[[Item, Progress], Result]

# Results wait in memory for their turn, so only so many items are out for each worker's thread.
ITEMS_PER_THREAD = 3
CONNECT_SECONDS, POLL_SECONDS = 30, 1

_worker = threading.local()


@dataclass(frozen=True)
class Executor:
    scheduler: str = ""  # its address; without one, the work is done here

    def map[Item: Sized, Result](
        self, work: Work[Item, Result], items: Sequence[Item], folder: Path, progress: Progress
    ) -> Iterator[Result]:
        """A cluster's workers must see `folder`. Progress is counted in the items' lengths."""
        done, total = 0, sum(map(len, items))
        size = 0

        def within_item(part: int, whole: int) -> None:
            progress(done + size * part // max(whole, 1), total)

        if self.scheduler:
            results = _on_cluster(self.scheduler, work, items, folder, within_item)
        else:
            results = (work(item, within_item) for item in items)
        try:
            for item in items:
                size = len(item)
                progress(done, total)
                yield next(results)
                done += size
        finally:
            results.close()


def _connected(scheduler: str) -> Any:
    try:
        from distributed import Client

        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except ImportError as error:
        raise UserError("A Dask scheduler is set, so install the extra 'cluster'.") from error
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot reach the Dask scheduler at {scheduler}: {error}") from error


def _on_cluster(
    scheduler: str, work: Any, items: Sequence[Any], folder: Path, progress: Progress
) -> Any:
    """Workers write nothing, so Dask can give a lost worker's items to another."""
    from_here, waiting = deque(items), deque[Any]()
    shared = folder / f"work-{uuid.uuid4()}.pickle"
    with _connected(scheduler) as client:
        from distributed import KilledWorker

        shared.write_bytes(pickle.dumps(work))
        try:
            while from_here or waiting:
                room = ITEMS_PER_THREAD * max(sum(client.nthreads().values()), 1)
                while from_here and len(waiting) < room:
                    waiting.append(client.submit(_do, shared, from_here.popleft(), pure=False))
                try:
                    result = waiting[0].result(POLL_SECONDS)
                except TimeoutError:
                    progress(0, 0)  # This notices a cancellation.
                else:
                    waiting.popleft().release()
                    yield result
        except KilledWorker as error:
            raise UserError(
                "One shard killed several Dask workers. They may need more memory."
            ) from error
        finally:
            shared.unlink()


def _do(shared: Path, item: Any) -> Any:
    """On a worker, which keeps the latest work with all that it has loaded."""
    if getattr(_worker, "shared", None) != shared:
        if not shared.is_file():
            raise UserError(f"A Dask worker cannot see {shared.parent}. It needs shared storage.")
        _worker.work, _worker.shared = pickle.loads(shared.read_bytes()), shared
    return _worker.work(item, silent)
