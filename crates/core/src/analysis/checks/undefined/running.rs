//! One run of one instruction, and the first read that each of its undefined inputs goes back to.

use std::cell::RefCell;
use std::rc::Rc;

use super::taints::{FirstRead, Source, Taints};
use crate::analysis::checks::finding::{FindingKind, Fix, Moment, Report, THERE};
use crate::analysis::checks::site::Site;
use crate::analysis::instruction_info::{Use, WHOLE};
use crate::analysis::lanes::Routes;
use crate::isa::info::Class;
use crate::isa::{File, Registers};
use crate::machine::Step;

pub struct Running<'a> {
    pub site: &'a Site,
    pub step: &'a Step<'a>,
    /// The lanes whose VGPRs it touches.
    pub lanes: u64,
    /// The latest first read made here, which the next lane can often share.
    first_read: RefCell<Option<Rc<FirstRead>>>,
}

impl<'a> Running<'a> {
    pub fn new(site: &'a Site, step: &'a Step<'a>, lanes: u64) -> Self {
        Self { site, step, lanes, first_read: RefCell::default() }
    }

    #[inline]
    pub fn lanes_of(&self, it: &Use) -> u64 {
        if it.is_vector() { self.lanes } else { 1 }
    }

    pub fn is_wave64(&self) -> bool {
        self.step.wave.registers.lane_count() == 64
    }

    /// Where an undefined lane came from, which may be here.
    pub fn origin(&self, taints: &Taints, register: Registers, lane: usize) -> Rc<FirstRead> {
        taints.origin(register, lane).unwrap_or_else(|| {
            let lanes = self.step.wave.registers.exec() | 1 << lane;
            let is_partial = register.file != File::Scalar && taints.lanes(register, WHOLE) & lanes != lanes;
            let (lane, is_half) = (is_partial.then_some(lane), taints.halves(register, lane) != WHOLE);
            self.first_read(Source::Register { register, lane, is_half })
        })
    }

    /// This instruction, as the first to read something.
    pub fn first_read(&self, source: Source) -> Rc<FirstRead> {
        let mut last = self.first_read.borrow_mut();
        last.take_if(|last| last.source != source);
        let new = || Rc::new(FirstRead { at: Moment::of(self.step), inst: self.site.inst.clone(), source });
        last.get_or_insert_with(new).clone()
    }

    /// That of the first of these lanes of an input that is undefined.
    pub fn origin_of(&self, taints: &Taints, input: &Use, lanes: u64) -> Option<Rc<FirstRead>> {
        let mut undefined = input.registers.each().map(|it| (it, taints.lanes(it, input.halves) & lanes));
        let (register, lanes) = undefined.find(|it| it.1 != 0)?;
        Some(self.origin(taints, register, lanes.trailing_zeros() as usize))
    }

    fn inputs(&self) -> impl Iterator<Item = &Use> + Clone {
        self.site.inst.uses.iter().filter(|it| it.reads)
    }

    /// That of the first undefined input.
    pub fn any_origin(&self, taints: &Taints) -> Option<Rc<FirstRead>> {
        self.inputs().find_map(|input| self.origin_of(taints, input, self.lanes_of(input)))
    }

    /// What [`Self::origin_of_lane`] gives for every lane, in the usual case of a VGPR that nothing has written at all.
    pub fn common_origin(&self, taints: &Taints) -> Option<Rc<FirstRead>> {
        if self.site.inst.crosses_lanes || self.site.router.is_some() || self.site.matrix().is_some() {
            return None;
        }
        let vectors = self.inputs().filter(|it| it.is_vector());
        let mut registers = vectors.flat_map(|it| it.registers.each().map(move |register| (register, it.halves)));
        let (first, _) = registers.find(|&(register, halves)| taints.lanes(register, halves) & self.lanes != 0)?;
        let lane = self.lanes.trailing_zeros() as usize;
        taints.row(first).is_unwritten(self.lanes).then(|| self.origin(taints, first, lane))
    }

    /// That of an undefined input on which this lane of one register of a result depends.
    pub fn origin_of_lane(
        &self,
        taints: &Taints,
        routes: Option<&Routes>,
        (result, register): (&Use, Registers),
        lane: usize,
    ) -> Option<Rc<FirstRead>> {
        let in_lane = |input: &Use| {
            let from =
                routes.map_or(Some(lane as u8), |it| it.source_lane(&self.site.inst, [input, result], lane as u8));
            self.origin_of(taints, input, 1_u64 << from? & if routes.is_some() { u64::MAX } else { self.lanes })
        };
        let exact = match self.site.matrix() {
            Some(matrix) => {
                let mut sources = matrix.of(&self.step.wave.registers, register, lane);
                let source = sources.find(|it| taints.halves(it.register, it.lane) != 0);
                source.map(|it| self.origin(taints, it.register, it.lane))
            }
            None if self.site.inst.class() == Class::WriteLane => None,
            None => self.inputs().filter(|it| it.is_vector()).find_map(in_lane),
        };
        let scalar = || self.inputs().filter(|it| !it.is_vector()).find_map(|it| self.origin_of(taints, it, 1));
        exact.or_else(scalar).or_else(|| self.any_origin(taints))
    }

    pub fn report(&self, origin: &FirstRead, consequence: &str, report: &mut Report) {
        // A trap handler saves and restores registers whatever they hold.
        if self.step.wave.registers.privileged {
            return;
        }
        if matches!(origin.source, Source::Lds(_)) && !report.admit_unwritten_lds(origin.at.pc) {
            return;
        }
        if report.repeat(FindingKind::UninitializedRead, origin.at.pc, origin.at.step) {
            return;
        }
        let (what, advice) = match origin.source {
            Source::Register { register, lane, is_half } => {
                let which = if is_half { "half of which" } else { "which" };
                let lane = lane.map(|lane| format!(" in lane {lane}")).unwrap_or_default();
                (
                    format!("{register}, {which} nothing has written{lane}"),
                    format!("Write {register} first, or set it under the launch's `registers`."),
                )
            }
            Source::Lds(address) => (
                format!("LDS at {address:#x}, which nothing has written"),
                "Write it first: on a GPU, LDS holds what an earlier workgroup left there.".into(),
            ),
            Source::Scratch { lane, offset } => (
                format!("byte {offset} of lane {lane}'s scratch, which nothing has written"),
                "Write it first. If it is a spill, that lane must be active when the value is stored.".into(),
            ),
        };
        let other = (origin.at.step != self.step.index).then_some(self.step.pc);
        let place = other.map(|_| format!(" in {} at {THERE}", self.site.inst.quoted())).unwrap_or_default();
        let problem = || format!("{} reads {what}, and the value {consequence}{place}.", origin.inst.quoted());
        report.add(FindingKind::UninitializedRead, origin.at.clone(), other, Fix::Advice(advice), &problem);
    }
}
