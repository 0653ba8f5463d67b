//! Notes what a stretch of a run did, as far as undoing it takes.

use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::live::Lanes;
use super::operation::Site;
use crate::analysis::lanes::selected_lane;
use crate::isa::{File, Registers, scalar};
use crate::machine::registers::RegisterFile;
use crate::machine::{Effects, MemoryAccess, Mode, Observer, Step, Wave};

/// An index in M0 can take too many values to keep a site for each.
const MAX_SITES: usize = 1 << 16;

/// One instruction of one wave.
pub struct Executed {
    pub step: u64,
    pub(super) dispatch: usize,
    pub(super) workgroup: u64,
    pub(super) wave: u64,
    pub(super) is_first: bool,
    pub(super) site: Rc<Site>,
    /// The lane that `v_readlane` and its kin pick.
    pub(super) picked: Option<u8>,
    pub(super) operands: Operands,
    pub(super) accesses: Vec<MemoryAccess>,
}

/// All that an instruction's result depends on.
#[derive(Clone)]
pub struct Operands {
    pub exec: u64,
    pub m0: u32,
    pub mode: Mode,
    /// Each register that it reads or writes, if [`Site::needs_values`].
    pub values: Vec<(Registers, Lanes)>,
}

#[derive(Default)]
pub struct Recorder {
    /// In order.
    pub executed: Vec<Executed>,
    /// By address, wave size, VGPR-MSB mode, and M0 where that picks registers.
    sites: FxHashMap<(u64, usize, u8, Option<u32>), Rc<Site>>,
    has_started_wave: bool,
}

pub fn read(file: &RegisterFile, register: Registers) -> Lanes {
    let mut lanes = [0; 64];
    match register.file {
        File::Scalar => lanes[0] = file.scalar[usize::from(register.first)],
        vectors => lanes[..file.lane_count()].copy_from_slice(file.lanes(vectors, register.first)),
    }
    lanes
}

/// Each once.
pub fn registers_of(site: &Site) -> Vec<Registers> {
    let mut all = Vec::new();
    for register in site.operations.iter().flat_map(|it| &it.inst.uses).flat_map(|it| it.registers.each()) {
        if !all.contains(&register) {
            all.push(register);
        }
    }
    all
}

impl Observer for Recorder {
    fn wave_started(&mut self, _wave: &Wave) {
        self.has_started_wave = true;
    }

    fn before(&mut self, &Step { index, pc, instruction, wave, dispatch }: &Step<'_>) {
        let (file, m0) = (&wave.registers, wave.registers.scalar[usize::from(scalar::M0)]);
        let is_indexed = instruction.info().indexing.is_some() || file.mode.indexes_gprs();
        if self.sites.len() > MAX_SITES {
            self.sites.clear();
        }
        let key = (pc, file.lane_count(), file.mode.vgpr_msb(), is_indexed.then_some(m0));
        let site = self.sites.entry(key).or_insert_with(|| Rc::new(Site::new(pc, *instruction, file))).clone();
        let registers = if site.needs_values() { registers_of(&site) } else { Vec::new() };
        let values = registers.into_iter().map(|register| (register, read(file, register))).collect();
        self.executed.push(Executed {
            step: index,
            dispatch: dispatch.index(),
            workgroup: wave.workgroup,
            wave: wave.id,
            is_first: std::mem::take(&mut self.has_started_wave),
            site,
            picked: selected_lane(instruction, wave),
            operands: Operands { exec: file.exec(), m0, mode: file.mode, values },
            accesses: Vec::new(),
        });
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        // An access that faults has done nothing.
        if effects.trapped && step.instruction.info().unit.is_memory() && effects.memory.is_empty() {
            self.executed.pop();
        } else if let Some(last) = self.executed.last_mut() {
            last.accesses = effects.memory.accesses().to_vec();
        }
        ControlFlow::Continue(())
    }
}
