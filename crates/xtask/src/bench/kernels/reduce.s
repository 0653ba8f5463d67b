// Each workgroup of 256 sums 2048 integers of a: 8 in each work-item, and then by a tree in LDS.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
.p2align 8
.type reduce,@function
reduce:
  s_load_b128 s[4:7], s[0:1], 0
  v_lshlrev_b32 v1, 2, v0
  v_lshl_add_u32 v2, s2, 13, v1
  v_mov_b32 v3, 0
  s_mov_b32 s8, 8
  s_waitcnt lgkmcnt(0)
gather:
  global_load_b32 v4, v2, s[6:7]
  v_add_nc_u32 v2, 1024, v2
  s_sub_u32 s8, s8, 1
  s_cmp_lg_u32 s8, 0
  s_waitcnt vmcnt(0)
  v_add_nc_u32 v3, v3, v4
  s_cbranch_scc1 gather
  ds_store_b32 v1, v3
.irp step, 128, 64, 32, 16, 8, 4, 2, 1
  s_waitcnt lgkmcnt(0)
  s_barrier
  v_cmpx_gt_u32 \step, v0
  s_cbranch_execz idle\step
  ds_load_b32 v4, v1 offset:4 * \step
  s_waitcnt lgkmcnt(0)
  v_add_nc_u32 v3, v3, v4
  ds_store_b32 v1, v3
idle\step:
.endr
  v_lshlrev_b32 v1, 2, s2
  global_store_b32 v1, v3, s[4:5]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel reduce
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_sgpr_workgroup_id_y 1
  .amdhsa_system_vgpr_workitem_id 1
  .amdhsa_group_segment_fixed_size 1024
  .amdhsa_float_denorm_mode_32 3
  .amdhsa_next_free_sgpr 24
  .amdhsa_next_free_vgpr 8
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
