//! The host: the ROCm runtime's side of a run. It has structures in the device's memory, and serves `printf`.

mod format;
mod hostcall;
pub mod output;
mod printf_buffer;
pub mod structures;

use wavestep_code::object::Program;

use self::hostcall::Hostcalls;
use self::output::{Caller, Output};
use self::printf_buffer::PrintfBuffer;
use crate::state::address::HOST_SERVICES;
use crate::state::memory::Memory;

/// It is part of a run's state, so what it does for a kernel follows time travel.
#[derive(Clone, Debug)]
pub struct Host {
    /// The id by which a trap handler finds the queue.
    pub doorbell: u32,
    /// Whether handlers are told that a debugger is attached.
    pub has_debugger: bool,
    pub output: Output,
    /// What a kernel asked for and the host does not do, as the end of "Wavestep does not".
    pub refusal: Option<String>,
    hostcalls: Hostcalls,
    printf_buffer: Option<PrintfBuffer>,
    /// The present instruction's stores to the host's services: the lane, the address and the size.
    stores: Vec<(u8, u64, u32)>,
}

impl Host {
    pub fn new(program: &Program, doorbell: u32, has_debugger: bool) -> Self {
        Self {
            doorbell,
            has_debugger,
            output: Output::default(),
            refusal: None,
            hostcalls: Hostcalls::default(),
            printf_buffer: PrintfBuffer::new(&program.printf_formats()),
            stores: Vec::new(),
        }
    }

    /// What the hidden argument for buffered `printf` points at.
    pub fn printf_address(&self) -> u64 {
        self.printf_buffer.as_ref().map_or(HOST_SERVICES, PrintfBuffer::address)
    }

    /// For a kernel that is given their addresses.
    pub fn map_services(&self, memory: &mut Memory) {
        if memory.region_at(HOST_SERVICES).is_none() {
            self.printf_buffer.iter().for_each(|buffer| buffer.map(memory));
        }
        if memory.region_at(HOST_SERVICES).is_none() {
            hostcall::map(memory);
        }
    }

    #[cold]
    pub fn note_store(&mut self, lane: u8, address: u64, size: u32) {
        self.stores.push((lane, address, size));
    }

    #[inline]
    pub fn has_stores(&self) -> bool {
        !self.stores.is_empty()
    }

    /// Answers the stores of an instruction that has just run.
    #[cold]
    pub fn serve(&mut self, memory: &mut Memory, caller: Caller) {
        let mut is_hostcall = false;
        for (lane, address, size) in std::mem::take(&mut self.stores) {
            match self.printf_buffer.as_mut().filter(|buffer| buffer.contains(address)) {
                Some(buffer) => buffer.stored(memory, (address, size), caller, lane, &mut self.output),
                None => is_hostcall = true,
            }
        }
        if is_hostcall {
            self.refusal = self.hostcalls.serve(memory, caller, &mut self.output).err();
        }
    }

    /// For a wave that ends or traps, and so stores no more.
    #[inline]
    pub fn flush(&mut self, wave: u64, memory: &mut Memory) {
        if let Some(buffer) = &mut self.printf_buffer {
            buffer.flush(wave, memory, &mut self.output);
        }
    }
}
