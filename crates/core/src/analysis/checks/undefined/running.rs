//! One run of one instruction, and the first read that each of its undefined inputs goes back to.

use std::cell::RefCell;
use std::rc::Rc;

use super::taints::{FirstRead, Origin, Source, Taints};
use crate::analysis::checks::finding::{FindingKind, Fix, Moment, Report, THERE};
use crate::analysis::checks::site::Site;
use crate::analysis::instruction_info::{Use, WHOLE};
use crate::analysis::lanes::Routes;
use crate::analysis::ones;
use crate::isa::info::Class;
use crate::isa::{File, Registers};
use crate::machine::{Step, matrix};

pub struct Running<'a> {
    pub site: &'a Site,
    pub step: &'a Step<'a>,
    /// The lanes whose VGPRs it touches.
    pub lanes: u64,
    /// The latest first read made here, which the next lane can often share.
    first_read: RefCell<Option<Rc<FirstRead>>>,
    /// For undefined elements of its matrices.
    searched: RefCell<matrix::Searched>,
}

impl<'a> Running<'a> {
    pub fn new(site: &'a Site, step: &'a Step<'a>, lanes: u64) -> Self {
        Self { site, step, lanes, first_read: RefCell::default(), searched: RefCell::default() }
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

    /// Adds the origins of these undefined lanes of a VGPR.
    fn add_origins_in(&self, taints: &Taints, register: Registers, mut lanes: u64, origins: &mut Vec<Origin>) {
        let row = taints.row(register);
        for (own, origin) in row.origins() {
            origins.extend((own & lanes != 0).then(|| (own & lanes, origin.clone())));
            lanes &= !own;
        }
        while let Some(lane) = ones(lanes).next() {
            let origin = self.origin(taints, register, lane);
            let alike = match origin.source {
                Source::Register { lane: None, is_half: false, .. } => row.whole_lanes(),
                Source::Register { lane: None, is_half: true, .. } => !row.whole_lanes(),
                _ => 1 << lane,
            };
            origins.push((alike & lanes, origin));
            lanes &= !alike;
        }
    }

    /// Adds the origins of these lanes of one register of a vector result. Gives how many were traced one by one.
    pub fn add_origins(
        &self,
        taints: &Taints,
        routes: Option<&Routes>,
        (result, register): (&Use, Registers),
        mut lanes: u64,
        origins: &mut Vec<Origin>,
    ) -> u32 {
        let mut take_from = |input: Registers, halves: u8| {
            let own = taints.lanes(input, halves) & lanes;
            if own != 0 {
                self.add_origins_in(taints, input, own, origins);
                lanes &= !own;
            }
        };
        let stays_in_lane = !self.site.inst.crosses_lanes && self.site.router.is_none() && self.site.matrix().is_none();
        if stays_in_lane {
            for input in self.inputs().filter(|it| it.is_vector()) {
                input.registers.each().for_each(|register| take_from(register, input.halves));
            }
        } else if let Some(matrix) = self.site.matrix() {
            matrix.accumulator(&self.step.wave.registers, register).into_iter().for_each(|it| take_from(it, WHOLE));
        }
        let origin_of = |lane| self.origin_of_lane(taints, routes, (result, register), lane);
        if stays_in_lane {
            // The rest have it from a scalar.
            origins.extend(ones(lanes).next().and_then(origin_of).map(|origin| (lanes, origin)));
            return 0;
        }
        let start = origins.len();
        for (lane, origin) in ones(lanes).filter_map(|lane| Some((lane, origin_of(lane)?))) {
            match origins[start..].last_mut().filter(|last| Rc::ptr_eq(&last.1, &origin)) {
                Some(last) => last.0 |= 1 << lane,
                None => origins.push((1 << lane, origin)),
            }
        }
        lanes.count_ones()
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
                let is_undefined = |it: &matrix::Source| taints.halves(it.register, it.lane) != 0;
                let (file, searched) = (&self.step.wave.registers, &mut *self.searched.borrow_mut());
                let source = matrix.first(file, (register, lane), &is_undefined, searched);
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
