"""Compiles a `@triton.jit` function with Triton's own binder and compiler, and runs it in the emulator."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, SupportsIndex
from weakref import WeakKeyDictionary

from .._arguments import Arguments
from .._native import Job
from .._program import Program, count, load, sizes
from .._run import Run
from .arguments import flatten, for_triton
from .driver import Driver, require_triton
from .tuning import Call, candidates, layers

__tracebackhide__ = True

Grid = Sequence[SupportsIndex] | Callable[[dict[str, Any]], Sequence[SupportsIndex]]
_MAX_THREADS = 1024


# A program lasts as long as Triton's own cache keeps its kernel.
_PROGRAMS: WeakKeyDictionary[Any, Program] = WeakKeyDictionary()


def _load(compiled: Any) -> Program:
    if compiled not in _PROGRAMS:
        name, metadata = compiled.metadata.name, compiled.metadata._asdict()
        file = (f"{name}.hsaco", compiled.asm["hsaco"])
        # Code from Triton's cache names its source by where that was when it was first compiled.
        folders = [Path(compiled.src.fn.fn.__code__.co_filename).parent]
        _PROGRAMS[compiled] = Program(lambda entry: Job(file, (None, None, entry), {}, folders), name, metadata)
    return _PROGRAMS[compiled]


def _launch_nothing(target: str, arguments: Arguments, check: bool) -> Run:
    """Triton skips an empty grid. A run has at least one wave, so here is one that ends at once."""
    return load("s_endpgm", target=target)._launch({}, arguments, check)


def triton(
    function: Any,
    target: str,
    *,
    config: Any = None,
    stepping: str | None = None,
    max_instructions: SupportsIndex | None = None,
    check: bool = True,
) -> TritonKernel:
    """Gives a kernel that is launched as `function` is, `kernel[grid](*args, **options)`, and returns a `Run`.

    The emulator has no times to compare, so under `@triton.autotune` the first configuration that compiles and fits
    is taken. `config` chooses another: a `triton.Config`, or an index into the function's `configs`. The other
    parameters are those of `Program.run`.
    """
    require_triton()
    keys = {"stepping": stepping, "max_instructions": count("max_instructions", max_instructions)}
    return TritonKernel(function, Driver(target), config, keys, check)


class TritonKernel:
    """A Triton function for one target, as `wavestep.triton` gives it."""

    compiled: Any = None
    """Triton's `CompiledKernel` of the latest launch, with its `asm` and `metadata`."""
    best_config: Any = None
    """The autotuner's configuration in the latest launch."""

    def __init__(self, function: Any, driver: Driver, config: Any, keys: dict[str, Any], check: bool) -> None:
        *decorators, self._jitted = layers(function)
        if config is not None and not any(hasattr(layer, "configs") for layer in decorators):
            raise TypeError(f"`config` is for `@triton.autotune`, which `{self._jitted.__name__}` does not have")
        self._function, self._driver, self._config, self._keys, self._check = function, driver, config, keys, check

    def __getitem__(self, grid: Grid) -> Callable[..., Run]:
        return lambda *args, **kwargs: self._run(grid, args, kwargs)

    def _run(self, grid: Grid, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Run:
        given = Call(self._function, for_triton(args), {key: for_triton(value) for key, value in kwargs.items()})
        with self._driver.active():
            call, compiled = self._compile(given)
            bound = self._bind(call)
            programs = sizes("grid", grid(dict(bound)) if callable(grid) else grid) or []
        self.compiled, self.best_config, metadata = compiled, call.config, compiled.metadata
        if not 1 <= len(programs) <= 3 or min(programs) < 0:
            raise ValueError(f"a grid counts programs in one to three dimensions, and cannot be {tuple(programs)}")

        program, layouts = _load(compiled), iter(getattr(metadata, "tensordesc_meta", None) or ())
        named = [
            argument
            for name, kind in compiled.src.signature.items()
            for argument in flatten(name, kind, bound[name], layouts, metadata.num_warps)
        ]
        arguments = program._bind([value for _, value in named], [name for name, _ in named])
        workgroups = [programs[0] * metadata.num_ctas, *programs[1:]]
        if 0 in programs:
            return _launch_nothing(self._driver.target, arguments, self._check)
        return program._launch({"workgroups": workgroups} | self._keys, arguments, self._check)

    def _compile(self, given: Call) -> tuple[Call, Any]:
        """The first candidate that Triton's autotuner would not pass over."""
        from triton.compiler.errors import CompileTimeAssertionFailure
        from triton.runtime.errors import OutOfResources

        failures = []
        for call in candidates(given, self._config):
            try:
                compiled = call.function.run(*call.args, grid=None, warmup=True, **call.kwargs)
                if compiled.metadata.shared > self._driver.lds_bytes:
                    raise OutOfResources(compiled.metadata.shared, self._driver.lds_bytes, "shared memory")
                if (threads := compiled.metadata.num_warps * self._driver.wave) > _MAX_THREADS:
                    raise OutOfResources(threads, _MAX_THREADS, "threads")
            except (OutOfResources, CompileTimeAssertionFailure) as failure:
                failures.append(failure)
                continue
            if compiled.metadata.arch != self._driver.target:
                raise ValueError(f"Triton compiled for {compiled.metadata.arch}: unset TRITON_OVERRIDE_ARCH")
            return call, compiled
        raise failures[0] if failures else ValueError("pruning has left the autotuner no configuration")

    def _bind(self, call: Call) -> dict[str, Any]:
        """Each parameter's value, without options such as `num_warps`."""
        signature = self._jitted.signature
        bound = signature.bind(
            *call.args, **{key: it for key, it in call.kwargs.items() if key in signature.parameters}
        )
        bound.apply_defaults()
        return dict(bound.arguments)

    def __repr__(self) -> str:
        return f"<TritonKernel {self._jitted.__name__} for {self._driver.target}>"
