//! Finds the instructions that come too soon after another, where the hardware does not wait by itself.

use super::check::{Check, Issued, Shared, Slots};
use super::finding::{FindingKind, Fix, THERE};
use super::site::Site;
use crate::analysis::hazards::{Recent, Rules, Spacing, WaitStateKind};
use crate::isa::Isa;

pub struct Hazards {
    rules: Rules,
    sites: Slots<Spacing>,
    /// Each wave's latest instructions.
    groups: Slots<Vec<Recent>>,
}

impl Hazards {
    pub fn new(isa: Isa) -> Self {
        Self { rules: Rules::new(isa, isa.target().is_a0()), sites: Slots::default(), groups: Slots::default() }
    }

    #[inline]
    fn state(&mut self, &Issued { site, wave, .. }: &Issued<'_>) -> (&Rules, &Spacing, &mut Recent) {
        let spacing = self.sites.of_site(site, || self.rules.spacing(&site.inst, &site.counting));
        let waves = self.groups.at(wave.group, || (0..wave.waves).map(|_| Recent::default()).collect());
        (&self.rules, spacing, &mut waves[wave.index])
    }
}

impl Check for Hazards {
    fn concerns(&mut self, _: &Site) -> bool {
        true
    }

    fn before(&mut self, issued: &Issued<'_>, shared: &mut Shared<'_>) {
        let ((rules, spacing, recent), site) = (self.state(issued), issued.site);
        if issued.enters_handler {
            *recent = Recent::default();
        }
        let hazard = recent.meet(rules, &site.inst, spacing);
        recent.issue(rules, &site.inst, spacing);
        let Some(hazard) = hazard else { return };
        let problem = || {
            let (second, first, what) = (site.inst.quoted(), hazard.first.quoted(), hazard.what);
            let uses = hazard.registers.map_or("comes".into(), |registers| format!("uses {registers}"));
            let rule = hazard.wait_states.map_or(
                format!("LLVM works around an erratum here: {what}"),
                |(kind, needs, has)| {
                    let unit = if kind == WaitStateKind::AnyInstruction { "wait state" } else { "VALU instruction" };
                    let plural = if needs == 1 { "" } else { "s" };
                    format!("The hardware needs {needs} {unit}{plural} between {what}, and gets {has}")
                },
            );
            format!("{second} {uses} too soon after {first} at {THERE}. {rule}.")
        };
        shared.report.add(
            FindingKind::WaitStates,
            issued.moment(),
            Some(hazard.first.pc),
            Fix::Padding(hazard.fix),
            &problem,
        );
    }

    fn workgroup_ended(&mut self, slot: usize) {
        self.groups.free(slot);
    }
}
