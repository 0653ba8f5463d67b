//! Waves, memory, dispatch, traps, and what each instruction does. `docs/maintainers/engine.md` is the guide.
//!
//! A [`Machine`] is a value. Its clone is a snapshot that shares all memory with it until either writes, and a run is
//! the same however its caller slices it, so that going back in time is a matter of replay.
//!
//! Each folder imports only those before it: `state`, `runtime`, `semantics`, `engine`, `observe`.
//!
//! This crate is a part of `wavestep-core`, and has no stable API. Depend on that crate, not on this one.
#![doc(hidden)]

mod engine;
mod observe;
mod run;
mod runtime;
mod semantics;
mod state;
mod suggest;
#[cfg(test)]
mod tests;

pub use engine::machine::Machine;
pub use observe::explain::split_at_citation;
pub use observe::inspect::{EditError, Location};
pub use observe::observer::{Observer, Observers, Step, Stretch};
pub use observe::shadow::ShadowExecution;
pub use observe::troubles::{TILE_PAST_LDS, Trouble};
pub use runtime::allocation::Allocation;
pub use runtime::cluster::Cluster;
pub use runtime::dispatch::Dispatch;
pub use runtime::events::{Damage, Event, EventKind, LdsOverrun, Pause, Status};
pub use runtime::grid::Grid;
pub use runtime::host::output::{Caller, Output, Printed, Stream};
pub use runtime::launch::{self, Launch};
pub use runtime::setup::arguments::argument_labels;
pub use runtime::setup::contents::Contents;
pub use runtime::setup::request::{DispatchRequest, Inputs, LaunchError};
pub use runtime::trap::builtin::{BUILTIN_HANDLER_SOURCE, builtin_handler};
pub use semantics::allocation::{Headroom, Unallocated};
pub use semantics::fidelity::describe_fidelity;
pub use semantics::op::{Support, describe, support};
pub use semantics::vmem::address::MOST_LDS;
pub use semantics::vmem::atomic::{Atomic, Inputs as AtomicInputs};
pub use semantics::vmem::transpose::Transpose;
pub use semantics::{float, matrix, valu as vector};
pub use state::access::{AccessKind, MemoryAccess, MemoryRecord, Piece, Space};
pub use state::address::{CODE_BASE, HANDLER_BASE};
pub use state::barrier::CLUSTER as CLUSTER_BARRIER;
pub use state::calls::CallStack;
pub use state::effects::{Effects, out_of_range_message};
pub use state::footprint::{ALL_BYTES, Footprint, Span};
pub use state::memory::{Region, RegionKind};
pub use state::mode::Mode;
pub use state::registers;
pub use state::trap::{Cause, Change, TrapRecord};
pub use state::wave::{Wave, WaveState};
pub use suggest::{dynamic_lds, parameter_types, suggest_launch};

/// The version of the schedule, the address layout, the `random` generator and the state hash. A recorded run replays
/// only under the version that made it.
pub const RUN_VERSION: u32 = 1;
