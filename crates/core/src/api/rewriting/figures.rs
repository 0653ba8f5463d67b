//! Resources, counts and costs, with a value for each side.

use super::Rewriting;
use crate::analysis::costs::{Costs, Metric, Occupancy, Profile, Resources, Work, percent};
use crate::api::code::Code;
use crate::object::demangle;
use crate::rewrite::{AFTER, BEFORE};
use crate::text::{grouped, serde_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Resources,
    Costs,
    Mix,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub group: Group,
    /// For programs: `vgprs`, `lds_conflict_cycles`, `mix.vector_alu`.
    pub key: String,
    pub label: &'static str,
    pub values: [Option<u64>; 2],
    /// With the marks of [`Costs::text`].
    pub texts: [String; 2],
    /// Whether no source gives a part of either value, so that their difference says nothing.
    pub falls_short: bool,
    pub is_inferred: bool,
}

impl Group {
    pub fn label(self) -> &'static str {
        match self {
            Self::Resources => "Resources",
            Self::Costs => "Executed",
            Self::Mix => "Instruction mix",
        }
    }
}

impl Figure {
    fn new(group: Group, key: &str, label: &'static str, values: [Option<u64>; 2]) -> Self {
        let texts = values.map(|value| value.map_or("–".into(), grouped));
        Self { group, key: key.into(), label, values, texts, falls_short: false, is_inferred: false }
    }

    /// What no instruction of a side has counts as 0.
    fn counted(group: Group, key: &str, label: &'static str, costs: [&Costs; 2], metric: Metric) -> Option<Self> {
        let texts = costs.map(|it| it.text(metric));
        let values = costs.map(|it| it.get(metric).or((!it.is_unknown(metric)).then_some(0)));
        (texts != ["", ""]).then(|| Self {
            texts: texts.map(|text| if text.is_empty() { "0".into() } else { text }),
            falls_short: costs.iter().any(|it| it.is_unknown(metric)),
            is_inferred: costs.iter().any(|it| it.is_inferred(metric)),
            ..Self::new(group, key, label, values)
        })
    }

    pub fn has_changed(&self) -> bool {
        self.values[BEFORE] != self.values[AFTER]
    }

    /// `−25%` for a count, and `+4` for a resource or for less than 1%. Empty if there is none, or none is known.
    pub fn change(&self) -> String {
        let [Some(old), Some(new)] = self.values else { return String::new() };
        let (sign, distance) = (if new < old { '−' } else { '+' }, old.abs_diff(new));
        match self.group {
            _ if distance == 0 || self.falls_short => String::new(),
            Group::Costs | Group::Mix if old > 0 && distance >= old.div_ceil(100) => {
                format!("{sign}{}", percent(distance as f64 / old as f64))
            }
            _ => format!("{sign}{}", grouped(distance)),
        }
    }
}

/// Those of the run, which knows the launch's workgroup and LDS. Without one, what the kernel declares.
fn resources_of(code: &Code, profile: Option<&Profile>) -> (Option<Resources>, Option<Occupancy>) {
    if let Some(dispatch) = profile.and_then(|profile| profile.dispatches.first()) {
        return (dispatch.resources, dispatch.occupancy.clone());
    }
    let (target, kernel) = (code.program().target, code.program().kernel_at(code.loaded.entry));
    (kernel.map(|it| Resources::of(target, it)), kernel.and_then(|it| Occupancy::of_kernel(target, it)))
}

fn resources(codes: &[Code; 2], profiles: Option<&[Profile; 2]>) -> Vec<Figure> {
    let sides = [BEFORE, AFTER].map(|side| resources_of(&codes[side], profiles.map(|it| &it[side])));
    let figure = |key, label, value: fn(Resources) -> Option<u32>| {
        Figure::new(Group::Resources, key, label, sides.each_ref().map(|it| it.0.and_then(value).map(u64::from)))
    };
    let waves = sides.each_ref().map(|(_, it)| it.as_ref().map(|it| it.waves_per_simd.into()));
    let mut occupancy = Figure::new(Group::Resources, "waves_per_simd", "waves per SIMD", waves);
    for side in [BEFORE, AFTER].into_iter().filter(|&side| sides[side].1.as_ref().is_some_and(|it| it.is_inferred)) {
        occupancy.texts[side].insert(0, '~');
        occupancy.is_inferred = true;
    }
    let figures = [
        figure("vgprs", "VGPRs", |it| Some(it.vgprs)),
        figure("agprs", "AGPRs", |it| it.agprs),
        figure("sgprs", "SGPRs", |it| it.sgprs),
        figure("lds_bytes", "LDS bytes", |it| Some(it.lds_bytes)),
        figure("scratch_bytes", "scratch bytes", |it| Some(it.scratch_bytes)),
        figure("vgpr_spills", "VGPR spills", |it| it.vgpr_spills),
        figure("sgpr_spills", "SGPR spills", |it| it.sgpr_spills),
        occupancy,
    ];
    figures.into_iter().filter(|figure| figure.values != [None; 2]).collect()
}

fn counts(profiles: &[Profile; 2]) -> Vec<Figure> {
    let total = |metric: Metric| {
        let label = if metric == Metric::Runs { "instructions" } else { metric.label() };
        Figure::counted(Group::Costs, &serde_name(metric), label, profiles.each_ref().map(|it| &it.totals), metric)
    };
    let none = Costs::default();
    let share = |work: Work| {
        let costs = profiles.each_ref().map(|it| it.mix.iter().find(|it| it.0 == work).map_or(&none, |it| &it.1));
        Figure::counted(Group::Mix, &format!("mix.{}", serde_name(work)), work.label(), costs, Metric::Runs)
    };
    Metric::ALL.into_iter().filter_map(total).chain(Work::ALL.into_iter().filter_map(share)).collect()
}

impl Rewriting {
    /// Of the kernel at hand. Counts are there once both sides have run to their end.
    pub fn figures(&self) -> Vec<Figure> {
        let (Some(sides), profiles) = (self.sides(), self.profiles()) else { return Vec::new() };
        [resources(&sides.codes, profiles), profiles.map(counts).unwrap_or_default()].concat()
    }

    /// Whose the figures are, if that is in doubt, and what their marks mean.
    pub fn figure_notes(&self, figures: &[Figure]) -> Vec<String> {
        let whose = self.sides().filter(|sides| !sides.is_one_kernel).and_then(|sides| {
            let (program, entry) = (sides.codes[sides.own].program(), sides.entries()[sides.own]);
            let kernel = demangle(&program.kernel_at(entry).filter(|_| program.kernels.len() > 1)?.name);
            Some(match self.profiles().is_some_and(|it| it[sides.own].dispatches.len() > 1) {
                true => "The resources are those of the first dispatch, and the counts those of all.".into(),
                false => format!("These figures are of `{kernel}` alone. Choose another kernel to see its figures."),
            })
        });
        let note = |applies: fn(&Figure) -> bool, text: &str| figures.iter().any(applies).then(|| text.to_owned());
        let notes = [
            whose,
            note(|it| it.is_inferred, "~ rests on an inferred rule."),
            note(|it| it.falls_short, "+ after a count: it is unknown for some instructions."),
            note(|it| it.key.ends_with("cycles"), "These are counts, and no sum of them is a time."),
        ];
        notes.into_iter().flatten().collect()
    }

    fn profiles(&self) -> Option<&[Profile; 2]> {
        self.verdict()?.profiles.as_deref()
    }
}
