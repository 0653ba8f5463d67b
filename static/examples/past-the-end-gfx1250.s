/*{
  "title": "Past the end on gfx1250's layout",
  "summary": "The same slip with a 57-bit base and a size that spans three words",
  "target": "gfx1250",
  "launch": {
    "workgroup": [32, 1, 1],
    "buffers": [
      {"name": "src", "type": "u32", "count": 64, "fill": 7},
      {"name": "dst", "type": "u32", "count": 32, "fill": 1}
    ],
    "args": [{"buffer": "src"}, {"buffer": "dst"}, {"u32": 64}]
  },
  "view": {"tab": "buffers"}
}*/
; The size is in elements, not bytes, so
; lane 17 loads 0. Under Buffers, pick the
; load: here num_records starts at bit 57,
; and there is no format.

copy:
  ; s[4:5] = src, s[6:7] = dst, s2 = count
  s_load_b128 s[4:7], s[0:1], 0
  s_load_b32 s2, s[0:1], 16
  v_lshlrev_b32 v0, 2, v0
  s_wait_kmcnt 0

  ; The size's low 7 bits share a word
  ; with the top of the base.
  s_mov_b32 s8, s4
  s_lshl_b32 s9, s2, 25
  s_or_b32 s9, s9, s5
  s_lshr_b32 s10, s2, 7
  s_mov_b32 s11, 0

  buffer_load_b32 v1, v0, s[8:11], null offen
  s_wait_loadcnt 0
  global_store_b32 v0, v1, s[6:7]
  s_endpgm
