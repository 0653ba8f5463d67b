// out = a b for square f32 matrices of size s10, through tiles of 16 x 16 in LDS.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
.p2align 8
.type matmul,@function
matmul:
  s_load_b256 s[4:11], s[0:1], 0
  v_and_b32 v1, 0x3ff, v0               // x
  v_lshrrev_b32 v2, 10, v0              // y
  v_lshl_add_u32 v3, s2, 4, v1          // the column
  v_lshl_add_u32 v4, s3, 4, v2          // the row
  s_waitcnt lgkmcnt(0)
  v_mad_u32_u24 v5, v4, s10, v1
  v_mad_u32_u24 v6, v2, s10, v3
  v_mad_u32_u24 v0, v4, s10, v3
  v_lshlrev_b32 v5, 2, v5               // in a
  v_lshlrev_b32 v6, 2, v6               // in b
  v_lshlrev_b32 v0, 2, v0               // in out
  v_lshlrev_b32 v1, 2, v1
  v_lshlrev_b32 v2, 6, v2
  v_add_nc_u32 v3, v1, v2               // in a tile
  v_mov_b32 v4, 0
  s_lshl_b32 s11, s10, 6
tile:
  global_load_b32 v8, v5, s[6:7]
  global_load_b32 v9, v6, s[8:9]
  v_add_nc_u32 v5, 64, v5
  v_add_nc_u32 v6, s11, v6
  s_waitcnt vmcnt(0)
  ds_store_2addr_stride64_b32 v3, v9, v8 offset1:4
  s_waitcnt lgkmcnt(0)
  s_barrier
.irp k, 0, 4, 8, 12
  ds_load_b128 v[8:11], v2 offset:1024 + 4 * \k
  ds_load_2addr_b32 v[12:13], v1 offset0:16 * \k offset1:16 * \k + 16
  ds_load_2addr_b32 v[14:15], v1 offset0:16 * \k + 32 offset1:16 * \k + 48
  s_waitcnt lgkmcnt(0)
  v_fmac_f32 v4, v8, v12
  v_fmac_f32 v4, v9, v13
  v_fmac_f32 v4, v10, v14
  v_fmac_f32 v4, v11, v15
.endr
  s_barrier
  s_sub_u32 s10, s10, 16
  s_cmp_lg_u32 s10, 0
  s_cbranch_scc1 tile
  global_store_b32 v0, v4, s[4:5]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel matmul
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_sgpr_workgroup_id_y 1
  .amdhsa_system_vgpr_workitem_id 1
  .amdhsa_group_segment_fixed_size 2048
  .amdhsa_float_denorm_mode_32 3
  .amdhsa_next_free_sgpr 24
  .amdhsa_next_free_vgpr 16
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
