//! What the trap temporaries hold: the ids of a launch, the state at a handler's entry, and its record of a stop. None
//! of this needs a run, so it also reads the registers of a real crash.

use super::{BitField, Families};
use crate::isa::Family::{self, *};
use crate::order::sort_by_number;

/// The layouts of the ROCm runtime's two generations of handlers. Today's handlers, and ours, follow V2.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Record {
    V1,
    #[default]
    V2,
}

/// Who writes a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Launch,
    Entry,
    Stop,
}

/// What the emulator and [`Stop`] look a field up by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    PcLow,
    PcHigh,
    TrapId,
    HostTrap,
    Status,
    TmaLow,
    TmaHigh,
    Debugger,
    Stopped,
    SavedTrapId,
    ParkedLow,
    ParkedHigh,
    Other,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub ttmp: usize,
    pub bits: BitField,
    pub phase: Phase,
    role: Role,
    families: Families,
    /// The one layout that has it, if it is not in both.
    record: Option<Record>,
}

/// Each row is: `ttmp [high:low] name, families, role, record, meaning`.
macro_rules! fields {
    ($($phase:ident { $($ttmp:literal [$high:literal : $low:literal] $name:literal, $families:expr, $role:ident,
        $record:expr, $meaning:expr;)* })*) => {
        &[$($(Field {
            ttmp: $ttmp,
            bits: BitField::new($name, $high, $low, $meaning),
            phase: Phase::$phase,
            role: Role::$role,
            families: $families,
            record: $record,
        },)*)*]
    };
}

const ALL: Families = Gfx7..=Family::NEWEST;
const GFX9_TO_11: Families = Gfx9..=Gfx115;
const GFX9_TO_90A: Families = Gfx9..=Gfx90a;
const CDNA3: Families = Gfx942..=Gfx950;
const RDNA: Families = Gfx101..=Gfx115;
const NEW: Families = Gfx12..=Family::NEWEST;
const GFX1250: Families = Gfx1250..=Family::NEWEST;
const BOTH: Option<Record> = None;
const V1: Option<Record> = Some(Record::V1);
const V2: Option<Record> = Some(Record::V2);

const PACKET: &str = "The dispatch packet's place in the queue.";
const WAVE: &str = "The wave's number in its workgroup.";
const PC_HIGH: &str = "The high half of the saved PC.";
const TRAP_ID: &str = "The number of the s_trap, or 0 for an exception.";
const DEBUGGER: &str = "A debugger is attached.";
const REPLAY: &str = "The replay state that the handler must restore.";
const STOPPED: &str = "The handler has stopped the wave.";
const HALTED: &str = "HALT was set before the trap.";
const SAVED_ID: &str = "The trap's number, at most 15, or 0 for an exception.";
const PARKED_LOW: &str = "The low half of the address that a parked wave stopped at.";
const PARKED_HIGH: &str = "The high half of the address that a parked wave stopped at.";

