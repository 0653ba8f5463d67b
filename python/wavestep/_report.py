"""The parts of a run's report, and the warnings that tell of them."""

from __future__ import annotations

import json
import sys
import warnings
from dataclasses import dataclass
from types import FrameType
from typing import Any

from ._native import printable


class Record(dict[str, Any]):
    """An object of the command line's JSON, whose fields are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no `{name}` among {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


def parse(text: str) -> Record:
    record: Record = json.loads(text, object_hook=Record)
    return record


class Profile(Record):
    """The `profile` of `wavestep run --profile --json`. Printing it gives the report for people."""

    advice: list[Record]
    occupancy: Record | None
    totals: Record
    instructions: list[Record]
    lines: list[Record]
    loops: list[Record]

    def __init__(self, fields: Record, text: str) -> None:
        super().__init__(fields)
        self._text = text

    def __str__(self) -> str:
        return self._text.strip("\n")

    def __repr__(self) -> str:
        known = (f"{key}={value:,}" for key, value in self.totals.items() if isinstance(value, int))
        return f"<Profile: {', '.join(known)}>"


@dataclass(frozen=True)
class SourceLine:
    """A line of the kernel's source, or of its assembly if it has no debug information."""

    file: str
    """Empty for assembly that was given as text."""
    line: int
    text: str | None
    """`None` if the file is missing, or has changed since it was compiled."""

    def __str__(self) -> str:
        return f"{printable(self.file)}:{self.line}" if self.file else f"line {self.line}"


def placed(message: str, where: SourceLine | None) -> str:
    """The message as a compiler prints one: after its place, and above the line that it is about."""
    if where is None:
        return printable(message)
    return f"{where}: {printable(message)}" + (f"\n{where.line:>5} | {where.text}" if where.text else "")


class WavestepWarning(UserWarning):
    """Something about a program or a run that is seldom meant."""


class Finding(WavestepWarning):
    """A bug that the checks found. The emulator's results hide it, and a GPU's may not.

    It has the fields of `wavestep run --check --json`, with the same values, and `source_line`.
    """

    kind: str
    message: str
    count: int
    cure: list[str]
    deliberate: bool
    dispatch: int
    wave: int
    step: int
    pc: str
    line: int | None
    source: list[Record]
    stack: list[Record]
    other_pc: str | None
    other_line: int | None
    other_source: list[Record]

    def __init__(self, fields: Record, source_line: SourceLine | None) -> None:
        super().__init__(fields, source_line)
        self.stack = []
        vars(self).update(fields)
        self.source_line = source_line

    def __str__(self) -> str:
        times = f" ({self.count:,} times)" if self.count > 1 else ""
        return placed(f"{self.kind}: {self.message}{times}", self.source_line)

    def __repr__(self) -> str:
        return f"<Finding {self.kind} at {self.source_line or self.pc}: {printable(self.message)}>"


def warn(warning: WavestepWarning) -> None:
    """Points at the line that called into this package."""
    __tracebackhide__ = True
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("wavestep."):
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)
