"""Small programs in assembly, for tests that need no compiler."""

import json
from pathlib import Path

import wavestep

EXAMPLES = Path(__file__).parents[2] / "static/examples/compiled"

# copy(source, target): each work-item copies the byte at its own index.
COPY = """
    s_load_dwordx4 s[4:7], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    global_load_ubyte v1, v0, s[4:5]
    s_waitcnt vmcnt(0)
    global_store_byte v0, v1, s[6:7]
    s_endpgm"""

# echo(out, ...): copies the bytes of the later arguments to `out`.
ECHO = """
    s_load_dwordx2 s[4:5], s[0:1], 0
    global_load_ubyte v1, v0, s[0:1] offset:8
    s_waitcnt vmcnt(0) lgkmcnt(0)
    global_store_byte v0, v1, s[4:5]
    s_endpgm"""


def bare(code: str) -> wavestep.Program:
    return wavestep.load(code, target="gfx942")


def kernel(code: str, *parameters: tuple[str, int, str | None], name: str = "k") -> wavestep.Program:
    """With metadata. A parameter is its kind, its size and its type's name, and follows the last at its alignment."""
    arguments, end = [], 0
    for kind, size, type_name in parameters:
        offset = end + -end % min(size, 8)
        described = {".type_name": type_name} if type_name else {}
        arguments.append({".value_kind": kind, ".size": size, ".offset": offset, **described})
        end = offset + size
    metadata = {
        ".name": name,
        ".symbol": f"{name}.kd",
        ".args": arguments,
        ".kernarg_segment_size": end,
        ".kernarg_segment_align": 8,
        ".group_segment_fixed_size": 16,
        ".private_segment_fixed_size": 0,
        ".max_flat_workgroup_size": 1024,
        ".wavefront_size": 64,
        ".sgpr_count": 16,
        ".vgpr_count": 8,
    }
    return bare(f"""
        .text
        .p2align 8
        .globl {name}
        .type {name},@function
        {name}: {code}
        .rodata
        .p2align 6
        .amdhsa_kernel {name}
            .amdhsa_user_sgpr_kernarg_segment_ptr 1
            .amdhsa_group_segment_fixed_size 16
            .amdhsa_next_free_vgpr 8
            .amdhsa_next_free_sgpr 16
            .amdhsa_accum_offset 8
        .end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels: [{json.dumps(metadata)}]
...
.end_amdgpu_metadata""")


def pointer(type_name: str | None = None) -> tuple[str, int, str | None]:
    return "global_buffer", 8, type_name


def value(size: int, type_name: str | None = None) -> tuple[str, int, str | None]:
    return "by_value", size, type_name
