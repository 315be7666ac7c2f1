//! The SCoP's invariant inputs and parameters, and the IR values behind them.

use super::diagnostics::describe_array;
use crate::llvm::{Function, Value};
use itertools::Itertools;
use tessera_model::index::{Atom, Cond, IndexExpr, Interval, ParamId};
use tessera_model::scop::{Expr, Invariant, InvariantId, Param, Type, ValueId};
use typed_index_collections::TiVec;

/// A comparison of a size with a constant up to this magnitude is taken to guard a loop.
const MAX_GUARD_CONSTANT: i128 = 8;

#[derive(Default)]
pub struct SymbolTable {
    pub inputs: TiVec<InvariantId, (Type, Invariant)>,
    pub params: TiVec<ParamId, Param>,
    /// The IR values that `Invariant::External` and statement origins refer to.
    pub values: TiVec<ValueId, Value>,
}

/// Returns the index of `item` in `list`, after appending it if it is new.
pub fn find_or_push<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl SymbolTable {
    pub fn intern_param(&mut self, param: Param) -> IndexExpr {
        IndexExpr::param(find_or_push(&mut self.params.raw, param).into())
    }

    pub fn intern_input(&mut self, ty: Type, input: Invariant) -> InvariantId {
        find_or_push(&mut self.inputs.raw, (ty, input)).into()
    }

    pub fn intern_value(&mut self, value: Value) -> ValueId {
        find_or_push(&mut self.values.raw, value).into()
    }

    /// Returns the range of each parameter that follows from its type.
    pub fn param_ranges(&self) -> TiVec<ParamId, Interval> {
        self.params.iter().map(|param| param.value_range(&self.inputs)).collect()
    }

    /// Returns the IR value of `input`, if it is defined before the region.
    pub fn outside_value(&self, input: InvariantId) -> Option<Value> {
        match self.inputs[input].1 {
            Invariant::External(id, _) => Some(self.values[id]),
            _ => None,
        }
    }

    /// Whether `base` stands for the rows that a table of pointers leads to.
    pub fn is_row_base(&self, base: InvariantId) -> bool {
        matches!(self.inputs[base].1, Invariant::Rows(_))
    }

    /// Returns the swapped buffers that are the rows of `base`, if it is such an array.
    pub fn swapped_buffers(&self, base: InvariantId) -> Option<&[InvariantId]> {
        let Invariant::Rows(table) = self.inputs[base].1 else { return None };
        if let Invariant::Table(pointers) = &self.inputs[table].1 { Some(pointers) } else { None }
    }

    /// Whether `expr` uses the symbolic stride between rows, which has no run-time value.
    pub fn has_row_stride(&self, expr: &IndexExpr) -> bool {
        expr.any_atom(
            &mut |atom| matches!(atom, Atom::Param(n) if self.params[*n] == Param::RowStride),
        )
    }

    /// Makes `expr` quasi-affine by replacing each product of parameters with a derived parameter.
    /// Returns `None` if a product has an iterator as a factor.
    pub fn make_affine(&mut self, expr: &IndexExpr) -> Option<IndexExpr> {
        let mut sum = IndexExpr::default();
        for (monomial, coefficient) in expr.terms() {
            let product = IndexExpr::from_term(monomial.clone(), 1);
            let factor = match monomial.len() {
                0 | 1 => product,
                _ if product.is_invariant() && !self.has_row_stride(&product) => {
                    self.intern_param(Param::Derived(product))
                }
                _ => return None,
            };
            sum = sum + factor * coefficient;
        }
        Some(sum)
    }

    /// Applies [`Self::make_affine`] to each comparison in `cond`.
    pub fn make_cond_affine(&mut self, cond: &Cond) -> Option<Cond> {
        let is_affine = cond.index_exprs().into_iter().all(|expr| self.make_affine(expr).is_some());
        is_affine
            .then(|| cond.map_index_exprs(&mut |expr| self.make_affine(expr).unwrap_or_default()))
    }

    /// Returns a number with the sign that `expr` has for large parameters, if it is a constant or
    /// a sum of sizes of one sign and a small constant.
    pub fn asymptotic_sign(&self, expr: &IndexExpr) -> Option<i128> {
        let signs = expr.terms().filter(|term| !term.0.is_empty()).map(|term| term.1.signum());
        let sign = signs.into_iter().all_equal_value().ok();
        let is_boolean = |param: ParamId| self.params[param].value_range(&self.inputs).1 == 0;
        let has_flag = expr.any_atom(&mut |atom| matches!(atom, Atom::Param(n) if is_boolean(*n)));
        let is_size_test =
            expr.is_invariant() && !has_flag && expr.constant_term().abs() <= MAX_GUARD_CONSTANT;
        expr.as_constant().or(sign.filter(|_| is_size_test))
    }

    /// Returns a noun phrase for the array at `base`, for a remark about `function`.
    pub fn describe_base(&self, base: InvariantId, function: Function) -> String {
        let source = match &self.inputs[base].1 {
            Invariant::External(id, _) => return describe_array(self.values[*id], function),
            Invariant::Loaded { base, .. } | Invariant::Rows(base) => Some(*base),
            Invariant::Table(pointers) => pointers.first().copied(),
            Invariant::Computed(expr) => expr.nodes().into_iter().find_map(|node| match node {
                Expr::Invariant(Type::Pointer, input) => Some(*input),
                _ => None,
            }),
        };
        source.map_or("an unnamed array".into(), |source| self.describe_base(source, function))
    }
}
