//! Conditions on breakpoints, such as `lane == 5 && i > 100`. `docs/stepping.md` has the language.

mod evaluate;
mod expression;
mod parse;

use std::rc::Rc;

pub use self::evaluate::Verdict;
use self::expression::Expression;
pub use self::parse::Names;
use super::scope::Scope;

#[derive(Clone, Debug)]
pub struct Condition(Rc<Expression>);

impl Condition {
    /// The error is a sentence for the user.
    pub fn parse(text: &str, names: &Names<'_>) -> Result<Self, String> {
        parse::parse(text, names).map(|expression| Self(Rc::new(expression)))
    }

    /// `None` if it is false in every active lane.
    pub fn test(&self, scope: &Scope<'_>) -> Option<Verdict> {
        evaluate::test(&self.0, scope)
    }
}
