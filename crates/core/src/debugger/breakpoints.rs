//! What a run stops at, and whether a wave that has come to one of its instructions does stop.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::Location;
use super::condition::{Condition, Names, Verdict};
use super::lines::is_stray;
use super::scope::Scope;
use super::stack::{frames_at, program_address};
use crate::machine::{CODE_BASE, Machine};
use crate::object::debug::{DebugInfo, Frame, LineCode, Variable};

/// What is known of ended waves is dropped once there is this much.
const MAX_VISITS: usize = 1 << 14;
/// A condition may name the variables at the starts of so many of a line's ranges.
const MAX_SCOPES: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Breakpoints {
    pub code: Vec<CodeBreakpoint>,
    pub watches: Vec<Watchpoint>,
}

#[derive(Clone, Debug)]
pub struct CodeBreakpoint {
    pub place: BreakPlace,
    pub condition: Option<Condition>,
}

#[derive(Clone, Debug)]
pub enum BreakPlace {
    Pc(u64),
    /// `file` is the last components of a path.
    Line {
        file: String,
        code: LineCode,
    },
}

#[derive(Clone, Debug)]
pub struct Watchpoint {
    pub location: Location,
    pub condition: Option<Condition>,
}

/// A wave stops at a breakpoint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Arrival {
    /// The one that has the breakpoint's line, among the frames at the wave's PC.
    pub frame: usize,
    pub verdict: Option<Verdict>,
}

impl BreakPlace {
    pub fn line(debug: &DebugInfo, file: &str, mut code: LineCode) -> Self {
        let (line, last) = (code.line, code.ranges.last().cloned());
        let is_own = |address| debug.row(address).is_some_and(|row| row.state.line == line);
        code.ranges.retain(|it| Some(it) == last.as_ref() || !(is_own(it.start) && is_stray(debug, it.start)));
        Self::Line { file: file.into(), code }
    }

    /// The innermost of an instruction's frames that has the line.
    fn frame_among(&self, frames: &[Frame]) -> usize {
        let Self::Line { file, code } = self else { return 0 };
        frames.iter().position(|frame| frame.line == code.line && frame.file.is_called(file)).unwrap_or(0)
    }

    fn covers(&self, pc: u64) -> bool {
        match self {
            Self::Pc(own) => *own == pc,
            Self::Line { code, .. } => program_address(pc).is_some_and(|address| code.contains(address)),
        }
    }

    fn variables(&self, debug: &DebugInfo) -> Vec<Variable> {
        let addresses: Vec<_> = match self {
            Self::Pc(pc) => program_address(*pc).into_iter().collect(),
            Self::Line { code, .. } => code.ranges.iter().take(MAX_SCOPES).map(|range| range.start).collect(),
        };
        addresses.into_iter().flat_map(|it| debug.variables(it, self.frame_among(&debug.frames(it)))).collect()
    }

    pub fn parse_condition(&self, text: &str, debug: &DebugInfo) -> Result<Condition, String> {
        Condition::parse(text, &Names { debug, variables: &self.variables(debug), watched: None })
    }
}

impl Watchpoint {
    /// A write can be anywhere in the code, so no variable is in scope.
    pub fn parse_condition(text: &str, location: Location) -> Result<Condition, String> {
        Condition::parse(text, &Names { debug: &DebugInfo::default(), variables: &[], watched: Some(location) })
    }
}

impl From<BreakPlace> for CodeBreakpoint {
    fn from(place: BreakPlace) -> Self {
        Self { place, condition: None }
    }
}

impl From<Location> for Watchpoint {
    fn from(location: Location) -> Self {
        Self { location, condition: None }
    }
}

/// One wave on one breakpoint's line, in one call of the function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Visit {
    dispatch: usize,
    wave: u64,
    breakpoint: usize,
    depth: usize,
    caller: Option<u64>,
    /// A hash of the inlined calls around the line.
    copy: u64,
}

/// Tells a wave that comes to a line from one that goes on with it.
///
/// A compiler scatters a line's instructions among those of others, so having left the line proves nothing. A wave
/// comes to it anew when it is back at or before the last of them that it ran.
pub struct Arrivals {
    debug: DebugInfo,
    breakpoints: Vec<CodeBreakpoint>,
    /// In order: all at which the machine must pause.
    pcs: Vec<u64>,
    last_pcs: FxHashMap<Visit, u64>,
    prune_at: usize,
}

