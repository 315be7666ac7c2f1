//! Index expressions over iterators and parameters, and conditions on them.

mod cond;
mod expr;

pub use cond::Cond;
pub use expr::{Atom, IndexExpr, Interval, Monomial, ParamId};
