//! What lies around the waves: the launch file, the device, its queue of dispatches, the schedule and traps.

pub mod allocation;
pub mod cluster;
pub mod context;
pub mod device;
pub mod dispatch;
pub mod event_log;
pub mod events;
pub mod grid;
pub mod host;
pub mod launch;
pub mod queue;
pub mod schedule;
pub mod setup;
mod start;
pub mod trap;
