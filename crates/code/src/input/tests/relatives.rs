//! Code objects for processors that LLVM 22 has dropped or does not have yet.

use super::*;

const MACHINE: usize = 48;

fn marked(name: &str, kernel: &str, machine: u8) -> Vec<u8> {
    let mut bytes = code_object(name, kernel);
    bytes[MACHINE] = machine;
    bytes
}

fn summary(bytes: &[u8], name: Option<&str>) -> (&'static str, String, Option<String>) {
    let loaded = open(bytes).unwrap().load(&Choice { target: name.map(target), ..Choice::default() }).unwrap();
    assert_eq!(
        loaded.problems.iter().filter(|it| it.message.contains("relative")).count(),
        loaded.built_for.iter().count()
    );
    (loaded.program.target.name(), loaded.program.kernels[0].name.clone(), loaded.built_for)
}

#[test]
fn gfx940_and_gfx941_are_read_as_gfx942_unless_that_is_there_too() {
    let (old, new) = (marked("gfx900", "old", 0x40), marked("gfx900", "new", 0x4c));
    assert_eq!(summary(&old, None), ("gfx942", "old".into(), Some("gfx940".into())));
    assert_eq!(summary(&bundle(&[("gfx940:xnack-", &old)]), Some("gfx942")).2.unwrap(), "gfx940");
    assert_eq!(summary(&bundle(&[("gfx940", &old), ("gfx942", &new)]), None), ("gfx942", "new".into(), None));
}

#[test]
fn a_later_processor_needs_a_relative_to_be_named() {
    let later = marked("gfx1150", "later", 0x5d);
    let input = open(&later).unwrap();
    assert!(matches!(input.load(&Choice::default()), Err(InputError::NeedsTarget(why)) if why.contains("gfx1170")));
    assert_eq!(input.entries(None)[0].name, "later");
    assert_eq!(summary(&later, Some("gfx1151")), ("gfx1151", "later".into(), Some("gfx1170".into())));
    assert_eq!(summary(&marked("gfx1200", "k", 0xf0), Some("gfx1200")).2.unwrap(), "processor number 0xf0");

    let both = bundle(&[("gfx1100", &code_object("gfx1100", "known")), ("gfx1170", &later)]);
    assert_eq!(
        (summary(&both, Some("gfx1100")).1, summary(&both, Some("gfx1150")).1),
        ("known".into(), "later".into())
    );
    let input = open(&both).unwrap();
    assert!(input.load(&choice("gfx900", None)).is_err());
    assert_eq!(input.embedded(&choice("gfx1150", None)).unwrap(), later);
}

#[test]
fn a_note_names_the_processor_of_version_2() {
    // A written object's only note is its metadata, which this one takes the place of.
    let mut bytes = code_object("gfx803", "k");
    let start = memchr::memmem::find(&bytes, b"AMDGPU\0").unwrap() - 12;
    let size = u32::from_le_bytes(*bytes[start + 4..].first_chunk().unwrap()) + 4;
    let note = [4, size, 3, u32::from_le_bytes(*b"AMD\0"), 0x7_0004, 8, 0, 3].map(u32::to_le_bytes);
    bytes[start..][..32].copy_from_slice(note.as_flattened());
    (bytes[8], bytes[MACHINE]) = (0, 0);
    assert_eq!(summary(&bytes, None), ("gfx803", "k".into(), None));
    let source = ".hsa_code_object_isa 9, 0, 7, \"AMD\", \"AMDGPU\"\ns_endpgm";
    assert_eq!(open(source).unwrap().targets(), [target("gfx906:xnack+")]);
}