impl Arrivals {
    pub fn new(debug: &DebugInfo, breakpoints: &[CodeBreakpoint], machine: &Machine) -> Self {
        let mut pcs = Vec::new();
        for breakpoint in breakpoints {
            match &breakpoint.place {
                BreakPlace::Pc(pc) => pcs.push(*pc),
                BreakPlace::Line { code, .. } => {
                    for range in &code.ranges {
                        // Damaged debug information can claim any range.
                        let start = CODE_BASE.wrapping_add(range.start);
                        let room = machine.region_at(start).map_or(0, |region| region.address + region.size - start);
                        pcs.extend((start..start + room.min(range.end - range.start)).step_by(4));
                    }
                }
            }
        }
        pcs.sort_unstable();
        let (debug, breakpoints) = (debug.clone(), breakpoints.to_vec());
        let mut arrivals = Self { debug, breakpoints, pcs, last_pcs: FxHashMap::default(), prune_at: MAX_VISITS };
        arrivals.start_at(machine);
        arrivals
    }

    pub fn pcs(&self) -> &[u64] {
        &self.pcs
    }

    pub fn has_lines(&self) -> bool {
        self.breakpoints.iter().any(|breakpoint| matches!(breakpoint.place, BreakPlace::Line { .. }))
    }

    /// Forgets the past. A wave that is in the middle of a line, or in a call from it, is taken to have come to it.
    pub fn start_at(&mut self, machine: &Machine) {
        self.last_pcs.clear();
        for wave in machine.resident_waves() {
            let calls: Vec<_> = wave.calls.pcs().collect();
            for (level, &pc) in std::iter::once(&wave.kernel_pc()).chain(&calls).enumerate() {
                let last = if level == 0 { pc.wrapping_sub(4) } else { pc };
                for (index, CodeBreakpoint { place, .. }) in self.breakpoints.iter().enumerate() {
                    if matches!(place, BreakPlace::Line { .. }) && place.covers(pc) && place.covers(last) {
                        let call = (wave.calls.depth() - level, calls.get(level).copied());
                        let (visit, _) = self.visit(machine, wave.id, index, pc, call);
                        self.last_pcs.insert(visit, last);
                    }
                }
            }
        }
    }

    /// With the frame that has the line.
    fn visit(
        &self,
        machine: &Machine,
        wave: u64,
        breakpoint: usize,
        pc: u64,
        (depth, caller): (usize, Option<u64>),
    ) -> (Visit, usize) {
        let (frames, mut copy) = (frames_at(&self.debug, pc), FxHasher::default());
        let frame = self.breakpoints[breakpoint].place.frame_among(&frames);
        frames.iter().skip(frame + 1).for_each(|it| (it.line, it.column, &it.function).hash(&mut copy));
        (Visit { dispatch: machine.dispatch().index(), wave, breakpoint, depth, caller, copy: copy.finish() }, frame)
    }

    /// Takes in that a wave is about to run one of [`Self::pcs`], and says whether it stops there.
    pub fn arrive(&mut self, machine: &Machine, id: u64) -> Option<Arrival> {
        let (fresh, wave) = (self.pass(machine, id), machine.wave(id)?);
        fresh.into_iter().find_map(|(index, frame)| {
            let verdict = match &self.breakpoints[index].condition {
                Some(condition) => Some(condition.test(&Scope { machine, debug: &self.debug, wave: &wave, frame })?),
                None => None,
            };
            Some(Arrival { frame, verdict })
        })
    }

    /// Likewise, but tests no condition. Gives the breakpoints that the wave has just come to, each with its frame.
    pub fn pass(&mut self, machine: &Machine, id: u64) -> Vec<(usize, usize)> {
        let (Some(wave), mut fresh) = (machine.wave(id), Vec::new()) else { return Vec::new() };
        for (index, CodeBreakpoint { place, .. }) in self.breakpoints.iter().enumerate() {
            match place {
                _ if !place.covers(wave.pc) => {}
                BreakPlace::Pc(_) => fresh.push((index, 0)),
                BreakPlace::Line { .. } if wave.registers.exec() == 0 => {}
                BreakPlace::Line { .. } => {
                    let call = (wave.calls.depth(), wave.calls.pcs().next());
                    let (visit, frame) = self.visit(machine, id, index, wave.pc, call);
                    if self.last_pcs.insert(visit, wave.pc).is_none_or(|last| wave.pc <= last) {
                        fresh.push((index, frame));
                    }
                }
            }
        }
        if self.last_pcs.len() > self.prune_at {
            let resident: rustc_hash::FxHashSet<_> = machine.resident_waves().map(|wave| wave.id).collect();
            self.last_pcs.retain(|it, _| it.dispatch == machine.dispatch().index() && resident.contains(&it.wave));
            self.prune_at = MAX_VISITS.max(2 * self.last_pcs.len());
        }
        fresh
    }
}
