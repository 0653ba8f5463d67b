/*{
  "title": "The ADDTID erratum",
  "summary": "gfx1250 A0 reads the wrong LDS: watch it happen, then cure it under Rewrite",
  "target": "gfx1250",
  "launch": {
    "grid": [32, 1, 1],
    "workgroup": [32, 1, 1],
    "buffers": [{"name": "out", "type": "u32", "count": 32}],
    "args": [{"buffer": "out"}],
    "stepping": "a0"
  },
  "view": {"tab": "memory"}
}*/
; Each lane should store 100 + its number.
; Press F5: out is all 0. The launch asks
; for A0 silicon, which drops bit 16 of M0
; and so loads from the wrong place in LDS.
; Then open Rewrite, above, and Verify.

.amdgcn_target "amdgcn-amd-amdhsa--gfx1250"
.text
.globl high_lds
.p2align 8
.type high_lds,@function
high_lds:
  s_load_b64 s[2:3], s[0:1], 0
  v_lshlrev_b32 v1, 2, v0

  ; LDS[64 KiB + 4 * lane] = 100 + lane
  v_add_nc_u32 v2, 0x10000, v1
  v_add_nc_u32 v3, 100, v0
  ds_store_b32 v2, v3

  ; v4 = LDS[m0 + 4 * lane]
  s_mov_b32 m0, 0x10000
  ds_load_addtid_b32 v4
  s_wait_dscnt 0

  s_wait_kmcnt 0
  global_store_b32 v1, v4, s[2:3]
  s_endpgm

  ; Padding that a patch can move into.
.rept 12
  s_nop 0
.endr
.size high_lds, .-high_lds

.rodata
.p2align 6
.amdhsa_kernel high_lds
  .amdhsa_next_free_vgpr 5
  .amdhsa_next_free_sgpr 4
  .amdhsa_wavefront_size32 1
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_group_segment_fixed_size 65664
.end_amdhsa_kernel
