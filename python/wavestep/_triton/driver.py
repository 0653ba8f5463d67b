"""Stands in for the GPU driver that Triton asks for its target."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from .._native import describe_target

__tracebackhide__ = True

_OLDEST = (3, 6)
_OLDEST_WITHOUT_TORCH = (3, 8)
_LOCK = threading.RLock()


def release() -> tuple[int, ...]:
    """Triton's major and minor version."""
    return tuple(map(int, re.findall(r"\d+", import_module("triton").__version__)[:2]))


def require_triton() -> None:
    advice = "pip install 'triton>={}.{}'".format(*_OLDEST)
    try:
        found = release()
    except ImportError as error:
        raise ImportError(f"`wavestep.triton` needs Triton, which is for Linux: {advice}") from error
    if found < _OLDEST:
        raise ImportError(f"`wavestep.triton` does not work with Triton {found[0]}.{found[1]}: {advice}")
    if found < _OLDEST_WITHOUT_TORCH and not find_spec("torch"):
        raise ImportError("before 3.8, Triton's AMD backend imports torch: install that, or pip install 'triton>=3.8'")


class Driver:
    """The part of a driver that compiling needs. Each target is a device, so Triton caches its kernels apart."""

    def __init__(self, target: str) -> None:
        self.target, self.wave, self.lds_bytes = describe_target(target)
        self.utils = self

    def get_current_device(self) -> str:
        return f"wavestep:{self.target}"

    def get_current_stream(self, device: object = None) -> int:
        return 0

    def get_current_target(self) -> Any:
        from triton.backends.compiler import GPUTarget

        return GPUTarget("hip", self.target, self.wave)

    def get_device_properties(self, device: object) -> dict[str, Any]:
        """For the functions that prune an autotuner's configurations."""
        return {"arch": self.target, "warpSize": self.wave, "max_shared_mem": self.lds_bytes}

    @contextmanager
    def active(self) -> Iterator[None]:
        """Triton has one driver for the whole process, so threads take turns, and a real one is put back."""
        from triton.runtime import driver

        with _LOCK:
            # `driver.active` would look for a GPU.
            previous = driver._active
            driver.set_active(self)
            try:
                yield
            finally:
                driver.set_active(previous)
