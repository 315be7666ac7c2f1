//! The model of a static control part (SCoP): arrays, statements and run-time checks. It holds no
//! LLVM value.

mod affine_branches;
mod deps;
mod expr;
mod hints;
mod nan_fast_path;
mod op;
mod print;
mod stmt;

pub use deps::{Dependences, InstanceRelation};
pub use expr::{Access, Expr, Type};
pub use hints::{HINTS, Hints, SourceLoop};
pub use op::{
    BinaryOp, CastOp, ComplexFunction, FastMathFlags, FloatPredicate, Hazard, IntPredicate,
    Intrinsic, Op,
};
pub use stmt::Stmt;

use crate::error::Result;
use crate::index::{Atom, Cond, IndexExpr, Interval, ParamId};
use crate::isl;
use derive_more::{From, Into};
use isl_rs::{DimType, Map, Set};
use std::collections::BTreeMap;
use std::fmt;
use typed_index_collections::{TiSlice, TiVec};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, From, Into)]
pub struct ArrayId(usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, From, Into)]
pub struct StmtId(usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, From, Into)]
pub struct InvariantId(usize);

/// An index into the front end's table of IR values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, From, Into)]
pub struct ValueId(usize);

/// A source loop, or a loop that a rewrite has introduced. The ids in use need not be consecutive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, From, Into)]
pub struct LoopId(usize);

/// The run-time checks bound each parameter's magnitude by this, so that generated loop bounds do
/// not overflow.
pub const PARAM_LIMIT: i128 = 1 << 44;

