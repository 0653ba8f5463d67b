//! The hardware registers that say how a wave stands: STATUS, MODE, TRAPSTS, and their successors on gfx12.

use super::{BitField, Families};
use crate::isa::Family::{self, *};

/// A register that `s_getreg` reads, and that has named fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    Status,
    Mode,
    Trapsts,
    IbSts,
    StatePriv,
    ExcpFlagPriv,
    ExcpFlagUser,
    TrapCtrl,
}

const ALL: Families = Gfx7..=Family::NEWEST;
const OLD: Families = Gfx7..=Gfx115;
const NEW: Families = Gfx12..=Family::NEWEST;
const GFX9: Families = Gfx9..=Gfx950;
const GFX11: Families = Gfx11..=Gfx115;

/// Each register's name in reports, its id, and where it exists.
static REGISTERS: [(Register, &str, u8, Families); 8] = [
    (Register::Status, "status", 2, ALL),
    (Register::Mode, "mode", 1, ALL),
    (Register::Trapsts, "trapsts", 3, OLD),
    (Register::IbSts, "ib_sts", 7, ALL),
    (Register::StatePriv, "state_priv", 4, NEW),
    (Register::ExcpFlagPriv, "excp_flag_priv", 17, NEW),
    (Register::ExcpFlagUser, "excp_flag_user", 18, NEW),
    (Register::TrapCtrl, "trap_ctrl", 19, NEW),
];

const fn bit(name: &'static str, bit: u8, meaning: &'static str) -> BitField {
    BitField::new(name, bit, bit, meaning)
}

pub const PRIV: BitField = bit("PRIV", 5, "The wave is in a trap handler.");
pub const TRAP_EN: BitField = bit("TRAP_EN", 6, "There is a trap handler.");
pub const EXECZ: BitField = bit("EXECZ", 9, "EXEC is 0.");
pub const VCCZ: BitField = bit("VCCZ", 10, "VCC is 0.");
pub const IN_WORKGROUP: BitField = bit("IN_TG", 11, "The wave's workgroup has other waves.");
pub const IN_BARRIER: BitField = bit("IN_BARRIER", 12, "The wave waits at a barrier.");
pub const VALID: BitField = bit("VALID", 16, "The wave has been launched and has not ended.");
pub const COND_DBG_USER: BitField = bit("COND_DBG_USER", 20, "Takes s_cbranch_cdbguser.");
pub const COND_DBG_SYS: BitField = bit("COND_DBG_SYS", 21, "Takes s_cbranch_cdbgsys.");
pub const FATAL_HALT: BitField = bit("FATAL_HALT", 23, "The wave is halted, even in a trap handler.");
pub const WAVE64: BitField = bit("WAVE64", 29, "The wave has 64 lanes.");
pub const BARRIER_COMPLETE: BitField = bit("BARRIER_COMPLETE", 2, "The next s_barrier_wait will pass.");
pub const NAMED_BARRIER_COMPLETE: BitField = bit("NAMED_BARRIER_COMPLETE", 3, "The joined barrier has completed.");
pub const NAMED_BARRIER_ID: BitField = BitField::new("NAMED_BARRIER_ID", 8, 4, "The barrier that the wave has joined.");
pub const SCRATCH_EN: BitField = bit("SCRATCH_EN", 18, "The wave has scratch memory.");
pub const DEBUG_EN: BitField = bit("DEBUG_EN", 11, "Trap after each instruction.");
pub const MODE_ENABLES: BitField =
    BitField::new("EXCP_EN", 20, 12, "Which of TRAPSTS[8:0] trap, from invalid at the lowest bit.");
pub const VSKIP: BitField = bit("VSKIP", 28, "Vector instructions are skipped.");
pub const CSP: BitField = BitField::new("CSP", 31, 29, "The depth of the stack of s_cbranch_fork.");
pub const TRAP_AFTER_INST: BitField = bit("TRAP_AFTER_INST", 9, "Trap after each instruction.");
pub const BUFFER_OOB: BitField = bit("BUFFER_OOB", 30, "A buffer access was out of range.");
pub const VIOLATION_SOURCE: BitField =
    BitField::new("FIRST_MEMVIOL_SOURCE", 31, 30, "The first violation: 0 fetch, 1 scalar, 2 LDS, 3 vector.");

