//! Finds the instructions that come too soon after another, where the hardware does not wait by itself.
//!
//! What the rules say depends only on the path that a wave has taken. So where they have found nothing, the same
//! instructions lead from the same state to the same next one, and need not be looked at again.

use std::rc::Rc;

use super::check::{Check, Issued, Passage, Shared, Slots, WaveSlot};
use super::finding::{FindingKind, Fix, Report, THERE};
use super::site::Site;
use crate::analysis::hazards::{Hazard, Recent, Rules, Spacing, WaitStateKind};
use crate::analysis::waits::InFlight;
use crate::isa::Isa;

/// Of those from one site, the latest are kept.
const MOST_SHORTCUTS: usize = 8;

/// So many instructions met no hazard.
struct Shortcut {
    from: Rc<Recent>,
    length: usize,
    to: Rc<Recent>,
}

pub struct Hazards {
    rules: Rules,
    sites: Slots<Box<Spacing>>,
    /// By the site that they start at.
    shortcuts: Slots<Vec<Shortcut>>,
    /// Each wave's latest instructions.
    groups: Slots<Vec<Rc<Recent>>>,
    blank: Rc<Recent>,
}

#[inline]
fn recent<'a>(groups: &'a mut Slots<Vec<Rc<Recent>>>, blank: &Rc<Recent>, wave: WaveSlot) -> &'a mut Rc<Recent> {
    &mut groups.at(wave.group, || vec![blank.clone(); wave.waves])[wave.index]
}

/// For a state that was reached in another way.
#[inline(never)]
fn take_equal_shortcut(known: &mut [Shortcut], length: usize, recent: &mut Rc<Recent>) -> bool {
    let equal = known.iter_mut().find(|it| it.length == length && it.from == *recent);
    equal.map(|equal| equal.from = std::mem::replace(recent, equal.to.clone())).is_some()
}

impl Hazards {
    pub fn new(isa: Isa) -> Self {
        let (sites, shortcuts, groups, blank) = Default::default();
        Self { rules: Rules::new(isa, isa.target().is_a0()), sites, shortcuts, groups, blank }
    }

    /// Takes the wave past `length` instructions, and says whether it knew how.
    #[inline(always)]
    fn take_shortcut(&mut self, first: &Site, length: usize, wave: WaveSlot) -> bool {
        let recent = recent(&mut self.groups, &self.blank, wave);
        let Some(known) = self.shortcuts.get(first.number) else { return false };
        if let Some(same) = known.iter().find(|it| Rc::ptr_eq(&it.from, recent) && it.length == length) {
            *recent = same.to.clone();
            return true;
        }
        take_equal_shortcut(known, length, recent)
    }

    /// `steps` takes the wave past them one by one, and says whether none met a hazard.
    #[inline(never)]
    fn find_shortcut(&mut self, first: &Site, length: usize, wave: WaveSlot, steps: impl FnOnce(&mut Self) -> bool) {
        // Much code runs only once.
        let has_run = first.concerned.get().is_some();
        let from = has_run.then(|| recent(&mut self.groups, &self.blank, wave).clone());
        if let (true, Some(from)) = (steps(self), from) {
            // Where paths meet, most have nothing open.
            let recent = recent(&mut self.groups, &self.blank, wave);
            if *recent == self.blank {
                *recent = self.blank.clone();
            }
            let to = recent.clone();
            let known = self.shortcuts.at(first.number, Vec::new);
            known.drain(..known.len().saturating_sub(MOST_SHORTCUTS - 1));
            known.push(Shortcut { from, length, to });
        }
    }

    /// Says whether the instruction meets no hazard.
    fn step(&mut self, issued: &Issued<'_>, report: &mut Report) -> bool {
        let (site, recent) = (issued.site, Rc::make_mut(recent(&mut self.groups, &self.blank, issued.wave)));
        let spacing = self.sites.of_site(site, || Box::new(self.rules.spacing(&site.inst, &site.counting)));
        let hazard = recent.meet(&self.rules, &site.inst, spacing);
        recent.issue(&self.rules, &site.inst, spacing);
        hazard.inspect(|hazard| add_finding(hazard, issued, report)).is_none()
    }
}

fn add_finding(hazard: &Hazard, issued: &Issued<'_>, report: &mut Report) {
    let problem = || {
        let (second, first, what) = (issued.site.inst.quoted(), hazard.first.quoted(), hazard.what);
        let uses = hazard.registers.map_or("comes".into(), |registers| format!("uses {registers}"));
        let rule =
            hazard.wait_states.map_or(format!("LLVM works around an erratum here: {what}"), |(kind, needs, has)| {
                let unit = if kind == WaitStateKind::AnyInstruction { "wait state" } else { "VALU instruction" };
                let plural = if needs == 1 { "" } else { "s" };
                format!("The hardware needs {needs} {unit}{plural} between {what}, and gets {has}")
            });
        format!("{second} {uses} too soon after {first} at {THERE}. {rule}.")
    };
    report.add(FindingKind::WaitStates, issued.moment(), Some(hazard.first.pc), Fix::Padding(hazard.fix), &problem);
}

impl Check for Hazards {
    fn concerns(&mut self, _: &Site) -> bool {
        true
    }

    fn admits(&mut self, passage: &Passage<'_>, _: &InFlight) -> usize {
        passage.sites.len()
    }

    #[inline]
    fn pass(&mut self, passage: &Passage<'_>, shared: &mut Shared<'_>) {
        let (first, length) = (&passage.sites[0], passage.sites.len());
        if !self.take_shortcut(first, length, passage.wave) {
            self.find_shortcut(first, length, passage.wave, |this| {
                (0..length).filter(|&at| !passage.issue(at, |issued| this.step(issued, shared.report))).count() == 0
            });
        }
    }

    #[inline]
    fn before(&mut self, issued: &Issued<'_>, shared: &mut Shared<'_>) {
        if issued.enters_handler {
            *recent(&mut self.groups, &self.blank, issued.wave) = self.blank.clone();
        }
        if !self.take_shortcut(issued.site, 1, issued.wave) {
            self.find_shortcut(issued.site, 1, issued.wave, |this| this.step(issued, shared.report));
        }
    }

    fn workgroup_ended(&mut self, slot: usize) {
        self.groups.free(slot);
    }
}
