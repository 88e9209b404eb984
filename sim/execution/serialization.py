"""Turns jobs into bytes for a cluster, and plays them on its workers."""

import io
import pickle
import threading
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sim.execution.code_version import code_version
from sim.execution.jobs import Chunk, Job, Need, OpenJob, perform

ENGINE = code_version()
_loading = threading.Lock()


class _Pickler(pickle.Pickler):
    """Writes a reference in place of each shared object, since those are sent apart, and only once."""

    def __init__(self, file: io.BytesIO, shared: Sequence[object]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.places = {id(each): place for place, each in enumerate(shared)}

    def persistent_id(self, value: object) -> int | None:
        return self.places.get(id(value))


def _dump(value: object, shared: Sequence[object]) -> bytes:
    _Pickler(file := io.BytesIO(), shared).dump(value)
    return file.getvalue()


def dump_shared(job: Job[Any]) -> bytes:
    return zlib.compress(_dump(tuple(job.shared), ()), 1)


def dump_job(job: Job[Any]) -> bytes:
    return _dump(job, job.shared)


@lru_cache(16)
def _shared(data: bytes) -> Sequence[object]:
    shared: Sequence[object] = pickle.loads(zlib.decompress(data))
    return shared


@lru_cache(64)
def _load_job(job: bytes, shared: bytes) -> OpenJob:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, place: int) -> object:
            return _shared(shared)[place]

    return OpenJob(Unpickler(io.BytesIO(job)).load())


def serve(engine: str, request: bytes, *shared: bytes) -> bytes | str:
    """Runs on a worker. Returns the pickled results, or the worker's own code version if that is not `engine`.

    Every release must keep this signature, so that workers of another version can say so.
    """
    if engine != ENGINE:
        return ENGINE
    needs: Sequence[Need]
    needs, dumped = pickle.loads(request)
    for need in needs:
        need()
    with _loading:
        chunks = [Chunk(_load_job(job, shared[place]), start, length) for job, place, start, length in dumped]
    return pickle.dumps(perform(chunks), pickle.HIGHEST_PROTOCOL)