/// The fields that gfx12 moved: from STATUS to STATE_PRIV, and from TRAPSTS to EXCP_FLAG_PRIV.
#[derive(Clone, Copy, Debug)]
pub struct Moved(BitField, BitField);

impl Moved {
    const fn new(name: &'static str, old: u8, new: u8, width: u8, meaning: &'static str) -> Self {
        Self(BitField { name, low: old, width, meaning }, BitField { name, low: new, width, meaning })
    }

    #[inline]
    pub fn on(self, family: Family) -> BitField {
        if family < Gfx12 { self.0 } else { self.1 }
    }
}

pub const SCC: Moved = Moved::new("SCC", 0, 9, 1, "The scalar condition code.");
pub const SYSTEM_PRIORITY: Moved = Moved::new("SYS_PRIO", 1, 10, 2, "The priority that the wave was launched with.");
pub const USER_PRIORITY: Moved = Moved::new("USER_PRIO", 3, 12, 2, "The priority from s_setprio.");
pub const HALT: Moved = Moved::new("HALT", 13, 14, 1, "The wave is halted, or will be when its handler returns.");
pub const MEM_VIOL: Moved = Moved::new("MEM_VIOL", 8, 4, 1, "A memory access failed.");
pub const ILLEGAL_INST: Moved = Moved::new("ILLEGAL_INST", 11, 6, 1, "The wave met a word that is no instruction.");
pub const XNACK_ERROR: Moved = Moved::new("XNACK_ERROR", 28, 12, 1, "With MEM_VIOL: the page is not mapped.");
/// These two exist from gfx11 on.
pub const HOST_TRAP: Moved = Moved::new("HOST_TRAP", 16, 7, 1, "The host asked for the trap.");
pub const STEPPED: Moved = Moved::new("TRAP_AFTER_INST", 20, 11, 1, "The trap is that of a single step.");

/// The lowest bits of TRAPSTS, EXCP_FLAG_USER and TRAP_CTRL.
pub const ARITHMETIC: [BitField; 7] = [
    bit("INVALID", 0, "invalid operation"),
    bit("INPUT_DENORMAL", 1, "denormal input"),
    bit("DIV0", 2, "float division by zero"),
    bit("OVERFLOW", 3, "overflow"),
    bit("UNDERFLOW", 4, "underflow"),
    bit("INEXACT", 5, "inexact result"),
    bit("INT_DIV0", 6, "integer division by zero"),
];

static STATUS: &[(BitField, Families)] = &[
    (SCC.0, OLD),
    (SYSTEM_PRIORITY.0, OLD),
    (USER_PRIORITY.0, OLD),
    (PRIV, ALL),
    (TRAP_EN, ALL),
    (EXECZ, ALL),
    (VCCZ, ALL),
    (IN_WORKGROUP, OLD),
    (BitField { name: "IN_WG", ..IN_WORKGROUP }, NEW),
    (IN_BARRIER, OLD),
    (HALT.0, OLD),
    (bit("TRAP", 14, "A trap is about to be taken."), ALL),
    (VALID, ALL),
    (bit("ECC_ERR", 17, "An ECC error occurred."), OLD),
    (bit("SKIP_EXPORT", 18, "Exports are skipped."), OLD),
    (COND_DBG_USER, OLD),
    (COND_DBG_SYS, OLD),
    (bit("ALLOW_REPLAY", 22, "Memory instructions may be replayed after a page fault."), GFX9),
    (FATAL_HALT, Gfx9..=Family::NEWEST),
    (bit("NO_VGPRS", 24, "The wave has given up its VGPRs."), NEW),
    (bit("IDLE", 28, "No instruction is in flight."), NEW),
    (WAVE64, NEW),
    (bit("DYN_VGPR_EN", 30, "The wave allocates its VGPRs as it runs."), NEW),
];

