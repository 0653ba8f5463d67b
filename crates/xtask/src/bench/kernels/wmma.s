// out = a times the transpose of b, for f16 matrices of 512 x 512. Each wave makes 32 x 32 of it with four WMMAs a step.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1200"
.text
.p2align 8
.type wmma,@function
wmma:
  s_load_b256 s[4:11], s[0:1], 0
  v_and_b32 v1, 15, v0                  // the row within a tile
  v_lshrrev_b32 v2, 4, v0               // which eight of its 16 elements
  v_lshlrev_b32 v3, 4, v2
  v_lshl_add_u32 v4, ttmp7, 5, v1
  v_lshl_add_u32 v6, ttmp9, 5, v1
  v_lshl_add_u32 v0, ttmp7, 2, v2
  v_lshl_add_u32 v0, v0, 12, v6
  v_lshlrev_b32 v0, 2, v0               // in out
  v_lshl_add_u32 v4, v4, 10, v3         // in a
  v_lshl_add_u32 v6, v6, 10, v3         // in b
.set sum, 24
.rept 32
  v_mov_b32 v[sum], 0
  .set sum, sum + 1
.endr
  s_mov_b32 s12, 32
  s_wait_kmcnt 0
step:
  global_load_b128 v[8:11], v4, s[6:7]
  global_load_b128 v[12:15], v4, s[6:7] offset:16 << 10
  global_load_b128 v[16:19], v6, s[8:9]
  global_load_b128 v[20:23], v6, s[8:9] offset:16 << 10
  v_add_nc_u32 v4, 32, v4
  v_add_nc_u32 v6, 32, v6
  s_wait_loadcnt 0
  v_wmma_f32_16x16x16_f16 v[24:31], v[8:11], v[16:19], v[24:31]
  v_wmma_f32_16x16x16_f16 v[32:39], v[8:11], v[20:23], v[32:39]
  v_wmma_f32_16x16x16_f16 v[40:47], v[12:15], v[16:19], v[40:47]
  v_wmma_f32_16x16x16_f16 v[48:55], v[12:15], v[20:23], v[48:55]
  s_sub_co_u32 s12, s12, 1
  s_cmp_lg_u32 s12, 0
  s_cbranch_scc1 step
.irp row, 0, 1, 2, 3, 4, 5, 6, 7
  global_store_b32 v0, v[24 + \row], s[4:5] offset:\row << 11
  global_store_b32 v0, v[32 + \row], s[4:5] offset:(\row << 11) + 64
  global_store_b32 v0, v[40 + \row], s[4:5] offset:(\row + 16) << 11
  global_store_b32 v0, v[48 + \row], s[4:5] offset:((\row + 16) << 11) + 64
.endr
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel wmma
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_sgpr_workgroup_id_y 1
  .amdhsa_system_vgpr_workitem_id 1
  .amdhsa_group_segment_fixed_size 0
  .amdhsa_float_denorm_mode_32 3
  .amdhsa_next_free_sgpr 24
  .amdhsa_next_free_vgpr 56
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
