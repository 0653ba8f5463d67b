//! Tensor descriptors in the Buffers panel, and clusters in Waves.

use crate::view::*;

/// A tile of 16 × 8 at column 16 and row 8 of a matrix of 24 × 13.
fn ragged(second: &str) -> Session {
    let launch = r#"{"buffers": [{"name": "x", "count": 312, "init": "iota", "address": "0x10000"}], "registers": {
        "s8": 1, "s10": "0x10340", "s11": "0x80000000",
        "s12": "0x20000", "s13": "0x80000", "s14": "0x50000", "s15": "0x100000", "s16": 8, "s17": 24}}"#;
    Session::with(&format!("tensor_load_to_lds s[8:11], s[12:19]\n{second}\ns_endpgm"), "gfx1250", launch)
}

fn set(session: &mut Session, source: &DescriptorSource, name: &str, text: &str) -> Result<(), Failure> {
    let change = DescriptorChange::Field { name: name.into(), text: text.into() };
    session.try_send(ChangeDescriptor { source: source.clone(), change })
}

fn bands(bands: &[Band]) -> Vec<(u64, bool, bool)> {
    bands.iter().map(|band| (band.elements, band.in_tile, band.in_tensor)).collect()
}

fn parts(row: &LdsRow) -> Vec<(LdsPartKind, u64)> {
    row.parts.iter().map(|part| (part.kind, part.bytes)).collect()
}

#[test]
fn a_ragged_tile_is_drawn_on_its_tensor_and_in_lds() {
    let mut session = ragged("");
    for (command, when) in [(RunCommand::Seek(0), "Next"), (RunCommand::Run, "Last")] {
        session.go(command);
        let access = session.send(GetBufferAccess).access.unwrap();
        assert_eq!((access.title, &*access.descriptor), (format!("{when} in wave 0, line 1"), "s[8:11], s[12:19]"));
        assert_eq!(
            access.summary,
            "It loads a tile of 16 × 8 elements of 4 bytes, of which 8 × 5 lie inside the tensor."
        );
        let picture = access.picture.unwrap();
        assert_eq!(picture.tensor_caption, "The tensor. The corner is at x[208].");
        assert_eq!(bands(&picture.columns), [(16, false, true), (8, true, true), (8, true, false)]);
        assert_eq!(bands(&picture.rows), [(8, false, true), (5, true, true), (3, true, false)]);
        assert_eq!(parts(&picture.lds_rows[4]), [(LdsPartKind::Data, 32), (LdsPartKind::Outside, 32)]);
        assert_eq!((picture.lds_rows[5].address, parts(&picture.lds_rows[5])), (320, vec![(LdsPartKind::Outside, 64)]));
    }
}

#[test]
fn editing_a_field_changes_what_the_copy_does() {
    let (mut session, source) = (ragged("s_nop 0"), DescriptorSource::Registers("s8, s12".into()));
    for (name, text) in [("global_addr", "x[1]"), ("pad_enable", "1"), ("pad_interval", "3")] {
        set(&mut session, &source, name, text).unwrap();
    }
    assert!(set(&mut session, &source, "tile_dim0", "65536").unwrap_err().message.contains("overflows tile_dim0"));
    let picture = session.send(GetBufferAccess).access.unwrap().picture.unwrap();
    assert_eq!((picture.lds_rows[1].address, parts(&picture.lds_rows[1])[2]), (68, (LdsPartKind::Padding, 4)));
    session.go(RunCommand::Step);
    let second_row = crate::debugger::Location::Lds { wave: 0, offset: 68, size: 4 };
    assert_eq!(second_row.read(session.debugger().unwrap().machine()), Some(25));
}

