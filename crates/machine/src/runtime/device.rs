//! The device: what all the dispatches of a run share.

use std::cell::OnceCell;
use std::rc::Rc;

use wavestep_code::isa::{Instruction, Isa, WaveSize};
use wavestep_code::object::Bytes;

use super::host::Host;
use super::trap::builtin::builtin_handler;
use crate::state::address::HANDLER_BASE;
use crate::state::memory::Memory;

#[derive(Clone, Debug)]
pub struct Device {
    pub memory: Memory,
    pub code: Rc<LoadedCode>,
    pub host: Host,
}

/// The code of the program and of the trap handler, where waves fetch it.
#[derive(Debug, Default)]
pub struct LoadedCode {
    /// Each with its address.
    pub sections: Vec<(u64, Bytes)>,
    /// Where a trap goes.
    pub trap_handler: Option<u64>,
    /// For each wave size, assembled at the first trap. `None` if the launch has another handler.
    pub builtin_handler: Option<[OnceCell<Vec<u8>>; 2]>,
}

impl LoadedCode {
    /// From `pc` to the end of its section.
    pub fn bytes_at(&self, isa: Isa, pc: u64) -> Option<&[u8]> {
        let builtin = self.builtin_handler.as_ref().filter(|_| pc >= HANDLER_BASE).map(|sizes| {
            let of_size = &sizes[usize::from(isa.wave() == WaveSize::Wave64)];
            (HANDLER_BASE, &of_size.get_or_init(|| builtin_handler(isa).bytes_at(0).to_vec())[..])
        });
        let sections = self.sections.iter().map(|(address, bytes)| (*address, &bytes[..]));
        sections.chain(builtin).find_map(|(address, bytes)| {
            bytes.get(usize::try_from(pc.checked_sub(address)?).ok()?..).filter(|rest| !rest.is_empty())
        })
    }

    pub fn instruction_at(&self, isa: Isa, pc: u64) -> Option<Instruction> {
        isa.decode(self.bytes_at(isa, pc)?).ok()
    }
}
