//! Says in words why a run stopped, and what each event was.

use wavestep_code::isa::layout::ttmp;
use wavestep_code::syntax::instruction::text;

use crate::engine::machine::Machine;
use crate::runtime::events::{Event, EventKind, Status};
use crate::semantics::op::{Support, support};
use crate::semantics::tensor::MOST_TILE_BYTES;
use crate::state::address::{self, CODE_BASE, HANDLER_BASE, HOST_SERVICES, PRIVATE_BASE, SHARED_BASE};
use crate::state::registers::active_lanes;
use crate::state::trap::Cause;
use crate::state::wave::{Wave, WaveState};

const BEFORE_OFFSET: &str = "offset 0x";
const OF_HANDLER: &str = " of the trap handler";

/// The first instruction that a piece of a message cites: the words before its place, its address, and the words after.
pub fn split_at_citation(words: &str) -> Option<(&str, u64, &str)> {
    let (before, rest) = words.split_once(BEFORE_OFFSET).filter(|(before, _)| before.ends_with(" at "))?;
    let (digits, after) = rest.split_at(rest.find(|it: char| !it.is_ascii_hexdigit()).unwrap_or(rest.len()));
    let (base, after) = after.strip_prefix(OF_HANDLER).map_or((CODE_BASE, after), |after| (HANDLER_BASE, after));
    Some((before, base.wrapping_add(u64::from_str_radix(digits, 16).ok()?), after))
}

impl Machine {
    /// An instruction by its text and its address, which counts as the listing's do.
    pub(super) fn cite(&self, pc: u64) -> String {
        let place = match pc {
            HANDLER_BASE.. => format!("{BEFORE_OFFSET}{:x}{OF_HANDLER}", pc - HANDLER_BASE),
            _ => format!("{BEFORE_OFFSET}{:x}", pc.wrapping_sub(CODE_BASE)),
        };
        self.instruction_at(pc).map_or(format!("the word at {place}"), |it| format!("`{}` at {place}", text(&it)))
    }

    fn bad_address(&self, address: u64) -> String {
        let offset = address as u32;
        match address - u64::from(offset) {
            SHARED_BASE if self.isa().features().m0_limits_lds && offset < self.lds_bytes() => format!(
                "that is byte {offset} of LDS, and the workgroup has {}. On {}, M0 is a further limit, and clang does \
                 not set it for flat instructions",
                self.lds_bytes(),
                self.isa().target().name()
            ),
            SHARED_BASE => format!("that is byte {offset} of LDS, and the workgroup has {}", self.lds_bytes()),
            PRIVATE_BASE => format!("that is byte {offset} of scratch, and a work-item has {}", self.scratch_bytes()),
            HOST_SERVICES => "that is in the heap of `malloc` and `new`, which Wavestep does not serve. Pass the \
                kernel a buffer"
                .into(),
            _ if address > address::mask(self.isa().family()) => {
                format!("that is in no address space, and {}", self.device.memory.whereabouts(address))
            }
            _ if address < 4096 && self.region_at(address).is_none() => {
                format!(
                    "that looks like a null pointer, as when `args` lacks a buffer; {}",
                    self.device.memory.whereabouts(address)
                )
            }
            _ => self.device.memory.whereabouts(address),
        }
    }

    /// An event in a sentence.
    pub fn explain(&self, event: &Event) -> String {
        let (wave, instruction) = (event.wave, self.cite(event.pc));
        match event.kind {
            EventKind::Trap(cause) if event.is_injected => {
                format!("Wave {wave}: {} injected by you, before {instruction}.", cause.name())
            }
            EventKind::Trap(Cause::MemoryViolation { address, lane: None })
                if self.blocks().locate(event.pc).is_none() =>
            {
                format!("Wave {wave} ran off its code or jumped astray: there is no instruction at {address:#x}.")
            }
            EventKind::Trap(Cause::MemoryViolation { address, lane }) => {
                let lane = lane.map_or(String::new(), |lane| format!(", lane {lane}"));
                format!(
                    "Wave {wave}{lane}: {instruction} has the bad address {address:#x}: {}.",
                    self.bad_address(address)
                )
            }
            EventKind::Trap(Cause::Trap { id }) => {
                let meaning = ttmp::trap_name(id).map_or(String::new(), |name| format!(" ({name})"));
                format!("Wave {wave}: trap {id}{meaning} on {instruction}.")
            }
            EventKind::Trap(Cause::IllegalInstruction) => {
                format!("Wave {wave}: {instruction} is an illegal instruction on {}.", self.isa().target().name())
            }
            EventKind::Trap(cause @ Cause::Arithmetic { .. }) => {
                format!("Wave {wave}: {} in {instruction}.", cause.summary())
            }
            EventKind::Trap(cause) => format!("Wave {wave}: {} before {instruction}.", cause.summary()),
            EventKind::Interrupt { m0 } => format!("Wave {wave}: {}.", ttmp::interrupt_text(m0)),
            EventKind::QueueSignal { value } => format!("Wave {wave}: {}.", ttmp::signal_text(value)),
        }
    }

    /// A sentence about one dispatch, made to say which if there are several.
    pub fn in_dispatch(&self, index: usize, sentence: String) -> String {
        match sentence.strip_prefix("Wave ") {
            _ if self.dispatch_count() == 1 => sentence,
            Some(rest) => format!("Dispatch {index}, wave {rest}"),
            None => format!("Dispatch {index}: {sentence}"),
        }
    }