static MODE: &[(BitField, Families)] = &[
    (BitField::new("ROUND_F32", 1, 0, "0 nearest even, 1 up, 2 down, 3 toward zero."), ALL),
    (BitField::new("ROUND_F64_F16", 3, 2, "0 nearest even, 1 up, 2 down, 3 toward zero."), ALL),
    (BitField::new("DENORM_F32", 5, 4, "Bit 0 keeps denormal inputs, and bit 1 denormal results."), ALL),
    (BitField::new("DENORM_F64_F16", 7, 6, "Bit 0 keeps denormal inputs, and bit 1 denormal results."), ALL),
    (bit("DX10_CLAMP", 8, "A clamped NaN becomes 0."), OLD),
    (bit("IEEE", 9, "Signalling NaNs are quieted, and output modifiers are ignored."), OLD),
    (DEBUG_EN, OLD),
    (MODE_ENABLES, OLD),
    (
        BitField::new("VGPR_MSB", 19, 12, "The high bits of VGPR numbers: dst, src0, src1, src2."),
        Gfx1250..=Family::NEWEST,
    ),
    (bit("FP16_OVFL", 23, "An f16 result that overflows becomes the largest finite number."), Gfx9..=Family::NEWEST),
    (bit("SCALAR_PREFETCH_EN", 24, "Scalar prefetches take effect."), NEW),
    (bit("REPLAY_MODE", 25, "Set by compilers at the start of every kernel."), Gfx1250..=Family::NEWEST),
    (bit("GPR_IDX_EN", 27, "VGPR numbers are indexed by M0."), Gfx8..=Gfx950),
    (VSKIP, Gfx7..=Gfx950),
    (CSP, Gfx7..=Gfx950),
];

const WATCH: &str = "An address watchpoint was hit.";
const SAVE: &str = "The driver asks to save the wave's context.";
const WAVE_START: &str = "The trap is that of the wave's start.";
const WAVE_END: &str = "The trap is that of the wave's end.";

static TRAPSTS: &[(BitField, Families)] = &[
    (bit("ADDR_WATCH0", 7, WATCH), OLD),
    (MEM_VIOL.0, OLD),
    (bit("SAVECTX", 10, SAVE), OLD),
    (ILLEGAL_INST.0, OLD),
    (BitField::new("ADDR_WATCH1_3", 14, 12, WATCH), OLD),
    (HOST_TRAP.0, GFX11),
    (bit("WAVE_START", 17, WAVE_START), GFX11),
    (bit("WAVE_END", 18, WAVE_END), GFX11),
    (STEPPED.0, GFX11),
    (XNACK_ERROR.0, OLD),
];

static IB_STS: &[(BitField, Families)] = &[
    (BitField::new("VM_CNT", 3, 0, "Vector memory instructions in flight."), Gfx7..=Gfx103),
    (BitField::new("EXP_CNT", 6, 4, "Exports in flight."), Gfx7..=Gfx103),
    (BitField::new("LGKM_CNT", 11, 8, "LDS, scalar memory and message instructions in flight."), Gfx7..=Gfx103),
    (BitField::new("VALU_CNT", 14, 12, "Vector ALU instructions in flight."), Gfx7..=Gfx103),
    (bit("FIRST_REPLAY", 15, "The first replay after a page fault is under way."), Gfx9..=Gfx101),
    (BitField::new("RCNT", 20, 16, "How many instructions are to be replayed."), GFX9),
    (BitField::new("RCNT", 21, 16, "How many instructions are to be replayed."), Gfx101..=Gfx101),
    (BitField::new("VM_CNT_HI", 23, 22, "The high bits of VM_CNT."), GFX9),
    (bit("REPLAY_W64H", 25, "The replay is of a wave64's upper half."), Gfx101..=Gfx101),
];

