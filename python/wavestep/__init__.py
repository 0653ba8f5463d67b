"""Run, check and profile AMD GPU kernels from numpy, pytest and Triton, without a GPU.

    program = wavestep.load("add.hsaco")
    run = program.run(x, y, out, n, workgroups=4, workgroup=256)  # updates `out` in place

    run = wavestep.triton(add, target="gfx942")[grid](x, y, out, n, BLOCK=256)

The manual is `docs/python.md`.
"""

from ._arguments import Local
from ._native import VERSION
from ._program import Program, load
from ._report import Finding, Profile, Record, SourceLine, WavestepWarning
from ._run import KernelError, Run
from ._tensor import Tensor
from ._triton import TritonKernel, triton

__version__ = VERSION
__all__ = [
    "Finding",
    "KernelError",
    "Local",
    "Profile",
    "Program",
    "Record",
    "Run",
    "SourceLine",
    "Tensor",
    "TritonKernel",
    "WavestepWarning",
    "load",
    "triton",
]

# Tracebacks and warnings then use the names that users import.
for _name in __all__:
    globals()[_name].__module__ = __name__
