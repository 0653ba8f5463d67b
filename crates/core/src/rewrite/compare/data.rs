//! What differs between two programs besides their code: constants, variables' first values and kernel descriptors.

use super::side::{AFTER, BEFORE, Side, symbol_around};
use crate::object::{Descriptor, Kernel, Program, Section, SectionKind, demangle};

pub struct DataChange {
    /// Such as "the constants at table+0xc".
    pub what: String,
    /// On each side. For a descriptor, those of its kernel's entry.
    pub addresses: [u64; 2],
    /// In bytes. None for a descriptor.
    pub size: Option<u64>,
}

/// Kernels are paired by their names, but for the two that start at `entries`.
pub fn changes(sides: &[Side; 2], entries: [u64; 2]) -> Vec<DataChange> {
    let programs = sides.each_ref().map(|side| &side.program);
    let [old, new] = programs.map(data_sections);
    let twin = |section: &Section, others: &[Section]| others.iter().find(|it| it.name == section.name).cloned();
    let nothing = |like: &Section| Section { address: 1 << 40, bytes: Default::default(), ..like.clone() };
    let of_old = old.iter().map(|it| [it.clone(), twin(it, &new).unwrap_or_else(|| nothing(it))]);
    let only_new = new.iter().filter(|it| twin(it, &old).is_none()).map(|it| [nothing(it), it.clone()]);
    let mut changes: Vec<_> = of_old.chain(only_new).flat_map(|pair| of_section(programs, &pair)).collect();

    let by_name: rustc_hash::FxHashMap<_, _> = programs[AFTER].kernels.iter().map(|it| (&it.name, it)).collect();
    let is_listed = |kernel: &&Kernel| sides[BEFORE].flow.index_at(kernel.entry).is_some();
    for kernel in programs[BEFORE].kernels.iter().filter(is_listed) {
        let chosen = programs[AFTER].kernel_at(entries[AFTER]).filter(|_| kernel.entry == entries[BEFORE]);
        let other = chosen.or(by_name.get(&kernel.name).copied());
        if let Some(other) = other.filter(|other| settings(other) != settings(kernel)) {
            let what = format!("the descriptor of {}", demangle(&kernel.name));
            changes.push(DataChange { what, addresses: [kernel.entry, other.entry], size: None });
        }
    }
    changes
}

/// The descriptor without the distance to the code, which depends on all else in the file.
fn settings(kernel: &Kernel) -> Descriptor {
    let mut descriptor = kernel.descriptor;
    descriptor.0[Descriptor::ENTRY_OFFSET..][..8].fill(0);
    descriptor
}

/// With zeros in the place of descriptors.
fn data_sections(program: &Program) -> Vec<Section> {
    let blanked = |section: Section| {
        let mut bytes = section.bytes.to_vec();
        for kernel in program.kernels.iter().filter(|kernel| section.range().contains(&kernel.descriptor_address)) {
            let rest = bytes.iter_mut().skip((kernel.descriptor_address - section.address) as usize);
            rest.take(Descriptor::SIZE).for_each(|byte| *byte = 0);
        }
        Section { bytes: bytes.into(), ..section }
    };
    program.loaded_sections(0).into_iter().filter(|it| it.kind != SectionKind::Code).map(blanked).collect()
}

/// One change for each run of words that differ.
fn of_section(programs: [&Program; 2], pair: &[Section; 2]) -> Vec<DataChange> {
    let byte = |side: usize, at: usize| pair[side].bytes.get(at).copied().unwrap_or(0);
    let differs = |&word: &usize| (word..word + 4).any(|at| byte(BEFORE, at) != byte(AFTER, at));
    let mut changes: Vec<DataChange> = Vec::new();
    for offset in (0..pair[BEFORE].bytes.len().max(pair[AFTER].bytes.len())).step_by(4).filter(differs) {
        let addresses = pair.each_ref().map(|section| section.address + offset as u64);
        match changes.last_mut() {
            Some(DataChange { addresses: [start, _], size: Some(size), .. }) if *start + *size == addresses[BEFORE] => {
                *size += 4
            }
            _ => {
                let side = if offset < pair[BEFORE].bytes.len() { BEFORE } else { AFTER };
                let what = describe(programs[side], &pair[side], addresses[side]);
                changes.push(DataChange { what, addresses, size: Some(4) });
            }
        }
    }
    changes
}

fn describe(program: &Program, section: &Section, address: u64) -> String {
    let symbol = symbol_around(program, section.address, address);
    let (name, start) = symbol.map_or((section.name.clone(), section.address), |it| (demangle(&it.name), it.address));
    let kind = if section.kind == SectionKind::Writable { "first value" } else { "constant" };
    format!("the {kind} at {name}+{:#x}", address - start)
}
