// out[i] = 2.5 a[i] + b[i], in workgroups of 256.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
.p2align 8
.type saxpy,@function
saxpy:
  s_load_b256 s[4:11], s[0:1], 0
  v_lshl_add_u32 v0, s2, 8, v0
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
  global_load_b32 v1, v0, s[6:7]
  global_load_b32 v2, v0, s[8:9]
  s_waitcnt vmcnt(0)
  v_fmac_f32 v2, 2.5, v1
  global_store_b32 v0, v2, s[4:5]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel saxpy
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_sgpr_workgroup_id_y 1
  .amdhsa_system_vgpr_workitem_id 1
  .amdhsa_group_segment_fixed_size 0
  .amdhsa_float_denorm_mode_32 3
  .amdhsa_next_free_sgpr 24
  .amdhsa_next_free_vgpr 4
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
