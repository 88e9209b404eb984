"""Decorators for the functions that compiled code calls, and `EntryPoint`, which makes one callable from Python.

A decorated function stays a plain function in Python, where it works on the same memory.
"""

import hashlib
import sys
import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, Generic, TypeVar, cast

import numba
from numba.core import config, event
from numba.core.imputils import lower_builtin
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global

from sim.common.threads import Threads, outcome
from sim.jit.linking import EntryCompiler, QuickCache, VectorCompiler, compile_inner
from sim.jit.pointers import numba_type
from sim.jit.sources import source_digest

F = TypeVar("F", bound=Callable[..., Any])


def _signature(function: Callable[..., Any]) -> Any:
    hints = dict(function.__annotations__)
    return numba_type(hints.pop("return"))(*map(numba_type, hints.values()))


def _register(function: F, attributes: tuple[str, ...]) -> F:
    signature = cache(lambda: _signature(function))
    code = cache(lambda: compile_inner(function, signature(), attributes))

    class Call(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, args: Any, _: Any) -> Any:
            return self.context.resolve_overload(function, [signature()], args, {})

    def call(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return code().call(context, builder, args)

    infer_global(function, numba.types.Function(Call))
    lower_builtin(function, numba.types.VarArg(numba.types.Any))(call)
    return function


def compiled(function: F) -> F:
    """Compiles `function` into each entry point that calls it, with exactly its annotated types.

    It must not recurse.
    """
    return _register(function, ())


def inlined(function: F) -> F:
    """Like `compiled`, and the function is always inlined into its callers."""
    return _register(function, ("alwaysinline",))


def seldom(function: F) -> F:
    """Like `compiled`, for a function that rarely runs. It is never inlined, so the hot code stays small."""
    return _register(function, ("noinline", "cold"))


class _Announcer(event.Listener):  # type: ignore[misc]
    def __init__(self, dispatcher: Any, message: str) -> None:
        self.dispatcher, self.message = dispatcher, message

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] is self.dispatcher:
            print(self.message, file=sys.stderr, flush=True)

    def on_end(self, _: Any) -> None:
        pass


class EntryPoint(Generic[F]):
    """Makes `function` callable from Python. Call this to get it, compiled or loaded from the cache on first use.

    While it compiles, the user is told "Compiling `what`. This happens once, and takes `wait`."
    """

    def __init__(self, function: F, what: str, wait: str, vectorise: bool = False) -> None:
        self._lock, self._load = threading.Lock(), cache(lambda: _compile_entry(function, what, wait, vectorise))
        self._name = function.__module__, function.__name__
        _ENTRY_POINTS[self._name] = self

    def __call__(self) -> F:
        with self._lock:
            return self._load()

    def __reduce__(self) -> tuple[object, ...]:
        """It goes to a cluster's worker by name, and is compiled there."""
        return _entry_point_named, self._name


_ENTRY_POINTS: dict[tuple[str, str], EntryPoint[Any]] = {}


def _entry_point_named(module: str, function: str) -> EntryPoint[Any]:
    import_module(module)
    return _ENTRY_POINTS[module, function]


def _compile_entry(function: F, what: str, wait: str, vectorise: bool) -> F:
    if config.DISABLE_JIT:
        return function
    pipeline = VectorCompiler if vectorise else EntryCompiler
    # numba numbers the files of one name, and writes its index first, so a race or a kill can leave a key pointing to
    # another key's code. With the key in the name, whatever is found there is right.
    machine = cpu_target.target_context.codegen().magic_tuple()
    key = source_digest(function.__module__), bool(config.BOUNDSCHECK), machine, numba.__version__
    function.__qualname__ = f"{function.__name__}_{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}"
    dispatcher = numba.njit(nogil=True, error_model="numpy", pipeline_class=pipeline)(function)
    message = f"Compiling {what}. This happens once, and takes {wait}."
    try:
        dispatcher._cache = QuickCache(function)
    except RuntimeError:
        message = f"Compiling {what}. No cache folder is writable: set NUMBA_CACHE_DIR to compile only once."
    with event.install_listener("numba:compile", _Announcer(dispatcher, message)):
        outcome(Threads(1).submit(lambda: dispatcher.compile(_signature(function))))  # LLVM would not hear Ctrl-C
    dispatcher.disable_compile()
    return cast(F, dispatcher)
