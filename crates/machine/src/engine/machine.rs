//! A machine: a device, its queue of dispatches, and what the run has come to.

use std::rc::Rc;

use wavestep_code::isa::Isa;
use wavestep_code::object::Program;

use super::block_cache::BlockCache;
use super::run_context::RunContext;
use crate::runtime::allocation::Allocation;
use crate::runtime::context::ExecutionContext;
use crate::runtime::device::Device;
use crate::runtime::dispatch::Dispatch;
use crate::runtime::event_log::EventLog;
use crate::runtime::events::{Damage, Event, LdsOverrun, Status};
use crate::runtime::grid::Grid;
use crate::runtime::host::output::Output;
use crate::runtime::launch::{DEFAULT_MAX_INSTRUCTIONS, Launch};
use crate::runtime::queue::Queue;
use crate::runtime::schedule::{TURN, WaveSlot};
use crate::runtime::setup::prepare::prepare;
use crate::runtime::setup::request::{DispatchRequest, Inputs, LaunchError};
use crate::state::address::is_host_service;
use crate::state::effects::Effects;
use crate::state::hash::Hasher;
use crate::state::wave::{Wave, WaveState};

/// An emulated GPU with work to do. Whatever names a wave, a workgroup or a grid is about the present dispatch.
#[derive(Clone, Debug)]
pub struct Machine {
    pub(crate) device: Device,
    pub(crate) queue: Queue,
    pub(crate) log: EventLog,
    /// For each dispatch.
    blocks: Rc<[Rc<BlockCache>]>,
    pub(crate) max_instructions: u64,
    keep_ended_bytes: usize,
}

impl Machine {
    /// With a queue of one: the dispatch that the launch describes, at `inputs.entry`.
    pub fn new(program: &Program, launch: &Launch, inputs: Inputs<'_>) -> Result<Self, LaunchError> {
        Self::with_queue(program, launch, &[DispatchRequest::of(launch, inputs.entry)], inputs)
    }

