"""Links an entry point with all the functions that it calls, and optimises them once.

By default numba optimises each function together with everything that it calls, so a deep call tree is compiled many
times over. Here inner functions are left unoptimised until an entry point gathers them. This uses parts of numba that
are not a stable interface, which is why its version is pinned.
"""

import sys
from contextlib import suppress
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, compiler, config
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys


class FunctionCode(JITCodeLibrary):  # type: ignore[misc]
    """The unoptimised code of one inner function.

    numba's functions return a status, and write their result to memory. Only a bounds check can make one fail, so
    without those it is called through a plain function that returns the result itself.
    """

    def compile(self, function: Any, signature: Any, attributes: tuple[str, ...]) -> None:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
        flags.error_model = "numpy"
        typing, target = cpu_target.typing_context, cpu_target.target_context
        self.signature, self.attributes = signature, attributes
        self.fndesc = compiler.compile_extra(
            typing, target, function, signature.args, signature.return_type, flags, {}, library=self
        ).fndesc
        self.symbols = [self.fndesc.mangled_name]
        if not config.BOUNDSCHECK:
            self.get_function(self.symbols[0]).add_function_attribute("alwaysinline")
            self._add_plain_function(target)
        for attribute in attributes:
            self.get_function(self.symbols[-1]).add_function_attribute(attribute)

    def _add_plain_function(self, context: Any) -> None:
        module = context.create_module(self.name)
        self.symbols.append(f"{self.fndesc.modname}.{self.fndesc.qualname}")
        plain = self._declare(context, module)
        builder = ir.IRBuilder(plain.append_basic_block())
        builder.ret(context.call_internal_no_propagate(builder, self.fndesc, self.signature, plain.args)[1])
        self.add_ir_module(module)

    def _declare(self, context: Any, module: Any) -> Any:
        result, *arguments = map(context.get_value_type, (self.signature.return_type, *self.signature.args))
        return cgutils.get_or_insert_function(module, ir.FunctionType(result, arguments), self.symbols[-1])

    def call(self, context: Any, builder: Any, arguments: Any) -> Any:
        context.add_linking_libs([self])
        if config.BOUNDSCHECK:
            return context.call_internal(builder, self.fndesc, self.signature, arguments)
        return builder.call(self._declare(context, builder.module), arguments)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        pass


class EntryLibrary(JITCodeLibrary):  # type: ignore[misc]
    """The code of an entry point, with one private copy of every function under it."""

    vectorise = False  # the engine's loops run a handful of times, so that would only add set-up

    def finalize(self) -> None:
        waiting: list[Any] = self._linking_libraries
        self._linking_libraries: list[Any] = []
        pieces: list[FunctionCode] = []
        while waiting:
            library = waiting.pop()
            if not isinstance(library, FunctionCode):
                self._linking_libraries.append(library)
            elif library not in pieces:
                pieces.append(library)
                waiting.extend(library._linking_libraries)
                self._final_module.link_in(library._final_module, preserve=True)
        for symbol in (symbol for piece in pieces for symbol in piece.symbols):
            self._final_module.get_function(symbol).linkage = binding.Linkage.internal
        super().finalize()

    def _optimize_final_module(self) -> None:
        tuning = binding.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_unrolling = tuning.slp_vectorization = False
        tuning.loop_vectorization = tuning.loop_interleaving = self.vectorise
        # A `Usually` hint takes effect only if these passes have simplified its branch before the main passes run.
        tidying = binding.create_new_module_pass_manager()
        tidying.add_sroa_pass()
        tidying.add_instruction_combine_pass()
        tidying.run(self._final_module, binding.create_pass_builder(self._codegen._tm, tuning))
        for _ in range(2):
            builder = binding.create_pass_builder(self._codegen._tm, tuning)
            builder.getModulePassManager().run(self._final_module, builder)


class EntryCompiler(compiler.Compiler):  # type: ignore[misc]
    vectorise = False

    def __init__(self, typing: Any, target: Any, _: Any, *rest: Any) -> None:
        library = EntryLibrary(target.codegen(), "entry")
        library.vectorise = self.vectorise
        library.enable_object_caching()
        super().__init__(typing, target, library, *rest)


class VectorCompiler(EntryCompiler):
    vectorise = True


class QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads an entry point using only numba's runtime. numba's own cache would first import the whole compiler."""

    def load_overload(self, signature: Any, target: Any) -> Any:
        rtsys.initialize(target)
        with suppress(OSError):  # what cannot be read is compiled again
            return self._load_overload(signature, target)

    def save_overload(self, signature: Any, code: Any) -> None:
        try:
            super().save_overload(signature, code)
        except OSError as error:
            problem = f"The compiled code cannot be kept in {self.cache_path} ({error.strerror})."
            print(f"{problem} Set NUMBA_CACHE_DIR to another folder to compile only once.", file=sys.stderr, flush=True)


def compile_inner(function: Any, signature: Any, attributes: tuple[str, ...]) -> FunctionCode:
    piece = FunctionCode(cpu_target.target_context.codegen(), function.__name__)
    piece.compile(function, signature, attributes)
    return piece
