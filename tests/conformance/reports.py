#!/usr/bin/env python3
"""Small inputs with the faults that people have reported in public, in hardware, in compilers and in other tools."""

import json
import struct

from harness import expect, llvm, main, number

SWAP = "v3, v1, v2 quad_perm:[1,0,3,2]"
INTEGERS = {"v1": [1, 2, 3, 4], "v2": [100, 200, 300, 400]}
DIFFERENCES = [200 - 1, 100 - 2, 400 - 3, 300 - 4]
# 4 and -4, by 1 and 1.
HALVES = {f"v{index}": 0 for index in range(1, 24)} | {"v8": "0xc4004400", "v16": "0x3c003c00"}
BFLOATS = {"v8": "0xc0804080", "v16": "0x3f803f80"}
RESIDUE = [0xB4800000]

# Targets, an instruction, its registers, and the first lanes of its result.
VALUES = (
    # DPP moves src1, not src0, of an integer subrev, and before gfx11 of a reversed shift.
    ("gfx942", f"v_subrev_u32_dpp {SWAP}", INTEGERS, DIFFERENCES),
    ("gfx942", f"v_subrev_u16_dpp {SWAP}", INTEGERS, DIFFERENCES),
    ("gfx942", "v_subrev_co_u32_dpp v3, vcc, v1, v2 quad_perm:[1,0,3,2]", INTEGERS, DIFFERENCES),
    ("gfx1030 gfx1100 gfx1201", f"v_subrev_nc_u32_dpp {SWAP}", INTEGERS, DIFFERENCES),
    ("gfx1030", "v_subrev_nc_u32_dpp v3, v1, v2 dpp8:[1,0,3,2,5,4,7,6]", INTEGERS, DIFFERENCES),
    ("gfx1201", f"v_subrev_nc_u32_e64_dpp {SWAP}", INTEGERS, DIFFERENCES),
    ("gfx942 gfx1030", f"v_lshlrev_b32_dpp {SWAP}", INTEGERS, [200 << 1, 100 << 2, 400 << 3, 300 << 4]),
    # These two keep DPP on src0.
    ("gfx1201", f"v_lshlrev_b32_dpp {SWAP}", INTEGERS, [100 << 2, 200 << 1, 300 << 4, 400 << 3]),
    ("gfx1030", f"v_subrev_f32_dpp {SWAP}", {"v1": [1.0, 2.0], "v2": [8.0, 16.0]}, [0x40C00000, 0x41700000]),
    # On gfx11, 4*1 + -4*1 in a dot product or a WMMA is -2^-22, not 0.
    ("gfx1100 gfx1151", "v_dot2_f32_f16 v3, v8, v16, 0", HALVES, RESIDUE),
    ("gfx1100 gfx1151", "v_dot2_f32_bf16 v3, v8, v16, 0", BFLOATS, RESIDUE),
    ("gfx1100 gfx1151", "v_wmma_f32_16x16x16_f16 v[24:31], v[8:15], v[16:23], 0", HALVES, RESIDUE),
)

HAZARD_LAUNCH = {
    "buffers": [{"name": "b", "count": 1024}],
    "registers": {f"v{index}": 0 for index in range(1, 40)}
    | {"s[4:5]": {"buffer": "b"}, "s6": 4096, "s7": "0x20000", "s8": 16},
}
EXPERT = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2"

# Targets, the first lines, those that must follow them, and the line that is at fault without those.
HAZARDS = (
    (
        "gfx1250",
        ["v_wmma_bf16f32_16x16x32_bf16 v[30:33], v[2:9], v[10:17], v[20:27]"],
        ["v_nop"] * 4,
        "v_mov_b32 v27, 1",
    ),
    (
        "gfx942 gfx950",
        ["buffer_store_dwordx4 v[4:7], v1, s[4:7], s8 offen"],
        ["s_nop 0"],
        "v_pk_add_f32 v[4:5], v[6:7], v[6:7]",
    ),
    (
        "gfx1250",
        [EXPERT, "v_lshlrev_b32 v2, 2, v0"],
        ["s_wait_alu depctr_va_vdst(0)"],
        "global_store_b32 v2, v4, s[4:5]",
    ),
    ("gfx1250", [EXPERT, "ds_store_b32 v1, v4"], ["s_wait_alu depctr_vm_vsrc(0)"], "v_mov_b32 v4, 9"),
)