static STATE_PRIV: &[(BitField, Families)] = &[
    (BARRIER_COMPLETE, NEW),
    (NAMED_BARRIER_COMPLETE, NEW),
    (NAMED_BARRIER_ID, NEW),
    (SCC.1, NEW),
    (SYSTEM_PRIORITY.1, NEW),
    (USER_PRIORITY.1, NEW),
    (HALT.1, NEW),
    (bit("POISON_ERR", 15, "The wave read poisoned memory."), NEW),
    (SCRATCH_EN, NEW),
];

static EXCP_FLAG_PRIV: &[(BitField, Families)] = &[
    (BitField::new("ADDR_WATCH", 3, 0, WATCH), NEW),
    (MEM_VIOL.1, NEW),
    (bit("SAVE_CONTEXT", 5, SAVE), NEW),
    (ILLEGAL_INST.1, NEW),
    (HOST_TRAP.1, NEW),
    (bit("WAVE_START", 8, WAVE_START), NEW),
    (bit("WAVE_END", 9, WAVE_END), NEW),
    (bit("PERF_SNAPSHOT", 10, "The trap is for a performance sample."), NEW),
    (STEPPED.1, NEW),
    (XNACK_ERROR.1, NEW),
    (VIOLATION_SOURCE, NEW),
];

static EXCP_FLAG_USER: &[(BitField, Families)] =
    &[(BUFFER_OOB, NEW), (bit("LOD_CLAMPED", 31, "A texture's level of detail was clamped."), NEW)];

static TRAP_CTRL: &[(BitField, Families)] = &[
    (bit("ADDR_WATCH", 7, "Trap on address watchpoints."), NEW),
    (bit("WAVE_END", 8, "Trap before the wave ends."), NEW),
    (TRAP_AFTER_INST, NEW),
];

impl Register {
    pub fn all(family: Family) -> impl Iterator<Item = Self> {
        REGISTERS.iter().filter(move |row| row.3.contains(&family)).map(|row| row.0)
    }

    pub fn by_name(family: Family, name: &str) -> Option<Self> {
        Self::all(family).find(|register| register.name().eq_ignore_ascii_case(name))
    }

    pub fn by_id(family: Family, id: u8) -> Option<Self> {
        Self::all(family).find(|&register| REGISTERS[register as usize].2 == id)
    }

    pub fn name(self) -> &'static str {
        REGISTERS[self as usize].1
    }

    /// From the lowest bit.
    pub fn fields(self, family: Family) -> Vec<BitField> {
        let (shared, own): (&[BitField], _) = match self {
            Self::Status => (&[], STATUS),
            Self::Mode => (&[], MODE),
            Self::Trapsts => (&ARITHMETIC, TRAPSTS),
            Self::IbSts => (&[], IB_STS),
            Self::StatePriv => (&[], STATE_PRIV),
            Self::ExcpFlagPriv => (&[], EXCP_FLAG_PRIV),
            Self::ExcpFlagUser => (&ARITHMETIC, EXCP_FLAG_USER),
            Self::TrapCtrl => (&ARITHMETIC, TRAP_CTRL),
        };
        shared.iter().copied().chain(own.iter().filter(|row| row.1.contains(&family)).map(|row| row.0)).collect()
    }
}

/// The arithmetic exceptions among the lowest seven bits of `flags`, in words.
pub fn arithmetic_names(flags: u32) -> Vec<&'static str> {
    ARITHMETIC.iter().filter(|field| field.get(flags) != 0).map(|field| field.meaning).collect()
}

/// What the flags of TRAPSTS, or from gfx12 on of EXCP_FLAG_PRIV, say went wrong.
pub fn exception_names(family: Family, flags: u32) -> Vec<&'static str> {
    let has = |field: Moved| field.on(family).get(flags) != 0;
    let causes = [
        (has(XNACK_ERROR), "access to an unmapped page"),
        (has(MEM_VIOL) && !has(XNACK_ERROR), "address outside every address space"),
        (has(ILLEGAL_INST), "illegal instruction"),
        (has(HOST_TRAP) && family >= Gfx11, "host trap"),
        (has(STEPPED) && family >= Gfx11, "single step"),
    ];
    causes.into_iter().filter(|cause| cause.0).map(|cause| cause.1).collect()
}
