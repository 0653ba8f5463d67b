/*{
  "title": "A missing wait",
  "summary": "Right in an emulator, wrong on a GPU: see Problems, and fix it",
  "target": "gfx942",
  "launch": {
    "grid": [128, 1, 1],
    "workgroup": [64, 1, 1],
    "buffers": [
      {"name": "a", "type": "u32", "count": 128, "init": "iota"},
      {"name": "b", "type": "u32", "count": 128, "fill": 1000},
      {"name": "sum", "type": "u32", "count": 128}
    ],
    "args": [{"buffer": "a"}, {"buffer": "b"}, {"buffer": "sum"}]
  }
}*/
; Adds two arrays, and gets the right
; sums here. On a GPU it would not: the
; wait lets one load stay in flight, and
; only the first has an arrow to it.
; See Problems below, and press Fix.

add:
  ; s[4:5] = a, s[6:7] = b, s[8:9] = sum
  s_load_dwordx4 s[4:7], s[0:1], 0
  s_load_dwordx2 s[8:9], s[0:1], 16
  v_lshl_add_u32 v1, s2, 6, v0
  v_lshlrev_b32 v1, 2, v1
  s_waitcnt lgkmcnt(0)

  global_load_dword v2, v1, s[4:5]
  global_load_dword v3, v1, s[6:7]
  s_waitcnt vmcnt(1)
  v_add_u32 v2, v2, v3
  global_store_dword v1, v2, s[8:9]
  s_endpgm
