#!/usr/bin/env python3
"""Random C functions, compiled for the GPU and for this computer, must give the same bits.

Each function holds about ten statements, dealt from the RULES below, and each statement stores its own result, so a
failure names one line of C. `--only f017 --target gfx900 --keep DIR` repeats one case and keeps its C and code object.

Why the comparison can be exact:
- The host build traps on undefined behaviour. Signed overflow wraps (-fwrapv), nothing is contracted, denormals are
  kept, and division and square root are correctly rounded.
- Any NaN equals any other. No input is a signalling NaN, and no rule looks at the sign or payload of a NaN.
- A result reaches a later statement only through hide(), so LLVM cannot fuse two statements.
- No rule shows the last bit of an approximate instruction. Division and square root start from v_rcp, v_rsq and
  v_sqrt, and come out right when those give the correctly rounded value.

Left out, because GPU and host may rightly differ: transcendentals, out-of-range conversions, float dot products, and
v_fma_mixlo_f16 where rounding once or twice would matter. Left out, because LLVM 22 is not exact there: an f32 product
narrowed to f16 (it loses a -0), i16x2 >> 8 (a wrong SDWA selector on gfx803), division of 17- to 24-bit integers, and
f16 and bf16 arithmetic on gfx700. Nothing here crosses lanes. If a new seed fails, suspect the emulator first, but
read the disassembly: LLVM may have more such bugs.

One code object in four is wave64 on the targets that have both sizes.
"""

from __future__ import annotations

import math
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import Failure, Suite, generation, llvm, main
from random_functions import (
    BATCH,
    C_FLAGS,
    FILLER,
    GPU_FLAGS,
    HOST_FLAGS,
    ROWS,
    SLOT,
    STORAGE,
    Function,
    decode,
    describe,
    elements,
    functions,
    input_row,
    prelude,
    width,
)


def output_size(function: Function) -> int:
    return ROWS * len(function.results) * SLOT


def host_outputs(suite: Suite, batch: list[Function], table: bytes) -> dict[str, bytes]:
    calls = "".join(
        f"  memset(slots, {FILLER}, sizeof slots);\n"
        f"  for (u32 i = 0; i < {ROWS}; i++) {each.name}(rows, slots, i / {each.size}, i % {each.size});\n"
        f"  fwrite(slots, 1, {output_size(each)}, stdout);\n"
        for each in batch
    )
    source = suite.write(
        "host.c",
        "#include <stdio.h>\n#include <string.h>\n"
        + prelude()
        + "".join(each.source for each in batch)
        + f"static Row rows[{ROWS}];\nstatic Slot slots[{max(map(output_size, batch)) // SLOT}];\n"
        + f"int main(void) {{\n  fread(rows, 1, sizeof rows, stdin);\n{calls}}}\n",
    )
    llvm("clang", *C_FLAGS, *HOST_FLAGS, source, "-lm", "-o", source.with_suffix(""))
    done = subprocess.run([source.with_suffix("")], input=table, capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"the host build stopped with status {done.returncode}, which is a fault of the suite")
    outputs, at = {}, 0
    for each in batch:
        outputs[each.name] = done.stdout[at : at + output_size(each)]
        at += output_size(each)
    return outputs


def code_object(suite: Suite, batch: list[Function], target: str, wave64: bool) -> tuple[Path, list[Function]]:
    """The code object and the functions in it: one that crashes LLVM is left out."""
    source = suite.write(f"{target}.c", prelude() + "".join(each.source for each in batch))
    flags = [*C_FLAGS, *GPU_FLAGS, f"-mcpu={target}", *(["-mwavefrontsize64"] if wave64 else [])]
    done = llvm("clang", *flags, "-c", source, "-o", source.with_suffix(".o"), check=False)
    if done.returncode:
        crashed = re.search(r"on function '@(f\d+)'", done.stderr)
        if not crashed:
            sys.exit(f"clang failed, which is a fault of the suite:\n{done.stderr[:2000]}")
        print(f"SKIP {target} {crashed[1]}: LLVM crashes on it", flush=True)
        return code_object(suite, [each for each in batch if each.name != crashed[1]], target, wave64)
    llvm("ld.lld", "-shared", source.with_suffix(".o"), "-o", source.with_suffix(".hsaco"))
    return source.with_suffix(".hsaco"), batch


