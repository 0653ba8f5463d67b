//! Links and saved files, whole and damaged.

use proptest::prelude::*;

use super::*;
use crate::debugger::tests::seeded;
use crate::sliced::at_once;

const BASE: &str = "https://example.org/wavestep/";

fn sample() -> Document {
    let source =
        |text: &'static str| Source { bytes: text.into(), target: "gfx90a:xnack+".parse().ok(), ..Source::default() };
    Document {
        source: source("; größe\ns_nop 0\ns_endpgm\n"),
        launch: Some(r#"{"buffers": [{"name": "x", "file": "in/x.bin"}]}"#.into()),
        files: [("in/x.bin".to_owned(), (0..=255).collect::<Bytes>())].into(),
        passes: Some(vec!["assert".into()]),
        other: Some(source("s_endpgm")),
        opened: Some(source("s_nop 1")),
        compare: CompareSettings { other_is_before: true, is_exact: true, tolerance: "1 ulp".into() },
        breakpoints: vec![Breakpoint::Line { line: 2, instruction: 0 }.into(), Breakpoint::Handler(8).into()],
        watchpoints: vec![Location::Global { address: u64::MAX, size: 4 }.into()],
        run: Recording { step: 1, ..Recording::default() },
        view: [("tab".to_owned(), "memory".to_owned())].into(),
        ..Document::default()
    }
}

fn sample_link() -> String {
    link::write(&sample(), BASE).unwrap()
}

#[test]
fn both_forms_hold_the_whole_document() {
    assert_eq!(link::read(&sample_link()), Ok(sample()));
    assert_eq!(saved::read(&saved::write(&sample()).unwrap().into()), Ok(sample()));
}

/// `v1.json` has every field and variant of version 1. It never changes: a renamed one would break users' links.
#[test]
fn all_of_version_1_is_still_understood() {
    let stored: serde_json::Value = serde_json::from_str(include_str!("v1.json")).unwrap();
    let document: Document = serde_json::from_value(stored["document"].clone()).unwrap();
    let written = serde_json::json!(document);
    for (key, value) in stored["document"].as_object().unwrap() {
        assert_eq!(&written[key], value, "{key}");
    }
    assert_eq!(serde_json::from_value::<Vec<Reading>>(stored["readings"].clone()).unwrap().len(), 9);
}

#[test]
fn a_link_survives_mail() {
    let link = sample_link();
    let lines: Vec<_> = link.as_bytes().chunks(72).map(|line| str::from_utf8(line).unwrap()).collect();
    for mailed in [
        lines.join("\r\n> "),
        lines.join("=\n"),
        lines.join("%20"),
        format!("<{link}>. Regards"),
        link.replace('_', "%5F"),
    ] {
        assert!(link::is_link(mailed.as_bytes()));
        assert_eq!(link::read(&mailed), Ok(sample()), "{mailed}");
    }
}

#[test]
fn a_cut_is_named_wherever_it_falls() {
    let link = sample_link();
    for end in BASE.len() + 4..link.len() - 1 {
        assert_eq!(link::read(&link[..end]), Err(OpenError::CutShort("link")));
    }
    let file = saved::write(&sample()).unwrap();
    assert_eq!(saved::read(&file[..file.len() - 1].to_vec().into()), Err(OpenError::CutShort("saved file")));
}

#[test]
fn a_newer_version_is_named() {
    assert_eq!(link::read(&at_once(link::fragment(b"whatever it may hold", 9))), Err(OpenError::Newer("link", 9)));
}

#[test]
fn a_later_releases_field_is_passed_over_and_its_target_is_named() {
    let open = |json: &str| {
        let parts = ["document", json].map(|it| [&(it.len() as u32).to_le_bytes(), it.as_bytes()].concat()).concat();
        link::read(&at_once(link::fragment(&parts, 1))).map_err(|error| error.to_string())
    };
    assert_eq!(open(r#"{"notes": [], "source": {"name": "k.s", "folds": []}}"#).unwrap().source.name, "k.s");
    let message = open(r#"{"source": {"target": "gfx9999"}}"#).unwrap_err();
    assert!(message.contains("gfx9999") && message.contains("newer"), "{message}");
}

#[test]
fn unpacking_is_bounded() {
    assert_eq!(link::read(&at_once(link::fragment(&vec![0; 17 << 20], 1))), Err(OpenError::TooLarge("link", 16)));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_link_is_refused_or_whole(at in any::<prop::sample::Index>(), cut in 0..4_usize, put in ".{0,3}") {
        let mut link = sample_link();
        let start = at.index(link.len() - cut);
        link.replace_range(start..start + cut, &put);
        prop_assert!(link::read(&link).ok().is_none_or(|document| document == sample()));
    }

    #[test]
    fn damage_behind_a_right_checksum_is_no_panic(at in any::<prop::sample::Index>(), byte in any::<u8>()) {
        let mut parts = Vec::new();
        at_once(sample().write_parts(&mut parts));
        *at.get_mut(&mut parts) = byte;
        prop_assert!(matches!(link::read(&at_once(link::fragment(&parts, 1))), Ok(_) | Err(OpenError::Malformed(..))));
    }
}
