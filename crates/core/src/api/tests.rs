//! The command line and the page go through the same stages, and so agree about one piece of work.

use super::*;
use crate::debugger::{Edit, Location};
use crate::document::{Document, saved};
use crate::view::{Check, GetProblems, GetStatus, OpenFile, Session};

fn document(text: &'static str) -> Document {
    let mut document = new_document("", text.into());
    (document.source.target, document.launch) = ("gfx900".parse().ok(), Some("{}".into()));
    document
}

fn in_page(document: &Document) -> Session {
    let mut session = Session::default();
    session.ask(OpenFile { name: "work.wavestep".into(), bytes: saved::write(document).unwrap() }).unwrap();
    session
}

fn setup(document: &Document) -> Setup {
    Setup::new("", saved::write(document).unwrap().into()).unwrap()
}

#[test]
fn the_checks_know_what_the_author_of_a_file_set() {
    let location = Location::Register { wave: 0, registers: "s40".parse().unwrap(), lane: None };
    for (edits, expected) in [(vec![], 1), (vec![(0, Edit::Set { location, value: 8 })], 0)] {
        let mut document = document("v_mov_b32 v1, s40\nds_write_b32 v1, v1\ns_endpgm");
        document.run.edits = edits;
        let job = setup(&document).load().unwrap();
        let mut run = job.start(&job.prepare().unwrap(), RunOptions { checks: true, ..RunOptions::default() }).unwrap();
        while run.advance(1) {}
        let mut session = in_page(&document);
        while session.ask(Check { steps: 1 }).unwrap().busy {}
        let problems = session.ask(GetProblems).unwrap().problems;
        assert_eq!((run.findings().len(), problems.iter().filter(|it| it.at.is_some()).count()), (expected, expected));
    }
}

#[test]
fn work_that_was_saved_while_its_entry_was_renamed_opens_in_both() {
    let mut document = document("renamed: s_endpgm");
    document.source.entry = Some("kernel".into());
    assert!(in_page(&document).ask(GetStatus).unwrap().can_run);
    assert!(setup(&document).load().is_ok());

    let mut insisting = setup(&document);
    insisting.choose(None, None, Some("kernel".into()));
    assert!(insisting.load().unwrap_err().needs_choice);
}
