//! What the caller asks for and supplies, besides the launch file.

use std::collections::BTreeMap;

use wavestep_code::object::{Bytes, Program};

use super::contents::Contents;
use crate::runtime::launch::{Argument, DispatchKeys, Launch, RegisterValue};
use crate::state::number::Integer;

/// Why a launch cannot start.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LaunchError(pub String);

/// What a launch refers to, which the caller has found.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// The address in the program that `entry` names.
    pub entry: u64,
    /// The bytes of a buffer's `file`.
    pub files: &'a dyn Fn(&str) -> Option<Bytes>,
    /// Fills a buffer, or gives one like it that is filled already.
    pub fill: &'a dyn Fn(Contents) -> Contents,
    /// The user's trap handler and its entry, if the launch names one.
    pub handler: Option<(&'a Program, u64)>,
    /// How much to keep of the workgroups that ended last. Unless this is 0, the very last is always kept.
    pub keep_ended_bytes: usize,
}

impl Inputs<'_> {
    /// For a launch that names no files.
    pub fn at(entry: u64) -> Self {
        Self { entry, files: &|_| None, fill: &Contents::filled, handler: None, keep_ended_bytes: 0 }
    }
}

/// One dispatch of a queue. The fields mean what the launch's keys of the same names do.
#[derive(Clone, Copy, Debug)]
pub struct DispatchRequest<'a> {
    /// An address in the program.
    pub entry: u64,
    pub grid: &'a [Integer],
    pub workgroups: &'a [Integer],
    pub workgroup: &'a [Integer],
    pub cluster: &'a [Integer],
    pub lds_bytes: u64,
    pub args: &'a [Argument],
    pub registers: &'a BTreeMap<String, RegisterValue>,
}

impl<'a> DispatchRequest<'a> {
    pub fn listed(keys: &'a DispatchKeys, entry: u64) -> Self {
        let DispatchKeys { grid, workgroups, workgroup, cluster, lds_bytes, args, registers, .. } = keys;
        Self { entry, grid, workgroups, workgroup, cluster, lds_bytes: lds_bytes.0, args, registers }
    }

    /// The dispatch that a launch's own keys describe.
    pub fn of(launch: &'a Launch, entry: u64) -> Self {
        let Launch { grid, workgroups, workgroup, cluster, lds_bytes, args, registers, .. } = launch;
        Self { entry, grid, workgroups, workgroup, cluster, lds_bytes: lds_bytes.0, args, registers }
    }
}
