// How many of 128 steps each point of a 512 x 512 image stays in the disc of radius 2. Lanes drop out one by one.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
.p2align 8
.type mandelbrot,@function
mandelbrot:
  s_load_b64 s[4:5], s[0:1], 0
  v_and_b32 v1, 0x3ff, v0
  v_lshrrev_b32 v2, 10, v0
  v_lshl_add_u32 v1, s2, 4, v1
  v_lshl_add_u32 v2, s3, 4, v2
  v_lshl_add_u32 v0, v2, 9, v1
  v_cvt_f32_u32 v1, v1
  v_cvt_f32_u32 v2, v2
  v_mul_f32 v1, 0.0048828125, v1
  v_mul_f32 v2, 0.0048828125, v2
  v_add_f32 v1, -2.0, v1                // the point
  v_add_f32 v2, -1.25, v2
  v_dual_mov_b32 v3, 0 :: v_dual_mov_b32 v4, 0
  v_mov_b32 v5, 0
  s_mov_b32 s6, exec_lo
  s_movk_i32 s7, 128
step:
  v_mul_f32 v6, v3, v3
  v_mul_f32 v7, v4, v4
  v_add_f32 v8, v6, v7
  v_cmpx_ge_f32 4.0, v8
  s_cbranch_execz done
  v_add_f32 v3, v3, v3
  v_mul_f32 v4, v3, v4
  v_sub_f32 v3, v6, v7
  v_add_f32 v4, v4, v2
  v_add_f32 v3, v3, v1
  v_add_nc_u32 v5, 1, v5
  s_sub_u32 s7, s7, 1
  s_cmp_lg_u32 s7, 0
  s_cbranch_scc1 step
done:
  s_mov_b32 exec_lo, s6
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
  global_store_b32 v0, v5, s[4:5]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel mandelbrot
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_sgpr_workgroup_id_y 1
  .amdhsa_system_vgpr_workitem_id 1
  .amdhsa_group_segment_fixed_size 0
  .amdhsa_float_denorm_mode_32 3
  .amdhsa_next_free_sgpr 24
  .amdhsa_next_free_vgpr 12
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
