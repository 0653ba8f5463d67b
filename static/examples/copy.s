/*{
  "title": "Copy with a ragged tail",
  "summary": "100 values in waves of 64: watch EXEC switch lanes off",
  "target": "gfx942",
  "launch": {
    "grid": [128, 1, 1],
    "workgroup": [64, 1, 1],
    "buffers": [
      {"name": "src", "type": "u32", "count": 100, "init": "iota"},
      {"name": "dst", "type": "u32", "count": 100}
    ],
    "args": [{"buffer": "src"}, {"buffer": "dst"}, {"u32": 100}]
  }
}*/
; Copies 100 values with two waves of 64.
; Press F10 to step. Then click wave 1
; below and step that: the comparison
; leaves only 36 of its lanes in EXEC.
; Press F5, and see dst under Memory.

.set vIndex, 1
.set vOffset, 2
.set vValue, 3

copy:
  ; s[4:5] = src, s[6:7] = dst, s8 = count
  s_load_dwordx4 s[4:7], s[0:1], 0
  s_load_dword s8, s[0:1], 16
  ; 64 * workgroup + work-item
  v_lshl_add_u32 v[vIndex], s2, 6, v0
  s_waitcnt lgkmcnt(0)

  ; Lanes past the end sit this out.
  v_cmp_gt_u32 vcc, s8, v[vIndex]
  s_and_saveexec_b64 s[10:11], vcc
  s_cbranch_execz done

  v_lshlrev_b32 v[vOffset], 2, v[vIndex]
  global_load_dword v[vValue], v[vOffset], s[4:5]
  s_waitcnt vmcnt(0)
  global_store_dword v[vOffset], v[vValue], s[6:7]
done:
  s_endpgm