def same(type_: str, got: bytes, want: bytes) -> bool:
    used = width(type_) * elements(type_) // 8
    return got[used:] == want[used:] and all(
        a == b or (type_[0] == "f" and math.isnan(x) and math.isnan(y))
        for (a, x), (b, y) in zip(decode(type_, got), decode(type_, want))
    )


def differences(function: Function, got: bytes, want: bytes) -> Iterator[tuple[int, int, bytes, bytes]]:
    """Work-item, slot and both contents, wherever they differ."""
    for at in range(0, 0 if got == want else len(want), SLOT):
        a, b = got[at : at + SLOT], want[at : at + SLOT]
        if a != b:
            item, slot = divmod(at // SLOT, len(function.results))
            if not same(function.results[slot], a, b):
                yield item, slot, a, b


def compare(function: Function, rows: list[dict[str, bytes]], got: bytes, want: bytes) -> None:
    if len(got) != len(want):
        raise Failure(f"{len(got)} bytes of output, want {len(want)}")
    wrong = list(differences(function, got, want))
    if not wrong:
        return
    item, slot, a, b = min(wrong, key=lambda difference: difference[1])  # later slots may only inherit the error
    type_ = function.results[slot]
    line = next(line for line in function.source.splitlines() if f" out[{slot}]." in line)
    inputs = ""
    for where, view, column in dict.fromkeys(re.findall(r"(lane|all)->(\w+)\[(\d)\]", line)):
        data = rows[item if where == "lane" else item // function.size][STORAGE[view]]
        offset = int(column) * width(view) * elements(view) // 8
        inputs += f"    {where}->{view}[{column}] = {describe(view, data[offset:])}\n"
    for earlier in sorted({int(at) for at in re.findall(r"hide\(r(\d+)\)", line)} - {slot}):
        data = want[(item * len(function.results) + earlier) * SLOT :]
        inputs += (
            f"    r{earlier} = {describe(function.results[earlier], data)} (0 if this is filler, {FILLER:#x}...)\n"
        )
    raise Failure(
        f"{len(wrong)} wrong results, such as out[{slot}] in workgroup {item // function.size}, "
        f"work-item {item % function.size}\n    {line.strip()}\n{inputs}"
        f"    got  {describe(type_, a)}  [{a.hex(' ')}]\n    want {describe(type_, b)}  [{b.hex(' ')}]\n"
        f"{function.source}"
    )


def check(suite: Suite) -> None:
    rng = random.Random(f"inputs {suite.seed}")
    rows = [input_row(rng) for _ in range(ROWS)]
    table = b"".join(b"".join(row.values()) for row in rows)
    everything = list(functions(suite.seed, suite.options.count))
    for number, start in enumerate(range(0, len(everything), BATCH)):
        batch = [each for each in everything[start : start + BATCH] if suite.wants(each.name)]
        if not batch:
            continue
        wanted = host_outputs(suite, batch, table)
        for target in suite.targets():
            chosen = [each for each in batch if not (each.uses_f16 and target == "gfx700")]
            wave64 = number % 4 == 3 and generation(target) >= 10 and target != "gfx1250"
            code, chosen = code_object(suite, chosen, target, wave64)
            for function in chosen:
                with suite.case(target, function.name + (" (wave64)" if wave64 else "")):
                    run = suite.run(
                        code,
                        {
                            "entry": function.name,
                            "grid": [ROWS, 1, 1],
                            "workgroup": [function.size, 1, 1],
                            "buffers": [
                                {"name": "rows", "type": "u8", "file": "rows.bin"},
                                {"name": "slots", "type": "u8", "count": output_size(function), "fill": FILLER},
                            ],
                            "args": [{"buffer": "rows"}, {"buffer": "slots"}],
                        },
                        files={"rows.bin": table},
                    )
                    run.expect_status("completed")
                    compare(function, rows, run.buffers["slots"], wanted[function.name])


if __name__ == "__main__":
    main(check, __doc__, count=240)
