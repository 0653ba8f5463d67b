"""Loads a program, and launches its kernels."""

from __future__ import annotations

import json
import operator
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, SupportsIndex

from ._arguments import Arguments, Json
from ._memory import Memory
from ._native import Job, is_link, printable
from ._report import Record, WavestepWarning, parse, warn
from ._run import Run, launch

__tracebackhide__ = True

Sizes = SupportsIndex | Iterable[SupportsIndex]
_SCRATCH_KEYS = ("global_scratch_size", "profile_scratch_size")
# The rest of Triton's metadata has paths of the user's, and stays out of links.
_TRITON_KEYS = ("name", "arch", "num_warps", "num_ctas", "shared", *_SCRATCH_KEYS)


def _is_path(text: str) -> bool:
    """A missing file must be reported as that, and not as bad assembly."""
    if "\n" in text or is_link(text):
        return False
    return os.path.exists(text) or re.fullmatch(r"[^\s,]*[/\\][^,]*|[^,]*\S\.[A-Za-z]\w*", text) is not None


def _triton_metadata(code: Path | None) -> Json:
    """Triton's cache has `NAME.json` beside `NAME.hsaco`."""
    path = code.with_suffix(".json") if code and code.suffix.lower() in (".hsaco", ".amdgcn") else None
    text = path.read_bytes() if path and path.is_file() else b""
    try:
        metadata = json.loads(text) if b'"num_warps"' in text else {}
    except ValueError as error:
        raise ValueError(f"cannot read Triton's metadata in {path}: {error}") from None
    return metadata if isinstance(metadata, dict) and {"num_warps", "shared"} <= metadata.keys() else {}


def load(
    source: str | os.PathLike[str] | bytes | bytearray | memoryview,
    *,
    target: str | None = None,
    entry: str | None = None,
    wave: int | None = None,
    symbols: Mapping[str, int] | None = None,
    folders: Iterable[str | os.PathLike[str]] = (),
) -> Program:
    """Reads a code object, a bundle, a host library, assembly or hex, from a path, from bytes or from text.

    `target` is needed unless the input names one. `entry` chooses a kernel or a label. `symbols` are set before the
    first line of assembly. `folders` are searched for included files and source files, besides the current folder
    and the input's own.
    """
    for key, choice, kind in (("target", target, str), ("entry", entry, str), ("wave", wave, int)):
        if choice is not None and not isinstance(choice, kind):
            raise TypeError(f"`{key}` takes a {kind.__name__}, not {choice!r}")
    searched, path = [Path(), *map(Path, folders)], None
    if isinstance(source, os.PathLike) or (isinstance(source, str) and _is_path(source)):
        path = Path(source)
        data = path.read_bytes()
        searched.append(path.parent)
    elif isinstance(source, str | bytes | bytearray | memoryview):
        data = source.encode() if isinstance(source, str) else bytes(source)
    else:
        raise TypeError(f"a program is loaded from a path, bytes or text, not from {type(source).__name__}")
    name, defined = os.fsencode(path or "").decode(errors="replace"), dict(symbols or {})
    program = Program(
        lambda entry: Job((name, data), (target, wave, entry), defined, searched), entry, _triton_metadata(path)
    )
    for warning in program._job.warnings():
        warn(WavestepWarning(warning))
    return program


def sizes(key: str, value: Any) -> list[int] | None:
    if value is None:
        return None
    try:
        axes = list(map(operator.index, value if isinstance(value, Iterable) else [value]))
    except TypeError:
        raise TypeError(f"`{key}` takes an integer, or one for each of x, y and z, not {value!r}") from None
    if not axes:
        raise ValueError(f"`{key}` has no size")
    return axes


def count(key: str, value: Any) -> int | None:
    if value is not None and not isinstance(value, SupportsIndex):
        raise TypeError(f"`{key}` takes an integer, not {value!r}")
    if value is not None and not 0 <= operator.index(value) < 2**64:
        raise ValueError(f"`{key}` cannot be {value}")
    return None if value is None else operator.index(value)


