//! The registers that a passage needs to be defined, and those that it then defines.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::register_set::Few;
use super::taints::{Taints, in_halves};
use crate::analysis::checks::site::Site;
use crate::analysis::instruction_info::{Use, WHOLE};
use crate::isa::Registers;

/// The lanes of a register that an instruction touches. Those of a later kind include those of an earlier one.
#[derive(Clone, Copy)]
enum Lanes {
    Active,
    All,
}

/// Some halves of a single register.
struct Entry {
    register: Registers,
    halves: u8,
    lanes: Lanes,
    /// The instruction's place in the passage.
    at: u8,
}

impl Entry {
    #[inline]
    fn lanes(&self, exec: u64) -> u64 {
        match self.lanes {
            Lanes::Active => exec,
            Lanes::All => u64::MAX,
        }
    }
}

/// Both lists are in the order of the instructions, so they also serve for any first part of the passage. They leave out
/// what an earlier entry of either has already settled.
#[derive(Default)]
pub struct Summary {
    pub length: usize,
    inputs: Vec<Entry>,
    results: Vec<Entry>,
    /// The registers of each list. Mostly they are wholly defined, or become so, and then the entries do not matter.
    input_set: Few,
    result_set: Few,
    has_whole_results: bool,
}

impl Summary {
    #[cold]
    pub fn of(sites: &[Rc<Site>]) -> Self {
        let (mut inputs, mut results) = (Vec::new(), Vec::new());
        // The halves that are known to be defined, in each kind of lanes.
        let mut known = FxHashMap::<Registers, [u8; 2]>::default();
        for (site, at) in sites.iter().zip(0..) {
            let mut add = |list: &mut Vec<Entry>, it: &Use| {
                let lanes = if it.is_vector() && !site.inst.crosses_lanes { Lanes::Active } else { Lanes::All };
                for register in it.registers.each() {
                    let known = known.entry(register).or_default();
                    let halves = it.halves & !known[lanes as usize];
                    known[..=lanes as usize].iter_mut().for_each(|known| *known |= halves);
                    list.extend((halves != 0).then_some(Entry { register, halves, lanes, at }));
                }
            };
            // A move between lanes may leave some as they are, which makes no difference only if they are defined.
            let is_input = |it: &&Use| it.reads || site.router.is_some() && it.is_vector();
            site.inst.uses.iter().filter(is_input).for_each(|it| add(&mut inputs, it));
            site.results.iter().for_each(|it| add(&mut results, it));
        }
        let [input_set, result_set] = [&inputs, &results].map(|list| list.iter().map(|it| it.register).collect());
        let has_whole_results = results.iter().all(|it| it.halves == WHOLE);
        Self { length: sites.len(), inputs, results, input_set, result_set, has_whole_results }
    }

    /// How many of its first instructions surely read nothing that is undefined.
    #[inline(always)]
    pub fn defined_length(&self, taints: &Taints, exec: u64) -> usize {
        if taints.defined.has_all(&self.input_set) { self.length } else { self.find_undefined(taints, exec) }
    }

    fn find_undefined(&self, taints: &Taints, exec: u64) -> usize {
        let is_undefined = |it: &&Entry| in_halves(taints.masks_of(it.register), it.halves) & it.lanes(exec) != 0;
        self.inputs.iter().find(is_undefined).map_or(self.length, |it| it.at.into())
    }

    /// For no more instructions than that.
    #[inline(always)]
    pub fn define(&self, taints: &mut Taints, exec: u64, length: usize) {
        if self.has_whole_results && exec == taints.all_lanes && length == self.length {
            taints.defined.add_all(&self.result_set);
        } else if !taints.defined.has_all(&self.result_set) {
            self.define_each(taints, exec, length);
        }
    }

    fn define_each(&self, taints: &mut Taints, exec: u64, length: usize) {
        for it in self.results.iter().take_while(|it| usize::from(it.at) < length) {
            taints.define(it.register, it.halves, it.lanes(exec));
        }
    }
}
