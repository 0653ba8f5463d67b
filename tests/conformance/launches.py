"""Compiles a folder of OpenCL kernels, launches one, and compares its buffers with what is expected."""

from __future__ import annotations

import functools
import hashlib
import itertools
import math
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from elements import PRECISION, UNWRITTEN, pack, unpack
from harness import TARGETS, Failure, Run, Suite, expect, generation, llvm, show

SOURCES = Path(__file__).resolve().parent / "kernels"
CACHE = Path(tempfile.gettempdir()) / f"wavestep-kernels-{os.getuid()}"
OPENCL = ("-cl-std=CL2.0", "-cl-no-stdinc", "-cl-fp32-correctly-rounded-divide-sqrt")


# ---- Launches


@dataclass(frozen=True)
class Buffer:
    """A float may be off by `ulps` units in its last place plus `absolute`. The kernel gets the address + `offset`."""

    kind: str
    before: bytes
    after: bytes
    ulps: float = 0
    absolute: float = 0
    offset: int = 0

    def check(self, name: str, data: bytes) -> None:
        expect(len(data), len(self.after), f"size of {name}")
        if data == self.after:
            return
        actual, wanted = unpack(self.kind, data), unpack(self.kind, self.after)
        wrong = [i for i, pair in enumerate(zip(actual, wanted)) if not self.matches(*pair)]
        if wrong:
            raise Failure(
                f"{name}[{wrong[0]}]: got {show(actual[wrong[0]])}, want {show(wanted[wrong[0]])} "
                f"({len(wrong)} of {len(wanted)} wrong)"
            )

    def matches(self, actual: float, wanted: float) -> bool:
        if self.kind not in PRECISION:
            return actual == wanted
        if math.isnan(wanted):
            return math.isnan(actual)
        if math.isinf(wanted) or not (self.ulps or self.absolute):
            return actual.hex() == wanted.hex()
        ulp = math.ulp(wanted) * 2.0 ** (53 - PRECISION[self.kind])
        return abs(actual - wanted) <= self.ulps * ulp + self.absolute


def reads(kind: str, values: Sequence[float], offset: int = 0) -> Buffer:
    data = UNWRITTEN * offset + pack(kind, values)
    return Buffer(kind, data, data, offset=offset)


def writes(kind: str, values: Sequence[float], ulps: float = 0, absolute: float = 0) -> Buffer:
    data = pack(kind, values)
    return Buffer(kind, UNWRITTEN * len(data), data, ulps, absolute)


def updates(kind: str, before: Sequence[float], after: Sequence[float], ulps: float = 0) -> Buffer:
    return Buffer(kind, pack(kind, before), pack(kind, after), ulps)


class Launch:
    """One dispatch and its outcome. Keyword arguments are the kernel's, in order: buffers or launch-file scalars."""

    def __init__(
        self, grid: Sequence[int], workgroup: Sequence[int], lds_bytes: int = 0, /, **args: Buffer | dict[str, Any]
    ) -> None:
        self.buffers = {name: arg for name, arg in args.items() if isinstance(arg, Buffer)}
        self.file = {
            "grid": [*grid, 1, 1][:3],
            "workgroup": [*workgroup, 1, 1][:3],
            "lds_bytes": lds_bytes,
            "buffers": [
                {"name": name, "type": buffer.kind, "file": f"{name}.bin"} for name, buffer in self.buffers.items()
            ],
            "args": [
                {"buffer": name, "offset": arg.offset} if isinstance(arg, Buffer) else arg for name, arg in args.items()
            ],
        }

    def check(self, suite: Suite, code: Path, entry: str, timeout: float = 60) -> Run:
        files = {f"{name}.bin": buffer.before for name, buffer in self.buffers.items()}
        run = suite.run(code, {"entry": entry, **self.file}, files=files, timeout=timeout)
        run.expect_status("completed")
        for name, buffer in self.buffers.items():
            buffer.check(name, run.buffers[name])
        return run


# ---- Compiling


@dataclass(frozen=True)
class Build:
    target: str
    form: str
    wave: int

    @property
    def name(self) -> str:
        return self.form + ("" if self.wave == wave_sizes(self.target)[0] else "-w64")


def wave_sizes(target: str) -> tuple[int, ...]:
    """The default first."""
    return (64,) if generation(target) < 10 else (32,) if target == "gfx1250" else (32, 64)


@functools.cache
def compiler_version() -> str:
    return llvm("clang", "--version").stdout


def compile_kernels(folder: Path, build: Build) -> Path:
    """All of the folder's kernels as one file, cached."""
    sources = sorted(folder.glob("*.cl"))
    flags = [
        "--target=amdgcn-amd-amdhsa",
        f"-mcpu={build.target}",
        "-nogpulib",
        *OPENCL,
        f"-DWAVE={build.wave}",
        "-O0" if build.form == "O0" else "-O2",
    ]
    flags += ["-mwavefrontsize64"] * (build.name != build.form) + ["-S"] * (build.form == "asm")
    key = repr([compiler_version(), flags, [path.read_text() for path in (SOURCES / "common.h", *sources)]])
    suffix = "s" if build.form == "asm" else "co"
    path = CACHE / f"{build.target}-{build.name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.{suffix}"
    if not path.exists():
        CACHE.mkdir(mode=0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as temporary:
            output = Path(temporary) / "output"
            llvm(
                "clang",
                *flags,
                "-I",
                folder,
                "-I",
                SOURCES,
                "-o",
                output,
                "-x",
                "cl",
                "-",
                stdin="".join(f'#include "{source.name}"\n' for source in sources),
            )
            output.replace(path)
    return path


Recipe = Callable[[Random], Launch]


class Collection:
    """A folder of kernels and the recipes that launch them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.cases: dict[str, tuple[Recipe, Sequence[str], str]] = {}

    def case(self, targets: Sequence[str] = TARGETS, entry: str | None = None) -> Callable[[Recipe], Recipe]:
        """Adds a recipe. Its name is the case's, and the kernel's too unless `entry` says otherwise."""

        def add(recipe: Recipe) -> Recipe:
            self.cases[recipe.__name__] = recipe, targets, entry or recipe.__name__
            return recipe

        return add

    def run(self, suite: Suite) -> None:
        plan: dict[Build, list[str]] = {}
        for target in suite.targets():
            for wave, form, name in itertools.product(wave_sizes(target), ("O2", "asm", "O0"), self.cases):
                build = Build(target, form, wave)
                if form == "O0" and generation(target) < 9:
                    continue  # LLVM 22 loads the scratch aperture from the absolute address 0xc0
                if target in self.cases[name][1] and suite.wants(f"{name}/{build.name}"):
                    plan.setdefault(build, []).append(name)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            compiled = list(pool.map(lambda build: compile_kernels(self.folder, build), plan))
        launches: dict[str, Launch] = {}
        for (build, names), cached in zip(plan.items(), compiled):
            code = shutil.copyfile(cached, suite.scratch / f"{build.target}-{build.name}{cached.suffix}")
            for name in names:
                recipe, _, entry = self.cases[name]
                if name not in launches:
                    launches[name] = recipe(Random(f"{suite.seed} {name}"))
                with suite.case(build.target, f"{name}/{build.name}"):
                    launches[name].check(suite, code, entry)
