//! The queue: dispatches that run one after the other on one device.

use std::rc::Rc;

use super::dispatch::Dispatch;
use super::schedule::Schedule;
use crate::state::memory::Memory;

/// A dispatch starts when every wave of the one before has ended, so one that does not complete ends the run.
#[derive(Clone, Debug)]
pub struct Queue {
    all: Rc<[Rc<Dispatch>]>,
    /// The one that is running, or that the run ended in.
    pub dispatch: Rc<Dispatch>,
    /// Its waves.
    pub schedule: Schedule,
    /// The step at which each later dispatch started, as far as they have.
    starts: Rc<Vec<u64>>,
}

impl Queue {
    /// Starts the first. There must be one.
    pub fn new(all: Vec<Dispatch>, memory: &mut Memory) -> Self {
        let all: Rc<[_]> = all.into_iter().map(Rc::new).collect();
        let mut queue = Self { dispatch: all[0].clone(), all, schedule: Schedule::default(), starts: Rc::default() };
        queue.settle(memory, 0);
        queue
    }

    pub fn dispatches(&self) -> &[Rc<Dispatch>] {
        &self.all
    }

    pub fn starts(&self) -> &[u64] {
        &self.starts
    }

    /// The index of the dispatch that ran this step, which must not lie ahead.
    pub fn dispatch_of_step(&self, step: u64) -> usize {
        self.starts.partition_point(|&start| start <= step)
    }

    /// Finds the wave that runs next, in this dispatch or the next. `step` is how many instructions have run.
    #[inline(always)]
    pub fn settle(&mut self, memory: &mut Memory, step: u64) {
        self.schedule.settle(&self.dispatch, memory);
        if self.schedule.current.is_none() {
            self.start_next(memory, step);
        }
    }

    #[cold]
    fn start_next(&mut self, memory: &mut Memory, step: u64) {
        if let Some(next) = self.all.get(self.dispatch.index() + 1).filter(|_| self.schedule.resident.is_empty()) {
            (self.dispatch, self.schedule) = (next.clone(), Schedule::default());
            Rc::make_mut(&mut self.starts).push(step);
            self.schedule.settle(&self.dispatch, memory);
        }
    }
}
