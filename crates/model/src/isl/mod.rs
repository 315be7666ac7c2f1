//! Extensions to isl-rs: an operation budget, AST generation, and conversion to and from
//! [`IndexExpr`].
//!
//! [`IndexExpr`]: crate::index::IndexExpr

mod ast_build;
mod budget;
mod from_isl;
mod to_isl;

pub use ast_build::{AstBuild, node_kind};
pub use budget::{count_operations, disable_operation_limit, with_budget};
pub use from_isl::{
    compute_bounds, compute_bounds_by_input, map_to_exprs, read_cond, read_index_expr,
    set_to_condition, val_to_i128,
};
pub use to_isl::{
    eliminate_dims, expr_to_pw_aff, intersect_condition, map_from_condition, map_from_exprs,
    universe_set,
};
