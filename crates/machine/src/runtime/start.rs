//! Starts a workgroup: gives each of its waves its first registers. A short kernel spends much of its time here.

use wavestep_code::isa::{Family, File, Registers, scalar};

use super::dispatch::{Dispatch, Settings};
use crate::state::address::SCRATCH;
use crate::state::barrier::Membership;
use crate::state::mode::Exceptions;
use crate::state::registers::{ROW_LANES, RegisterFile};
use crate::state::wave::{Wave, WaveState};
use crate::state::workgroup::Workgroup;

const TTMP0: usize = scalar::TTMP0 as usize;

impl Dispatch {
    /// Makes `group` the workgroup of this index, reusing its memory.
    pub(crate) fn start(&self, group: &mut Workgroup, index: u64, scratch_slot: u32) {
        let Settings { isa, grid, lds_bytes, .. } = &self.settings;
        let (position, ids) = (grid.position(index), grid.waves_of(index));
        let (shape, count, lanes) = (grid.shape(position), (ids.end - ids.start) as usize, isa.wave().lanes());
        group.lds.clear();
        group.lds.resize(*lds_bytes as usize, 0);
        group.waves.resize_with(count, || Wave::new(*isa));
        (group.index, group.scratch_slot, group.live, group.barriers) =
            (index, scratch_slot, count, Default::default());

        let partial_ids = (shape != grid.workgroup).then(|| self.settings.work_item_ids(shape));
        let id_rows = self.settings.id_vgprs() * lanes / ROW_LANES;
        let item_ids = partial_ids.as_ref().unwrap_or(&self.full_ids).chunks(id_rows);
        let scalars = self.scalars_of_workgroup(position);
        for ((wave, item_ids), id) in group.waves.iter_mut().zip(item_ids).zip(ids) {
            (wave.id, wave.workgroup) = (id, index);
            wave.registers.scalar[..scalar::COUNT].copy_from_slice(&scalars);
            wave.registers.reset_vectors(item_ids);
            self.reset(wave);
        }
        self.number_waves(&mut group.waves, scratch_slot);
        let idle_lanes = count * lanes - shape.iter().product::<u32>() as usize;
        let last = &mut group.waves[count - 1].registers;
        last.write_mask(scalar::EXEC, last.all_lanes() >> idle_lanes);

        for &(register, value) in &self.settings.hardware_registers {
            group.waves.iter_mut().for_each(|wave| wave.set_hardware_register(register, value));
        }
        for (register, values) in &self.settings.registers {
            group.waves.iter_mut().for_each(|wave| set(&mut wave.registers, *register, values));
        }
    }

    /// The scalar registers that all waves of the workgroup at this position share, with all lanes active.
    fn scalars_of_workgroup(&self, position: [u32; 3]) -> [u32; scalar::COUNT] {
        let (Settings { isa, cluster, has_id_in_z, .. }, mut scalars) = (&self.settings, self.scalars);
        for (place, id) in self.system.iter().zip(position) {
            place.iter().for_each(|&place| scalars[place] = id);
        }
        scalars[usize::from(scalar::EXEC)..][..isa.wave().lanes() / ROW_LANES].fill(u32::MAX);
        match isa.family().generation() {
            ..9 => {}
            9..12 => scalars[TTMP0 + 8..][..3].copy_from_slice(&position),
            12.. => {
                let (place, [x, y, z]) = (cluster.ttmp6(position), cluster.id(position));
                let z = if *has_id_in_z { z } else { 0 };
                scalars[TTMP0 + 6..][..4].copy_from_slice(&[place, z << 16 | y & 0xffff, 1 << 30, x]);
            }
        }
        scalars
    }

    #[inline(always)]
    fn reset(&self, wave: &mut Wave) {
        (wave.pc, wave.place_in_block, wave.started) = (self.first_instruction, 0, false);
        (wave.trap, wave.calls) = (None, Default::default());
        (wave.hardware, wave.barriers, wave.life) = (self.hardware, Membership::default(), WaveState::Running);
        let registers = &mut wave.registers;
        (registers.mode.bits, registers.exceptions, registers.privileged) = (self.mode, Exceptions::empty(), false);
        wave.track_exceptions();
    }

    /// Gives each wave what follows from its number in the workgroup.
    fn number_waves(&self, waves: &mut [Wave], scratch_slot: u32) {
        let (settings, count, [.., info, scratch_offset]) = (&self.settings, waves.len() as u32, self.system);
        let (family, features, bytes) = (settings.isa.family(), settings.isa.features(), settings.wave_scratch_bytes());
        let first_offset = u64::from(scratch_slot) * self.waves_per_workgroup * bytes;
        for (wave, number) in waves.iter_mut().zip(0..) {
            let (offset, scalars) = (first_offset + u64::from(number) * bytes, &mut wave.registers.scalar);
            wave.scratch = SCRATCH + offset;
            if settings.bare || features.architected_scratch {
                let words = match features.flat_scratch_is_address {
                    true => [wave.scratch as u32, (wave.scratch >> 32) as u32],
                    false => [settings.scratch_bytes, (offset >> 8) as u32],
                };
                scalars[usize::from(scalar::FLAT_SCRATCH)..][..2].copy_from_slice(&words);
            }
            if let Some(place) = info {
                // From gfx11 on, the info also has the wave's number.
                let shown = if family >= Family::Gfx11 { number } else { 0 };
                scalars[place] = u32::from(number == 0) << 31 | shown << 20 | count;
            }
            if let Some(place) = scratch_offset {
                scalars[place] = offset as u32;
            }
            match family.generation() {
                ..9 => {}
                9..12 => scalars[TTMP0 + 11] = number,
                12.. => scalars[TTMP0 + 8] |= number << 25,
            }
        }
    }
}

fn set(registers: &mut RegisterFile, register: Registers, values: &[u32]) {
    match register.file {
        File::Scalar => registers.scalar[usize::from(register.first)] = values[0],
        file => registers.lanes_mut(file, register.first).copy_from_slice(values),
    }
}
