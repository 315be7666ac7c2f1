//! The iteration domain of a micro-kernel within its steps × rows × lanes box, in the forms that
//! code generation needs for full and partial tiles.

use super::{Range, TileDim};
use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::isl;
use crate::scop::Access;
use isl_rs::{DimType, Map, Set};
use itertools::Itertools;
use std::collections::HashMap;

#[derive(Clone)]
pub struct TileDomain {
    /// True for exactly the points that are statement instances, given a non-empty tile.
    pub is_instance: Cond,
    /// If true, all rows and lanes are instances in each step from the maximum of
    /// `first_full_steps` to the minimum of `last_full_steps`.
    pub is_full: Cond,
    pub first_full_steps: Vec<IndexExpr>,
    pub last_full_steps: Vec<IndexExpr>,
    /// Inclusive upper bounds on the row and the lane of an instance.
    pub last_row: IndexExpr,
    pub last_lane: IndexExpr,
    /// For each access, the condition under which some instance of the tile accesses the element.
    /// Packed buffers have no entry, because they are padded to whole tiles.
    pub access_conditions: Vec<(Access, Cond)>,
}

/// `offset + coefficients . (step, row, lane) >= 0`
struct Bound {
    offset: IndexExpr,
    coefficients: [i128; 3],
}

impl Bound {
    fn match_condition(cond: &Cond, kernel_dims: [usize; 3]) -> Option<Bound> {
        let Cond::NonNegative(index_expr) = cond else { return None };
        let [step, row, lane] =
            kernel_dims.map(|iterator| index_expr.coefficient(iterator)?.as_constant());
        let offset = index_expr
            .substitute_with(&|iterator| kernel_dims.contains(&iterator).then(IndexExpr::default));
        Some(Bound { offset, coefficients: [step?, row?, lane?] })
    }
}

impl TileDomain {
    /// `instances` is `{ [outer loops, step, row, lane] }`. Returns the domain, the range of the
    /// steps, and the non-empty tiles as `{ [outer loops] }`.
    pub fn from_instances<'a>(
        instances: &Set,
        [rows, lanes]: [TileDim; 2],
        accesses: impl Iterator<Item = &'a Access>,
    ) -> Result<(TileDomain, Range, Set)> {
        let kernel_dims @ [step, ..] = [rows.iterator - 1, rows.iterator, lanes.iterator];
        let invocations =
            instances.copy()?.project_out(DimType::Set, step as u32, 3)?.coalesce()?;
        let steps = instances.copy()?.project_out(DimType::Set, rows.iterator as u32, 2)?;
        let steps =
            Map::from_range(steps)?.move_dims(DimType::In, 0, DimType::Out, 0, step as u32)?;
        let (low, high) = isl::compute_bounds_by_input(steps)?;

        let within = |e: TileDim| Cond::in_range(0, &IndexExpr::iterator(e.iterator), e.count - 1);
        let boxes = invocations.copy()?.add_dims(DimType::Set, 3)?;
        let boxes = isl::intersect_condition(&boxes, &Cond::all([within(rows), within(lanes)]))?;
        let mut conds = isl::set_to_condition(instances, &boxes)?.into_conjuncts();
        // Drop the constraints without a row or lane, which the range of the steps implies.
        conds.retain(|cond| match cond {
            Cond::Zero(index_expr) => {
                index_expr.uses_iterator(rows.iterator)
                    || index_expr.uses_iterator(lanes.iterator)
                    || !index_expr.is_linear()
            }
            _ => Bound::match_condition(cond, kernel_dims)
                .is_none_or(|bound| bound.coefficients[1..] != [0, 0]),
        });

        let mut projections = HashMap::new();
        let mut access_conditions = Vec::new();
        for access in accesses {
            let (used, unused): (Vec<usize>, Vec<_>) =
                kernel_dims.iter().partition(|&&d| access.uses_iterator(d));
            let uses =
                |cond: &Cond, iterators: &[usize]| iterators.iter().any(|&d| cond.uses_iterator(d));
            let (eliminated, kept): (Vec<_>, Vec<_>) =
                conds.iter().partition(|cond| uses(cond, &unused));
            let is_separable = !eliminated.iter().any(|cond| uses(cond, &used));
            if !is_separable && !projections.contains_key(&unused) {
                let projection =
                    isl::set_to_condition(&isl::eliminate_dims(instances, &unused)?, &boxes)?;
                projections.insert(unused.clone(), projection);
            }
            let cond = projections.get(&unused).cloned();
            access_conditions
                .push((access.clone(), cond.unwrap_or(Cond::all(kept.into_iter().cloned()))));
        }
        let mut domain = TileDomain {
            is_instance: Cond::all(conds.clone()),
            is_full: Cond::TRUE,
            first_full_steps: Vec::new(),
            last_full_steps: Vec::new(),
            last_row: (rows.count - 1).into(),
            last_lane: (lanes.count - 1).into(),
            access_conditions,
        };
        for cond in conds {
            domain.add_constraint(Bound::match_condition(&cond, kernel_dims), [rows, lanes]);
        }
        Ok((domain, Range { iterator: step, low, high, step: 1 }, invocations))
    }

    /// Tightens `is_full`, the full steps, `last_row` and `last_lane` by `bound`, a conjunct of
    /// `is_instance`. `None` stands for a conjunct of another form, and makes `is_full` false.
    fn add_constraint(&mut self, bound: Option<Bound>, [rows, lanes]: [TileDim; 2]) {
        let Some(Bound { offset, coefficients: [by_step, by_row, by_lane] }) = bound else {
            self.is_full = Cond::FALSE;
            return;
        };
        let (row_offset, lane_offset) = (by_row * (rows.count - 1), by_lane * (lanes.count - 1));
        let min_value = offset.clone() + row_offset.min(0) + lane_offset.min(0);
        match by_step {
            0 => self.is_full = Cond::all([self.is_full.clone(), Cond::le(0, min_value)]),
            1.. => self.first_full_steps.push((-min_value).ceil_div(by_step)),
            _ => self.last_full_steps.push(min_value.floor_div(-by_step)),
        }
        let ends =
            [(&mut self.last_row, by_row, lane_offset), (&mut self.last_lane, by_lane, row_offset)];
        for (last, coefficient, other) in ends.into_iter().filter(|end| by_step == 0 && end.1 < 0) {
            *last = last.clone().min((offset.clone() + other.max(0)).floor_div(-coefficient));
        }
    }

    /// Returns whether a tile is full either in all of its steps or in none.
    pub fn is_step_invariant(&self) -> bool {
        self.first_full_steps.is_empty() && self.last_full_steps.is_empty()
    }

    pub fn access_condition(&self, access: &Access) -> Option<&Cond> {
        self.access_conditions.iter().find(|pair| pair.0 == *access).map(|pair| &pair.1)
    }

    pub fn map_index_exprs(&self, f: &dyn Fn(&IndexExpr) -> IndexExpr) -> TileDomain {
        let cond = |cond: &Cond| cond.map_index_exprs(&mut |index_expr| f(index_expr));
        let conditions = self
            .access_conditions
            .iter()
            .map(|(access, condition)| (access.map_subscripts(f), cond(condition)));
        TileDomain {
            is_instance: cond(&self.is_instance),
            is_full: cond(&self.is_full),
            first_full_steps: self.first_full_steps.iter().map(f).collect_vec(),
            last_full_steps: self.last_full_steps.iter().map(f).collect_vec(),
            last_row: f(&self.last_row),
            last_lane: f(&self.last_lane),
            access_conditions: conditions.collect(),
        }
    }
}
