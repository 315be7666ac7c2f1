//! Builds small SCoPs for unit tests, without LLVM IR.

use crate::error::Result;
use crate::index::IndexExpr;
use crate::isl;
use crate::scop::{
    Access, Array, ArrayId, Expr, Invariant, Op, Param, RuntimeChecks, Scop, Stmt, StmtId,
};
use crate::scop::{Storage, Type};
use isl_rs::Set;
use typed_index_collections::TiVec;

/// Runs `test` on a SCoP with one positive parameter, `p0`, and no arrays or statements.
pub fn with_scop(test: impl FnOnce(Scop) -> Result<()>) {
    const UNLIMITED: u64 = 1 << 40;
    let outcome = isl::with_budget(&std::cell::Cell::new(UNLIMITED), UNLIMITED, |context| {
        let mut invariants = TiVec::new();
        let size =
            invariants.push_and_get_key((Type::Int(32), Invariant::External(0.into(), "n".into())));
        let scop = Scop {
            invariants,
            params: vec![Param::Invariant(size)].into(),
            arrays: TiVec::new(),
            stmts: TiVec::new(),
            loops: Default::default(),
            reduction_targets: Default::default(),
            runtime_checks: RuntimeChecks::default(),
            context: Set::read_from_str(context, "[p0] -> { : p0 > 0 }")?,
        };
        test(scop)
    });
    outcome.unwrap();
}

/// The `double` element of `array` whose subscripts are the iterators of `dims`.
pub fn build_access<const RANK: usize>(array: ArrayId, dims: [usize; RANK]) -> Access {
    Access { array, subscripts: dims.map(IndexExpr::iterator).into(), ty: Type::Double }
}

/// `op` applied to loads of `operands`, with the type of the first.
pub fn build_op(op: impl Into<Op>, operands: &[&Access]) -> Expr {
    let loads = operands.iter().map(|&access| Expr::Load(access.clone()));
    Expr::Op(operands[0].ty, op.into(), loads.collect())
}

impl Scop {
    /// Adds `double name[p0][p0]`.
    pub fn add_matrix(&mut self, name: &str) -> ArrayId {
        self.add_array(name, 2)
    }

    /// Adds a row-major array of 8-byte elements, with `rank` dimensions of size `p0`.
    pub fn add_array(&mut self, name: &str, rank: usize) -> ArrayId {
        let invariant = Invariant::External(self.invariants.len().into(), name.into());
        let base = self.invariants.push_and_get_key((Type::Pointer, invariant));
        let stride = |d| {
            (d + 1..rank).fold(IndexExpr::from(8), |bytes, _| bytes * IndexExpr::param(0.into()))
        };
        let strides = (0..rank).map(stride).collect();
        let storage = Storage::Memory { base, strides, align: 8, rows: None };
        self.arrays.push_and_get_key(Array { name: name.into(), element_size: 8, storage })
    }

    /// `domain` is `Name[iterators] : constraints`, and `loops` numbers the source loops around it.
    pub fn add_stmt(
        &mut self,
        domain: &str,
        loops: &[usize],
        target: Access,
        value: Expr,
    ) -> Result<StmtId> {
        let domain = self.parse_set(domain)?;
        let stmt =
            Stmt::new(domain.get_tuple_name()?.into(), domain.copy()?, target, value, 0.into())?;
        Ok(self
            .stmts
            .push_and_get_key(Stmt { loops: loops.iter().map(|&id| id.into()).collect(), ..stmt }))
    }

    /// `[p0] -> { text }`, intersected with the context.
    pub fn parse_set(&self, text: &str) -> Result<Set> {
        let set = Set::read_from_str(&self.context.get_ctx(), &format!("[p0] -> {{ {text} }}"))?;
        Ok(set.intersect_params(self.context.copy()?)?)
    }
}
