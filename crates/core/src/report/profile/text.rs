//! A profile for the terminal, short enough for one screen.

use crate::analysis::costs::{Advice, Column, Costs, DispatchProfile, LoopProfile, Metric, Profile, percent};
use crate::api::Job;
use crate::object::demangle;
use crate::order::sort_by_number;
use crate::text::{clipped, printable};

const MAX_ADVICE: usize = 3;
const MAX_KERNELS: usize = 2;
const MAX_LOOPS: usize = 2;
const MAX_LINES: usize = 4;
const MAX_NAME: usize = 40;

pub fn profile_text(job: &Job, profile: &Profile) -> String {
    let mut lines: Vec<_> = profile.advice.iter().take(MAX_ADVICE).flat_map(|it| advice(job, it)).collect();
    match profile.advice.len() {
        0 => lines.push(profile.all_clear().into()),
        count if count > MAX_ADVICE => lines.push(format!("and {} more, which --json has", count - MAX_ADVICE)),
        _ => {}
    }
    lines.push(String::new());
    let kernels = profile.kernels();
    lines.extend(kernels.iter().take(MAX_KERNELS).flat_map(|(kernel, count)| occupancy(profile, kernel, *count)));
    lines.extend(
        (kernels.len() > MAX_KERNELS).then(|| format!("and {} more, which --json has", kernels.len() - MAX_KERNELS)),
    );
    lines.extend([mix(profile), String::new()]);
    lines.extend(table(job, profile));
    lines.extend(profile.caveats());
    lines.extend((!job.has_launch()).then(|| "The launch was made up, and costs depend on it.".into()));
    lines.into_iter().map(|line| line + "\n").collect()
}

fn place(job: &Job, pc: u64) -> String {
    job.place(pc).map_or_else(|| job.code.whereabouts(pc), |place| place.label())
}

fn advice(job: &Job, advice: &Advice) -> [String; 2] {
    let mark = if advice.is_inferred { " (inferred)" } else { "" };
    [format!("{}: {}{mark}", place(job, advice.pcs[0]), advice.message), format!("    {}", advice.suggestion)]
}

fn occupancy(profile: &Profile, kernel: &DispatchProfile, dispatches: u64) -> Vec<String> {
    let Some((name, resources)) = kernel.kernel.as_ref().zip(kernel.resources) else {
        return vec!["Occupancy: unknown without a kernel descriptor.".into()];
    };
    let part = profile.part_of(kernel, dispatches).map(|part| format!(" ({part})")).unwrap_or_default();
    let occupancy = kernel.occupancy.as_ref().map_or("unknown in this kernel's mode.".into(), |it| it.sentences());
    let name = demangle(name);
    vec![
        format!("{}{part}: {}.", printable(&clipped(&name, MAX_NAME)), resources.summary()),
        format!("    Occupancy: {occupancy}"),
    ]
}

fn mix(profile: &Profile) -> String {
    let mut mix = profile.mix.clone();
    sort_by_number(&mut mix, |(_, costs)| !costs.count(Metric::Runs));
    let share = |costs: &Costs| percent(costs.count(Metric::Runs) as f64 / profile.totals.count(Metric::Runs) as f64);
    let parts: Vec<_> = mix.iter().map(|(work, costs)| format!("{} {}", share(costs), work.label())).collect();
    format!("Mix: {}.", if parts.is_empty() { "nothing ran".into() } else { parts.join(", ") })
}

fn table(job: &Job, profile: &Profile) -> Vec<String> {
    let columns = Column::for_totals(&profile.totals);
    let row = |name: String, costs: &Costs| {
        let cells = columns.iter().map(|(column, _)| column.cell(costs, profile.cache_line_bytes));
        [clipped(&name, MAX_NAME).into_owned()].into_iter().chain(cells).collect::<Vec<_>>()
    };
    let of_loop = |it: &LoopProfile| {
        let (indent, at) = ("  ".repeat(it.depth as usize), it.known_by(|pc| job.place(pc).is_some()));
        row(format!("{indent}loop at {}", place(job, at)), &it.costs)
    };
    let headings = [""].into_iter().chain(columns.iter().map(|&(_, heading)| heading));
    let mut rows = vec![headings.map(String::from).collect(), row("all".into(), &profile.totals)];
    rows.extend(profile.costliest_loops(MAX_LOOPS).into_iter().map(of_loop));
    rows.extend(profile.costliest_lines(MAX_LINES).iter().map(|(pc, costs)| row(place(job, *pc), costs)));
    let width = |column: usize| rows.iter().map(|row: &Vec<String>| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().skip(1).map(|(column, cell)| format!("  {cell:>0$}", width(column)));
        format!("{:<1$}{2}", row[0], width(0), cells.collect::<String>()).trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
