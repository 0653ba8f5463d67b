use super::*;
use crate::debugger::{Edit, Spot};

#[test]
fn the_checks_know_what_a_links_author_set() {
    let findings = |edits| {
        let text = "v_mov_b32 v1, s40\nds_write_b32 v1, v1\ns_endpgm";
        let mut document = new_document("", text.into());
        (document.source.target, document.run.edits) = ("gfx900".parse().ok(), edits);
        let job = Setup::new("", link::write(&document, "").unwrap().into()).unwrap().load().unwrap();
        let (mut run, mut report) = (job.start(Extras { checks: true, ..Extras::default() }).unwrap(), Vec::new());
        while run.advance(1) {}
        run.write_json(0.0, &mut report).unwrap();
        serde_json::from_slice::<serde_json::Value>(&report).unwrap()["findings"].as_array().unwrap().len()
    };
    let spot = Spot::Register { wave: 0, registers: "s40".parse().unwrap(), lane: None };
    assert_eq!((findings(vec![]), findings(vec![(0, Edit::Set { spot, value: 8 })])), (1, 0));
}
