//! What a trap handler did to the kernel's registers.

use wavestep_code::isa::{File, Registers, scalar};

use crate::state::registers::RegisterFile;
use crate::state::trap::Change;

pub(super) fn changes(before: &RegisterFile, after: &RegisterFile) -> Vec<Change> {
    let singles = (0..scalar::VCC).chain([scalar::M0, scalar::SCC]).map(|index| Registers::scalar(index, 1));
    // From gfx12 on, kernels read their workgroup's id from these.
    let ids = [7, 9].map(|index| Registers::scalar(scalar::TTMP0 + index, 1));
    let singles = singles.chain(ids.into_iter().filter(|_| after.features().workgroup_ids_in_ttmps));
    let pairs = [scalar::VCC, scalar::EXEC, scalar::FLAT_SCRATCH].map(|index| Registers::scalar(index, 2));
    let value = |file: &RegisterFile, registers: Registers| match registers.count {
        1 => file.scalar[usize::from(registers.first)].into(),
        _ => file.scalar_pair(registers.first),
    };
    let change =
        |register: String, lanes, before, after| (before != after).then_some(Change { register, lanes, before, after });
    let scalars = singles.chain(pairs).map(|it| change(it.to_string(), None, value(before, it), value(after, it)));
    let mode = change("mode".into(), None, before.mode.bits.into(), after.mode.bits.into());
    let vectors =
        [File::Vector, File::Accumulator].map(|file| Registers { file, first: 0, count: after.allocated(file) });
    let vectors = vectors.into_iter().flat_map(Registers::each).map(|register| {
        let [old, new] = [before, after].map(|file| file.lanes(register.file, register.first));
        let lanes: u64 = (0..old.len()).map(|lane| u64::from(old[lane] != new[lane]) << lane).sum();
        let lowest = lanes.trailing_zeros() as usize % old.len();
        change(register.to_string(), Some(lanes), old[lowest].into(), new[lowest].into())
    });
    scalars.chain([mode]).chain(vectors).flatten().collect()
}
