/*{
  "title": "LDS reduction",
  "summary": "Four waves sum 256 floats, and meet at a barrier in each round",
  "target": "gfx90a",
  "launch": {
    "grid": [256, 1, 1],
    "workgroup": [256, 1, 1],
    "buffers": [
      {"name": "x", "type": "f32", "count": 256, "init": "iota"},
      {"name": "sum", "type": "f32", "count": 1}
    ],
    "args": [{"buffer": "x"}, {"buffer": "sum"}]
  },
  "view": {"tab": "memory", "memory.region": "@lds", "memory.format": "f32", "controls.all": "true"}
}*/
; Four waves sum 256 floats through LDS.
; In each round the lower half of the
; work-items adds in the upper half.
; "All waves" is on, so F10 steps each:
; watch LDS fill, and the waves wait at
; the barrier. Then press F5, select the
; first value, and ask who wrote it.

.set vSum, 2
.set sHalf, 8

reduce:
  s_load_dwordx4 s[4:7], s[0:1], 0
  v_lshlrev_b32 v1, 2, v0
  s_movk_i32 s[sHalf], 128
  s_waitcnt lgkmcnt(0)
  global_load_dword v[vSum], v1, s[4:5]
  s_waitcnt vmcnt(0)
  ds_write_b32 v1, v[vSum]
round:
  s_waitcnt lgkmcnt(0)
  s_barrier
  v_cmp_gt_u32 vcc, s[sHalf], v0
  s_and_saveexec_b64 s[10:11], vcc
  s_cbranch_execz next
  v_lshl_add_u32 v3, s[sHalf], 2, v1
  ds_read_b32 v3, v3
  s_waitcnt lgkmcnt(0)
  v_add_f32 v[vSum], v[vSum], v3
  ds_write_b32 v1, v[vSum]
next:
  s_mov_b64 exec, s[10:11]
  s_lshr_b32 s[sHalf], s[sHalf], 1
  s_cbranch_scc1 round

  ; Work-item 0 has the total.
  v_cmp_eq_u32 vcc, 0, v0
  s_and_b64 exec, exec, vcc
  global_store_dword v1, v[vSum], s[6:7]
  s_endpgm