# Source that LLVM assembles.
SPELLINGS = (
    ("gfx942", "s_getpc_B64 s[2:3]\nflat_store_dwordX4 v[0:1], v[4:7]\nv_mov_b32_E32 v0, v1"),
    ("gfx908", "v_accvgpr_write a0, v1"),
    ("gfx942", "v_accvgpr_read v1, a0"),
    ("gfx942", "v_mfma_i32_16x16x32i8 a[0:3], v[0:1], v[2:3], a[0:3]"),
    ("gfx942", "v_mfma_f32_32x32x8bf16 a[0:15], v[0:1], v[2:3], a[0:15]"),
    ("gfx942", "v_smfmac_f32_16x16x32f16 a[0:3], v[0:1], v[4:7], v8"),
    ("gfx950", "v_mfma_f32_16x16x32f16 a[0:3], v[0:3], v[4:7], a[0:3]"),
    ("gfx942", "s_getreg_b32 s0, {id: 1, offset: 2, size: 3}"),
    ("gfx942", "global_load_dword v1, v[2:3], off inst_offset:4"),
    ("gfx942", "v_mov_b32 v0, 0x1p-3"),
    ("gfx1030", "v_add_co_ci_u32 v0, v1, v2"),
    # For an HSA target LLVM leaves this symbol undefined, and sources test for that.
    (
        "gfx906",
        '.amdgcn_target "amdgcn-amd-amdhsa--gfx906"\n.ifndef .option.machine_version_major\ns_nop 1\n.endif\ns_endpgm',
    ),
)

LINES = ("v_mov_b32_e32 v1, 3", "v_add_u32_e32 v2, v1, v1", "s_endpgm")
TRACE = [[text, 0, 1 + at, f"k.hip:{4 + at}", 3, 5632 + 4 * at, 8, 32, 0, 0] for at, text in enumerate(LINES)]
# Those three lines as profilers and pagers show them.
LISTINGS = {
    "bars.txt": "".join(f"{41 + at} | {text}\n" for at, text in enumerate(LINES)),
    "cat-n.txt": "".join(f"{41 + at:6}\t{text}\n" for at, text in enumerate(LINES)),
    "code.json": json.dumps(
        {
            "code": [["; twice", 0, 0, "twice()", 3, 5632, 0, 0, 0, 0], *TRACE],
            "header": "ISA, _, LineNumber, Source, Codeobj, Vaddr, Hit, Latency, Stall, Idle",
            "version": "3.0.0",
        }
    ),
    "stats.csv": 'CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle,Source\n3,5632,"; twice",0,0,0,0,"twice()"\n'
    + "".join(f'3,{row[5]},"{row[0]}",8,32,0,0,"{row[3]}"\n' for row in TRACE),
    "rgp.txt": "7\t     v_mov_b32_e32\t v1, 3\t 90\t 0.10\t 4 clk\t \n"
    "8\t     v_add_u32_e32\t v2, v1, v1\t 90\t 0.50\t 18 clk\t \n"
    "9\t     s_endpgm\t \t 90\t 0.00\t 1 clk\t \n",
}

DRIVER_LISTING = """; -------- Disassembly --------------------
shader main
  asic(GFX11)
  type(CS)
  wave_size(64)

  s_version     UC_VERSION_GFX11 | UC_VERSION_W64_BIT   // 000000000000: B0802006
  v_cmp_eq_i32  vcc, v0, v0                             // 000000000004: 7C840100
  s_endpgm                                              // 000000000008: BFB00000
end
"""

# A function, and the note by which version 2 of the code object names gfx803.
OLD_NOTE = """.globl f
.type f,@function
f: s_endpgm
.section .note,"a",@note
.p2align 2
.long 4, 27, 3
.asciz "AMD"
.short 4, 7
.long 8, 0, 3
.asciz "AMD"
.asciz "AMDGPU"
.p2align 2
"""
ELF_ABI_VERSION, ELF_FLAGS = 8, 48


def kernel(lines, *directives):
    head = [".text", ".globl k", ".type k,@function", ".p2align 8", "k:"]
    descriptor = [f".amdhsa_{directive}" for directive in ("kernel k", "next_free_vgpr 4", *directives)]
    return "\n".join([*head, *lines, "s_endpgm", ".rodata", ".p2align 6", *descriptor, ".end_amdhsa_kernel\n"])


def run(suite, target, lines, launch, flag):
    done = suite.run(suite.write("k.s", "\n".join([*lines, "s_endpgm\n"])), launch, "--target", target, flag)
    done.expect_status("completed")
    return done


def words(suite, path, target):
    answer = suite.json("asm", path, "--target", target)
    expect(answer["errors"], [], "errors")
    return [number(word) for row in answer["instructions"] for word in row["words"]]


def llvm_object(suite, target, source):
    path = suite.folder() / "k.o"
    llvm("llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={target}", "-filetype=obj", "-o", path, stdin=source + "\n")
    return path


def gfx942_object(suite):
    source = suite.write("k.s", kernel([], "next_free_sgpr 4", "accum_offset 4"))
    expect(
        suite.call("asm", source, "--target", "gfx942", "-o", source.with_suffix(".co")).returncode, 0, "exit status"
    )
    return bytearray(source.with_suffix(".co").read_bytes())


def value(suite, target, line, registers, wanted):
    result = "v24" if "wmma" in line else "v3"
    lanes = run(suite, target, [line], {"registers": registers}, "--registers").register(result)
    expect(lanes[: len(wanted)], wanted, result)


