//! Where things lie in the address space. Changing any of it changes [`crate::RUN_VERSION`].

use wavestep_code::isa::Family;

/// Buffers that name no address start here, at multiples of [`BUFFER_SPACING`].
pub const FIRST_BUFFER: u64 = 0x7000_0000_0000;
pub const BUFFER_SPACING: u64 = 1 << 32;
pub const SCRATCH: u64 = 0x7b00_0000_0000;
/// Those of the first dispatch. Each later one's lie [`ARGUMENTS_SPACING`] further on.
pub const ARGUMENTS: u64 = 0x7c00_0000_0000;
pub const ARGUMENTS_SPACING: u64 = 1 << 24;
pub const QUEUE: u64 = 0x7d00_0000_0000;
pub const SIGNAL: u64 = 0x7d00_0001_0000;
pub const SIGNAL_VALUE: u64 = SIGNAL + 8;
pub const MAILBOX: u64 = 0x7d00_0002_0000;
/// What TMA points at.
pub const DOORBELL_MAP: u64 = 0x7d00_0003_0000;
/// What the hidden arguments for hostcalls, OpenCL's `printf` and the heap point at. There is no heap: `malloc` reads
/// past the hostcall buffer's few bytes, and its fault says why.
pub const HOST_SERVICES: u64 = 0x7d01_0000_0000;
pub const HOSTCALL_HEADERS: u64 = 0x7d01_1000_0000;
pub const HOSTCALL_PAYLOADS: u64 = 0x7d01_2000_0000;
pub const HOSTCALL_DOORBELL: u64 = 0x7d01_3000_0000;
/// For HIP's buffered `printf`, whose `assert` is still a hostcall.
pub const PRINTF_BUFFER: u64 = 0x7d01_4000_0000;
/// Slot 0 of a ring aligned to 2^40 bytes, so that the packet's index and the low 40 bits of its address are both 0.
/// Later dispatches have the next slots.
pub const PACKET: u64 = 0x7e00_0000_0000;
pub const PACKET_BYTES: u64 = 64;
/// Where address 0 of the program is loaded.
pub const CODE_BASE: u64 = 0x7f00_0000_0000;
/// Where address 0 of the trap handler is loaded.
pub const HANDLER_BASE: u64 = 0x7f80_0000_0000;

/// The flat addresses that mean LDS and scratch. Each aperture has 4 GiB.
pub const SHARED_BASE: u64 = 0x2000 << 48;
pub const PRIVATE_BASE: u64 = 0x1000 << 48;

#[inline(always)]
pub const fn is_host_service(address: u64) -> bool {
    address >> 32 == HOST_SERVICES >> 32
}

/// The bits of a virtual address.
pub const fn mask(family: Family) -> u64 {
    u64::MAX >> (64 - family.features().address_bits)
}

/// Where a byte of a lane's private memory lies in its wave's scratch: the lanes take turns, a dword each.
#[inline(always)]
pub fn interleave(offset: u32, lane: usize, lanes: usize) -> u64 {
    u64::from(offset & !3) * lanes as u64 + 4 * lane as u64 + u64::from(offset & 3)
}