class Program:
    """Machine code for one target, as `load` gives it. `program[name]` is the same with another kernel chosen."""

    def __init__(self, read: Callable[[str | None], Job], entry: str | None, triton: Json) -> None:
        self._read, self._job = read, read(entry)
        self._triton = {key: triton[key] for key in _TRITON_KEYS if triton.get(key) is not None}
        self._chosen: dict[str, Program] = {}

    @property
    def target(self) -> str:
        return self._job.target

    @property
    def wave(self) -> int:
        """The lanes of a wave."""
        return self._job.wave

    @property
    def kernels(self) -> list[str]:
        """Their names, demangled."""
        return self._job.kernels()

    def __getitem__(self, entry: str) -> Program:
        if not isinstance(entry, str):
            raise TypeError(f"a kernel is chosen by its name, as in `kernels`, and not by {entry!r}")
        if entry not in self._chosen:
            self._chosen[entry] = Program(self._read, entry, self._triton)
        return self._chosen[entry]

    @cached_property
    def _signature(self) -> Record:
        if self._job.needs_entry():
            names = printable(", ".join(self.kernels[:20]))
            raise ValueError(f"there are {len(self.kernels)} kernels: choose one with `entry=`, from {names}")
        signature = parse(self._job.signature())
        # Other compilers start from Python too.
        appended = [(it.kind, it.name) for it in signature.parameters or []][-len(_SCRATCH_KEYS) :]
        signature["is_triton"] &= appended == [("pointer", None)] * len(_SCRATCH_KEYS)
        return signature

    def run(
        self,
        *args: object,
        workgroups: Sizes | None = None,
        workgroup: Sizes | None = None,
        grid: Sizes | None = None,
        lds_bytes: SupportsIndex | None = None,
        cluster: Sizes | None = None,
        entry: str | None = None,
        registers: Mapping[str, object] | None = None,
        stepping: str | None = None,
        max_instructions: SupportsIndex | None = None,
        check: bool = True,
    ) -> Run:
        """Runs a kernel with these arguments, and updates the arrays among them in place.

        The other parameters mean what a launch file's keys do: `workgroups` counts as HIP's grid does, and `grid`
        counts work-items. Each finding of the checks is a warning too. A wrong argument raises `TypeError` or
        `ValueError`, and a run that does not complete raises `KernelError`. Neither changes any array.
        """
        program = self if entry is None else self[entry]
        arguments = program._bind(args)
        for name, value in (registers or {}).items():
            arguments.add_register(name, value)
        keys = {
            "workgroups": sizes("workgroups", workgroups),
            "grid": sizes("grid", grid),
            "workgroup": program._workgroup(sizes("workgroup", workgroup)),
            "cluster": sizes("cluster", cluster),
            "lds_bytes": program._lds_bytes(count("lds_bytes", lds_bytes), arguments),
            "stepping": stepping,
            "max_instructions": count("max_instructions", max_instructions),
        }
        return program._launch(keys, arguments, check)

    def _launch(self, keys: Json, arguments: Arguments, check: bool) -> Run:
        memory = Memory(arguments.tensors)
        return launch(self._job, keys | arguments.describe(memory) | {"triton": self._triton}, memory, bool(check))

    def _bind(self, values: Sequence[object], names: Sequence[str] = ()) -> Arguments:
        signature = self._signature
        parameters: list[Any] = [None] * len(values) if signature.parameters is None else signature.parameters
        # The launch fills in the pointers that Triton appends, or leaves them null.
        own = parameters[: -len(_SCRATCH_KEYS)] if self._triton or signature.is_triton else parameters
        if not len(own) <= len(values) <= len(parameters):
            listed = ", ".join(it.name or it.element or it.kind for it in own)
            message = f"`{signature.kernel}` takes {len(own)} arguments ({listed}), and was given {len(values)}"
            if [(it.kind, it.name, it.element) for it in own[len(values) :]] == [("pointer", None, None)] * 2:
                message += ". If those are the two pointers that Triton appends, pass None"
            raise TypeError(printable(message))
        arguments = Arguments(signature.fixed_lds_bytes)
        for index, (value, parameter) in enumerate(zip(values, parameters, strict=False)):
            arguments.add(value, names[index] if index < len(names) else parameter and parameter.name, parameter)
        return arguments

    def _workgroup(self, given: list[int] | None) -> list[int] | None:
        size = self._signature.max_workgroup
        if not self._signature.is_triton or self._triton or not size:
            return given
        if given and (given[0] != size or any(other != 1 for other in given[1:])):
            raise ValueError(f"`workgroup` is {given}, but Triton compiled this kernel for {size} work-items only")
        return [size]

    def _lds_bytes(self, given: int | None, arguments: Arguments) -> int | None:
        if arguments.lds_bytes is not None:
            return arguments.lds_bytes + (given or 0)
        if given is None and not self._triton and self._signature.takes_dynamic_lds:
            raise ValueError(
                "the kernel takes the size of its LDS from the launch: pass `lds_bytes=`, which is Triton's "
                "`metadata.shared` and HIP's dynamic shared memory"
            )
        return given

    def __repr__(self) -> str:
        names = self.kernels if self._job.needs_entry() else [self._signature.kernel or "code"]
        return f"<Program for {self.target}: {printable(', '.join(names[:5]))}{', ...' if names[5:] else ''}>"
