//! `.if` and its relatives.

use std::ops::Range;

use super::expression::{name, quoted};
use super::state::{Assembler, Condition, Outcome, expect_end};
use crate::syntax::{Cursor, Diagnostic};

/// The directives that open a condition.
const TESTS: &str = ".if .ifne .ifeq .ifge .ifgt .ifle .iflt .ifdef .ifndef .ifnotdef .ifb .ifnb .ifc .ifnc .ifeqs \
    .ifnes";

fn is_test(directive: &str) -> bool {
    directive.starts_with(".if") && TESTS.split(' ').any(|test| test == directive)
}

pub fn is_conditional(directive: &str) -> bool {
    is_test(directive) || matches!(directive, ".elseif" | ".else" | ".endif")
}

impl Assembler {
    pub(super) fn is_skipping(&self) -> bool {
        self.conditions.last().is_some_and(|condition| !condition.active)
    }

    pub(super) fn skipped_statement(&mut self, mut cursor: Cursor<'_>) -> Outcome {
        if cursor.peek() != Some(b'.') {
            return Ok(());
        }
        let start = cursor.position();
        let directive = cursor.word().to_ascii_lowercase();
        if is_conditional(&directive) { self.conditional(&directive, cursor.span_from(start), cursor) } else { Ok(()) }
    }

    pub(super) fn conditional(&mut self, directive: &str, span: Range<usize>, cursor: Cursor<'_>) -> Outcome {
        if is_test(directive) {
            let (span, settled) = (self.origin.locate(span), self.is_skipping());
            return self.enter(Condition { span, active: false, settled, had_else: false }, directive, cursor);
        }
        let misplaced = |what: &str| Diagnostic::error(span.clone(), format!("`{directive}` {what}"));
        let condition = self.conditions.pop().ok_or_else(|| misplaced("has no `.if`"))?;
        match directive {
            ".endif" => Ok(()),
            _ if condition.had_else => {
                self.conditions.push(Condition { active: false, ..condition });
                Err(misplaced("comes after the `.else`"))
            }
            _ => self.enter(Condition { had_else: directive == ".else", ..condition }, directive, cursor),
        }
    }

    /// After a test that cannot be worked out, no branch is taken.
    fn enter(&mut self, condition: Condition, directive: &str, mut cursor: Cursor<'_>) -> Outcome {
        let holds = if condition.settled { Ok(false) } else { self.test(directive, &mut cursor) };
        let settled = condition.settled || holds != Ok(false);
        self.conditions.push(Condition { active: holds == Ok(true), settled, ..condition });
        holds.map(drop)
    }

    fn test(&mut self, directive: &str, cursor: &mut Cursor<'_>) -> Result<bool, Diagnostic> {
        let holds = match directive {
            ".else" => true,
            ".ifb" | ".ifnb" => return Ok(cursor.at_end() == (directive == ".ifb")),
            ".ifc" | ".ifnc" => {
                let (a, b) =
                    cursor.rest().split_once(',').ok_or_else(|| cursor.error("expected two texts and a comma"))?;
                return Ok((a.trim() == b.trim()) == (directive == ".ifc"));
            }
            ".ifeqs" | ".ifnes" => {
                let first = quoted(cursor)?;
                cursor.expect(b',')?;
                (first == quoted(cursor)?) == (directive == ".ifeqs")
            }
            ".ifdef" | ".ifndef" | ".ifnotdef" => self.symbols.is_defined(name(cursor)?) == (directive == ".ifdef"),
            ".ifeq" => self.expressions().number(cursor)? == 0,
            ".ifge" => self.expressions().number(cursor)? >= 0,
            ".ifgt" => self.expressions().number(cursor)? > 0,
            ".ifle" => self.expressions().number(cursor)? <= 0,
            ".iflt" => self.expressions().number(cursor)? < 0,
            _ => self.expressions().number(cursor)? != 0,
        };
        expect_end(cursor).map(|()| holds)
    }
}
