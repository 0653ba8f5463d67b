/*{
  "title": "Divergence",
  "summary": "An if and an else inside a loop that each lane leaves in its own time",
  "target": "gfx1100",
  "launch": {
    "grid": [32, 1, 1],
    "workgroup": [32, 1, 1],
    "buffers": [{"name": "rounds", "type": "u32", "count": 32}],
    "args": [{"buffer": "rounds"}]
  },
  "view": {"registers.wrap": "true"}
}*/
; Each lane counts the rounds that take
; its number to 1: 3n+1 if odd, else n/2.
; A wave runs both sides of the if, and
; EXEC picks the lanes for each.
; Click left of s_branch in the listing,
; and press F5 a few times: the lanes
; drop out. Lane 26, with 27, is last.

.set vN, 1
.set vRounds, 2

collatz:
  s_load_b64 s[4:5], s[0:1], 0
  v_add_nc_u32 v[vN], 1, v0
  v_mov_b32 v[vRounds], 0
  s_mov_b32 s6, exec_lo
loop:
  ; while n != 1
  v_cmpx_ne_u32 1, v[vN]
  s_cbranch_execz done
  v_add_nc_u32 v[vRounds], 1, v[vRounds]

  ; if n is odd
  v_and_b32 v3, 1, v[vN]
  v_cmp_eq_u32 vcc_lo, 1, v3
  s_and_saveexec_b32 s7, vcc_lo
  v_mad_u32_u24 v[vN], v[vN], 3, 1

  ; else
  s_xor_b32 exec_lo, exec_lo, s7
  v_lshrrev_b32 v[vN], 1, v[vN]

  s_mov_b32 exec_lo, s7
  s_branch loop
done:
  s_mov_b32 exec_lo, s6
  v_lshlrev_b32 v3, 2, v0
  s_waitcnt lgkmcnt(0)
  global_store_b32 v3, v[vRounds], s[4:5]
  s_endpgm
