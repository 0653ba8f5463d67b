/*{
  "title": "Strided load",
  "summary": "One field of each struct: see how little of each cache line is used",
  "target": "gfx942",
  "launch": {
    "grid": [512, 1, 1],
    "workgroup": [256, 1, 1],
    "buffers": [
      {"name": "structs", "type": "f32", "count": 8192, "init": "iota"},
      {"name": "doubled", "type": "f32", "count": 512}
    ],
    "args": [{"buffer": "structs"}, {"buffer": "doubled"}]
  },
  "view": {"tab": "profile", "tab.alone": "true"}
}*/
; Doubles the first field of 512 structs.
; Profile draws the load's lanes onto
; their cache lines. Try a stride of 4,
; which is what an array for each field
; would give.

; The bytes of one struct.
.set STRIDE, 64

gather:
  s_load_dwordx4 s[4:7], s[0:1], 0
  ; 256 * workgroup + work-item
  v_lshl_add_u32 v0, s2, 8, v0
  v_mul_u32_u24 v1, STRIDE, v0
  v_lshlrev_b32 v2, 2, v0
  s_waitcnt lgkmcnt(0)
  global_load_dword v3, v1, s[4:5]
  s_waitcnt vmcnt(0)
  v_add_f32 v3, v3, v3
  global_store_dword v2, v3, s[6:7]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel gather
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 8
.end_amdhsa_kernel
