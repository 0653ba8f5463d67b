/*{
  "title": "A buffer load past its end",
  "summary": "A size in elements where bytes are meant: lanes from 16 on load 0",
  "target": "gfx942",
  "launch": {
    "workgroup": [64, 1, 1],
    "buffers": [
      {"name": "src", "type": "u32", "count": 64, "fill": 7},
      {"name": "dst", "type": "u32", "count": 64, "fill": 1}
    ],
    "args": [{"buffer": "src"}, {"buffer": "dst"}, {"u32": 64}]
  },
  "view": {"tab": "buffers"}
}*/
; Copies 64 sevens, yet lane 17 loads 0.
; Under Buffers, pick the load, then the
; lane. A num_records of 256 mends it.

copy:
  ; s[4:5] = src, s[6:7] = dst, s2 = count
  s_load_dwordx4 s[4:7], s[0:1], 0
  s_load_dword s2, s[0:1], 16
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)

  ; The descriptor: base, size, format.
  s_mov_b64 s[8:9], s[4:5]
  s_mov_b32 s10, s2
  s_mov_b32 s11, 0x20000

  buffer_load_dword v1, v0, s[8:11], 0 offen
  s_waitcnt vmcnt(0)
  global_store_dword v0, v1, s[6:7]
  s_endpgm
