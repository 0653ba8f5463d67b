/*{
  "title": "Transpose with bank conflicts",
  "summary": "A column of the tile lies in one bank: read the cure in Profile, and apply it",
  "target": "gfx942",
  "launch": {
    "grid": [64, 16, 1],
    "workgroup": [32, 8, 1],
    "buffers": [
      {"name": "in", "type": "f32", "count": 4096, "init": "iota"},
      {"name": "out", "type": "f32", "count": 4096}
    ],
    "args": [{"buffer": "in"}, {"buffer": "out"}]
  },
  "view": {"tab": "profile", "tab.alone": "true"}
}*/
; Transposes 64 x 64 floats through tiles
; of 32 x 32 in LDS. The result is right,
; but Profile shows what reading down a
; column costs, and the pitch that ends
; it. Set that below, and look again.

; The bytes from one row to the next,
; in the tile and in the matrices.
.set PITCH, 128
.set WIDTH, 256

transpose:
  s_load_dwordx4 s[4:7], s[0:1], 0
  v_and_b32 v1, 0x3ff, v0      ; x
  v_bfe_u32 v2, v0, 10, 10     ; y
  v_mul_u32_u24 v3, PITCH, v2  ; tile[y][x]
  v_lshl_add_u32 v3, v1, 2, v3
  v_mul_u32_u24 v4, PITCH, v1  ; tile[x][y]
  v_lshl_add_u32 v4, v2, 2, v4
  v_mul_u32_u24 v5, WIDTH, v2  ; matrix[y][x]
  v_lshl_add_u32 v5, v1, 2, v5

  ; The tile in row s3 and column s2 of in
  ; goes to row s2 and column s3 of out.
  s_mul_i32 s8, s3, 32 * WIDTH
  s_mul_i32 s9, s2, 32 * 4
  v_add_u32 v6, s8, v5
  v_add_u32 v6, s9, v6
  s_mul_i32 s8, s2, 32 * WIDTH
  s_mul_i32 s9, s3, 32 * 4
  v_add_u32 v7, s8, v5
  v_add_u32 v7, s9, v7
  s_waitcnt lgkmcnt(0)

  ; Eight rows in each of four rounds.
  s_mov_b32 s10, 4
fill:
  global_load_dword v0, v6, s[4:5]
  s_waitcnt vmcnt(0)
  ds_write_b32 v3, v0
  v_add_u32 v6, 8 * WIDTH, v6
  v_add_u32 v3, 8 * PITCH, v3
  s_sub_u32 s10, s10, 1
  s_cmp_lg_u32 s10, 0
  s_cbranch_scc1 fill
  s_waitcnt lgkmcnt(0)
  s_barrier

  ; Eight columns in each of four rounds.
  s_mov_b32 s10, 4
drain:
  ds_read_b32 v0, v4
  s_waitcnt lgkmcnt(0)
  global_store_dword v7, v0, s[6:7]
  v_add_u32 v4, 8 * 4, v4
  v_add_u32 v7, 8 * WIDTH, v7
  s_sub_u32 s10, s10, 1
  s_cmp_lg_u32 s10, 0
  s_cbranch_scc1 drain
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel transpose
  .amdhsa_group_segment_fixed_size 32 * PITCH
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_sgpr_workgroup_id_y 1
  .amdhsa_system_vgpr_workitem_id 1
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 11
  .amdhsa_accum_offset 8
.end_amdhsa_kernel
