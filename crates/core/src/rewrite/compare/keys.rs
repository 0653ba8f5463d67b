//! What the diff compares instructions by, from the strictest likeness to the loosest.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

use super::side::{Side, symbol_around};
use super::webs::{Operand, Webs, is_numbered};
use crate::isa::Registers;
use crate::object::Program;
use crate::sliced::{pause, pause_at};
use crate::syntax::instruction::Substitutions;
use crate::syntax::{PcRelative, find_pc_relative};

/// How many instructions back [`by_data_flow`] looks for the origin of a value.
const DEPTH: usize = 6;

/// A number for each node of each side. Those with the same number are alike.
pub type Keys = [Vec<u64>; 2];

/// Numbers texts. Unlike a hash, it never takes two for one.
#[derive(Default)]
struct Numbering(FxHashMap<String, u64>);

impl Numbering {
    fn of(&mut self, text: &str) -> u64 {
        self.0.get(text).copied().unwrap_or_else(|| {
            self.0.insert(text.into(), self.0.len() as u64);
            self.0.len() as u64 - 1
        })
    }
}

/// A branch's distance changes with all that lies between it and its target, so no key has it.
#[derive(Default)]
pub struct TextKeys {
    pub exact: Keys,
    /// A distance from the PC counts as what it leads to.
    pub without_addresses: Keys,
    /// And a numbered register as its file and its width.
    pub without_names: Keys,
    pub mnemonic: Keys,
}

impl TextKeys {
    pub async fn new(sides: &[Side; 2]) -> Self {
        let (mut keys, mut numbering) = (Self::default(), Numbering::default());
        let (mut text, mut masked) = (String::new(), String::new());
        for (number, side) in sides.iter().enumerate() {
            let distances = find_pc_relative(&side.program, &side.listing);
            for (row, node) in side.listing.rows().zip(&side.flow.nodes) {
                pause_at(keys.exact[number].len()).await;
                let show = |literal, text: &mut String| {
                    text.clear();
                    row.show(&Substitutions { branch: Some(""), literal, vgpr_msb: node.vgpr_msb.unwrap_or(0) }, text);
                };
                show(None, &mut text);
                keys.exact[number].push(numbering.of(&text));
                let target = distances.get(&row.address).map(|it| target_of(&side.program, it));
                if target.is_some() {
                    show(Some(""), &mut text);
                }
                mask_registers(&text, &mut masked);
                [&mut text, &mut masked].into_iter().for_each(|it| it.extend(target.as_deref()));
                keys.without_addresses[number].push(numbering.of(&text));
                keys.without_names[number].push(numbering.of(&masked));
                keys.mnemonic[number].push(numbering.of(node.name()));
            }
        }
        keys
    }
}

/// By the symbol that it lies in, else by its section.
fn target_of(program: &Program, &PcRelative { target, half, .. }: &PcRelative) -> String {
    let section = program.section_at(target).map_or(("", 0), |section| (&*section.name, section.address));
    let symbol = symbol_around(program, section.1, target);
    let (name, start) = symbol.map_or(section, |symbol| (&*symbol.name, symbol.address));
    format!(" {half:?} {name}+{}", target - start)
}

/// `v_add_f64 v[2:3], s[4:5], v[6:7]` becomes `v_add_f64 v#2, s#2, v#2`.
fn mask_registers(mut text: &str, masked: &mut String) {
    let is_in_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
    masked.clear();
    while let Some(start) = text.find(is_in_word) {
        masked.push_str(&text[..start]);
        text = &text[start..];
        let word = text.find(|it| !is_in_word(it)).unwrap_or(text.len());
        let is_range = word == 1 && text[word..].starts_with('[');
        let (word, rest) = text.split_at(text.find(']').filter(|_| is_range).map_or(word, |end| end + 1));
        let may_be_register = is_range || word.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
        let registers = may_be_register.then(|| word.parse::<Registers>().ok()).flatten();
        match registers.filter(|&it| is_numbered(it)) {
            Some(registers) => masked.extend([&word[..1], "#", &registers.count.to_string()]),
            None => masked.push_str(word),
        }
        // Behind `s_set_vgpr_msb`, a remark names the real register.
        text = rest.strip_prefix(" /*v").and_then(|it| it.split_once("*/")).map_or(rest, |(_, after)| after);
    }
    masked.push_str(text);
}

/// An unrolled loop has many instructions that are alike but for their registers. These keys tell them apart: by where
/// their values come from, and by the instructions on both sides of them in the data flow.
pub async fn by_data_flow(without_names: &Keys, webs: &[Webs; 2]) -> [Keys; 3] {
    let [mut both, mut origins, mut near] = <[Keys; 3]>::default();
    for (side, (keys, webs)) in without_names.iter().zip(webs).enumerate() {
        origins[side] = with_neighbours(keys, webs, Toward::Writers).await;
        near[side] = combined(&origins[side], &with_neighbours(keys, webs, Toward::Readers).await);
        for _ in 1..DEPTH {
            origins[side] = with_neighbours(&origins[side], webs, Toward::Writers).await;
        }
        pause().await;
        both[side] = combined(&origins[side], &near[side]);
    }
    [both, origins, near]
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Toward {
    Writers,
    Readers,
}

async fn with_neighbours(keys: &[u64], webs: &Webs, toward: Toward) -> Vec<u64> {
    let is_theirs = |operand: &&Operand| operand.writes == (toward == Toward::Writers);
    let mut of_webs = vec![0_u64; webs.limit()];
    for (node, key) in keys.iter().enumerate() {
        pause_at(node).await;
        let mixed = hash(key) | 1;
        for (web, place) in webs.operands(node).iter().filter(is_theirs).flat_map(|it| webs.of(it)).zip(1..) {
            of_webs[web] = of_webs[web].wrapping_add(mixed.wrapping_mul(place));
        }
    }
    let refined = |(node, &key): (usize, &u64)| {
        let own = webs.operands(node).iter().filter(|it| !is_theirs(it)).flat_map(|it| webs.of(it));
        own.fold(hash(key), |key, web| key.rotate_left(7).wrapping_add(of_webs[web]))
    };
    keys.iter().enumerate().map(refined).collect()
}

fn combined(one: &[u64], other: &[u64]) -> Vec<u64> {
    one.iter().zip(other).map(hash).collect()
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
