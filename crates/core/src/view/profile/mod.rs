//! The Profile panel.

mod cost;
mod heat;
pub(super) mod messages;
mod pictures;
#[cfg(test)]
mod tests;

pub use self::messages::*;
use crate::analysis::costs::{Advice, Column, Costs, Metric, Occupancy, Profile, Resources, percent};
use crate::api::{CodeAddress, KernelCosts};
use crate::object::{Kernel, demangle};
use crate::order::sort_by_number;
use crate::text::{counted, grouped};
use crate::view::*;

const MAX_KERNELS: usize = 20;
const MAX_LOOPS: usize = 6;
const MAX_LINES: usize = 10;

impl Handle for GetProfile {
    fn handle(self, session: &mut Session) -> Result<ProfileView, Failure> {
        let (code, state) = (session.code()?, session.check_state());
        let program = code.program();
        let at_rest = |kernel: &Kernel| {
            let KernelCosts { resources, occupancy } = KernelCosts::of(program.target, kernel);
            kernel_view(&kernel.name, String::new(), resources, occupancy.as_ref())
        };
        let mut view = session.check.profile.as_ref().map(|it| session.profile_view(it, state)).unwrap_or_default();
        if session.check.profile.is_none() {
            view.kernels.extend(program.kernel_at(code.loaded.entry).map(at_rest));
        }
        let others = program.kernels.iter().map(at_rest);
        let others = others.filter(|other| view.kernels.iter().all(|it| it.name != other.name));
        Ok(ProfileView { state, other_kernels: others.take(MAX_KERNELS).collect(), ..view })
    }
}

fn kernel_view(name: &str, part: String, resources: Resources, occupancy: Option<&Occupancy>) -> KernelView {
    let sentences =
        |it: &Occupancy| format!("In workgroups of {}: {}", grouped(it.workgroup_size.into()), it.sentences());
    KernelView {
        name: demangle(name),
        part,
        resources: resources.summary(),
        waves: occupancy.map(|it| (it.waves_per_simd, it.max_waves_per_simd)),
        occupancy: occupancy.map_or("Occupancy is unknown in this kernel's mode.".into(), sentences),
    }
}

impl Session {
    fn profile_view(&self, profile: &Profile, state: CheckState) -> ProfileView {
        let advice = |it: &Advice| AdviceView {
            place: self.link_to(it.pcs[0]),
            message: it.message.clone(),
            suggestion: it.suggestion.clone(),
            is_inferred: it.is_inferred,
        };
        let kernels = profile.kernels().into_iter().take(MAX_KERNELS).filter_map(|(kernel, dispatches)| {
            let part = profile.part_of(&kernel, dispatches).unwrap_or_default();
            Some(kernel_view(&kernel.kernel?, part, kernel.resources?, kernel.occupancy.as_ref()))
        });
        let columns = Column::for_totals(&profile.totals);
        let option = |&(column, id): &(Column, &str)| MenuOption { id: id.into(), label: column.meaning().into() };
        ProfileView {
            state,
            scope: self.scope(profile, state),
            advice: profile.advice.iter().map(advice).collect(),
            all_clear: profile.all_clear().into(),
            kernels: kernels.collect(),
            other_kernels: Vec::new(),
            mix: mix(profile),
            columns: columns.iter().map(|&(column, heading)| (heading.into(), column.meaning().into())).collect(),
            rows: self.cost_rows(profile, &columns),
            caveats: profile.caveats(),
            heat_options: columns.iter().map(option).collect(),
            heat_column: self.heat_column(profile).1.into(),
        }
    }

    fn scope(&self, profile: &Profile, state: CheckState) -> String {
        let counted = counted(profile.totals.count(Metric::Runs), "instruction");
        let scope = match state {
            CheckState::Done if self.check.outcome.troubles.is_empty() => {
                format!("Counted over this launch's {counted}.")
            }
            CheckState::Done => {
                format!("Counted over the {counted} that ran. The launch does not complete: see Problems.")
            }
            _ => format!("Counted over the first {counted} only."),
        };
        scope + if self.launch_is_guess() { " The launch is a guess, and costs depend on it." } else { "" }
    }

    fn cost_rows(&self, profile: &Profile, columns: &[(Column, &str)]) -> Vec<CostRow> {
        let row = |title: &str, pc: Option<u64>, depth, costs: &Costs| CostRow {
            title: title.into(),
            place: pc.map(|pc| self.link_to(pc)),
            depth,
            cells: columns.iter().map(|(column, _)| column.cell(costs, profile.cache_line_bytes)).collect(),
        };
        let has_source = |pc| self.place_of(CodeAddress::of_pc(pc)).is_some();
        let loops = profile.costliest_loops(MAX_LOOPS).into_iter();
        let loops = loops.map(|it| row("loop at", Some(it.known_by(has_source)), it.depth, &it.costs));
        let lines = profile.costliest_lines(MAX_LINES).into_iter().map(|(pc, costs)| row("", Some(pc), 0, &costs));
        [row("all", None, 0, &profile.totals)].into_iter().chain(loops).chain(lines).collect()
    }
}

fn mix(profile: &Profile) -> Vec<MixView> {
    let mut mix: Vec<_> = profile.mix.iter().map(|(work, costs)| (work, costs.count(Metric::Runs))).collect();
    sort_by_number(&mut mix, |(_, runs)| !runs);
    let (most, all) = (mix.first().map_or(1, |first| first.1), profile.totals.count(Metric::Runs));
    let views = mix.into_iter().map(|(work, runs)| MixView {
        label: work.label().into(),
        runs: grouped(runs),
        percent: percent(runs as f64 / all as f64),
        bar: heat::bar(runs as f64 / most as f64),
    });
    views.collect()
}
