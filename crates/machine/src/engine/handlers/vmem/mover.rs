//! The mover: moves the data of a whole wave's load or store, a group of lanes at a time.

use super::address::Base;
use super::pattern::{bounds, fold};
use super::window::{Elements, GROUP, Reachable, Window};
use crate::engine::operands::WaveAccess;
use crate::semantics::vmem::access::VectorAccess;
use crate::semantics::vmem::element::Element;
use crate::state::access::Space;
use crate::state::registers::RegisterFile;

/// Moves the data of any load or store, and gives the space that it went to. If it declines, it has changed nothing.
#[inline(always)]
pub fn transfer<const N: usize>(
    op: &VectorAccess,
    access: &WaveAccess,
    (base, offsets): (Base, &[u32; N]),
    registers: &mut RegisterFile,
    reachable: &mut Reachable<'_>,
) -> Option<Space> {
    let (element, exec, spread) = (access.element, registers.exec(), base.spread::<N>());
    let (size, (least, most)) = (element.bytes.min(4), bounds(offsets));
    let span = u64::from(most - least) + u64::from(access.extent - size) * spread as u64 + u64::from(size);
    let kept = exec & !base.dropped;
    let mut window = if kept == 0 { Window::Lds(&mut []) } else { reachable.window(access, base, least, span)? };
    let mut relative = *offsets;
    for offset in &mut relative {
        *offset -= least;
    }
    // Overlapping stores land a dword at a time. That is the same as an element at a time if no two overlap in part.
    let is_whole = spread == 1
        && matches!(element.bytes, 8 | 16)
        && (!access.stores || fold(&relative, 0, |all, offset| all | offset) & (element.bytes - 1) == 0);
    let (bytes, dwords) = if is_whole { (element.bytes, element.dwords()) } else { (size, 1) };
    let mover = Mover { op, element, offsets: relative.as_chunks().0, exec, kept };
    let moved = match bytes {
        1 => Mover::transfer::<1>,
        2 => Mover::transfer::<2>,
        4 => Mover::transfer::<4>,
        8 => Mover::transfer::<8>,
        _ => Mover::transfer::<16>,
    };
    for &(vector, distance) in access.moves.iter().step_by(dwords) {
        let rows = registers.rows_mut(vector.file, vector.number(registers, 0), dwords as u16);
        let groups = bytemuck::must_cast_slice_mut(rows);
        moved(&mover, access.stores, &mut window, distance as usize * spread, groups);
    }
    Some(if kept == 0 { base.space } else { window.space() })
}

/// One register of a group of lanes.
type Group = [u32; GROUP];

struct Mover<'a> {
    op: &'a VectorAccess,
    element: Element,
    /// From the start of the window. Those of lanes that move nothing lie in it too.
    offsets: &'a [Group],
    exec: u64,
    /// The active lanes that are in range.
    kept: u64,
}

impl Mover<'_> {
    /// Moves `BYTES` bytes for each lane. `registers` are as many consecutive ones as those take.
    #[inline(never)]
    fn transfer<const BYTES: usize>(
        &self,
        stores: bool,
        window: &mut Window<'_>,
        distance: usize,
        registers: &mut [Group],
    ) {
        let (groups, mut room) = (self.offsets.len(), [[0; BYTES]; GROUP]);
        for (group, offsets) in self.offsets.iter().enumerate() {
            let (active, kept) = ((self.exec >> (group * GROUP)) as u8, (self.kept >> (group * GROUP)) as u8);
            if stores && kept != 0 {
                let packed = if kept == u8::MAX { window.packed(offsets, distance) } else { None };
                let (is_done, lanes) = (packed.is_some(), packed.unwrap_or(&mut room));
                for dword in 0..BYTES.div_ceil(4) {
                    self.put(&registers[dword * groups + group], dword, lanes);
                }
                if !is_done {
                    window.scatter(offsets, distance, kept, &room);
                }
            } else if !stores && active != 0 {
                let lanes = if kept == 0 { &room } else { window.gather(offsets, distance, &mut room) };
                for dword in 0..BYTES.div_ceil(4) {
                    let register = &mut registers[dword * groups + group];
                    if BYTES >= 4 && kept == u8::MAX {
                        take(lanes, dword, register);
                    } else {
                        let mut values = [0; GROUP];
                        take(lanes, dword, &mut values);
                        self.merge(register, &values, active, kept);
                    }
                }
            }
        }
    }

    /// Sets one dword of each lane's bytes, or all of them if they are fewer.
    #[inline(always)]
    fn put<const BYTES: usize>(&self, register: &Group, dword: usize, lanes: &mut Elements<BYTES>) {
        for (bytes, &value) in lanes.iter_mut().zip(register) {
            let value = if BYTES < 4 { self.element.store(value) } else { value };
            bytes[4 * dword..][..BYTES.min(4)].copy_from_slice(&value.to_le_bytes()[..BYTES.min(4)]);
        }
    }

    /// Loads the active lanes of a register, with 0 for those that are out of range.
    #[inline(never)]
    fn merge(&self, register: &mut Group, values: &Group, active: u8, kept: u8) {
        let mask = |lanes: u8, lane: usize| u32::from(u32::from(lanes) & 1 << lane != 0).wrapping_neg();
        for (lane, (old, value)) in register.iter_mut().zip(values).enumerate() {
            let new = self.element.load(self.op.kept(*old), value & mask(kept, lane));
            *old ^= (*old ^ new) & mask(active, lane);
        }
    }
}

/// Reads one dword of each lane's bytes, or all of them if they are fewer.
#[inline(always)]
fn take<const BYTES: usize>(lanes: &Elements<BYTES>, dword: usize, values: &mut Group) {
    for (value, bytes) in values.iter_mut().zip(lanes) {
        let mut word = [0; 4];
        word[..BYTES.min(4)].copy_from_slice(&bytes[4 * dword..][..BYTES.min(4)]);
        *value = u32::from_le_bytes(word);
    }
}
