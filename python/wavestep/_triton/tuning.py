"""Sees through `@triton.heuristics` and `@triton.autotune` to the launches that they could make."""

from __future__ import annotations

import copy
import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

__tracebackhide__ = True


@dataclass(frozen=True)
class Call:
    function: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    config: Any = None

    def named(self) -> dict[str, Any]:
        return dict(zip(self.function.arg_names, self.args, strict=False))


def layers(function: Any) -> list[Any]:
    """The decorators from the outermost, and last the `@triton.jit` function."""
    from triton.runtime import Autotuner, Heuristics, JITFunction

    if isinstance(function, Autotuner | Heuristics):
        return [function, *layers(function.fn)]
    if type(function).__name__ == "InterpretedFunction":
        raise TypeError("TRITON_INTERPRET is set, so Triton would not compile this function: unset it")
    if not isinstance(function, JITFunction):
        raise TypeError(f"`wavestep.triton` takes a `@triton.jit` function, not {function!r}")
    return [function]


def candidates(call: Call, chosen: Any) -> Iterator[Call]:
    """The calls of the `@triton.jit` function, one for each configuration that is left after pruning.

    `chosen` is a configuration or the index of one, which is then the only candidate.
    """
    from triton.runtime import Autotuner, Heuristics

    layer = call.function
    if isinstance(layer, Heuristics):
        kwargs = dict(call.kwargs)
        for name, heuristic in layer.values.items():
            kwargs[name] = heuristic(call.named() | kwargs)
        yield from candidates(replace(call, function=layer.fn, kwargs=kwargs), chosen)
    elif isinstance(layer, Autotuner):
        for config in _configs(call, chosen):
            if both := sorted(call.kwargs.keys() & config.all_kwargs().keys()):
                raise TypeError(f"the autotuner sets {', '.join(both)}: choose with `wavestep.triton(..., config=)`")
            kwargs = call.kwargs | config.all_kwargs()
            if config.pre_hook:
                config.pre_hook(call.named() | kwargs)
            yield from candidates(Call(layer.fn, call.args, kwargs, config), chosen)
    else:
        yield call


def _configs(call: Call, chosen: Any) -> list[Any]:
    configs = list(call.function.configs)
    if chosen is not None:
        return [chosen if hasattr(chosen, "all_kwargs") else configs[operator.index(chosen)]]
    # On a copy, which leaves the user's autotuner as a real GPU needs it.
    tuner = copy.copy(call.function)
    tuner.nargs = call.named()
    return list(tuner.prune_configs(call.kwargs)) if len(configs) > 1 else configs