static FIELDS: &[Field] = fields! {
    Launch {
        8[31:0] "workgroup_x", GFX9_TO_11, Other, BOTH, "The workgroup's id in x.";
        9[31:0] "workgroup_y", GFX9_TO_11, Other, BOTH, "The workgroup's id in y.";
        10[31:0] "workgroup_z", GFX9_TO_11, Other, BOTH, "The workgroup's id in z.";
        11[5:0] "wave_in_workgroup", GFX9_TO_11, Other, BOTH, WAVE;
        6[24:0] "packet_index", GFX9_TO_90A, Other, V2, PACKET;
        6[24:0] "packet_index", RDNA, Other, V2, PACKET;
        11[30:6] "packet_index", CDNA3, Other, V2, PACKET;
        9[31:0] "workgroup_x", NEW, Other, BOTH, "The workgroup's id in x, or its cluster's.";
        7[15:0] "workgroup_y", NEW, Other, BOTH, "The workgroup's id in y, or its cluster's.";
        7[31:16] "workgroup_z", NEW, Other, BOTH, "The workgroup's id in z, or its cluster's.";
        8[24:0] "packet_index", NEW, Other, BOTH, PACKET;
        8[29:25] "wave_in_workgroup", NEW, Other, BOTH, WAVE;
        8[30:30] "yz_valid", NEW, Other, BOTH, "The ids in y and z are valid.";
        6[11:0] "place_in_cluster", GFX1250, Other, BOTH, "The workgroup's x, y and z in its cluster, 4 bits each.";
        6[23:12] "cluster_maxima", GFX1250, Other, BOTH, "The largest x, y and z in the cluster, 4 bits each.";
        6[27:24] "cluster_last", GFX1250, Other, BOTH, "The largest flat id in the cluster.";
    }
    Entry {
        0[31:0] "pc_lo", ALL, PcLow, BOTH, "The low half of the saved PC, where s_rfe returns to.";
        1[15:0] "pc_hi", Gfx7..=Gfx12, PcHigh, BOTH, PC_HIGH;
        1[24:0] "pc_hi", GFX1250, PcHigh, BOTH, PC_HIGH;
        1[23:16] "trap_id", Gfx7..=Gfx115, TrapId, BOTH, TRAP_ID;
        1[31:28] "trap_id", NEW, TrapId, BOTH, TRAP_ID;
        1[24:24] "host_trap", Gfx7..=Gfx115, HostTrap, BOTH, "The host asked for the trap.";
        1[28:25] "pc_rewind", Gfx7..=Gfx950, Other, BOTH, "How many dwords back the replay starts.";
        1[30:25] "pc_rewind", Gfx101..=Gfx103, Other, BOTH, "How many dwords back the replay starts.";
        1[27:26] "sched_mode", Gfx12..=Gfx12, Other, BOTH, "The saved SCHED_MODE.";
        12[31:0] "saved_status", GFX9_TO_11, Status, BOTH, "STATUS at the trap, with SCC and HALT.";
        12[31:0] "saved_state_priv", NEW, Status, BOTH, "STATE_PRIV at the trap, with SCC and HALT.";
        14[31:0] "tma_lo", Gfx9..=Family::NEWEST, TmaLow, BOTH, "The low half of the address of the handler's data.";
        15[31:0] "tma_hi", Gfx9..=Family::NEWEST, TmaHigh, BOTH, "The high half of the address of the handler's data.";
        11[23:23] "debugger", Gfx7..=Gfx90a, Debugger, BOTH, DEBUGGER;
        13[23:23] "debugger", CDNA3, Debugger, BOTH, DEBUGGER;
        11[23:23] "debugger", Gfx101..=Family::NEWEST, Debugger, BOTH, DEBUGGER;
        11[31:26] "replay", GFX9_TO_90A, Other, BOTH, REPLAY;
        13[31:26] "replay", CDNA3, Other, BOTH, REPLAY;
        11[31:24] "replay", Gfx101..=Gfx101, Other, BOTH, REPLAY;
        11[22:14] "replay", GFX1250, Other, BOTH, REPLAY;
    }
    Stop {
        7[31:31] "parked", Gfx9..=Gfx103, Other, V1, "The wave is parked, and the low bits are the packet's index.";
        7[30:30] "stopped", Gfx9..=Gfx103, Stopped, V1, STOPPED;
        7[29:29] "was_halted", Gfx9..=Gfx103, Other, V1, HALTED;
        7[28:25] "saved_trap_id", Gfx9..=Gfx103, SavedTrapId, V1, SAVED_ID;
        7[24:0] "packet", Gfx9..=Gfx103, Other, V1,
            "The packet's index once parked; before, bits 39:32 of its address.";
        6[31:0] "parked_pc_lo", Gfx9..=Gfx103, ParkedLow, V1,
            "Once parked, the low half of the PC; before, of the packet's address.";
        11[22:7] "parked_pc_hi", Gfx9..=Gfx103, ParkedHigh, V1, PARKED_HIGH;
        6[30:30] "stopped", ALL, Stopped, V2, STOPPED;
        6[29:29] "was_halted", ALL, Other, V2, HALTED;
        6[28:25] "saved_trap_id", Gfx7..=Gfx12, SavedTrapId, V2, SAVED_ID;
        11[31:28] "saved_trap_id", GFX1250, SavedTrapId, V2, SAVED_ID;
        7[31:0] "parked_pc_lo", GFX9_TO_90A, ParkedLow, V2, PARKED_LOW;
        7[31:0] "parked_pc_lo", RDNA, ParkedLow, V2, PARKED_LOW;
        10[31:0] "parked_pc_lo", Gfx12..=Gfx12, ParkedLow, V2, PARKED_LOW;
        11[22:7] "parked_pc_hi", GFX9_TO_90A, ParkedHigh, V2, PARKED_HIGH;
        11[22:7] "parked_pc_hi", Gfx101..=Gfx12, ParkedHigh, V2, PARKED_HIGH;
    }
};

/// The ttmps of one family, as one generation of handlers uses them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    family: Family,
    pub record: Record,
}

/// What the ttmps say about the latest trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    /// Where the handler returns to. For a parked wave this is in the handler.
    pub saved_pc: u64,
    /// Where a parked wave really stopped.
    pub parked_pc: Option<u64>,
    /// Whether a handler has recorded a stop.
    pub stopped: bool,
    /// From the record if there is one, and else as the hardware left it. 0 means an exception.
    pub trap_id: u8,
}

impl Layout {
    /// V1 exists on gfx9 and gfx10 only. Elsewhere this gives V2.
    pub fn new(family: Family, record: Record) -> Self {
        Self { family, record: if (Gfx9..=Gfx103).contains(&family) { record } else { Record::V2 } }
    }

