/*{
  "title": "Matrix multiply",
  "summary": "A 16 by 16 product in four MFMA instructions",
  "target": "gfx942",
  "launch": {
    "grid": [64, 1, 1],
    "workgroup": [64, 1, 1],
    "buffers": [
      {"name": "a", "type": "f32", "shape": [16, 16], "init": "iota"},
      {"name": "b", "type": "f32", "shape": [16, 16], "init": "iota"},
      {"name": "c", "type": "f32", "shape": [16, 16]}
    ],
    "args": [{"buffer": "a"}, {"buffer": "b"}, {"buffer": "c"}]
  }
}*/
; c = a * b for 16 by 16 floats, by one
; wave. Each MFMA takes four columns of a
; and four rows of b, a value to a lane.
; Run to the MFMA and open Instruction to
; see which lane holds which cell. After
; F5, select an element of c under Memory,
; and ask which inputs fed it.

.set vA, 6
.set vB, 7

matmul:
  s_load_dwordx4 s[4:7], s[0:1], 0
  s_load_dwordx2 s[8:9], s[0:1], 16
  ; i = lane % 16, k = lane / 16
  v_and_b32 v1, 15, v0
  v_lshrrev_b32 v2, 4, v0
  ; The offsets of a[i][k] and b[k][i]
  v_lshl_add_u32 v3, v1, 4, v2
  v_lshlrev_b32 v3, 2, v3
  v_lshlrev_b32 v4, 2, v0
  v_accvgpr_write_b32 a0, 0
  v_accvgpr_write_b32 a1, 0
  v_accvgpr_write_b32 a2, 0
  v_accvgpr_write_b32 a3, 0
  s_mov_b32 s10, 4
  s_waitcnt lgkmcnt(0)
slice:
  global_load_dword v[vA], v3, s[4:5]
  global_load_dword v[vB], v4, s[6:7]
  v_add_u32 v3, 16, v3
  v_add_u32 v4, 256, v4
  s_waitcnt vmcnt(0)
  v_mfma_f32_16x16x4_f32 a[0:3], v[vA], v[vB], a[0:3]
  s_sub_u32 s10, s10, 1
  s_cmp_lg_u32 s10, 0
  s_cbranch_scc1 slice

  ; The lane holds c[4k..4k+3][i].
  v_lshl_add_u32 v5, v2, 6, v1
  v_lshlrev_b32 v5, 2, v5
  ; The MFMA's result takes a while.
  s_nop 7
  global_store_dword v5, a0, s[8:9]
  global_store_dword v5, a1, s[8:9] offset:64
  global_store_dword v5, a2, s[8:9] offset:128
  global_store_dword v5, a3, s[8:9] offset:192
  s_endpgm
