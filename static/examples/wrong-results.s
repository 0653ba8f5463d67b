/*{
  "title": "Wrong results",
  "summary": "A transpose that misses its expected values",
  "target": "gfx942",
  "launch": {
    "workgroups": [1],
    "workgroup": [64],
    "buffers": [
      {"name": "in", "shape": [8, 8], "init": "iota"},
      {"name": "out", "shape": [8, 8], "expect": {"values": [
        0, 8, 16, 24, 32, 40, 48, 56,
        1, 9, 17, 25, 33, 41, 49, 57,
        2, 10, 18, 26, 34, 42, 50, 58,
        3, 11, 19, 27, 35, 43, 51, 59,
        4, 12, 20, 28, 36, 44, 52, 60,
        5, 13, 21, 29, 37, 45, 53, 61,
        6, 14, 22, 30, 38, 46, 54, 62,
        7, 15, 23, 31, 39, 47, 55, 63
      ]}}
    ],
    "args": [{"buffer": "in"}, {"buffer": "out"}]
  },
  "view": {"tab": "memory", "tab.alone": "true", "memory.region": "out", "memory.error-map": "true"}
}*/
; out should be the transpose of in, but
; half of it is wrong. Click a wrong
; element in the error map, and ask which
; inputs fed it: they are from the wrong
; row. One mask below has too few bits.

transpose:
  s_load_dwordx4 s[4:7], s[0:1], 0
  ; The lane's row and column in out
  v_lshrrev_b32 v1, 3, v0
  v_and_b32 v2, 3, v0
  ; The offset of in[column, row]
  v_lshl_add_u32 v3, v2, 3, v1
  v_lshlrev_b32 v3, 2, v3
  v_lshlrev_b32 v4, 2, v0
  s_waitcnt lgkmcnt(0)
  global_load_dword v5, v3, s[4:5]
  s_waitcnt vmcnt(0)
  global_store_dword v4, v5, s[6:7]
  s_endpgm
