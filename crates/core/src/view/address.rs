//! Readable addresses: `#example=transpose` and `#gfx942/v_add_f32`. `docs/links.md` promises their form for ever.

use super::instruction::without_suffix;
use super::message::{messages, requests};
use crate::isa::{Target, processors_with};
use crate::syntax::quote;
use crate::view::*;

/// How many names are offered in place of an unknown one.
const NEAR_MATCHES: usize = 3;
/// No name is longer, and comparing one takes time by its length.
const LONGEST_NAME: usize = 100;

requests! {
    FindAddress => Address;
}

messages! {
    /// What the part of an address after its `#` stands for. An unknown name is refused, with those that are near it.
    pub struct FindAddress {
        /// With its `%` escapes undone.
        pub fragment: String,
        /// The names of the page's examples.
        pub examples: Vec<String>,
    }

    pub enum Address {
        /// It is no readable address, and so is for [`OpenLink`] to judge.
        Link,
        /// A place among `examples`.
        Example(usize),
        /// `name` is empty for the target's whole reference.
        Instruction { target: String, name: String },
    }
}

impl Handle for FindAddress {
    fn handle(self, session: &mut Session) -> Result<Address, Failure> {
        // A chat program may take the end of a sentence into the address.
        let fragment = self.fragment.trim().trim_end_matches(['.', ',', ';', ')', '/']).to_ascii_lowercase();
        match (fragment.strip_prefix("example="), fragment.split_once('/')) {
            (Some(name), _) => find_example(name, &self.examples),
            (_, Some((target, name))) => find_instruction(session, target, name),
            _ if fragment.starts_with("gfx") => find_instruction(session, &fragment, ""),
            _ => Ok(Address::Link),
        }
    }
}

fn find_example(name: &str, examples: &[String]) -> Result<Address, Failure> {
    examples.iter().position(|known| known == name).map(Address::Example).ok_or_else(|| {
        let advice = suggest(nearest(name, examples)).unwrap_or_else(|| " The Examples menu lists them all.".into());
        format!("There is no example {}.{advice}", quote(name)).into()
    })
}

fn find_target(session: &mut Session, name: &str) -> Result<String, Failure> {
    if let Ok(target) = name.parse::<Target>() {
        return Ok(target.name().into());
    }
    let all = session.ask(GetSource)?.all_targets;
    let is_known_as = |target: &&MenuOption| name.len() > 2 && target.label.to_ascii_lowercase().contains(name);
    let mut near: Vec<_> = all.iter().filter(is_known_as).map(|target| target.id.clone()).collect();
    if near.is_empty() {
        near = nearest(name, &all.into_iter().map(|target| target.id).collect::<Vec<_>>());
    }
    let advice = suggest(near).unwrap_or_else(|| " Name a processor, such as `gfx942`.".into());
    Err(format!("There is no target {}.{advice}", quote(name)).into())
}

fn find_instruction(session: &mut Session, target: &str, name: &str) -> Result<Address, Failure> {
    let target = find_target(session, target)?;
    let isa = session.reference_isa(Some(&target))?;
    let name = without_suffix(name);
    if name.is_empty() || isa.samples_of(name).next().is_some() {
        return Ok(Address::Instruction { target, name: name.into() });
    }
    // The reference knows what other generations call an instruction.
    let found =
        session.ask(GetReference { target: Some(target.clone()), query: name.into(), rows: 0..NEAR_MATCHES })?;
    let mut near: Vec<_> = found.entries.into_iter().map(|entry| entry.name).collect();
    if near.is_empty() {
        near = nearest(name, &isa.mnemonics().map(str::to_owned).collect::<Vec<_>>());
    }
    let elsewhere = Some(processors_with(name).join(", ")).filter(|list| !list.is_empty());
    let elsewhere = elsewhere.map(|list| format!(" It exists on {list}.")).unwrap_or_default();
    Err(format!("{target} has no instruction {}.{elsewhere}{}", quote(name), suggest(near).unwrap_or_default()).into())
}

/// The names that hold this one or are a few slips away from it, the nearest first.
fn nearest(name: &str, known: &[String]) -> Vec<String> {
    let distance = |other: &String| {
        let slips = strsim::osa_distance(name, other);
        (slips <= 1 + name.len() / 4 || other.contains(name)).then(|| (slips, other.clone()))
    };
    let is_comparable = (1..=LONGEST_NAME).contains(&name.len());
    let mut near: Vec<_> = known.iter().filter(|_| is_comparable).filter_map(distance).collect();
    near.sort_unstable();
    near.into_iter().map(|(_, name)| name).collect()
}

fn suggest(names: Vec<String>) -> Option<String> {
    let names: Vec<_> = names.iter().take(NEAR_MATCHES).map(|name| quote(name)).collect();
    (!names.is_empty()).then(|| format!(" Did you mean {}?", names.join(" or ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(fragment: &str) -> Result<Address, String> {
        let examples = ["copy", "transpose", "tiled-copy"].map(String::from).into();
        Session::default().try_send(FindAddress { fragment: fragment.into(), examples }).map_err(|it| it.message)
    }

    fn instruction(target: &str, name: &str) -> Result<Address, String> {
        Ok(Address::Instruction { target: target.into(), name: name.into() })
    }

    #[test]
    fn an_address_is_read_as_people_write_it() {
        assert_eq!(find("example=transpose"), Ok(Address::Example(1)));
        assert_eq!(find("Example=Copy)."), Ok(Address::Example(0)));
        assert_eq!(find("gfx942/v_mfma_f32_32x32x8_f16"), instruction("gfx942", "v_mfma_f32_32x32x8_f16"));
        assert_eq!(find("GFX90A:xnack+/V_ADD_F32_E64"), instruction("gfx90a", "v_add_f32"));
        assert_eq!([find("gfx1100"), find("gfx1100/")], [instruction("gfx1100", ""), instruction("gfx1100", "")]);
        assert_eq!(find("something"), Ok(Address::Link));
    }

    #[test]
    fn an_unknown_name_is_refused_with_those_near_it() {
        for (fragment, parts) in [
            ("example=tranpsose", ["no example `tranpsose`.", "Did you mean `transpose`?"]),
            ("example=", ["no example ``.", "Examples menu"]),
            ("gfx9422/s_nop", ["no target `gfx9422`.", "Did you mean `gfx942`"]),
            ("mi300x/s_nop", ["no target `mi300x`.", "Did you mean `gfx942`?"]),
            ("gfx942/s_endpgn", ["gfx942 has no instruction `s_endpgn`.", "Did you mean `s_endpgm`"]),
            ("gfx900/ds_load_b32", ["It exists on gfx1100", "Did you mean `ds_read_b32`"]),
        ] {
            let refusal = find(fragment).unwrap_err();
            assert!(parts.iter().all(|part| refusal.contains(part)), "{refusal}");
        }
        assert!(find(&format!("gfx942/{}", "é".repeat(100_000))).unwrap_err().len() < 300);
    }
}
