#!/usr/bin/env python3
"""gfx1250's tensor copies, LDS barriers and workgroup clusters, and three stray forms (docs/tensors.md).

It holds that:
- `tensor_load_to_lds`, `tensor_store_from_lds`, `cluster_load_*`, the cluster's barrier and both LDS barrier arrivals
  run. So do `global_atomic_ordered_add_b64`, `v_screen_partition_4se_b32` and `buffer_load_format_x ... lds`.
- A launch takes `"cluster": [x, y, z]`, in workgroups. Without it the kernel's `.cluster_dims` holds, and without that
  there are no clusters. It is an `error` to ask for more than 16 workgroups, for a grid that is no whole number of
  clusters, or for clusters on another target.
- `wavestep descriptor --target gfx1250 --tensor W... --json` takes 12 or 20 words. Its `fields` hold the raw bits under
  their own names. Those of groups 2 and 3 are the ones that `gather_mode` and `iterate_enable` select.
- `--check` reports `missing_wait` where LDS is read while a copy may still fill it, or overwritten while one may still
  read it. It reports nothing once a wait, or a poll of the barrier that the copy arrives at, comes first, and nothing
  about a tile that overhangs its tensor.
- A kernel with a tensor or cluster load passes `wavestep rewrite --verify`, and its output gives the same buffers.

None of our own choices is asserted. Every workgroup in a multicast mask makes the same request.
"""

from __future__ import annotations

import json
import random
import struct
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from math import prod

from harness import Suite, expect, llvm, main, number
from tensor_kernels import Kernel, findings, meet, program
from tensor_model import (
    BARRIER,
    BASE,
    FIRST,
    LOAD,
    STORE,
    WAIT,
    Fields,
    Shape,
    arrive,
    barrier,
    moves,
    pack,
    unpack,
)

Check = Callable[[Suite, random.Random], None]
SCREEN = (
    "137f5fff7ffffffff26efafffbffffffdf4cff5fffdfffff9bf8fffafffeffff"
    "ffff4cdf6fffeffffffff89bf99ffdffffff7f13ff9fffbfffff6ef26ff6fff7"
    "bfffffff23bfaffff7fffffff19df5ffffefffffef8cffaffffdffff67f4fff5"
    "9fffdfffffff8ceff66ffefffffff467ff6fff7fffffbf239ff9fffbffff9df1"
)


def check_decoding(suite: Suite, rng: random.Random, mode: Fields, count: int) -> None:
    words = [rng.getrandbits(32) for _ in range(count)]
    for name, value in mode.items():
        word, bit = divmod(FIRST[name][0], 32)
        words[word] = words[word] & ~(1 << bit) | value << bit
    fields = suite.json("descriptor", "--target", "gfx1250", "--tensor", *map(hex, words))["fields"]
    for name, value in unpack(words).items():
        expect(number(fields[name]), value, f"{name} of {' '.join(map(hex, words))}")


def tile(rng: random.Random, size: int, sides: list[int], spare: range = range(3)) -> Fields:
    """A tile of a tensor whose every dimension is longer by one of `spare`, and has a gap after it."""
    fields, stride = {"data_size": size.bit_length() - 1, "lds_addr": 16 * rng.randrange(8)}, 1
    fields["global_addr"] = BASE + size * rng.randrange(64)
    for n, side in enumerate(sides):
        fields |= {f"tile_dim{n}": side, f"tensor_dim{n}": side + rng.choice(spare)}
        stride = stride * fields[f"tensor_dim{n}"] + rng.randrange(1, 4)
        if n + 1 < len(sides):
            fields[f"tensor_dim{n}_stride"] = stride
    return fields


