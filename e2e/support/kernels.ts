// The kernels that several specs use.

/**
 * A C header of two arrays for gfx803, with llvm-mc's words. kCopyBytes(source, destination, count) copies a byte for
 * each work-item below the count, and switches the other lanes off with its seventh instruction.
 */
export const HEADER = `#pragma once
static const unsigned int kNothing[] = {0xBF800000, 0xBF810000};

static const unsigned int kCopyBytes[] = {
  0xC00A0100, 0x00000000,
  0xC0020200, 0x00000010,
  0x8E028602,
  0x32000002,
  0xBF8C007F,
  0x7D980008,
  0xBE8A206A,
  0x7E060205,
  0x32040004,
  0x38060680,
  0xDC400000, 0x01000002,
  0x7E060207,
  0x32040006,
  0x38060680,
  0xBF8C0070,
  0xDC600000, 0x00000102,
  0xBF810000,
};
`;

/** A whole gfx942 kernel, with a descriptor and metadata, that loops `rounds` times and stores that number. */
export function countingKernel(rounds: number): string {
  return `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
.globl count
.p2align 8
.type count,@function
count:
  s_load_dwordx2 s[4:5], s[0:1], 0
  v_mov_b32 v1, 0
  s_mov_b32 s6, ${rounds}
again:
  v_add_u32 v1, 1, v1
  s_sub_u32 s6, s6, 1
  s_cmp_lg_u32 s6, 0
  s_cbranch_scc1 again
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
  global_store_dword v0, v1, s[4:5]
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel count
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: count
    .symbol: count.kd
    .args:
      - {.name: out, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 4
    .max_flat_workgroup_size: 64
...
.end_amdgpu_metadata
`;
}

/** Assembly for gfx942 without a descriptor. */
export function bare(...lines: string[]): string {
  return `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n${lines.join("\n")}\n`;
}

/** `count` instructions, of which number n moves n to v1. */
export function longKernel(count: number): string {
  return bare(Array.from({ length: count }, (_, number) => `v_mov_b32 v1, ${number}`).join("\n"), "s_endpgm");
}
