//! The region's arrays and their reads and writes, with availability queries on them.

use crate::frontend::control::ControlFlow;
use crate::frontend::domains::{Position, ProgramPoint};
use crate::frontend::index::{IndexAnalysis, count_common_loops};
use crate::llvm::Value;
use itertools::Itertools;
use tessera_model::error::Result;
use tessera_model::index::{Cond, IndexExpr};
use tessera_model::isl;
use tessera_model::scop::{Access, Array, ArrayId, Storage, Type};
use typed_index_collections::TiVec;

/// What an access reads or writes.
#[derive(Clone, Copy, PartialEq)]
pub enum AccessedValue {
    Ssa(Value),
    /// The bits of each element that a `memset` writes.
    Bits(u64),
    /// An element that this `memcpy` copies.
    Copied(Value),
}

#[derive(Clone)]
pub struct AccessRecord {
    pub point: ProgramPoint,
    /// A function of the iterators at `point`.
    pub element: Access,
    pub is_write: bool,
    pub value: AccessedValue,
    /// The instruction that the access stands for.
    pub origin: Value,
}

impl AccessRecord {
    pub fn has_value(&self, value: Value) -> bool {
        self.value == AccessedValue::Ssa(value)
    }

    /// Whether the record accesses `value`, and has executed whenever control reaches `point`.
    pub fn is_available(&self, flow: &ControlFlow, value: Value, point: &ProgramPoint) -> bool {
        self.has_value(value)
            && !matches!(self.point.order.position, Position::IncomingEdge(_))
            && self.point.order < point.order
            && flow.is_live(point.last_node)
            && flow.is_dominator(self.point.last_node, point.last_node)
    }

    /// Returns the element of the record's last instance before control reaches `point`.
    pub fn last_element_at(
        &self,
        indices: &mut IndexAnalysis,
        point: &ProgramPoint,
    ) -> Result<Access> {
        let subscripts = self.element.subscripts.iter();
        let index =
            subscripts.map(|s| indices.evaluate_at_scope(s, &self.point.loops, &point.loops));
        Ok(Access { subscripts: index.collect::<Result<_>>()?, ..self.element })
    }
}

#[derive(Default)]
pub struct AccessTable {
    pub arrays: TiVec<ArrayId, Array>,
    pub records: Vec<AccessRecord>,
}

impl AccessTable {
    /// Adds a temporary with an element of type `ty` for each iteration of the outer `depth` loops.
    pub fn add_temporary(&mut self, ty: Type, depth: usize) -> Access {
        self.add_scalar_array(ty, depth, Storage::Temporary)
    }

    /// Adds one element of type `ty` whose last value is used after the region.
    pub fn add_live_out(&mut self, ty: Type) -> Access {
        self.add_scalar_array(ty, 0, Storage::LiveOut(ty))
    }

    fn add_scalar_array(&mut self, ty: Type, depth: usize, storage: Storage) -> Access {
        let name = format!("T{}", self.arrays.len());
        let array = self.arrays.push_and_get_key(Array { name, element_size: ty.bytes(), storage });
        Access { array, subscripts: (0..depth).map(IndexExpr::iterator).collect(), ty }
    }

    pub fn add_write(&mut self, value: Value, point: ProgramPoint, element: Access, origin: Value) {
        let value = AccessedValue::Ssa(value);
        self.records.push(AccessRecord { point, element, is_write: true, value, origin });
    }

    /// Whether nothing writes `element`, a function of the iterators at `end`, between the last
    /// execution of `start` and `end`.
    pub fn is_unclobbered(
        &self,
        indices: &mut IndexAnalysis,
        element: &Access,
        start: &ProgramPoint,
        end: &ProgramPoint,
    ) -> Result<bool> {
        self.is_free_of(indices, element, start, end, |record| record.is_write)
    }

    /// Like [`Self::is_unclobbered`], but reads of `element` count too.
    pub fn is_unaccessed(
        &self,
        indices: &mut IndexAnalysis,
        element: &Access,
        start: &ProgramPoint,
        end: &ProgramPoint,
    ) -> Result<bool> {
        self.is_free_of(indices, element, start, end, |_| true)
    }

    fn is_free_of(
        &self,
        indices: &mut IndexAnalysis,
        element: &Access,
        start: &ProgramPoint,
        end: &ProgramPoint,
        is_conflict: fn(&AccessRecord) -> bool,
    ) -> Result<bool> {
        let list_iterators = |first_dim: usize, point: &ProgramPoint| {
            (0..point.loops.len()).map(|dim| IndexExpr::iterator(first_dim + dim)).collect_vec()
        };
        let start_iteration: Vec<_> = list_iterators(0, start)
            .iter()
            .map(|iterator| indices.evaluate_at_scope(iterator, &start.loops, &end.loops))
            .try_collect()?;
        let is_same_iteration = start.loops == end.loops;
        let array = &self.arrays[element.array];
        for other in
            self.records.iter().filter(|r| r.element.array == element.array && is_conflict(r))
        {
            let order = other.point.order;
            if is_same_iteration && !(start.order < order && order < end.order) {
                continue;
            }
            let accessors =
                array.access_relation(&other.point.domain, &other.element)?.reverse()?;
            // { [iterators of `end`, iterators of `other`] }
            let pairs = array
                .access_relation(&end.domain, element)?
                .apply_range(accessors)?
                .wrap()?
                .flatten()?;
            let instance = (&other.point, &list_iterators(end.loops.len(), &other.point)[..]);
            let is_after = build_precedence((start, &start_iteration), instance);
            let is_before = build_precedence(instance, (end, &list_iterators(0, end)));
            if !isl::intersect_condition(&isl::intersect_condition(&pairs, &is_after)?, &is_before)?
                .is_empty()?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Returns the condition for iteration `x` of point `a` to execute before iteration `y` of `b`.
fn build_precedence(
    (a, x): (&ProgramPoint, &[IndexExpr]),
    (b, y): (&ProgramPoint, &[IndexExpr]),
) -> Cond {
    let distances =
        (0..count_common_loops(&a.loops, &b.loops)).map(|d| y[d].clone() - x[d].clone());
    Cond::lexicographically_positive(distances, a.order < b.order)
}