    /// The launch gives the device its buffers, its trap handler and its limit, and `requests` take the place of its
    /// own dispatch and of `inputs.entry`.
    pub fn with_queue(
        program: &Program,
        launch: &Launch,
        requests: &[DispatchRequest<'_>],
        inputs: Inputs<'_>,
    ) -> Result<Self, LaunchError> {
        let (mut device, dispatches) = prepare(program, launch, requests, inputs).map_err(LaunchError)?;
        let queue = Queue::new(dispatches, &mut device.memory);
        Ok(Self {
            blocks: BlockCache::for_each(&device.code, queue.dispatches(), false),
            device,
            queue,
            log: EventLog::default(),
            max_instructions: launch.max_instructions.map_or(DEFAULT_MAX_INSTRUCTIONS, |limit| limit.0),
            keep_ended_bytes: inputs.keep_ended_bytes,
        })
    }

    /// The same machine, going on by the reference semantics alone. It must give the same results, far more slowly.
    pub fn without_fast_paths(self) -> Self {
        Self { blocks: BlockCache::for_each(&self.device.code, self.queue.dispatches(), true), ..self }
    }

    /// The one that is running, or that the run ended in.
    #[inline]
    pub fn dispatch(&self) -> &Dispatch {
        &self.queue.dispatch
    }

    /// The place in the queue of the dispatch that ran this step, such as an event's `index`.
    pub fn dispatch_of_step(&self, step: u64) -> usize {
        self.queue.dispatch_of_step(step)
    }

    pub fn dispatch_count(&self) -> usize {
        self.queue.dispatches().len()
    }

    /// The step at which each dispatch but the first started, as far as they have.
    pub fn dispatch_starts(&self) -> &[u64] {
        self.queue.starts()
    }

    /// Each dispatch's grid and the address of its first instruction.
    pub fn dispatches(&self) -> impl Iterator<Item = (&Grid, u64)> {
        self.queue.dispatches().iter().map(|dispatch| (&dispatch.settings.grid, dispatch.settings.entry))
    }

    pub(crate) fn blocks(&self) -> &Rc<BlockCache> {
        &self.blocks[self.dispatch().index()]
    }

    pub(crate) fn run_context(&self) -> RunContext {
        RunContext::new(self.blocks().clone())
    }

    /// Lets `work` act on a wave, and then brings the queue up to date.
    #[inline(always)]
    pub(crate) fn with_context<R>(
        &mut self,
        slot: WaveSlot,
        effects: &mut Effects,
        work: impl FnOnce(&mut ExecutionContext<'_>) -> R,
    ) -> R {
        let Self { device, queue, log, .. } = self;
        let Queue { dispatch, schedule, .. } = queue;
        let barrier = schedule.cluster_barrier_of(schedule.resident[slot.group].index, &dispatch.settings);
        let cluster = barrier.map(|index| &mut schedule.cluster_barriers[index]);
        let (before, group) = (log.instructions, Rc::make_mut(&mut schedule.resident[slot.group]));
        let (sleeps, turn_passed_at) = (false, None);
        let mut context = ExecutionContext {
            device,
            dispatch,
            log,
            group,
            cluster,
            slot: slot.wave,
            effects,
            sleeps,
            turn_passed_at,
        };
        let result = work(&mut context);
        let ExecutionContext { slot: wave, sleeps, turn_passed_at, .. } = context;
        if schedule.current == Some(slot) {
            let now = log.instructions + if sleeps { TURN } else { 0 };
            let (turn, since) = turn_passed_at.map_or((schedule.turn, before), |step| (TURN, step));
            (schedule.current, schedule.turn) = (Some(WaveSlot { wave, ..slot }), turn.saturating_sub(now - since));
            schedule.waited += now - before;
        }
        if let Some(barrier) = barrier {
            schedule.settle_cluster(barrier, slot.group, &dispatch.settings);
        }
        schedule.retire_if_ended(slot.group, self.keep_ended_bytes);
        queue.settle(&mut device.memory, log.instructions);
        result
    }

    #[inline]
    pub(crate) fn next_slot(&self) -> Option<WaveSlot> {
        self.queue.schedule.current.filter(|_| !self.is_stopped())
    }

    /// The wave that a run would go on with.
    pub fn next_wave(&self) -> Option<u64> {
        self.next_slot().map(|slot| self.queue.schedule.resident[slot.group].waves[slot.wave].id)
    }

    /// The waves of the workgroups that have been dispatched and have not ended.
    pub fn resident_waves(&self) -> impl Iterator<Item = &Wave> {
        self.queue.schedule.resident.iter().flat_map(|group| &group.waves)
    }

    /// All that handlers have damaged so far, in any wave.
    pub fn handler_damage(&self) -> &[Damage] {
        &self.log.damage
    }

    /// Covers memory and the resident waves, but not the waves that have ended.
    pub fn state_hash(&self) -> u64 {
        let (mut hasher, schedule) = (Hasher::default(), &self.queue.schedule);
        hasher.word(self.instructions());
        hasher.word(schedule.next_cluster);
        // Hashing the first dispatch's index, or the host's services, would need a new `RUN_VERSION`.
        if self.dispatch().index() > 0 {
            hasher.word(self.dispatch().index() as u64);
        }
        let regions = self.device.memory.regions().iter().filter(|region| !is_host_service(region.address));
        regions.flat_map(|region| region.pages()).for_each(|page| hasher.bytes(page));
        for group in &schedule.resident {
            hasher.bytes(&group.lds);
            group.waves.iter().for_each(|wave| hasher.wave(wave));
        }
        hasher.finish()
    }

    #[inline]
    pub(crate) fn is_stopped(&self) -> bool {
        self.log.unsupported.is_some() || self.log.instructions >= self.max_instructions
    }

    pub fn status(&self) -> Status {
        let any = |state| self.resident_waves().any(|wave| wave.state() == state);
        match self.queue.schedule.current {
            _ if self.log.unsupported.is_some() => Status::Unsupported,
            Some(_) if self.is_stopped() => Status::Limit,
            Some(_) => Status::Running,
            None if self.queue.schedule.resident.is_empty() => Status::Completed,
            None if any(WaveState::Faulted) => Status::Faulted,
            None if any(WaveState::Halted) => Status::Halted,
            None => Status::Deadlock,
        }
    }

    /// How many wave instructions have run.
    pub fn instructions(&self) -> u64 {
        self.log.instructions
    }

    /// The first 16,384, in order.
    pub fn events(&self) -> &[Event] {
        &self.log.events
    }

    /// How many more there were.
    pub fn events_left_out(&self) -> u64 {
        self.log.events_left_out
    }

    /// What kernels have printed.
    pub fn output(&self) -> &Output {
        &self.device.host.output
    }

    pub fn lds_overrun(&self) -> Option<LdsOverrun> {
        self.log.lds_overrun
    }

    pub fn isa(&self) -> Isa {
        self.queue.dispatch.settings.isa
    }

    pub fn grid(&self) -> &Grid {
        &self.queue.dispatch.settings.grid
    }

    /// `None` if the kernel has no descriptor, or takes its VGPRs as it goes.
    pub fn allocation(&self) -> Option<Allocation> {
        self.dispatch().allocation()
    }

    pub fn entry_address(&self) -> u64 {
        self.queue.dispatch.settings.entry
    }

    /// Saves the memory that two machines with much the same buffers would take twice. Neither's run changes.
    pub fn share_pages_with(&mut self, other: &Self) {
        self.device.memory.share_pages_with(&other.device.memory);
    }

    /// If so, nothing wrote to this address between the two states of one run.
    pub fn shares_page(&self, other: &Self, address: u64) -> bool {
        self.device.memory.shares_page(&other.device.memory, address)
    }

    /// About how much memory this machine holds that `other`, an earlier or later state of the same run, does not.
    pub fn bytes_not_shared_with(&self, other: &Self) -> usize {
        let shares_events = Rc::ptr_eq(&self.log.events, &other.log.events);
        size_of::<Self>()
            + if shares_events { 0 } else { size_of_val(self.events()) }
            + self.output().bytes_not_shared_with(other.output())
            + self.device.memory.bytes_not_shared_with(&other.device.memory)
            + self.queue.schedule.bytes_not_shared_with(&other.queue.schedule)
    }
}
