/*{
  "title": "s_trap 2 into the handler",
  "summary": "A failed check aborts one wave: read the ttmps, then resume it",
  "target": "gfx1100",
  "launch": {
    "grid": [64, 1, 1],
    "workgroup": [32, 1, 1],
    "buffers": [{"name": "x", "type": "u32", "count": 64, "init": "iota"}],
    "args": [{"buffer": "x"}, {"u32": 50}],
    "trap": {"doorbell": 5}
  },
  "view": {"tab": "traps"}
}*/
; Doubles each value, after checking that
; it is below a limit. Wave 1 fails that.
; Press F5, and read the story under Traps.
; "Back to the trap" and F11 go through the
; handler; "Resume" lets the wave finish.

double:
  ; s[4:5] = x, s6 = the limit
  s_load_b64 s[4:5], s[0:1], 0
  s_load_b32 s6, s[0:1], 8
  v_lshl_add_u32 v0, s2, 5, v0
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
  global_load_b32 v1, v0, s[4:5]
  s_waitcnt vmcnt(0)

  v_cmp_le_u32 vcc_lo, s6, v1
  s_cbranch_vccz checked
  s_trap 2
checked:
  v_lshlrev_b32 v1, 1, v1
  global_store_b32 v0, v1, s[4:5]
  s_endpgm
