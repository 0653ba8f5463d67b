"""What the conformance suites share: calling wavestep and LLVM, and counting results."""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
# The exit status when --target and --only leave no case. `cargo xtask conformance` knows it too.
NO_CASES = 3

# One processor for each instruction set that differs from the others.
TARGETS = (
    "gfx700",
    "gfx803",
    "gfx900",
    "gfx906",
    "gfx908",
    "gfx90a",
    "gfx942",
    "gfx950",
    "gfx1010",
    "gfx1030",
    "gfx1100",
    "gfx1150",
    "gfx1200",
    "gfx1250",
)


class Failure(Exception):
    """The product gave a wrong answer, or none."""


def expect(actual: object, wanted: object, what: str) -> None:
    if actual != wanted:
        raise Failure(f"{what}: got {show(actual)}, want {show(wanted)}")


def show(value: object) -> str:
    return hex(value) if type(value) is int and value > 9 else repr(value)[:160]


def number(value: int | str) -> int:
    """An integer from a report, where it may be a hex string."""
    return int(value, 0) if isinstance(value, str) else value


def generation(target: str) -> int:
    """gfx90a -> 9, gfx1250 -> 12."""
    return int(target[3:-2])


def llvm(tool: str, *args: object, stdin: str | None = None, check: bool = True) -> subprocess.CompletedProcess[str]:
    """Runs an LLVM 22 program (Debian: llvm-22, clang-22, lld-22)."""
    path = shutil.which(f"{tool}-22") or sys.exit(
        f"{tool}-22 is not on PATH: `cargo xtask conformance` says how to install it"
    )
    done = subprocess.run([path, *map(str, args)], input=stdin, capture_output=True, text=True, check=False)
    if check and done.returncode:
        sys.exit(f"{tool} failed, which is a fault of the suite:\n{done.stderr[:2000]}")
    return done


@dataclass
class Run:
    """The outcome of `wavestep run`."""

    report: dict[str, Any]
    buffers: dict[str, bytes]

    def expect_status(self, status: str) -> None:
        expect(self.report.get("status"), status, f"status ({self.report.get('message', 'no message')})")

    def events(self, kind: str) -> list[dict[str, Any]]:
        return [event for event in self.report["events"] if event["kind"] == kind]

    def register(self, name: str, wave: int = 0) -> Any:
        value = self.report["waves"][wave]["registers"][name]
        return [number(lane) for lane in value] if isinstance(value, list) else number(value)


class Suite:
    """One run of one suite: its options, a scratch folder and the tally."""

    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.seed: int = options.seed
        self.scratch = scratch
        self.passed: Counter[str] = Counter()
        self.failed: Counter[str] = Counter()

    def targets(self, among: Sequence[str] = TARGETS) -> list[str]:
        return [target for target in among if not self.options.target or target in self.options.target]

    def wants(self, name: str) -> bool:
        return self.options.only in name

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder() / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def call(self, *args: object, timeout: float = 60) -> subprocess.CompletedProcess[str]:
        try:
            done = subprocess.run(
                [self.options.bin, *map(str, args)],
                capture_output=True,
                text=True,
                errors="replace",
                timeout=timeout,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise Failure(f"no answer in {timeout} s") from None
        if done.returncode not in (0, 1):
            raise Failure(f"exit status {done.returncode}: {done.stderr.strip()[:200]}")
        return done

    def json(self, *args: object, timeout: float = 60) -> dict[str, Any]:
        done = self.call(*args, "--json", timeout=timeout)
        try:
            answer: dict[str, Any] = json.loads(done.stdout)
        except json.JSONDecodeError:
            raise Failure(f"no JSON on standard output: {done.stderr.strip()[:200]}") from None
        return answer

    def run(
        self,
        code: Path,
        launch: dict[str, Any],
        *flags: object,
        files: dict[str, bytes] | None = None,
        timeout: float = 60,
    ) -> Run:
        """Runs `code`; `files` are put beside the launch file."""
        path = self.write("launch.json", json.dumps(launch))
        for name, content in (files or {}).items():
            (path.parent / name).write_bytes(content)
        out = path.parent / "out"
        report = self.json("run", code, "--launch", path, "--out", out, *flags, timeout=timeout)
        return Run(report, {file.stem: file.read_bytes() for file in out.glob("*.bin")})

    def record(self, group: str, name: str, problem: str | None) -> None:
        if problem is None:
            self.passed[group] += 1
            return
        self.failed[group] += 1
        if self.failed[group] <= self.options.show:
            print(f"FAIL {group} {name}: {problem}", flush=True)

    @contextmanager
    def case(self, group: str, name: str) -> Iterator[None]:
        """Counts the enclosed block as one case. An answer of the wrong shape fails it too."""
        try:
            yield
        except Failure as failure:
            self.record(group, name, str(failure))
        except (LookupError, TypeError, ValueError, FileNotFoundError) as error:
            self.record(group, name, f"unexpected answer: {error!r}")
        else:
            self.record(group, name, None)


def main(
    body: Callable[[Suite], None],
    about: str | None,
    count: int = 0,
    at_least: Callable[[str], float] = lambda group: 1,
    flags: dict[str, str] | None = None,
) -> None:
    """Runs a suite and exits. `at_least` is the share of a group that must pass, and `flags` has its own flags' help."""
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", default=str(ROOT / "target/release/wavestep"), help="the program under test")
    parser.add_argument("--target", action="append", help="only this target (repeatable)")
    parser.add_argument("--only", default="", help="only cases whose name holds this text")
    parser.add_argument("--seed", type=int, default=1, help="every seed must pass")
    parser.add_argument("--count", type=int, default=count, help="generated cases, where the suite generates any")
    parser.add_argument("--show", type=int, default=5, help="failures printed for each group")
    parser.add_argument("--keep", type=Path, help="keep the generated inputs in this folder")
    for flag, meaning in (flags or {}).items():
        parser.add_argument(flag, help=meaning)
    options = parser.parse_args()
    if not shutil.which(options.bin):
        sys.exit(f"{options.bin} is not built: run `cargo build --release -p wavestep`")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = options.keep or Path(temporary)
        scratch.mkdir(parents=True, exist_ok=True)
        suite = Suite(options, scratch.resolve())
        body(suite)
    for group in sorted(suite.passed | suite.failed):
        print(f"{group}: {suite.passed[group]} of {suite.passed[group] + suite.failed[group]}")
    passed, failed = sum(suite.passed.values()), sum(suite.failed.values())
    print(f"{passed} passed, {failed} failed")
    short = [
        group
        for group, bad in suite.failed.items()
        if suite.passed[group] < at_least(group) * (suite.passed[group] + bad)
    ]
    sys.exit(1 if short else 0 if passed else NO_CASES)
