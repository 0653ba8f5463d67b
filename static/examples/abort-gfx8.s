/*{
  "title": "An abort on gfx8",
  "summary": "A kernel to try your own handler on, and see what it damages",
  "target": "gfx803",
  "launch": {"workgroup": [64, 1, 1]},
  "view": {"tab": "traps", "traps.part": "handler"}
}*/
; Paste a handler over the built-in one,
; press F5, and look under Wave: it lists
; what the handler failed to restore.
; gfx8's handlers find the queue in s[0:1].

abort:
  v_add_u32 v1, vcc, 10, v0
  v_cmp_gt_u32 vcc, 8, v0
  s_trap 2
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel abort
  .amdhsa_user_sgpr_queue_ptr 1
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