/// A value that is invariant in the SCoP.
#[derive(Debug, Clone, PartialEq)]
pub enum Invariant {
    /// Defined before the SCoP: the IR value, and a name to print.
    External(ValueId, String),
    /// Loaded from `base + offset` during the run-time checks.
    Loaded { base: InvariantId, offset: IndexExpr },
    /// Computed from other invariants during the run-time checks.
    Computed(Expr),
    /// The rows that a table of row pointers points to. Its value is the address of the table.
    Rows(InvariantId),
    /// A table of these pointers, which is written during the run-time checks.
    Table(Vec<InvariantId>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Param {
    /// The signed value of an integer invariant.
    Invariant(InvariantId),
    /// A non-affine function of other parameters.
    Derived(IndexExpr),
    /// A placeholder without a run-time value. In an offset from [`Invariant::Rows`], its
    /// coefficient is the byte offset into the pointer table.
    RowStride,
}

#[derive(Debug, Clone)]
pub struct Array {
    pub name: String,
    /// The size of one element in bytes.
    pub element_size: i128,
    pub storage: Storage,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Storage {
    /// The program's own memory, with a stride in bytes for each subscript.
    Memory { base: InvariantId, strides: Vec<IndexExpr>, align: u32, rows: Option<RowTableRange> },
    /// Scalars, expanded along the loops around them.
    Temporary,
    /// One element whose final value is used after the SCoP.
    LiveOut(Type),
    /// A packed operand. Its trailing subscripts lie in `0..extents[d]`. The extents are padded to
    /// whole register tiles, so inactive lanes need no mask.
    PackedBuffer {
        extents: Vec<IndexExpr>,
        /// The iterators of the copy instance that writes an element, as functions of the iterators
        /// of the instance that reads it.
        producer_instance: Vec<IndexExpr>,
    },
}

/// The used entries of a table of row pointers, as byte offsets: `first`, `first + step`, ...,
/// `last`.
#[derive(Debug, Clone, PartialEq)]
pub struct RowTableRange {
    pub first: IndexExpr,
    pub last: IndexExpr,
    pub step: i128,
}

/// The bytes `start..end`, relative to `base` or, with `rows`, to each row pointer.
#[derive(Debug, Clone, PartialEq)]
pub struct AddressRange {
    pub base: InvariantId,
    pub start: IndexExpr,
    pub end: IndexExpr,
    pub rows: Option<RowTableRange>,
}

/// The run-time checks under which the model is equivalent to the source.
#[derive(Debug, Clone, Default)]
pub struct RuntimeChecks {
    /// Evaluated in order, because one may be the precondition of a load in a later one.
    pub conditions: Vec<Cond>,
    /// The pairs of address ranges that must not overlap.
    pub disjoint: Vec<(AddressRange, AddressRange)>,
    /// All program memory that the SCoP may access.
    pub address_ranges: Vec<AddressRange>,
}

pub struct Scop {
    pub invariants: TiVec<InvariantId, (Type, Invariant)>,
    pub params: TiVec<ParamId, Param>,
    pub arrays: TiVec<ArrayId, Array>,
    pub stmts: TiVec<StmtId, Stmt>,
    /// The source loops by id. A loop that a rewrite introduces may have no entry.
    pub loops: BTreeMap<LoopId, SourceLoop>,
    /// Maps each temporary that holds partial results of a reduction to the array of the final
    /// result.
    pub reduction_targets: BTreeMap<ArrayId, ArrayId>,
    pub runtime_checks: RuntimeChecks,
    /// `{ : constraints }`: the parameter values that are possible after the run-time checks.
    pub context: Set,
}

impl LoopId {
    /// Returns the id that is `count` greater. It is unused if `self` is [`Scop::unused_loop_id`].
    pub fn offset_by(self, count: usize) -> LoopId {
        LoopId(self.0 + count)
    }
}

impl fmt::Display for LoopId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Invariant {
    /// Returns whether evaluating it may trap unless the preceding run-time checks have passed.
    pub fn may_trap(&self) -> bool {
        match self {
            Invariant::External(..) | Invariant::Rows(_) | Invariant::Table(_) => false,
            Invariant::Loaded { .. } => true,
            Invariant::Computed(expr) => expr.hazard() != Hazard::None,
        }
    }
}

impl Param {
    /// Returns the range of the parameter after the run-time checks have passed.
    pub fn value_range(&self, invariants: &TiVec<InvariantId, (Type, Invariant)>) -> Interval {
        match self {
            Param::Invariant(invariant)
                if let Type::Int(bits @ ..=44) = invariants[*invariant].0 =>
            {
                (-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
            }
            _ => (-PARAM_LIMIT, PARAM_LIMIT),
        }
    }
}

impl Array {
    pub fn is_memory(&self) -> bool {
        matches!(self.storage, Storage::Memory { .. })
    }

    pub fn is_packed_buffer(&self) -> bool {
        matches!(self.storage, Storage::PackedBuffer { .. })
    }

    /// Returns `{ domain[iterators] -> name[subscripts] }`: every element that `access` may read or
    /// write. A non-affine subscript is unconstrained.
    pub fn access_relation(&self, domain: &Set, access: &Access) -> Result<Map> {
        let affine = access.subscripts.iter().filter(|index_expr| index_expr.is_affine()).cloned();
        let mut relation = isl::map_from_exprs(domain, &affine.collect::<Vec<_>>())?;
        for (d, _) in
            (0..).zip(&access.subscripts).filter(|(_, index_expr)| !index_expr.is_affine())
        {
            relation = relation.insert_dims(DimType::Out, d, 1)?;
        }
        let width = access.ty.bytes() / self.element_size;
        if width > 1 {
            let rank = access.subscripts.len();
            let distance = |d| IndexExpr::iterator(rank + d) - IndexExpr::iterator(d);
            let max_distance = |d| if d + 1 == rank { width - 1 } else { 0 };
            let is_covered =
                Cond::all((0..rank).map(|d| Cond::in_range(0, &distance(d), max_distance(d))));
            relation = relation.apply_range(isl::map_from_condition(
                &domain.get_ctx(),
                rank,
                rank,
                &is_covered,
            )?)?;
        }
        Ok(relation.set_tuple_name(DimType::Out, &self.name)?)
    }
}

impl Scop {
    /// Returns `{ Stmt[iterators] -> Array[subscripts] }` for `access` in `stmt`.
    pub fn access_relation(&self, stmt: &Stmt, access: &Access) -> Result<Map> {
        self.arrays[access.array].access_relation(&stmt.domain, access)
    }

    pub fn param_range(&self, param: ParamId) -> Interval {
        self.params[param].value_range(&self.invariants)
    }

    /// Returns `stmt`, its parent, and so on up to a statement without a parent.
    pub fn ancestor_stmts(&self, stmt: StmtId) -> impl Iterator<Item = StmtId> {
        std::iter::successors(Some(stmt), |&subset| self.stmts[subset].parent)
    }

    pub fn source_stmt(&self, stmt: StmtId) -> StmtId {
        self.ancestor_stmts(stmt).last().unwrap_or(stmt)
    }

    /// Adds a statement for the instances of `parent` that satisfy `cond` (index-set splitting).
    /// Returns `None` if there are none.
    pub fn split_domain(&mut self, parent: StmtId, cond: &Cond) -> Result<Option<StmtId>> {
        let mut subset = self.stmts[parent].try_clone()?;
        if !cond.is_true() {
            subset.name =
                format!("{}_{}", self.stmts[self.source_stmt(parent)].name, self.stmts.len());
            subset.domain =
                isl::intersect_condition(&subset.domain, cond)?.set_tuple_name(&subset.name)?;
        }
        subset.parent = Some(parent);
        Ok((!subset.domain.is_empty()?).then(|| self.stmts.push_and_get_key(subset)))
    }

    /// Adds a temporary array with element type `ty`, and returns its access at `subscripts`.
    pub fn add_temporary(&mut self, ty: Type, subscripts: Vec<IndexExpr>) -> Access {
        let name = format!("T{}", self.arrays.len());
        let array = Array { name, element_size: ty.bytes(), storage: Storage::Temporary };
        Access { array: self.arrays.push_and_get_key(array), subscripts, ty }
    }

    /// Returns `index_expr`, a function of the parameters, if it is constant, or else a new
    /// parameter with its value.
    pub fn add_derived_param(&mut self, index_expr: IndexExpr) -> IndexExpr {
        if index_expr.as_constant().is_some() {
            return index_expr;
        }
        IndexExpr::param(self.params.push_and_get_key(Param::Derived(index_expr)))
    }

    pub fn source_loop(&self, loop_id: LoopId) -> SourceLoop {
        self.loops.get(&loop_id).cloned().unwrap_or_default()
    }

    /// Returns the hints of the source loop of `iterator` in `stmt`.
    pub fn loop_hints(&self, stmt: StmtId, iterator: usize) -> Hints {
        self.source_loop(self.stmts[stmt].loops[iterator]).hints
    }

    /// Returns a loop id that is greater than every id in use.
    pub fn unused_loop_id(&self) -> LoopId {
        self.stmts
            .iter()
            .flat_map(|stmt| &stmt.loops)
            .chain(self.loops.keys())
            .max()
            .map_or(LoopId(0), |last| last.offset_by(1))
    }

    /// Returns the stride of `access` along `iterator` in bytes. Returns `None` if it is not
    /// constant, or depends on a buffer layout that is not yet chosen.
    pub fn byte_stride(&self, access: &Access, iterator: usize) -> Option<i128> {
        let array = &self.arrays[access.array];
        if let Storage::Memory { strides, .. } = &array.storage {
            return byte_offset(&access.subscripts, strides).coefficient(iterator)?.as_constant();
        }
        let (last, outer) = access.subscripts.split_last()?;
        let step = last.coefficient(iterator)?.as_constant()?;
        outer
            .iter()
            .all(|subscript| !subscript.uses_iterator(iterator))
            .then_some(step * array.element_size)
    }

    pub fn try_clone(&self) -> Result<Scop> {
        Ok(Scop {
            invariants: self.invariants.clone(),
            params: self.params.clone(),
            arrays: self.arrays.clone(),
            stmts: self.stmts.iter().map(Stmt::try_clone).collect::<Result<_>>()?,
            loops: self.loops.clone(),
            reduction_targets: self.reduction_targets.clone(),
            runtime_checks: self.runtime_checks.clone(),
            context: self.context.copy()?,
        })
    }
}

/// Splits `offset`, relative to an [`Invariant::Rows`], into byte offsets in the table and in the
/// row.
pub fn split_row_offset(
    offset: &IndexExpr,
    params: &TiSlice<ParamId, Param>,
) -> (IndexExpr, IndexExpr) {
    let with_stride = |stride: i128| {
        offset.rewrite_atoms(&mut |atom| {
            matches!(atom, Atom::Param(n) if params[*n] == Param::RowStride).then(|| stride.into())
        })
    };
    (with_stride(1) - with_stride(0), with_stride(0))
}

/// Returns the length of the common prefix of `a` and `b`, two lists of loop ids.
pub fn common_depth(a: &[LoopId], b: &[LoopId]) -> usize {
    a.iter().zip(b).take_while(|(x, y)| x == y).count()
}

/// Returns the byte offset of the element at `subscripts`, given `strides` in bytes.
pub fn byte_offset(subscripts: &[IndexExpr], strides: &[IndexExpr]) -> IndexExpr {
    subscripts
        .iter()
        .zip(strides)
        .map(|(subscript, stride)| subscript.clone() * stride.clone())
        .sum()
}
