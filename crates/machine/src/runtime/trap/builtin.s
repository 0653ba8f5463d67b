// Wavestep's built-in trap handler, for every target.
//
// It acts as the ROCm runtime's does: it tells the host what happened with an interrupt, records the stop in ttmp6,
// and halts the wave. Unlike that one it leaves the PC at the cause, and never parks.
//
// On entry ttmp[0:1] hold the PC and the trap id. It works in ttmp2 to ttmp5 and leaves the kernel's state as it was.

.set GFX,      .amdgcn.gfx_generation_number
.set MINOR,    .amdgcn.gfx_generation_minor
.set GFX1250,  GFX * 100 + MINOR >= 1205
.set CDNA3,    GFX == 9 && MINOR >= 4

// The runtime's codes, in m0 above the ten bits of the doorbell id.
.set CODE_ABORT,    1 << 10
.set CODE_TRAP,     1 << 11
.set CODE_MATH,     1 << 12
.set CODE_ILLEGAL,  1 << 13
.set CODE_MEMORY,   1 << 14
.set CODE_APERTURE, 1 << 15

.if GFX >= 12
  .set STATE, 4                         // STATE_PRIV
  .set FLAGS, 17                        // EXCP_FLAG_PRIV
  .set HALT_BIT, 14
  .set MEM_VIOL_BIT, 4
  .set ILLEGAL_BIT, 6
  .set XNACK_BIT, 12
  .set TRAP_ID_FIELD, (4 << 16) | 28
.else
  .set STATE, 2                         // STATUS
  .set FLAGS, 3                         // TRAPSTS
  .set HALT_BIT, 13
  .set MEM_VIOL_BIT, 8
  .set ILLEGAL_BIT, 11
  .set XNACK_BIT, 28
  .set TRAP_ID_FIELD, (8 << 16) | 16
.endif

trap_entry:
  s_getreg_b32 ttmp5, hwreg(STATE)      // SCC and HALT, before anything changes them
  s_bfe_u32 ttmp2, ttmp1, TRAP_ID_FIELD

  // s_trap 3 is for a debugger. Without one, go on after it.
  s_cmp_eq_u32 ttmp2, 3
  s_cbranch_scc0 record_stop
.if CDNA3
  s_bitcmp1_b32 ttmp13, 23
.else
  s_bitcmp1_b32 ttmp11, 23
.endif
  s_cbranch_scc1 record_stop
  s_add_u32 ttmp0, ttmp0, 4
  s_addc_u32 ttmp1, ttmp1, 0
  s_branch return

record_stop:
  s_min_u32 ttmp3, ttmp2, 15            // the trap id, in four bits
.if GFX1250
  s_lshl_b32 ttmp3, ttmp3, 28
  s_and_b32 ttmp11, ttmp11, 0x0fffffff
  s_or_b32 ttmp11, ttmp11, ttmp3
.else
  s_lshl_b32 ttmp3, ttmp3, 25
  s_and_b32 ttmp6, ttmp6, 0xe1ffffff
  s_or_b32 ttmp6, ttmp6, ttmp3
.endif
  s_bitset0_b32 ttmp6, 29
  s_bitcmp1_b32 ttmp5, HALT_BIT
  s_cselect_b32 ttmp3, 1 << 29, 0       // the wave was halted already
  s_or_b32 ttmp6, ttmp6, ttmp3
  s_bitset1_b32 ttmp6, 30               // the wave is stopped

find_cause:                             // the codes gather in ttmp3
  s_cmp_eq_u32 ttmp2, 2
  s_cselect_b32 ttmp3, CODE_ABORT, 0
  s_getreg_b32 ttmp4, hwreg(FLAGS)
  s_bitcmp1_b32 ttmp4, MEM_VIOL_BIT
  s_cselect_b32 ttmp2, CODE_APERTURE, 0
  s_bitcmp1_b32 ttmp4, XNACK_BIT        // with this too, the address was valid but its page unmapped
  s_cselect_b32 ttmp2, CODE_MEMORY, ttmp2
  s_or_b32 ttmp3, ttmp3, ttmp2
  s_bitcmp1_b32 ttmp4, ILLEGAL_BIT
  s_cselect_b32 ttmp2, CODE_ILLEGAL, 0
  s_or_b32 ttmp3, ttmp3, ttmp2
.if GFX >= 12
  s_getreg_b32 ttmp4, hwreg(18, 0, 7)   // the arithmetic flags in EXCP_FLAG_USER
  s_getreg_b32 ttmp2, hwreg(19, 0, 7)   // and their enables in TRAP_CTRL
.else
  s_getreg_b32 ttmp2, hwreg(1, 12, 7)   // the enables of the arithmetic flags, in MODE
.endif
  s_and_b32 ttmp2, ttmp2, ttmp4
  s_cselect_b32 ttmp2, CODE_MATH, 0
  s_or_b32 ttmp3, ttmp3, ttmp2
  s_cselect_b32 ttmp3, ttmp3, CODE_TRAP // if there is no other code

find_doorbell:                          // into ttmp2
.if GFX >= 11
  s_sendmsg_rtn_b32 ttmp2, sendmsg(MSG_RTN_GET_DOORBELL)
  .if GFX >= 12
    s_wait_kmcnt 0
  .else
    s_waitcnt lgkmcnt(0)
  .endif
.elseif GFX >= 9
  s_mov_b32 ttmp4, exec_lo              // the answer arrives in exec_lo, and clears bit 31
  s_mov_b32 exec_lo, 0x80000000
  s_sendmsg sendmsg(MSG_GET_DOORBELL)
await_doorbell:
  s_nop 7
  s_bitcmp1_b32 exec_lo, 31
  s_cbranch_scc1 await_doorbell
  s_mov_b32 ttmp2, exec_lo
  s_mov_b32 exec_lo, ttmp4
.else
  // There is no message for it here, so look for the queue in the doorbell map, which TMA points at in 256s.
  s_mov_b32 ttmp4, 0
next_doorbell:
  s_lshl_b64 ttmp[8:9], tma, 8
  s_load_dword ttmp2, ttmp[8:9], ttmp4
  s_add_u32 ttmp4, ttmp4, 4
  s_waitcnt lgkmcnt(0)
  s_cmp_eq_u32 ttmp2, 0
  s_cbranch_scc1 next_doorbell
  s_sub_u32 ttmp4, ttmp4, 4
  s_lshr_b32 ttmp2, ttmp4, 3
.endif

interrupt_host:
  s_and_b32 ttmp2, ttmp2, 0x3ff
  s_mov_b32 ttmp4, m0
  s_or_b32 m0, ttmp3, ttmp2
  s_nop 0
  s_sendmsg sendmsg(MSG_INTERRUPT)
  s_mov_b32 m0, ttmp4
  s_bitset1_b32 ttmp5, HALT_BIT         // takes effect after the return

return:
  s_setreg_b32 hwreg(STATE), ttmp5
  s_nop 1
.if GFX1250
  s_rfe_i64 ttmp[0:1]
.else
  s_rfe_b64 ttmp[0:1]
.endif
