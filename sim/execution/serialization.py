"""How jobs travel to a cluster's worker, and what it does with them. Dask sees only bytes."""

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
_unwrapping = threading.Lock()


class _Wrapper(pickle.Pickler):
    def __init__(self, file: io.BytesIO, shared: Sequence[object]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.places = {id(each): place for place, each in enumerate(shared)}

    def persistent_id(self, value: object) -> int | None:
        return self.places.get(id(value))


def _wrap(value: object, shared: Sequence[object]) -> bytes:
    _Wrapper(file := io.BytesIO(), shared).dump(value)
    return file.getvalue()


def wrap_shared(job: Job[Any]) -> bytes:
    return zlib.compress(_wrap(tuple(job.shared), ()), 1)


def wrap_job(job: Job[Any]) -> bytes:
    return _wrap(job, job.shared)


@lru_cache(16)
def _shared(parcel: bytes) -> Sequence[object]:
    shared: Sequence[object] = pickle.loads(zlib.decompress(parcel))
    return shared


@lru_cache(64)
def _desk(job: bytes, shared: bytes) -> OpenJob:
    class Unwrapper(pickle.Unpickler):
        def persistent_load(self, place: int) -> object:
            return _shared(shared)[place]

    return OpenJob(Unwrapper(io.BytesIO(job)).load())


def serve(engine: str, order: bytes, *shared: bytes) -> bytes | str:
    """The answers to an order, or else this worker's own engine. Every version must keep to that much."""
    if engine != ENGINE:
        return ENGINE
    needs: Sequence[Need]
    needs, wrapped = pickle.loads(order)
    for need in needs:
        need()
    with _unwrapping:
        pieces = [Chunk(_desk(job, shared[place]), start, length) for job, place, start, length in wrapped]
    return pickle.dumps(perform(pieces), pickle.HIGHEST_PROTOCOL)
