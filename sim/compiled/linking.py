"""Optimises the engine once, as a whole.

Left alone, numba optimises and emits every function together with all that it calls, so a deep call
tree is compiled many times over. Here inner functions only keep their code for the entry point to gather.
"""

from typing import Any

from llvmlite import binding
from numba.core import compiler
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys


class Piece(JITCodeLibrary):  # type: ignore[misc]
    """The unoptimised code of one inner function."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class Whole(JITCodeLibrary):  # type: ignore[misc]
    """An entry point with one private copy of every piece under it."""

    vectorise = False  # the engine's loops run a handful of times, so that would only add set-up

    def finalize(self) -> None:
        waiting: list[Any] = self._linking_libraries
        self._linking_libraries: list[Any] = []
        pieces: list[Piece] = []
        while waiting:
            library = waiting.pop()
            if not isinstance(library, Piece):
                self._linking_libraries.append(library)
            elif library not in pieces:
                pieces.append(library)
                waiting.extend(library._linking_libraries)
                self._final_module.link_in(library._final_module, preserve=True)
        for piece in pieces:
            self._final_module.get_function(piece.symbol).linkage = binding.Linkage.internal
        super().finalize()

    def _optimize_final_module(self) -> None:
        tuning = binding.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_unrolling = tuning.slp_vectorization = False
        tuning.loop_vectorization = tuning.loop_interleaving = self.vectorise
        for _ in range(2):
            builder = binding.create_pass_builder(self._codegen._tm, tuning)
            builder.getModulePassManager().run(self._final_module, builder)


class WholeCompiler(compiler.Compiler):  # type: ignore[misc]
    vectorise = False

    def __init__(self, typing: Any, target: Any, _: Any, *rest: Any) -> None:
        library = Whole(target.codegen(), "entry")
        library.vectorise = self.vectorise
        library.enable_object_caching()
        super().__init__(typing, target, library, *rest)


class VectorCompiler(WholeCompiler):
    vectorise = True


class QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads an entry point with numba's runtime alone. Its own cache first imports all that compiling needs."""

    def load_overload(self, signature: Any, target: Any) -> Any:
        rtsys.initialize(target)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target)


def compile_piece(function: Any, signature: Any, attributes: tuple[str, ...]) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
    flags.error_model = "numpy"
    typing, target = cpu_target.typing_context, cpu_target.target_context
    piece = Piece(target.codegen(), function.__name__)
    done = compiler.compile_extra(
        typing, target, function, signature.args, signature.return_type, flags, {}, library=piece
    )
    piece.symbol = done.fndesc.mangled_name
    for attribute in attributes:
        piece.get_function(piece.symbol).add_function_attribute(attribute)
    return done
