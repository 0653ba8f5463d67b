//! The ROCm runtime's structures in the device's memory.

use wavestep_code::object::Kernel;

use crate::runtime::dispatch::Settings;
use crate::state::address::{
    CODE_BASE, DOORBELL_MAP, MAILBOX, PACKET, PACKET_BYTES, PRIVATE_BASE, QUEUE, SHARED_BASE, SIGNAL,
};
use crate::state::memory::{Memory, Region, RegionKind};

/// Any id will do: handlers only copy it to the mailbox.
const EVENT_ID: u64 = 1;
const KERNEL_DISPATCH_PACKET: u64 = 2;
const USER_SIGNAL: u64 = 1;
const DOORBELLS: u64 = 1024;

/// Each field is an offset, a size and a value.
pub(super) fn structure(name: &str, address: u64, size: u64, fields: &[(usize, usize, u64)]) -> Region {
    let mut region = Region::new(name, RegionKind::Runtime, address, size);
    for &(offset, size, value) in fields {
        region.write(offset, &value.to_le_bytes()[..size]);
    }
    region
}

/// Maps the queue, and the structures by which a trap handler reports to the host.
pub fn map_queue(memory: &mut Memory, doorbell: u32) {
    let queue = [(0x08, 8, PACKET), (0x40, 4, SHARED_BASE >> 32), (0x44, 4, PRIVATE_BASE >> 32), (0xc0, 8, SIGNAL)];
    let signal = [(0, 8, USER_SIGNAL), (0x10, 8, MAILBOX), (0x18, 4, EVENT_ID)];
    memory.map(structure("queue", QUEUE, 256, &queue));
    memory.map(structure("queue signal", SIGNAL, 64, &signal));
    memory.map(structure("mailbox", MAILBOX, 8, &[]));
    memory.map(structure("doorbell map", DOORBELL_MAP, 8 * DOORBELLS, &[(8 * doorbell as usize, 8, QUEUE)]));
}

/// The AQL packet that asks for a dispatch.
pub fn dispatch_packet(settings: &Settings, kernel: Option<&Kernel>) -> Region {
    let mut packet = vec![
        (0, 2, KERNEL_DISPATCH_PACKET),
        (2, 2, settings.grid.dimensions()),
        (24, 4, settings.scratch_bytes.into()),
        (28, 4, settings.lds_bytes.into()),
        (32, 8, kernel.map_or(0, |kernel| CODE_BASE.wrapping_add(kernel.descriptor_address))),
        (40, 8, settings.arguments_address()),
    ];
    for axis in 0..3 {
        packet.push((4 + 2 * axis, 2, settings.grid.workgroup[axis].into()));
        packet.push((12 + 4 * axis, 4, settings.grid.size[axis].into()));
    }
    structure(&settings.region_name("dispatch packet"), settings.packet_address(), PACKET_BYTES, &packet)
}
