//! The loop AST of a scheduled SCoP. Here iterator `d` belongs to the generated loop at depth `d`.

mod annotate;
mod generate;
mod micro_kernel;
mod print;
mod tile_domain;

pub use generate::{generate_ast, to_isl_schedule};
pub use micro_kernel::{MicroKernel, TileDim};
pub use print::format_ast;
pub use tile_domain::TileDomain;

use crate::index::{Cond, IndexExpr};
use crate::schedule::{CarriedDependences, ScheduledScop};
use crate::scop::{Access, Expr, Stmt, StmtId};

pub enum Node {
    Block(Vec<Node>),
    For(Box<For>),
    If(Cond, Box<[Node; 2]>),
    /// One statement instance, with the values of the statement's iterators.
    Stmt(StmtId, Vec<IndexExpr>),
    MicroKernel(Box<MicroKernel>),
}

/// The values `low, low + step, ...` up to and including `high`.
#[derive(Clone)]
pub struct Range {
    pub iterator: usize,
    pub low: IndexExpr,
    pub high: IndexExpr,
    pub step: i128,
}

pub struct For {
    pub range: Range,
    pub carried: CarriedDependences,
    /// For a threaded loop, the number of threaded band members around it, itself included.
    pub thread_level: Option<usize>,
    pub annotations: annotate::Annotations,
    pub body: Node,
}

/// The body of a statement, with buffer accesses remapped to their layouts.
#[derive(Clone)]
pub struct Assignment {
    pub stmt: StmtId,
    pub write: Access,
    pub value: Expr,
    pub predicate: Option<Expr>,
    pub elide_silent_store: bool,
}

impl Assignment {
    /// Returns the body of statement `id`, in terms of the statement's own iterators.
    pub fn from_stmt(scheduled: &ScheduledScop, id: StmtId) -> Assignment {
        let Stmt { write, value, predicate, elide_silent_store, .. } = &scheduled.scop.stmts[id];
        let remap = |access: &Access| scheduled.remap_access(access);
        let (value, predicate) =
            (value.map_loads(&remap), predicate.as_ref().map(|e| e.map_loads(&remap)));
        Assignment {
            stmt: id,
            write: remap(write),
            value,
            predicate,
            elide_silent_store: *elide_silent_store,
        }
    }

    pub fn map_index_exprs(&self, f: &dyn Fn(&IndexExpr) -> IndexExpr) -> Assignment {
        let predicate = self.predicate.as_ref().map(|condition| condition.map_index_exprs(f));
        Assignment {
            write: self.write.map_subscripts(f),
            value: self.value.map_index_exprs(f),
            predicate,
            ..*self
        }
    }

    /// See [`Expr::nan_fast_path`].
    pub fn speculated_value(&self) -> Option<Expr> {
        self.value.nan_fast_path(&self.write)
    }

    pub fn accesses(&self) -> impl Iterator<Item = &Access> {
        let exprs = [&self.value].into_iter().chain(&self.predicate);
        [&self.write].into_iter().chain(exprs.flat_map(Expr::loads))
    }
}

impl For {
    pub fn is_innermost(&self) -> bool {
        !self.body.any_node(&|node| matches!(node, Node::For(_) | Node::MicroKernel(_)))
    }

    /// Returns whether no inner loop has a trip count that uses this loop's iterator.
    pub fn is_load_balanced(&self) -> bool {
        let varies = |range: &Range| {
            (range.high.clone() - range.low.clone()).uses_iterator(self.range.iterator)
        };
        !self.body.any_node(&|node| match node {
            Node::For(inner) => varies(&inner.range),
            Node::MicroKernel(kernel) => varies(&kernel.steps),
            _ => false,
        })
    }
}

impl Node {
    pub fn children(&self) -> &[Node] {
        match self {
            Node::Block(children) => children,
            Node::For(for_node) => std::slice::from_ref(&for_node.body),
            Node::If(_, arms) => &arms[..],
            Node::Stmt(..) | Node::MicroKernel(_) => &[],
        }
    }

    /// Returns whether `test` holds for this node or a descendant.
    pub fn any_node(&self, test: &dyn Fn(&Node) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any_node(test))
    }

    pub fn stmts(&self) -> Vec<StmtId> {
        match self {
            Node::Stmt(stmt, _) => vec![*stmt],
            Node::MicroKernel(kernel) => {
                kernel.body.iter().map(|assignment| assignment.stmt).collect()
            }
            _ => self.children().iter().flat_map(Node::stmts).collect(),
        }
    }

    pub fn has_threads(&self) -> bool {
        self.any_node(
            &|node| matches!(node, Node::For(for_node) if for_node.thread_level.is_some()),
        )
    }
}
