//! A safe wrapper for `isl_ast_build`.

use crate::error::{Error, Result};
use isl_rs::{ASTExpr, ASTNode, ASTNodeType, Context, PwAff, Schedule, Set};

unsafe extern "C" {
    fn isl_ast_build_from_context(set: usize) -> usize;
    fn isl_ast_node_get_type(node: usize) -> i32;
    fn isl_ast_build_free(build: usize) -> usize;
    fn isl_ast_build_node_from_schedule(build: usize, schedule: usize) -> usize;
    fn isl_ast_build_expr_from_set(build: usize, set: usize) -> usize;
    fn isl_ast_build_expr_from_pw_aff(build: usize, value: usize) -> usize;
    fn isl_options_set_ast_build_detect_min_max(context: usize, on: i32) -> i32;
    fn isl_options_set_ast_build_group_coscheduled(context: usize, on: i32) -> i32;
}

pub struct AstBuild(usize);

/// Returns the type of `node`. isl-rs numbers the node types from 0, but isl from 1.
pub fn node_kind(node: &ASTNode) -> ASTNodeType {
    // SAFETY: the node is alive, and isl only reads it.
    ASTNodeType::from_i32((unsafe { isl_ast_node_get_type(node.ptr) } - 1).max(-1))
}

/// Returns the raw pointer of an object, for an isl function that takes ownership of it.
macro_rules! into_raw {
    ($object:expr) => {
        std::mem::ManuallyDrop::new($object).ptr
    };
}

fn check_non_null(pointer: usize) -> Result<usize> {
    match pointer {
        0 => Err(Error::Isl("AST generation failed".into())),
        _ => Ok(pointer),
    }
}

// SAFETY, for every call below: the pointers come from live isl objects, `into_raw!` stops isl-rs
// from freeing what isl takes, and each result is checked for null before it is wrapped.
impl AstBuild {
    /// Creates a builder whose output may assume the parameter set `known`, `{ : constraints }`.
    pub fn new(known: Set) -> Result<AstBuild> {
        let context: Context = known.get_ctx();
        unsafe { isl_options_set_ast_build_detect_min_max(context.ptr, 1) };
        // An iteration must not be split across loops, because it may use thread-private storage.
        unsafe { isl_options_set_ast_build_group_coscheduled(context.ptr, 1) };
        check_non_null(unsafe { isl_ast_build_from_context(into_raw!(known)) }).map(AstBuild)
    }

    pub fn build_ast(&self, schedule: Schedule) -> Result<ASTNode> {
        let ptr = check_non_null(unsafe {
            isl_ast_build_node_from_schedule(self.0, into_raw!(schedule))
        })?;
        Ok(ASTNode { ptr, should_free_on_drop: true })
    }

    pub fn build_condition(&self, set: Set) -> Result<ASTExpr> {
        let ptr = check_non_null(unsafe { isl_ast_build_expr_from_set(self.0, into_raw!(set)) })?;
        Ok(ASTExpr { ptr, should_free_on_drop: true })
    }

    pub fn build_expr(&self, value: PwAff) -> Result<ASTExpr> {
        let ptr =
            check_non_null(unsafe { isl_ast_build_expr_from_pw_aff(self.0, into_raw!(value)) })?;
        Ok(ASTExpr { ptr, should_free_on_drop: true })
    }
}

impl Drop for AstBuild {
    fn drop(&mut self) {
        unsafe { isl_ast_build_free(self.0) };
    }
}
