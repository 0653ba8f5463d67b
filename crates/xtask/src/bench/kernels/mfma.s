// out = a times the transpose of b, for f16 matrices of 512 x 512. Each wave makes 32 x 32 of it with four MFMAs a step.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
.p2align 8
.type mfma,@function
mfma:
  s_load_dwordx8 s[4:11], s[0:1], 0
  v_and_b32 v1, 15, v0                  // the row within a tile
  v_lshrrev_b32 v2, 4, v0               // which four of its 16 elements
  v_lshlrev_b32 v3, 3, v2
  v_lshl_add_u32 v4, s3, 5, v1
  v_lshl_add_u32 v6, s2, 5, v1
  v_lshl_add_u32 v0, s3, 3, v2
  v_lshl_add_u32 v0, v0, 11, v6
  v_lshlrev_b32 v0, 2, v0               // in out
  v_lshl_add_u32 v4, v4, 10, v3         // in a
  v_lshl_add_u32 v6, v6, 10, v3         // in b
  v_add_u32 v5, 16 << 10, v4
  v_add_u32 v7, 16 << 10, v6
.irp sum, 16, 18, 20, 22, 24, 26, 28, 30
  v_mov_b64 v[\sum:\sum + 1], 0
.endr
  s_mov_b32 s10, 32
  s_waitcnt lgkmcnt(0)
step:
  global_load_dwordx2 v[8:9], v4, s[6:7]
  global_load_dwordx2 v[10:11], v5, s[6:7]
  global_load_dwordx2 v[12:13], v6, s[8:9]
  global_load_dwordx2 v[14:15], v7, s[8:9]
.irp offset, 4, 5, 6, 7
  v_add_u32 v[\offset], 32, v[\offset]
.endr
  s_waitcnt vmcnt(0)
  v_mfma_f32_16x16x16_f16 v[16:19], v[8:9], v[12:13], v[16:19]
  v_mfma_f32_16x16x16_f16 v[20:23], v[8:9], v[14:15], v[20:23]
  v_mfma_f32_16x16x16_f16 v[24:27], v[10:11], v[12:13], v[24:27]
  v_mfma_f32_16x16x16_f16 v[28:31], v[10:11], v[14:15], v[28:31]
  s_sub_u32 s10, s10, 1
  s_cmp_lg_u32 s10, 0
  s_cbranch_scc1 step
  s_nop 7
.irp row, 0, 1, 2, 3
  v_add_u32 v1, \row << 11, v0
  v_add_u32 v2, (\row + 16) << 11, v0
  global_store_dword v1, v[16 + \row], s[4:5]
  global_store_dword v1, v[20 + \row], s[4:5] offset:64
  global_store_dword v2, v[24 + \row], s[4:5]
  global_store_dword v2, v[28 + \row], s[4:5] offset:64
.endr
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel mfma
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_sgpr_workgroup_id_y 1
  .amdhsa_system_vgpr_workitem_id 1
  .amdhsa_group_segment_fixed_size 0
  .amdhsa_float_denorm_mode_32 3
  .amdhsa_next_free_sgpr 24
  .amdhsa_next_free_vgpr 32
  .amdhsa_accum_offset 32
.end_amdhsa_kernel
