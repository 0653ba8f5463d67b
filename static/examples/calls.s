/*{
  "title": "PC-relative calls",
  "summary": "Three ways to reach code by its distance, with gfx1250's s_add_pc_i64",
  "target": "gfx1250",
  "launch": {
    "grid": [32, 1, 1],
    "workgroup": [32, 1, 1],
    "buffers": [{"name": "out", "type": "u32", "count": 32}],
    "args": [{"buffer": "out"}]
  }
}*/
; Code may be loaded anywhere, so it finds
; other code by distance from the PC.
; F11 steps into a call and F10 over it.
; Watch s[8:9] take the return address.
; Each lane ends with lane * lane + 1.

main:
  s_load_b64 s[4:5], s[0:1], 0
  v_mov_b32 v1, v0

  ; Near: the distance is in the word.
  s_call_i64 s[8:9], square

  ; Far: read the PC, and add to it.
  s_get_pc_i64 s[6:7]
here:
  s_add_co_u32 s6, s6, increment - here
  s_add_co_ci_u32 s7, s7, 0
  s_swap_pc_i64 s[8:9], s[6:7]

  ; A far jump that needs no register.
  s_add_pc_i64 store - skipped
skipped:
  s_trap 2
store:
  v_lshlrev_b32 v2, 2, v0
  s_wait_kmcnt 0
  global_store_b32 v2, v1, s[4:5]
  s_endpgm

square:
  v_mul_u32_u24 v1, v1, v1
  s_set_pc_i64 s[8:9]

increment:
  v_add_nc_u32 v1, 1, v1
  s_set_pc_i64 s[8:9]
