"""A launch, the run that it gives, and the link that opens that run in the page."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike, NDArray

from ._arguments import Json
from ._comparison import compare, expectation
from ._memory import Memory
from ._native import DEFAULT_BASE, Job, printable
from ._report import Finding, Profile, Record, SourceLine, WavestepWarning, parse, placed, warn

__tracebackhide__ = True

_MAX_LINK_IN_MESSAGE = 100_000
_MAX_LINES_IN_MESSAGE = 5


def _page(base: str | None) -> str:
    return base if base is not None else (os.environ.get("WAVESTEP_URL", "").strip() or DEFAULT_BASE)


def _source_line(place: Record | None) -> SourceLine | None:
    return SourceLine(**place) if place else None


class Run:
    """A run that has ended. `str(run)` is what `wavestep run` prints."""

    report: Record
    """All that `wavestep run --json` prints."""
    findings: list[Finding]
    """What the checks found, in the order of their addresses. Lanes that are masked on purpose are no finding."""
    variables: dict[str, bytes]
    """The final bytes of the program's writable variables, such as HIP's `__device__` ones."""

    def __init__(self, program: Job, launch: Json, memory: Memory, check: bool) -> None:
        buffers, self._files = memory.describe()
        self._program, self._memory, self._launch = program, memory, launch | {"buffers": buffers}
        self._job = self._with_launch(self._launch, self._files)
        outcome = self._job.run(check)
        self.report, places = parse(outcome["json"]), parse(outcome["places"])
        found = zip(self.report.findings, places.findings, strict=True)
        self.findings = [Finding(fields, _source_line(place)) for fields, place in found if not fields.deliberate]
        self.variables = dict(outcome["variables"])
        self._ending, self._bookmark, self._text = _source_line(places.ending), outcome["bookmark"], outcome["text"]
        self._final = dict(outcome["buffers"])

    def _with_launch(self, launch: Json, files: dict[str, bytes]) -> Job:
        text = json.dumps({key: value for key, value in launch.items() if value not in (None, [], {})}, indent=2)
        return self._program.with_launch(text, files)

    @property
    def status(self) -> str:
        """`completed`, or in a `KernelError` one of `halted`, `faulted`, `deadlock`, `limit` and `unsupported`."""
        return str(self.report.status)

    @property
    def instructions(self) -> int:
        """How many instructions the waves ran in all."""
        return int(self.report.instructions)

    @property
    def output(self) -> str:
        """All that the kernel printed. `report.output` has each call, with its wave, lane and stream."""
        return "".join(call.text for call in self.report.output)

    @cached_property
    def buffers(self) -> dict[str, NDArray[Any]]:
        """Memory as the run left it, by the parameters' names, even if it did not complete. These are copies."""
        return {buffer.name: buffer.decode(self._final[buffer.name]) for buffer in self._memory.buffers}

    @cached_property
    def profile(self) -> Profile:
        """What the run cost. Runs are deterministic, so the first use runs it again, on a copy of the same data."""
        fields, text = self._job.profile()
        return Profile(parse(fields), text)

    def link(self, base: str | None = None) -> str:
        """A link that opens this run in the page that is served at `base`, at its end or just before its fault.

        The default base is the environment's `WAVESTEP_URL`, or else the address of `cargo xtask serve`.

        It holds the kernel, its source files and the arrays' contents. If that is too much for a link, the run is
        saved in the temporary folder, and this gives the file's path.
        """
        return self._job.link(self._bookmark, {}, _page(base)) or self._temporary_file(self._job, {})

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Writes what `link` holds to a `.wavestep` file, which the page and the command line open."""
        path = Path(path)
        if path.suffix != ".wavestep":
            raise ValueError(f"{path} does not end in .wavestep, and might replace a file of another kind")
        path.write_bytes(self._job.saved_file(self._bookmark, {}))
        return path

    def _temporary_file(self, job: Job, view: dict[str, str]) -> str:
        saved = job.saved_file(self._bookmark, view)
        with tempfile.NamedTemporaryFile(prefix="run-", suffix=".wavestep", delete=False) as file:
            file.write(saved)
        return file.name

    def assert_close(
        self, actual: object, expected: ArrayLike, *, rtol: float = 0, atol: float = 0, base: str | None = None
    ) -> None:
        """Asserts that one of the run's arrays has the expected values, as `numpy.testing.assert_allclose` does.

        The error ends with a link to the page, which shows the wrong elements on a map and who wrote each.
        """
        if (difference := compare(actual, expected, rtol, atol)) is None:
            return
        buffers, files, view = expectation(self._memory, actual, expected, rtol, atol)
        job = self._with_launch(self._launch | {"buffers": buffers}, self._files | files)
        base = _page(base)
        link = job.link(self._bookmark, view, base)
        if link and len(link) <= _MAX_LINK_IN_MESSAGE:
            raise AssertionError(f"{difference}\nOpen the run: {link}")
        raise AssertionError(f"{difference}\nOpen this file in the page at {base}: {self._temporary_file(job, view)}")

    def _finish(self) -> Run:
        """Updates the arrays, if all went well, and tells the user what the run printed and found."""
        for call in self.report.output:
            print(printable(call.text), end="", file=sys.stderr if call.stream == "stderr" else sys.stdout)
        remarks = [WavestepWarning(printable(warning.message)) for warning in self.report.warnings]
        if left_out := self.report.get("output_left_out"):
            remarks.append(WavestepWarning(f"the output is cut short: {left_out:,} more calls of printf are left out"))
        try:
            if self.status != "completed":
                raise KernelError(self.report.get("message", self.status), self._ending, self)
            remarks += self._update_arrays()
        except KernelError:
            # A warning that is made an error must not hide this one, which shows the findings too.
            with suppress(WavestepWarning):
                self._warn(remarks)
            raise
        self._warn(remarks)
        return self

    def _warn(self, remarks: list[WavestepWarning]) -> None:
        for warning in [*self.findings, *remarks]:
            warn(warning)

    def _update_arrays(self) -> list[WavestepWarning]:
        remarks = []
        for buffer in self._memory.buffers:
            if (offset := buffer.first_stray_write(self._final[buffer.name])) is None:
                continue
            changed = f"The kernel changed byte {offset:,} of `{buffer.name}`"
            if not all(tensor.is_writable for tensor in buffer.tensors.values()):
                raise KernelError(f"{changed}, which is read-only.", None, self)
            advice = "A kernel gets only an array's address: pass its strides too, or a contiguous array."
            remarks.append(WavestepWarning(f"{changed}, which lies between that view's elements. {advice}"))
        for buffer in self._memory.buffers:
            buffer.copy_out(self._final[buffer.name])
        return remarks

    def __str__(self) -> str:
        return self._text.rstrip("\n")

    def __repr__(self) -> str:
        kinds = ", ".join(finding.kind for finding in self.findings) or "no findings"
        return (
            f"<Run of {printable(self.report.entry or 'code')} on {self.report.target}: {self.status} after "
            f"{self.instructions:,} instructions, {kinds if 'unchecked' in self.report else 'not checked'}>"
        )


def launch(program: Job, keys: Json, memory: Memory, check: bool) -> Run:
    return Run(program, keys, memory, check)._finish()


class KernelError(RuntimeError):
    """A run did not complete, or wrote to a read-only array. No array has been changed."""

    def __init__(self, message: str, source_line: SourceLine | None, run: Run) -> None:
        self.message = message
        self.source_line = source_line
        """Where it went wrong, if the program has debug information or is assembly."""
        self.run = run
        """Its `buffers` have what the kernel wrote up to then, and its `link()` opens at the cause."""
        errors = dict.fromkeys(printable(call.text).rstrip() for call in run.report.output if call.stream == "stderr")
        details = [*list(errors)[:_MAX_LINES_IN_MESSAGE], *map(str, run.findings[:_MAX_LINES_IN_MESSAGE])]
        super().__init__("\n".join([placed(message, source_line), *details]))

    def __reduce__(self) -> tuple[Any, ...]:
        """A run cannot leave its process, so the error comes back from a process pool without it."""
        return type(self).__new__, (type(self), *self.args), vars(self) | {"run": None}
