//! Which folds are open.

use crate::api::CodePart;
use crate::text::{counted, grouped};
use crate::view::common::rows::folds::Fold;
use crate::view::*;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Closed,
    Opened,
    /// It has something in it that must be seen, so the user cannot close it.
    Held,
}

pub struct Folds<'a>(Vec<(&'a Fold, State)>);

impl<'a> Folds<'a> {
    /// `waves` has the row of each wave's next instruction.
    pub fn new(session: &'a Session, waves: impl Iterator<Item = usize>, selected: Option<usize>) -> Self {
        let is_foldable = |fold: &&Fold| fold.gate.part == CodePart::Program || session.has_builtin_handler();
        let has_run = |fold: &Fold| session.debugger().is_ok_and(|debugger| debugger.count(fold.gate.pc()) > 0);
        let first_state = |fold| (fold, if has_run(fold) { State::Held } else { State::Closed });
        let mut folds = Self(session.rows.folds().iter().filter(is_foldable).map(first_state).collect());
        let unfolded = session.document.view.get(UNFOLDED).into_iter().flat_map(|heads| heads.split(' '));
        let unfolded = unfolded.filter_map(|head| head.parse::<usize>().ok()?.checked_add(1));
        unfolded.chain(selected).for_each(|row| folds.open(row, State::Opened));
        let breakpoints = session.breakpoints.iter().filter_map(|&site| session.rows.row_of(site));
        waves.chain(breakpoints).for_each(|row| folds.open(row, State::Held));
        folds
    }

    fn index_around(&self, row: usize) -> Option<usize> {
        let index = self.0.partition_point(|(fold, _)| fold.body.end <= row);
        self.0.get(index).filter(|(fold, _)| fold.body.contains(&row)).map(|_| index)
    }

    fn open(&mut self, row: usize, state: State) {
        if let Some(index) = self.index_around(row).filter(|&index| self.0[index].1 != State::Held) {
            self.0[index].1 = state;
        }
    }

    pub fn head_above(&self, row: usize) -> Option<usize> {
        Some(self.0[self.index_around(row)?].0.head())
    }

    pub fn folding(&self) -> Folding {
        Folding(self.0.iter().filter(|it| it.1 == State::Closed).map(|(fold, _)| fold.body.clone()).collect())
    }

    pub fn view_at(&self, row: usize) -> Option<FoldView> {
        let (fold, state) = self.0[self.index_around(row + 1)?];
        (fold.head() == row && state != State::Held).then(|| FoldView {
            is_open: state == State::Opened,
            label: match fold.gate.part {
                CodePart::Program => format!("{} more of padding", grouped(fold.instructions as u64)),
                CodePart::Handler => format!("built in, {}", counted(fold.instructions as u64, "instruction")),
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rows 1 to 8 and 11 to 20 are padding, and the handler's heading is row 21.
    fn padded() -> Session {
        let source = "s_branch on\n.rept 8\ns_nop 0\n.endr\non: s_trap 2\n.rept 10\ns_nop 0\n.endr";
        Session::with(source, "gfx900", "{}")
    }

    fn rows(session: &mut Session) -> Vec<usize> {
        session.send(GetListing { rows: 0..8 }).rows.iter().map(|row| row.row).collect()
    }

    const FOLDED: [usize; 6] = [0, 1, 9, 10, 11, 21];

    #[test]
    fn padding_and_the_handler_are_folded_until_a_wave_enters_them() {
        let mut session = padded();
        assert_eq!(rows(&mut session), FOLDED);
        let view = session.send(GetListing { rows: 1..3 });
        assert_eq!((view.total, &*view.rows[0].fold.clone().unwrap().label), (6, "7 more of padding"));
        assert_eq!([1, 5, 9, 21].map(|row| view.folding.position_of(row)), [1, 1, 2, 5]);
        for command in [RunCommand::Seek(2), RunCommand::Run] {
            session.go(command);
            assert_eq!(rows(&mut session), [0, 1, 9, 10, 11, 21, 22, 23]);
        }
        session.go(RunCommand::Seek(1));
        assert_eq!(rows(&mut session), FOLDED);
    }

    #[test]
    fn the_user_a_selection_or_a_breakpoint_opens_a_fold() {
        let set = |key: &str, value: &str| SetView { key: key.into(), value: Some(value.into()) };
        let mut sessions = [padded(), padded(), padded()];
        sessions[0].send(set(UNFOLDED, "x 11 18446744073709551615"));
        sessions[1].send(set(SELECTED_ROW, "15"));
        sessions[2].send(ToggleBreakpoint { row: 20 });
        for mut session in sessions {
            assert_eq!(rows(&mut session), [0, 1, 9, 10, 11, 12, 13, 14]);
        }
    }

    #[test]
    fn a_few_nops_and_the_users_own_handler_are_not_folded() {
        let mut session = Session::with(&"s_nop 7\n".repeat(5), "gfx900", "{}");
        session.send(SetHandler { change: HandlerChange::Text("s_nop 1\ns_endpgm".into()) });
        assert_eq!(session.send(GetListing { rows: 0..9 }).folding, Folding::default());
    }
}
