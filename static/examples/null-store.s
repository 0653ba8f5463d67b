/*{
  "title": "A null store into the handler",
  "summary": "A memory violation, from the fault to the stopped wave",
  "target": "gfx900",
  "launch": {
    "workgroup": [64, 1, 1],
    "buffers": [{"name": "out", "type": "u32", "count": 64}],
    "args": [{"buffer": "out"}, {"u64": 0}],
    "trap": {"doorbell": 5}
  },
  "view": {"tab": "traps"}
}*/
; The second pointer is null. Step into
; the handler with F11, or press F5. Traps
; gives the cause and the saved PC.
; Under Handler you can paste your own.

fill:
  ; s[4:5] = out, s[6:7] = done
  s_load_dwordx4 s[4:7], s[0:1], 0
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
  global_store_dword v1, v0, s[4:5]

  ; *done = 1
  v_mov_b32 v2, s6
  v_mov_b32 v3, s7
  v_mov_b32 v4, 1
  global_store_dword v[2:3], v4, off
  s_endpgm
