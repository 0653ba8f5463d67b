// Stirs each integer of a through 64 rounds of multiplying, rotating and mixing.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
.p2align 8
.type hash,@function
hash:
  s_load_b128 s[4:7], s[0:1], 0
  v_lshl_add_u32 v0, s2, 8, v0
  v_lshlrev_b32 v0, 2, v0
  s_mov_b32 s8, 0
  s_waitcnt lgkmcnt(0)
  global_load_b32 v1, v0, s[6:7]
  s_waitcnt vmcnt(0)
round:
  v_add_nc_u32 v1, s8, v1
  v_mul_lo_u32 v1, 0x9e3779b1, v1
  v_alignbit_b32 v2, v1, v1, 15
  v_lshrrev_b32 v1, 7, v1
  v_xor_b32 v1, v1, v2
  s_add_u32 s8, s8, 1
  s_cmp_lt_u32 s8, 64
  s_cbranch_scc1 round
  global_store_b32 v0, v1, s[4:5]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel hash
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_sgpr_workgroup_id_y 1
  .amdhsa_system_vgpr_workitem_id 1
  .amdhsa_group_segment_fixed_size 0
  .amdhsa_float_denorm_mode_32 3
  .amdhsa_next_free_sgpr 24
  .amdhsa_next_free_vgpr 4
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
