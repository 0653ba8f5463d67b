//! Hostcalls, by which HIP's `printf` and `assert` and Triton's prints reach the host.
//!
//! A wave pops a packet from the free stack, fills it, pushes it on the ready stack, rings a doorbell, and spins until
//! the packet's READY bit is clear. We serve it within the instruction that pushes it, so the caller is always known.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::format::{Arguments, Words, little_endian, print};
use super::output::{Caller, Output, Stream};
use super::structures::structure;
use crate::state::address::{HOST_SERVICES, HOSTCALL_DOORBELL, HOSTCALL_HEADERS, HOSTCALL_PAYLOADS};
use crate::state::memory::Memory;
use crate::state::registers::active_lanes;

/// A wave never tests the free stack for being empty, so there is one for each wave that can be resident.
const PACKETS: u64 = 4096;
const HEADER_BYTES: u64 = 24;
const LANE_BYTES: u64 = 64;
const PAYLOAD_BYTES: u64 = 64 * LANE_BYTES;
const READY_STACK: u64 = HOST_SERVICES + 32;
const READY: u64 = 1;
const PRINTF: u32 = 2;
/// Of all messages that have been begun and not ended.
const MAX_OPEN_BYTES: usize = 64 << 20;

// A message's first word.
const FIRST: u64 = 1;
const LAST: u64 = 2;
const ID_SHIFT: u32 = 8;

#[derive(Clone, Debug, Default)]
pub struct Hostcalls {
    /// The messages that lanes are still sending, by id.
    open: Rc<BTreeMap<u64, Vec<u8>>>,
    open_bytes: usize,
    last_id: u64,
    has_served: bool,
}

pub fn map(memory: &mut Memory) {
    // An entry of a stack is an index under the mask with a tag above it, and 0 is the end. So packet 0 comes last.
    let entry = |index: u64| if index == 0 { PACKETS } else { index };
    let chain: Vec<_> = (1..PACKETS).map(|index| ((index * HEADER_BYTES) as usize, 8, entry(index - 1))).collect();
    let pointers = [HOSTCALL_HEADERS, HOSTCALL_PAYLOADS, HOSTCALL_DOORBELL, PACKETS - 1, 0, PACKETS - 1];
    let fields: Vec<_> = pointers.into_iter().enumerate().map(|(index, value)| (8 * index, 8, value)).collect();
    memory.map(structure("hostcall buffer", HOST_SERVICES, 48, &fields));
    memory.map(structure("hostcall headers", HOSTCALL_HEADERS, PACKETS * HEADER_BYTES, &chain));
    memory.map(structure("hostcall payloads", HOSTCALL_PAYLOADS, PACKETS * PAYLOAD_BYTES, &[]));
    memory.map(structure("hostcall doorbell", HOSTCALL_DOORBELL, 64, &[]));
}

fn word(memory: &Memory, address: u64) -> u64 {
    let mut bytes = [0; 8];
    memory.read(address, &mut bytes);
    u64::from_le_bytes(bytes)
}

fn refusal(service: u32) -> String {
    match service {
        1 => "call functions of the host".into(),
        3 => "serve `malloc`, `free` or `new` on the device. Pass the kernel a buffer".into(),
        4 => "serve the address sanitizer. Build without `-fsanitize=address`, and use the checks".into(),
        _ => format!("serve hostcall service {service}"),
    }
}

impl Hostcalls {
    /// Serves what is ready. The error is what the host does not do.
    pub fn serve(&mut self, memory: &mut Memory, caller: Caller, output: &mut Output) -> Result<(), String> {
        let mut entry = word(memory, READY_STACK);
        if entry == 0 && !self.has_served && word(memory, HOSTCALL_DOORBELL + 8) != 0 {
            return Err("know this device library's hostcall protocol, which uses no stack of ready packets".into());
        }
        // A damaged stack may be a circle.
        for _ in 0..PACKETS {
            if entry == 0 {
                break;
            }
            let (header, payload) = (entry % PACKETS * HEADER_BYTES, entry % PACKETS * PAYLOAD_BYTES);
            let [next, lanes, control] = [0, 8, 16].map(|at| word(memory, HOSTCALL_HEADERS + header + at));
            if control as u32 != PRINTF {
                return Err(refusal(control as u32));
            }
            for lane in active_lanes(lanes) {
                let (address, mut packet) = (HOSTCALL_PAYLOADS + payload + lane as u64 * LANE_BYTES, [0; 64]);
                memory.read(address, &mut packet);
                let answer = self.receive(&packet, caller, lane as u8, output)?;
                memory.write(address, &answer.to_le_bytes());
            }
            memory.write(HOSTCALL_HEADERS + header + 16, &(control & !(READY << 32)).to_le_bytes());
            memory.write(READY_STACK, &[0; 8]);
            (entry, self.has_served) = (next, true);
        }
        Ok(())
    }

    /// Takes one lane's packet of a message, and gives the answer.
    fn receive(&mut self, packet: &[u8; 64], caller: Caller, lane: u8, output: &mut Output) -> Result<u64, String> {
        let mut descriptor = little_endian(packet);
        if descriptor & FIRST != 0 {
            self.last_id += 1;
            descriptor = descriptor & 0xff & !FIRST | self.last_id << ID_SHIFT;
        }
        let (id, content) = (descriptor >> ID_SHIFT, &packet[8..][..8 * (descriptor >> 5 & 7) as usize]);
        let open = Rc::make_mut(&mut self.open);
        open.entry(id).or_default().extend(content);
        self.open_bytes += content.len();
        if self.open_bytes + open.len() * packet.len() > MAX_OPEN_BYTES {
            return Err("take more than 64 MiB of unfinished `printf` messages. Does a string lack its end?".into());
        }
        if descriptor & LAST == 0 {
            return Ok(descriptor);
        }
        let message = open.remove(&id).unwrap_or_default();
        self.open_bytes -= message.len();
        let mut words = Words(&message);
        let stream = match words.number().map(little_endian) {
            Some(0) => Stream::Stdout,
            Some(1) => Stream::Stderr,
            _ => return Ok(u64::MAX),
        };
        let text = print(words.take_string().unwrap_or_default(), &mut words);
        output.add(caller, lane, stream, &text);
        Ok(text.len() as u64)
    }
}