    /// The layout that makes more sense of these values. V1's parked address may have V2's bit for a stop set by
    /// chance, and the other way round, so a parked address must be aligned and near the handler's to count.
    pub fn suggest(family: Family, ttmps: &[u32]) -> Self {
        let [v1, v2] = [Record::V1, Record::V2].map(|record| Self::new(family, record));
        let score = |layout: Self| {
            let stop = layout.stop(ttmps);
            let sound = |pc: u64| {
                pc.is_multiple_of(4) && (layout.record == Record::V2 || ttmps.get(7).is_some_and(|it| it >> 31 == 1))
            };
            let distance = stop.parked_pc.map_or(0, |pc| pc.abs_diff(stop.saved_pc));
            let recorded = stop.stopped || layout.get(Role::SavedTrapId, ttmps) != 0;
            (stop.stopped, stop.parked_pc.is_none_or(sound), recorded, std::cmp::Reverse(distance))
        };
        if score(v1) > score(v2) { v1 } else { v2 }
    }

    /// How many ttmps the family has.
    pub fn count(self) -> usize {
        self.family.features().ttmps as _
    }

    fn all(self) -> impl Iterator<Item = &'static Field> {
        let applies = move |field: &&Field| field.record.is_none_or(|record| record == self.record);
        FIELDS.iter().filter(applies).filter(move |field| field.families.contains(&self.family))
    }

    /// The fields of one ttmp, from its lowest bit. One without any is the handler's to use.
    pub fn fields(self, ttmp: usize) -> Vec<&'static Field> {
        let mut fields: Vec<_> = self.all().filter(|field| field.ttmp == ttmp).collect();
        sort_by_number(&mut fields, |field| field.bits.low.into());
        fields
    }

    /// 0 if the layout lacks the field, or `ttmps` its register.
    fn get(self, role: Role, ttmps: &[u32]) -> u64 {
        let field = self.all().find(|field| field.role == role);
        field.and_then(|field| Some(field.bits.get(*ttmps.get(field.ttmp)?))).unwrap_or(0)
    }

    /// Does nothing if the layout lacks the field.
    pub fn set(self, role: Role, ttmps: &mut [u32], value: u64) {
        if let Some(field) = self.all().find(|field| field.role == role) {
            ttmps[field.ttmp] = field.bits.set(ttmps[field.ttmp], value) as u32;
        }
    }

    pub fn stop(self, ttmps: &[u32]) -> Stop {
        let get = |role| self.get(role, ttmps);
        let (stopped, parked_high) = (get(Role::Stopped) != 0, get(Role::ParkedHigh));
        Stop {
            saved_pc: get(Role::PcHigh) << 32 | get(Role::PcLow),
            // Code never lies in the lowest 4 GiB, and only parking writes the high half.
            parked_pc: (stopped && parked_high != 0).then(|| parked_high << 32 | get(Role::ParkedLow)),
            stopped,
            trap_id: get(if stopped { Role::SavedTrapId } else { Role::TrapId }) as u8,
        }
    }
}

/// What the runtime takes an `s_trap` of this number to mean.
pub fn trap_name(id: u8) -> Option<&'static str> {
    ["breakpoint", "abort", "debug trap"].get(usize::from(id).checked_sub(1)?).copied()
}

/// The fields of `m0` in a handler's interrupt. The last two are V1's, on gfx10 and on gfx9.
pub const INTERRUPT: [BitField; 9] = [
    BitField::new("doorbell", 9, 0, "The queue's doorbell id."),
    BitField::new("abort", 10, 10, "abort"),
    BitField::new("trap", 11, 11, "trap"),
    BitField::new("math_error", 12, 12, "math error"),
    BitField::new("illegal_instruction", 13, 13, "illegal instruction"),
    BitField::new("memory_violation", 14, 14, "memory violation"),
    BitField::new("aperture_violation", 15, 15, "aperture violation"),
    BitField::new("debug_gfx10", 22, 22, "stop for the debugger"),
    BitField::new("debug_gfx9", 23, 23, "stop for the debugger"),
];

/// An interrupt in words, such as "abort, interrupt to doorbell 5".
pub fn interrupt_text(m0: u32) -> String {
    let [doorbell, codes @ ..] = INTERRUPT;
    let names: Vec<_> = codes.iter().filter(|code| code.get(m0) != 0).map(|code| code.meaning).collect();
    if names.is_empty() || INTERRUPT.iter().fold(m0.into(), |rest: u128, field| field.set(rest, 0)) != 0 {
        return format!("interrupt with m0 = {m0:#x}");
    }
    format!("{}, interrupt to doorbell {}", names.join(" and "), doorbell.get(m0))
}

/// A value of the queue's error signal in words.
pub fn signal_text(value: u64) -> String {
    let meaning = match value {
        0x8000_0000 => " (abort)",
        0x4000_0000 => " (illegal instruction)",
        0x2000_0000 => " (memory violation)",
        _ => "",
    };
    format!("queue signal set to {value:#x}{meaning}")
}