def hazard(suite, target, first, cure, last):
    for lines, wanted in (([*first, last], {len(first) + 1}), ([*first, *cure, last], set())):
        findings = run(suite, target, lines, HAZARD_LAUNCH, "--check").report["findings"]
        expect({finding["line"] for finding in findings}, wanted, "lines with findings")


def spelling(suite, target, source):
    path = llvm_object(suite, target, source)
    llvm("llvm-objcopy", "-O", "binary", "-j", ".text", path, path.with_suffix(".bin"))
    wanted = [word for (word,) in struct.iter_unpack("<I", path.with_suffix(".bin").read_bytes())]
    expect(words(suite, suite.write("k.s", source + "\n"), target), wanted, "words")


def listing(suite, target, name):
    expect(words(suite, suite.write(name, LISTINGS[name]), target), [0x7E020283, 0x68040301, 0xBF810000], "words")


def include_beside_the_source(suite, target):
    source = suite.write("k.s", '.include "parts.inc"\nfinish\n')
    source.with_name("parts.inc").write_text(".macro finish\ns_endpgm\n.endm\n")
    expect(words(suite, source, target), [0xBF810000], "words")


def code_object_named_bin(suite, target):
    path = suite.write("k.bin", gfx942_object(suite))
    expect([(it["target"], it["name"]) for it in suite.json("list", path)["entries"]], [(target, "k")], "entries")
    expect(suite.json("run", path, "--target", target)["instructions"], 1, "instructions")


def gfx940_and_gfx941_as_gfx942(suite, target):
    code = gfx942_object(suite)
    for processor in (0x40, 0x4B):
        code[ELF_FLAGS] = processor
        rows = suite.json("disasm", suite.write("k.co", code), "--target", target)["instructions"]
        expect(rows[0]["text"], "s_endpgm", "text")


def version_2_names_its_chip(suite, target):
    code = bytearray(llvm_object(suite, target, OLD_NOTE).read_bytes())
    code[ELF_ABI_VERSION], code[ELF_FLAGS : ELF_FLAGS + 4] = 0, bytes(4)
    source = '.hsa_code_object_version 2,0\n.hsa_code_object_isa 8, 0, 3, "AMD", "AMDGPU"\n.text\ns_endpgm\n'
    for name, content in (("k.co", code), ("k.s", source)):
        expect(suite.json("disasm", suite.write(name, content))["target"], target, f"the target of {name}")


def driver_listing_states_its_wave_size(suite, target):
    answer = suite.json("disasm", suite.write("a.isa", DRIVER_LISTING), "--target", target)
    expect(
        (answer["wave"], answer["instructions"][1]["text"]), (64, "v_cmp_eq_i32_e32 vcc, v0, v0"), "wave size and text"
    )


def wait_in_a_large_kernel_with_no_free_sgpr(suite, target):
    lines = [f"s_mov_b32 s{index}, {index}" for index in range(4, 106)]
    lines += ["s_mov_b64 s[2:3], 0", "s_nop 0", "s_load_b32 s4, s[0:1], 0", "s_add_co_u32 s5, s5, s4"]
    lines += [".rept 34000", "v_mov_b32 v1, v0", ".endr", *(f"v_add_nc_u32 v1, s{index}, v1" for index in range(106))]
    source = suite.write(
        "k.s", kernel(lines, "next_free_sgpr 106", "user_sgpr_kernarg_segment_ptr 1", "kernarg_size 8")
    )
    answer = suite.json(
        "rewrite", source, "--target", target, "--pass", "insert-waits", "-o", source.with_suffix(".co")
    )
    expect((answer["errors"], answer["changed"]), ([], True), "errors, and whether it changed")


FILES = (
    ("gfx942", include_beside_the_source),
    ("gfx942", code_object_named_bin),
    ("gfx942", gfx940_and_gfx941_as_gfx942),
    ("gfx803", version_2_names_its_chip),
    ("gfx1100", driver_listing_states_its_wave_size),
    ("gfx1250", wait_in_a_large_kernel_with_no_free_sgpr),
)


def check(suite):
    def each(group, name, targets, test, *arguments):
        for target in suite.targets(targets.split()):
            if suite.wants(f"{group} {name}"):
                with suite.case(group, f"`{name}` ({target})"):
                    test(suite, target, *arguments)

    for targets, line, registers, wanted in VALUES:
        each("values", line, targets, value, line, registers, wanted)
    for targets, first, cure, last in HAZARDS:
        each("hazards", last, targets, hazard, first, cure, last)
    for target, source in SPELLINGS:
        each("spellings", source, target, spelling, source)
    for name in LISTINGS:
        each("listings", name, "gfx942", listing, name)
    for target, test in FILES:
        each("files", test.__name__, target, test)


if __name__ == "__main__":
    main(check, __doc__)