def copies(rng: random.Random) -> Iterator[tuple[str, Fields]]:
    short = range(-1, 0)
    shapes = [[rng.randrange(100, 200)], [rng.randrange(9, 20), 7], [7, 5, 3], [5, 2, 4, 3], [4, 3, 2, 3, 3]]
    for rank, sides in enumerate(shapes, 1):
        for size in (1, 2, 4, 8):
            yield f"{rank}D, {size}-byte elements", tile(rng, size, sides)
        yield f"{rank}D, ragged", tile(rng, rng.choice((1, 2, 4, 8)), sides, short)
    for n in range(3):
        yield f"tensor_dim{n} is 0", tile(rng, 4, [6, 4, 3]) | {f"tensor_dim{n}": 0}
    yield "upper dimensions of 1", tile(rng, 2, [9, 5, 1, 1, 1])
    yield (
        "wide fields",
        tile(rng, 4, [2] * 5)
        | {f"tensor_dim{n}": 1 << rng.randrange(16, 31) for n in range(5)}
        | {f"tensor_dim{n}_stride": 1 << 33 + 3 * n | rng.getrandbits(32) for n in range(4)},
    )
    yield "tile_dim0 is 0", tile(rng, 4, [6, 4]) | {"tile_dim0": 0}
    yield "one lane active", tile(rng, 4, [40, 6])
    for name, size, interval in [("twice a row", 1, 2), ("each row", 2, 3), ("every other row", 8, 4)]:
        padding = {"pad_enable": 1, "pad_interval": interval, "pad_amount": rng.randrange(1, 12)}
        yield f"padding, {name}", tile(rng, size, [64 // size, 9], short) | padding
    yield "padding, the largest", tile(rng, 4, [100, 6]) | {"pad_enable": 1, "pad_interval": 7, "pad_amount": 127}
    yield "padding, switched off", tile(rng, 4, [16, 6]) | {"pad_interval": 2, "pad_amount": 3}
    for sides in ([6, 2], [6, 3, 2]):
        fields, last = tile(rng, 2, sides), len(sides) - 1
        yield (
            f"iterate, {len(sides)}D",
            fields
            | {
                f"tensor_dim{last}": 40,
                "iterate_enable": 1,
                "iterate_count": rng.randrange(2, 6),
                "global_addr_increment": 3 * fields[f"tensor_dim{last - 1}_stride"],
                "lds_addr_increment": 48,
            },
        )
    for wide, most, rows in [(0, 16, 60000), (1, 8, 3000000)]:
        for name, picks, spare in [
            ("any order", rng.sample(range(rows), most), range(3)),
            ("few rows", rng.sample(range(rows), 3), range(3)),
            ("past the end", [*sorted(rng.sample(range(rows), 4)), rows, rows + 9], short),
        ]:
            indices = {f"row_index_{n}": row for n, row in enumerate((picks + [5] * most)[:most])}
            yield (
                f"gather, {256 // most}-bit indices, {name}",
                tile(rng, 4, [12, len(picks)], spare)
                | indices
                | {"gather_mode": 1, "gather_index_size": wide, "tensor_dim1": rows, "iterate_enable": len(picks) == 3},
            )
    for name in ("barrier arrival", "last barrier arrival"):
        yield name, tile(rng, 4, [8, 5]) | {"atomic_barrier_enable": 1}
    yield "count is 0", tile(rng, 4, [8, 5]) | {"atomic_barrier_enable": 1, "count": 0}


def check_copy(suite: Suite, rng: random.Random, name: str, fields: Fields, store: bool) -> None:
    kernel, words = Kernel(rng), 20 if fields.get("tile_dim2") or any(pack(fields)[12:]) else 12
    fields = kernel.describe(fields, words=words)
    kernel.map([at for _, at in moves(fields, store) if at] or [BASE, BASE + 4000])
    kernel.lds[0][BARRIER:] = barrier(0 if name.startswith("last") else rng.randrange(1, 9), rng.randrange(8), 11)
    code = kernel.source(
        suite,
        [
            f"s_mov_b32 exec_lo, {0x100 if name == 'one lane active' else -1}",
            (STORE if store else LOAD) + ", s[20:23], s[24:27]" * (words == 20),
            WAIT,
            "s_wait_asynccnt 0",
        ],
    )
    if name == "past its buffer":
        del kernel.memory[max(kernel.memory)][-4:]
        expect(len(suite.run(code, kernel.launch()).events("memory_violation")), 1, "memory violations")
        return
    launch = kernel.launch()
    kernel.copy(fields, store)
    kernel.judge(suite, code, launch)


def check_arrival(suite: Suite, rng: random.Random, returns: bool, shared: bool) -> None:
    """A lane's barrier is at offset 8 of its 16 bytes, after its count. `shared`: all lanes count 1 on lane 0's."""
    kernel, active = Kernel(rng), rng.sample(range(32), 20)
    lds = kernel.lds[0]
    for lane in range(32):
        pending = rng.randrange(9) if shared or returns else rng.randrange(2)
        count = rng.choice((1, pending + 1, pending or 1)) if returns and not shared else 1
        lds[16 * lane : 16 * lane + 16] = struct.pack("<Q", count) + barrier(pending, lane % 8, rng.randrange(4, 9))
    arrival = (
        [
            "ds_atomic_barrier_arrive_rtn_b64 v[10:11], v12, v[8:9] offset:8",
            "s_wait_dscnt 0",
            *["ds_store_b64 v3, v[10:11]", "s_wait_dscnt 0"] * (not shared),
        ]
        if returns
        else [
            "s_wait_alu depctr_vm_vsrc(0)",
            "ds_atomic_async_barrier_arrive_b64 v12 offset:8",
            "s_wait_alu depctr_vm_vsrc(0)",
            "s_wait_asynccnt 0",
        ]
    )
    code = kernel.source(
        suite,
        [
            "ds_load_b64 v[8:9], v3",
            f"v_mov_b32 v12, {kernel.origin if shared else 'v3'}",
            "s_wait_dscnt 0",
            f"s_mov_b32 exec_lo, {sum(1 << n for n in active)}",
            *arrival,
        ],
    )
    launch = kernel.launch()
    for at in (16 * lane for lane in active):
        count = lds[at]
        if returns and not shared:
            lds[at : at + 8] = lds[at + 8 : at + 16]
        arrive(lds, 8 if shared else at + 8, count)
    kernel.judge(suite, code, launch)


def check_ids(suite: Suite, rng: random.Random, asked: Shape | None, declared: Shape | None) -> None:
    shape, counts = asked or declared or (1, 1, 1), [rng.randrange(2, 4) for _ in "xyz"]
    code = suite.write(
        "kernel.s",
        program(
            [
                "s_mov_b32 s8, ttmp9",
                "s_mov_b32 s9, ttmp7",
                "s_and_b32 s10, ttmp6, 0xfffffff",
                "s_getreg_b32 s11, hwreg(HW_REG_IB_STS2, 21, 4)",
                "s_getreg_b32 s12, hwreg(HW_REG_IB_STS2, 6, 4)",
                "s_min_u32 s12, s12, 1",
                "s_bfe_u32 s13, ttmp8, 0x50019",
            ],
            cluster=declared,
        ),
    )
    grid = [side * count * items for side, count, items in zip(shape, counts, (64, 1, 1))]
    run = suite.run(code, {"grid": grid, "workgroup": [64]} | ({"cluster": asked} if asked else {}), "--registers")
    run.expect_status("completed")
    got = {tuple(run.register(f"s{n}", wave) for n in range(8, 14)) for wave in range(len(run.report["waves"]))}
    wanted = set()
    for i, j, k, x, y, z, wave in product(*map(range, (*counts, *shape, 2))):
        digits = (x, y, z, *(side - 1 for side in shape), prod(shape) - 1)
        wanted.add(
            (
                i,
                k << 16 | j,
                sum(digit << 4 * n for n, digit in enumerate(digits)),
                x + shape[0] * (y + shape[1] * z),
                int(prod(shape) > 1),
                wave,
            )
        )
    expect(sorted(got ^ wanted), [], "odd ones among (ttmp9, ttmp7, ttmp6, rank, in a cluster, wave)")


def check_refusal(suite: Suite, rng: random.Random, target: str, groups: int, cluster: Shape) -> None:
    code = suite.write("kernel.s", "s_nop 0\n" * rng.randrange(4) + "s_endpgm\n")
    good = {"grid": [256, 4, 2], "workgroup": [64], "cluster": [2, 2, 2]}
    suite.run(code, good, "--target", "gfx1250").expect_status("completed")
    suite.run(code, good | {"grid": [64 * groups, 4, 2], "cluster": cluster}, "--target", target).expect_status("error")


def check_meeting(suite: Suite, rng: random.Random, cluster: Shape, absent: bool) -> None:
    """Three times, each workgroup publishes a number and mixes in the next one's. `absent`: rank 1 never signals."""
    kernel = Kernel(rng, cluster, waves=2)
    kernel.map([BASE, BASE + 4 * len(kernel.slots) - 1])
    nexts = [slot - slot % kernel.members + (slot + 1) % kernel.members for slot in kernel.slots]
    for row, other in zip(kernel.scalars, nexts):
        row[1] = 4 * other
    body = ["v_mov_b32 v8, s8", "v_mov_b32 v9, s9", "v_lshlrev_b32 v10, 2, s3"]
    if absent:
        body += ["s_cmp_eq_u32 s2, 1", "s_cbranch_scc0 .Lon", "s_barrier_wait -3", ".Lon:"]
    for turn in range(3):
        body += [
            "global_store_b32 v10, v8, s[4:5] scope:SCOPE_DEV",
            "s_wait_storecnt 0",
            *meet(f"written{turn}"),
            "global_load_b32 v11, v9, s[4:5] scope:SCOPE_DEV",
            "s_wait_loadcnt 0",
            "v_lshl_add_u32 v8, v8, 1, v11",
            *meet(f"read{turn}"),
        ]
    code, launch = kernel.source(suite, body), kernel.launch()
    if absent:
        return suite.run(code, launch).expect_status("deadlock")
    values = [row[0] for row in kernel.scalars]
    for _ in range(2):
        values = [2 * value + values[other] & 0xFFFFFFFF for value, other in zip(values, nexts)]
    kernel.memory[BASE - 16][16:] = struct.pack(f"<{len(values)}I", *values)
    kernel.judge(suite, code, launch)


def check_multicast(suite: Suite, rng: random.Random, form: str, masks: list[int | None], rewritten: bool) -> None:
    """`masks` go by rank, and None loads nothing. Workgroups with one mask ask for the same bytes."""
    kernel, size = Kernel(rng, (2, 2, 1)), int(form.split("_b")[-1].split()[0]) // 8 if "_b" in form else 0
    kernel.map([BASE, BASE + 4000])
    shape, tiles = tile(rng, 2, [20, 6], range(-1, 0)), {}
    for slot in kernel.slots:
        mask = masks[slot % 4]
        start = 16 * (64 * (slot // 4) + (mask or 16 + slot))
        tiles[slot] = kernel.describe(shape | {"global_addr": BASE + start, "workgroup_mask": mask or 0}, slot)
        kernel.scalars[slot][20:23] = mask or 0, start, int(mask is None)
    name, address = form.split()[0], "v[12:13], off" if form.endswith("off") else "v14, s[4:5]"
    data = "v8" if size == 4 else f"v[8:{7 + size // 4}]"
    load = (
        [LOAD, WAIT]
        if not size
        else [f"{name} v3, {address}", "s_wait_asynccnt 0"]
        if "async" in name
        else [f"{name} {data}, {address}", "s_wait_loadcnt 0", f"ds_store_b{8 * size} v3, {data}", "s_wait_dscnt 0"]
    )
    code = kernel.source(
        suite,
        [
            "s_mov_b32 m0, s28",
            "v_add_nc_u32 v14, s29, v1",
            "v_add_nc_u32 v12, s4, v14",
            "v_mov_b32 v13, s5",
            "s_cmp_eq_u32 s30, 1",
            "s_cbranch_scc1 .Lidle",
            *load,
            ".Lidle:",
        ],
    )
    launch = kernel.launch()
    for slot in (slot for slot in kernel.slots if masks[slot % 4] is not None):
        for at in range(0, 512, 16):
            start = 16 + kernel.scalars[slot][21] + at
            kernel.lds[slot][at : at + size] = kernel.memory[BASE - 16][start : start + size]
        if not size:
            kernel.copy(tiles[slot], slot=slot)
    if rewritten:
        path, output = suite.write("launch.json", json.dumps(launch)), suite.folder() / "a0.co"
        report = suite.json("rewrite", code, "--launch", path, "--verify", "-o", output)
        expect(
            (report.get("changed"), report.get("verified")),
            (True, True),
            f"changed, verified ({report.get('message')})",
        )
        code, launch = output, launch | {"stepping": "a0"}
    kernel.judge(suite, code, launch)


def waits() -> Iterator[tuple[str, list[str], list[str], str]]:
    """Name, what comes before, the cure and the faulty line. The tile is the window's first 512 bytes."""
    read = "ds_load_b32 v8, v3"
    poll = [
        "v_sub_nc_u32 v9, v3, v1",
        ".Lpoll:",
        "s_sleep 1",
        f"ds_load_b32 v10, v9 offset:{BARRIER}",
        "s_wait_dscnt 0",
        "v_readfirstlane_b32 s0, v10",
        "s_bitcmp1_b32 s0, 29",
        "s_cbranch_scc0 .Lpoll",
    ]
    yield "read", [LOAD, "ds_load_b32 v9, v3 offset:512", "s_wait_dscnt 0"], [WAIT], read
    yield "other counters", [LOAD, "s_wait_asynccnt 0", "s_wait_loadcnt 0", "s_wait_dscnt 0"], [WAIT], read
    yield (
        "second load",
        [LOAD, "s_add_co_u32 s9, s9, 512", LOAD, "s_wait_tensorcnt 1", "ds_load_b32 v9, v3", "s_wait_dscnt 0"],
        [WAIT],
        f"{read} offset:512",
    )
    yield (
        "a store counts too",
        [LOAD, "s_add_co_u32 s9, s9, 512", "s_add_co_u32 s10, s10, 1024", STORE, "s_wait_tensorcnt 2"],
        ["s_wait_tensorcnt 1"],
        read,
    )
    yield "overwritten under a store", [STORE, "ds_load_b32 v9, v3", "s_wait_dscnt 0"], [WAIT], "ds_store_b32 v3, v1"
    yield (
        "cluster load",
        ["s_mov_b32 m0, 3", "cluster_load_b32 v9, v1, s[4:5]"],
        ["s_wait_loadcnt 0"],
        "v_mov_b32 v8, v9",
    )
    yield (
        "cluster load to LDS",
        ["s_mov_b32 m0, 3", "cluster_load_async_to_lds_b32 v3, v1, s[4:5]"],
        ["s_wait_asynccnt 0"],
        read,
    )
    by_second = ["s_bfe_u32 s0, ttmp8, 0x50019", "s_cbranch_scc0 .Lissued"]
    yield "two waves, a barrier", [*by_second, LOAD, ".Lissued:"], [WAIT], "\n".join([*meet("", False), read])
    yield "two waves, a poll", ["s_bitset1_b32 s12, 18", *by_second, LOAD, ".Lissued:"], poll, read
    yield (
        "two waves, a poll after an asynchronous load",
        [
            *by_second,
            "global_load_async_to_lds_b32 v3, v1, s[4:5]",
            "v_sub_nc_u32 v9, v3, v1",
            "s_mov_b32 exec_lo, 1",
            "s_wait_alu depctr_vm_vsrc(0)",
            f"ds_atomic_async_barrier_arrive_b64 v9 offset:{BARRIER}",
            "s_wait_alu depctr_vm_vsrc(0)",
            "s_mov_b32 exec_lo, -1",
            ".Lissued:",
        ],
        poll,
        read,
    )


def check_wait(suite: Suite, rng: random.Random, name: str, before: list[str], cure: list[str], faulty: str) -> None:
    kernel = Kernel(rng, (2, 1, 1) if "cluster" in name else None, waves=2 if "two waves" in name else 1)
    kernel.map([BASE, BASE + 2047])
    kernel.describe(
        {"data_size": 2, "tile_dim0": 32, "tile_dim1": 4, "tensor_dim0": 32, "tensor_dim1": 4, "tensor_dim0_stride": 32}
    )
    kernel.lds[0][BARRIER:] = barrier(0)
    end = ["s_wait_dscnt 0", *[WAIT] * ("poll" not in name)]
    for mended in (False, True):
        code = kernel.source(suite, [*before, *cure * mended, f"{faulty} ; faulty", *end])
        run = suite.run(code, kernel.launch(), "--check")
        run.expect_status("completed")
        if mended:
            expect(findings(run), [], "findings once mended")
        elif kernel.waves > 1:  # Either wave's line may be named, and a race besides.
            expect("missing_wait" in dict(findings(run)), True, f"a missing wait among {findings(run)}")
        else:
            expect(findings(run), [("missing_wait", code.read_text().split("; faulty")[0].count("\n") + 1)], "findings")


def check_stray(suite: Suite, rng: random.Random, target: str, form: str) -> None:
    lanes = 64 if target == "gfx900" else 32
    cells = [word for _ in range(32) for word in (rng.randrange(3), rng.getrandbits(31))]  # pairs of an id and a value
    inputs, after = [rng.getrandbits(31) if form == "screen" else rng.randrange(3) for _ in range(lanes)], list(cells)
    if form == "screen":
        lines, wanted = ["v_screen_partition_4se_b32 v4, v2"], {"v4": [int(SCREEN[x & 255], 16) for x in inputs]}
    elif form == "ordered":
        lines = [
            "v_lshlrev_b32 v1, 3, v0",
            "global_atomic_ordered_add_b64 v[4:5], v1, v[2:3], s[4:5] th:TH_ATOMIC_RETURN",
            "s_wait_loadcnt 0",
        ]
        wanted = {"v4": cells[0::2], "v5": cells[1::2]}
        for lane in (lane for lane in range(lanes) if inputs[lane] == cells[2 * lane]):
            after[2 * lane : 2 * lane + 2] = inputs[lane] + 1, cells[2 * lane + 1] + 77
    else:  # one unsigned byte for each lane, widened to a dword of LDS
        lines = [
            "buffer_load_format_x v0, s[4:7], 0 offen lds",
            "s_waitcnt 0",
            "v_lshlrev_b32 v1, 2, v0",
            "ds_read_b32 v4, v1 offset:128",
            "s_waitcnt 0",
        ]
        wanted = {"v4": list(struct.pack("<64I", *cells)[:lanes])}
    source = "\n".join([*lines, "s_endpgm", ""])
    llvm("llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={target}", stdin=source)
    registers = {
        "s[4:5]": {"buffer": "x"},
        "s6": 256,
        "s7": 0xC004 if target == "gfx900" else 0x31005004,
        "m0": 128,
        "v2": inputs,
        "v3": 77,
    }
    run = suite.run(
        suite.write("kernel.s", source),
        {"buffers": [{"name": "x", "values": cells}], "registers": registers},
        "--target",
        target,
        "--registers",
    )
    run.expect_status("completed")
    expect({name: run.register(name) for name in wanted}, wanted, "registers")
    expect(list(struct.unpack("<64I", run.buffers["x"])), after, "memory")


def cases(suite: Suite) -> Iterator[tuple[str, str, Check]]:
    modes = {
        "plain": {"gather_mode": 0, "iterate_enable": 0},
        "iterate": {"gather_mode": 0, "iterate_enable": 1},
        "16-bit gather": {"gather_mode": 1, "gather_index_size": 0},
        "32-bit gather": {"gather_mode": 1, "gather_index_size": 1},
        "12 words": {},
    }
    for (name, mode), n in product(modes.items(), range(suite.options.count)):
        yield "descriptor", f"{name} {n}", partial(check_decoding, mode=mode, count=20 if mode else 12)
    rng = random.Random(suite.seed)
    for (name, fields), verb in product([*copies(rng), ("past its buffer", tile(rng, 4, [8, 5]))], ("load", "store")):
        yield verb, name, partial(check_copy, name=name, fields=fields, store=verb == "store")
    for returns, shared in product((True, False), repeat=2):
        name = f"{'returning' if returns else 'asynchronous'}, {'one for all lanes' if shared else 'one for each lane'}"
        yield "LDS barrier", name, partial(check_arrival, returns=returns, shared=shared)
    shapes: list[tuple[Shape | None, Shape | None]] = [
        ((2, 1, 1), None),
        ((3, 2, 2), None),
        ((1, 16, 1), None),
        (None, (2, 3, 1)),
        ((1, 2, 4), (2, 1, 1)),
        (None, None),
    ]
    for asked, declared in shapes:
        yield "cluster", f"ids, launch {asked}, metadata {declared}", partial(check_ids, asked=asked, declared=declared)
    for name, target, groups, shape in [
        ("a part of one", "gfx1250", 3, (2, 1, 1)),
        ("too large", "gfx1250", 4, (4, 4, 2)),
        ("another target", "gfx1200", 4, (2, 1, 1)),
    ]:
        yield "cluster", f"refused, {name}", partial(check_refusal, target=target, groups=groups, cluster=shape)
    for shape, absent in [((2, 1, 1), False), ((4, 2, 2), False), ((3, 1, 1), True)]:
        yield (
            "cluster",
            f"barrier, {shape}{', deadlock' * absent}",
            partial(check_meeting, cluster=shape, absent=absent),
        )
    masks: dict[str, list[int | None]] = {
        "rows": [3, 3, 12, 12],
        "columns": [5, 10, 5, 10],
        "all": [15] * 4,
        "no mask": [0] * 4,
        "alone": [None, 2, None, None],
    }
    sampled = ["tensor_load_to_lds", "cluster_load_b32", "cluster_load_async_to_lds_b32"]
    for form in [
        *sampled,
        "cluster_load_b64 off",
        "cluster_load_b128",
        "cluster_load_async_to_lds_b8",
        "cluster_load_async_to_lds_b64",
        "cluster_load_async_to_lds_b128 off",
    ]:
        for name in masks if form in sampled else ["columns"]:
            yield (
                "multicast",
                f"{form}, {name}",
                partial(check_multicast, form=form, masks=masks[name], rewritten=False),
            )
        yield "rewrite", form, partial(check_multicast, form=form, masks=masks["rows"], rewritten=True)
    for name, before, cure, faulty in waits():
        yield "missing_wait", name, partial(check_wait, name=name, before=before, cure=cure, faulty=faulty)


def body(suite: Suite) -> None:
    strays = [("gfx900", "screen"), ("gfx1200", "ordered"), ("gfx900", "format"), ("gfx1030", "format")]
    chosen: list[tuple[str, str, Check]] = [*cases(suite)] if suite.targets(["gfx1250"]) else []
    chosen += [
        ("stray", f"{form} {target}", partial(check_stray, target=target, form=form))
        for target, form in strays
        if suite.targets([target])
    ]
    for group, name, check in chosen:
        if suite.wants(f"{group} {name}"):
            with suite.case(group, name):
                check(suite, random.Random(f"{suite.seed} {group} {name}"))


if __name__ == "__main__":
    main(body, __doc__, count=3)
