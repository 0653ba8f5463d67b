/*{
  "title": "A tiled copy with a ragged edge",
  "summary": "gfx1250 moves whole tiles through LDS, and clips them at the tensor's end",
  "target": "gfx1250",
  "launch": {
    "grid": [64, 2, 1],
    "workgroup": [32, 1, 1],
    "buffers": [
      {"name": "src", "type": "u32", "count": 312, "init": "iota"},
      {"name": "dst", "type": "u32", "count": 312}
    ],
    "args": [{"buffer": "src"}, {"buffer": "dst"}, {"u32": 24}, {"u32": 13}]
  },
  "view": {"tab": "buffers", "tab.alone": "true"}
}*/
; Four workgroups copy a 24 x 13 matrix in
; tiles of 16 x 8. Follow wave 3, and under
; Buffers pick the load: only 8 x 5 of its
; tile is in the matrix. The rest loads as
; zeros, and the store drops it again.

copy:
  ; s[4:5] = src, s[6:7] = dst,
  ; s2 = width, s3 = height
  s_load_b128 s[4:7], s[0:1], 0
  s_load_b64 s[2:3], s[0:1], 16
  ; The tile's corner: column s20, row s21
  s_lshl_b32 s20, ttmp9, 4
  s_and_b32 s21, ttmp7, 0xffff
  s_lshl_b32 s21, s21, 3
  s_wait_kmcnt 0

  ; s[22:23] = the bytes before the corner
  s_mul_i32 s22, s21, s2
  s_add_co_u32 s22, s22, s20
  s_lshl_b32 s22, s22, 2
  s_mov_b32 s23, 0

  ; Group 0: count 1, LDS address 0, the
  ; corner's address, and type 2
  s_mov_b32 s8, 1
  s_mov_b32 s9, 0
  s_add_nc_u64 s[10:11], s[4:5], s[22:23]
  s_bitset1_b32 s11, 31

  ; Group 1. The tensor's sides count from
  ; the corner, and each spans two words.
  s_sub_co_u32 s20, s2, s20
  s_sub_co_u32 s21, s3, s21
  s_mov_b32 s12, 2 << 16   ; dwords
  s_lshl_b32 s13, s20, 16
  s_pack_hl_b32_b16 s14, s20, s21
  s_pack_hl_b32_b16 s15, s21, 16 ; tile_dim0
  s_mov_b32 s16, 8         ; tile_dim1
  s_mov_b32 s17, s2        ; a row's stride
  s_mov_b64 s[18:19], 0

  tensor_load_to_lds s[8:11], s[12:19]

  ; A wave's tensor copies keep their order,
  ; so the store needs no wait before it.
  s_add_nc_u64 s[10:11], s[6:7], s[22:23]
  s_bitset1_b32 s11, 31
  tensor_store_from_lds s[8:11], s[12:19]
  s_wait_tensorcnt 0
  s_endpgm