#[test]
fn the_debugger_sees_through_a_load_and_a_store() {
    // The tile goes back one element further on.
    let mut session = ragged("s_add_co_u32 s10, s10, 4\ntensor_store_from_lds s[8:11], s[12:19]");
    let stored = session.location("x", NumberFormat::U32, 234);
    session.send(SetWatchpoint { location: stored, is_watched: true });
    assert_eq!(session.go(RunCommand::Run).step, 3);
    assert_eq!(session.send(GetRegions)[0].last_access, Some(4 * 209));
    assert_eq!(stored.read(session.debugger().unwrap().machine()), Some(233));
    session.go(RunCommand::Seek(2));
    assert_eq!(stored.read(session.debugger().unwrap().machine()), Some(234));

    session.go(RunCommand::Seek(4));
    let mut location = stored;
    for (written, input) in [("x[234]", "LDS + 0x44"), ("LDS + 0x44", "x[233]")] {
        session.go(RunCommand::WhoWrote(location));
        let origin = session.send(GetTrace).pop().unwrap().origin;
        assert!(origin.summary.starts_with(&format!("{written} was written by")), "{}", origin.summary);
        assert_eq!(origin.inputs[0].label, input);
        location = origin.inputs[0].location;
    }
}

#[test]
fn the_profile_speaks_of_a_tiles_rows() {
    let mut session = ragged("");
    while session.send(Check { steps: 1 << 16 }).busy {}
    let advice = session.send(GetProfile).advice.remove(0);
    assert_eq!(advice.message, "The load touches 4 cache lines and uses 31% of their bytes, in its one run.");
    assert_eq!(
        advice.suggestion,
        "A row of the tile has 32 bytes in the tensor; rows that fill whole lines of 128 bytes would touch 2 lines."
    );
}

#[test]
fn the_builder_adds_the_groups_that_a_mode_needs() {
    let (mut session, source) = (Session::default(), DescriptorSource::TensorBuilder);
    let view = |session: &mut Session| session.send(GetDescriptor { source: source.clone(), trial: Trial::default() });
    for preset in view(&mut session).presets.into_iter().rev() {
        session.send(ChangeDescriptor { source: source.clone(), change: DescriptorChange::Preset(preset.id) });
        assert_eq!(view(&mut session).warnings, [""; 0], "{}", preset.label);
    }
    assert_eq!(view(&mut session).words, [1, 0, 0, 2 << 30, 2 << 16, 100 << 16, 40 << 16, 32 << 16, 8, 100, 0, 0]);
    for (name, text) in [("gather_mode", "1"), ("tile_dim1", "2"), ("row_index_1", "41")] {
        set(&mut session, &source, name, text).unwrap();
    }
    let view = view(&mut session);
    assert!(view.instructions.contains("s_mov_b32 s20, 0x00290000\n"));
    assert_eq!(
        bands(&view.picture.unwrap().rows),
        [(1, true, true), (39, false, true), (1, false, false), (1, true, false)]
    );
}

#[test]
fn the_largest_descriptors_are_drawn_in_a_few_parts() {
    let (mut session, source) = (Session::default(), DescriptorSource::TensorBuilder);
    for (first, fifth) in [("ffffffff", "ffffffff"), ("1", "ffffffff"), ("1", "0013ffff")] {
        let words = format!("{first} {} {fifth} {}", "ffffffff ".repeat(3), "ffffffff ".repeat(15));
        session.send(ChangeDescriptor { source: source.clone(), change: DescriptorChange::Words(words) });
        let view = session.send(GetDescriptor { source: source.clone(), trial: Trial::default() });
        assert!(view.warnings.iter().any(|warning| warning.contains("goes past the 327680 bytes")));
        assert!(view.picture.unwrap().lds_rows.len() <= 8);
    }
}

#[test]
fn waves_keeps_a_cluster_together_and_says_who_waits_for_it() {
    let launch = r#"{"grid": [4, 2], "workgroup": [1], "cluster": [2, 2]}"#;
    let mut session = Session::with("s_barrier_signal -3\ns_barrier_wait -3\ns_endpgm", "gfx1250", launch);
    session.go(RunCommand::Seek(2));
    session.send(FollowWave { wave: 4 });
    let view = session.send(GetWaves { workgroups: 0..5 });
    assert_eq!((view.clusters.as_deref(), view.followed_workgroup), (Some("2 clusters of 2 × 2 workgroups"), 2));
    let labels: Vec<_> = view.workgroups.iter().map(|workgroup| &*workgroup.label).collect();
    assert_eq!(labels, ["wg 0,0", "wg 1,0", "wg 0,1", "wg 1,1", "wg 2,0"]);
    assert_eq!(view.workgroups[0].waves[0].state, WaveStateView::AtClusterBarrier);
}