    /// Why the run stopped, unless it completed or can go on.
    pub fn message(&self) -> Option<String> {
        let in_state = |state| self.resident_waves().filter(move |wave| wave.state() == state);
        let message = match self.status() {
            Status::Running | Status::Completed => return None,
            Status::Unsupported => self.unsupported()?,
            Status::Limit => {
                let (wave, pc) = self.stuck_at()?;
                format!(
                    "The run reached its limit of {} instructions, with wave {wave} at {}. If that is no endless \
                     loop, raise `max_instructions`.",
                    self.max_instructions,
                    self.cite(pc)
                )
            }
            Status::Deadlock => {
                let (wave, pc) = self.stuck_at()?;
                let (barrier, others) = (self.cite(pc), self.others(WaveState::AtBarrier, "got stuck"));
                let what = self.cluster_wait(wave).unwrap_or_else(|| "a barrier that no wave is left to signal".into());
                format!("Wave {wave} waits in {barrier} for {what}.{others}")
            }
            Status::Halted => return self.message_about(in_state(WaveState::Halted).next()?.id),
            Status::Faulted => return self.message_about(in_state(WaveState::Faulted).next()?.id),
        };
        Some(self.in_dispatch(self.dispatch().index(), message))
    }

    /// Like [`Self::message`], about one of the waves that a run has left halted or faulted.
    pub fn message_about(&self, id: u64) -> Option<String> {
        let (state, verb) = match (self.status(), self.wave_state(id)?) {
            (Status::Halted | Status::Faulted, state @ WaveState::Halted) => (state, "halted"),
            (Status::Faulted, state @ WaveState::Faulted) => (state, "faulted"),
            _ => return None,
        };
        let message = self.why_stopped(self.wave(id)?.as_ref()) + &self.others(state, verb);
        Some(self.in_dispatch(self.dispatch().index(), message))
    }

    /// What a wave waits for, if that is its cluster's barrier.
    fn cluster_wait(&self, id: u64) -> Option<String> {
        let (wave, settings) = (self.wave(id).filter(|wave| wave.waits_for_cluster())?, &self.dispatch().settings);
        let schedule = &self.queue.schedule;
        let barrier = schedule.cluster_barriers[schedule.cluster_barrier_of(wave.workgroup, settings)?];
        let workgroup = |rank| settings.cluster.member(&settings.grid, barrier.cluster, rank).to_string();
        let missing: Vec<_> = active_lanes(barrier.missing().into()).map(workgroup).collect();
        let noun = if missing.len() == 1 { "workgroup" } else { "workgroups" };
        Some(format!("its cluster's barrier, which lacks the signal of {noun} {}", missing.join(", ")))
    }

    fn others(&self, state: WaveState, verb: &str) -> String {
        match self.resident_waves().filter(|wave| wave.state() == state).count().saturating_sub(1) {
            0 => String::new(),
            1 => format!(" 1 other wave {verb} too."),
            count => format!(" {count} other waves {verb} too."),
        }
    }

    /// For a wave that is halted or faulted.
    pub(super) fn why_stopped(&self, wave: &Wave) -> String {
        match wave.trap.as_ref().filter(|record| record.holds(wave)) {
            Some(trap) => {
                let (kind, is_injected) = (EventKind::Trap(trap.cause), trap.is_injected);
                self.explain(&Event {
                    index: 0,
                    wave: wave.id,
                    pc: trap.pc,
                    kind,
                    is_injected,
                    calls: wave.calls.clone(),
                })
            }
            None => format!("Wave {} halted itself before {}.", wave.id, self.cite(wave.pc)),
        }
    }

    /// The wave and the instruction that [`Self::message`] names for a deadlock, the limit or an unsupported
    /// instruction.
    pub(super) fn stuck_at(&self) -> Option<(u64, u64)> {
        match self.status() {
            Status::Unsupported => self.log.unsupported,
            Status::Limit => {
                let slot = self.queue.schedule.current?;
                let wave = &self.queue.schedule.resident[slot.group].waves[slot.wave];
                Some((wave.id, wave.pc))
            }
            Status::Deadlock => {
                let wave = self.resident_waves().find(|wave| wave.state() == WaveState::AtBarrier)?;
                Some((wave.id, wave.pc.wrapping_sub(4)))
            }
            _ => None,
        }
    }

    fn unsupported(&self) -> Option<String> {
        let (wave, pc) = self.log.unsupported?;
        if let Some(refusal) = &self.device.host.refusal {
            return Some(format!("Wave {wave} called the host from {}: Wavestep does not {refusal}.", self.cite(pc)));
        }
        let instruction = self.instruction_at(pc)?;
        if let Some(field) = instruction.undefined_field() {
            let (place, target) = (self.cite(pc), self.isa().target().name());
            return Some(format!("Wave {wave} stopped at {place}: its `{field}` has no known meaning on {target}."));
        }
        let what = match support(self.isa(), &instruction) {
            Support::OutOfScope(kind) => format!("{kind} instructions"),
            // Nothing else stops an instruction that has a meaning.
            Support::Executes => format!(
                "a tensor copy of more than {} MiB, which is far more than LDS holds. Check the tile's sides and \
                 `iterate_count` in its descriptor",
                MOST_TILE_BYTES >> 20
            ),
            Support::Missing => format!("this form of {}", instruction.name()),
        };
        Some(format!("Wave {wave} stopped at {}: Wavestep does not execute {what}.", self.cite(pc)))
    }
}
