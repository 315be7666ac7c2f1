//! Tracks the contents of the vector registers while one version of a micro-kernel is emitted. An
//! element is loaded once in each step, a stored value is forwarded to its readers, and stores are
//! deferred to the end of the step.

use super::KernelGenerator;
use crate::codegen::ir::Mask;
use crate::llvm::Value;
use itertools::Itertools;
use std::collections::HashMap;
use tessera_model::ast::MicroKernel;
use tessera_model::index::{Cond, IndexExpr};
use tessera_model::scop::{Access, BinaryOp, FloatPredicate, Type};

/// The lanes `first..first + lanes` of `row`, which share one vector.
#[derive(Clone, Copy, PartialEq)]
pub struct LaneGroup {
    pub row: i128,
    pub first: i128,
    pub lanes: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum RegisterState {
    /// Equal to memory, which the micro-kernel does not write.
    Constant,
    Clean,
    Dirty,
    /// Loaded before the first step and stored after the last.
    Promoted,
    /// A temporary that is live within one point, and so is never stored.
    Local,
}

#[derive(Clone)]
struct Register {
    /// The access in terms of the row and lane iterators.
    access: Access,
    vector: LaneGroup,
    /// `access` with the position of `vector` substituted.
    element: Access,
    /// The condition for a lane to be active, in a masked version.
    valid: Option<Cond>,
    value: Value,
    state: RegisterState,
}

#[derive(Clone)]
pub struct Registers<'a> {
    pub kernel: &'a MicroKernel,
    is_masked: bool,
    entries: Vec<Register>,
    masks: HashMap<(Cond, u32), Value>,
}

impl LaneGroup {
    /// Substitutes this group's row in `index`, and makes the lane iterator count from its first
    /// lane.
    pub fn substitute_position(self, kernel: &MicroKernel, index: &IndexExpr) -> IndexExpr {
        index.substitute_with(&|iterator| match iterator {
            row if row == kernel.rows.iterator => Some(self.row.into()),
            lane if lane == kernel.lanes.iterator => Some(IndexExpr::iterator(lane) + self.first),
            _ => None,
        })
    }

    /// Substitutes `lane` of this group in `index`, and makes the lane iterator count the rows.
    fn substitute_transposed(
        self,
        kernel: &MicroKernel,
        lane: u32,
        index: &IndexExpr,
    ) -> IndexExpr {
        let lanes = kernel.lanes.iterator;
        index
            .substitute_iterator(lanes, &(self.first + i128::from(lane)).into())
            .substitute_iterator(kernel.rows.iterator, &IndexExpr::iterator(lanes))
    }

    pub fn locate_element(self, kernel: &MicroKernel, access: &Access) -> Access {
        access.map_subscripts(&|index| self.substitute_position(kernel, index))
    }
}

impl<'a> Registers<'a> {
    pub fn new(kernel: &'a MicroKernel, is_masked: bool) -> Self {
        Registers { kernel, is_masked, entries: Vec::new(), masks: HashMap::new() }
    }

    /// Returns a copy in which the promoted accesses have `values`.
    pub fn with_promoted_values(&self, values: Vec<Value>) -> Self {
        let mut registers = self.clone();
        registers.entries.iter_mut().zip(values).for_each(|(entry, value)| entry.value = value);
        registers
    }

    fn list_promoted_values(&self) -> Vec<Value> {
        self.entries
            .iter()
            .filter(|e| e.state == RegisterState::Promoted)
            .map(|e| e.value)
            .collect()
    }

    fn find_valid_lanes(&self, access: &Access, vector: LaneGroup) -> Option<Cond> {
        let touched = self.kernel.domain.access_condition(access).filter(|_| self.is_masked)?;
        Some(touched.map_index_exprs(&mut |index| vector.substitute_position(self.kernel, index)))
    }

    fn make_register(
        &self,
        access: &Access,
        vector: LaneGroup,
        value: Value,
        state: RegisterState,
    ) -> Register {
        let (element, valid) =
            (vector.locate_element(self.kernel, access), self.find_valid_lanes(access, vector));
        Register { access: access.clone(), vector, element, valid, value, state }
    }

    fn find_register(&self, access: &Access, vector: LaneGroup) -> Option<usize> {
        let element = vector.locate_element(self.kernel, access);
        self.entries.iter().position(|entry| {
            let is_valid = || {
                matches!(entry.state, RegisterState::Promoted | RegisterState::Local)
                    || entry.valid == self.find_valid_lanes(access, vector)
            };
            entry.element == element && entry.vector.lanes == vector.lanes && is_valid()
        })
    }

    /// Returns whether `entry` and `element` may share bytes. `unit` is the array's element size.
    fn may_overlap(&self, entry: &Register, element: &Access, unit: i128) -> bool {
        if entry.element.array != element.array
            || !matches!(entry.state, RegisterState::Clean | RegisterState::Dirty)
        {
            return false;
        }
        let lane = self.kernel.lanes.iterator;
        let distances =
            entry.element.subscripts.iter().zip(&element.subscripts).enumerate().filter_map(
                |(d, (a, b))| {
                    let widest = entry.element.ty.bytes().max(element.ty.bytes());
                    let reach = if d + 1 == element.subscripts.len() { widest / unit } else { 1 };
                    Some((
                        (a.clone() - b.clone()).as_constant()?,
                        a.coefficient(lane)?.as_constant()?,
                        reach,
                    ))
                },
            );
        let distances = distances.collect_vec();
        (1 - self.kernel.width..self.kernel.width).any(|lanes| {
            distances.iter().all(|(gap, slope, reach)| (gap + slope * lanes).abs() < *reach)
        })
    }

    /// Returns whether at least half of the rows of `access` in the lanes of `vector` are in
    /// registers, or an earlier row writes them.
    fn is_forwarded(&self, access: &Access, vector: LaneGroup) -> bool {
        let at = |access, row| LaneGroup { row, ..vector }.locate_element(self.kernel, access);
        let rows = 0..self.kernel.rows.count;
        let known = rows
            .clone()
            .filter(|&row| self.find_register(access, LaneGroup { row, ..vector }).is_some());
        let mut earlier = self.kernel.body.iter().cartesian_product(rows.skip(1));
        2 * known.count() as i128 >= self.kernel.rows.count
            || earlier.any(|(assignment, row)| at(&assignment.write, 0) == at(access, row))
    }
}

impl KernelGenerator<'_, '_> {
    pub(super) fn is_local(&self, access: &Access) -> bool {
        self.ir
            .input
            .scheduled
            .layouts
            .get(&access.array)
            .is_some_and(|layout| layout.is_in_registers)
    }

    pub(super) fn bind_lanes(&mut self, vector: LaneGroup) {
        let kernel = self.kernel;
        let numbers =
            (0..vector.lanes).map(|lane| self.ir.builder.const_int(64, lane.into())).collect_vec();
        self.ir.iterators.insert(
            kernel.lanes.iterator,
            (self.ir.builder.const_vector(&numbers), (0, kernel.lanes.count)),
        );
    }

    /// Returns the mask for `cond` in `vector`: `None` if all lanes are active, and a scalar if
    /// `cond` is uniform.
    fn emit_mask(
        &mut self,
        registers: &mut Registers,
        cond: Option<Cond>,
        vector: LaneGroup,
    ) -> Option<Value> {
        self.bind_lanes(vector);
        let tests = cond?.into_conjuncts().into_iter().map(|part| {
            *registers
                .masks
                .entry((part.clone(), vector.lanes))
                .or_insert_with(|| self.ir.emit_condition(&part))
        });
        tests
            .collect_vec()
            .into_iter()
            .reduce(|a, b| self.ir.builder.build_binary(BinaryOp::And, a, b))
    }

    /// The conditions for the lanes of `vector` to be instances. A full version has none.
    pub(super) fn list_instance_masks(
        &mut self,
        registers: &mut Registers,
        vector: LaneGroup,
    ) -> Vec<Mask> {
        let kernel = self.kernel;
        let bounds = kernel.domain.is_instance.clone().into_conjuncts();
        let bounds = if registers.is_masked { bounds } else { Vec::new() };
        let masks = bounds.into_iter().filter_map(|bound| {
            let iterators = [kernel.rows.iterator, kernel.lanes.iterator].into_iter();
            let iterators =
                Some(iterators.filter(|&iterator| bound.uses_iterator(iterator)).collect());
            let placed =
                bound.map_index_exprs(&mut |index| vector.substitute_position(kernel, index));
            Some(Mask { value: self.emit_mask(registers, Some(placed), vector)?, iterators })
        });
        masks.collect()
    }

    /// Returns whether an active lane of a promoted value is NaN.
    pub(super) fn has_promoted_nan(&mut self, mut registers: Registers) -> Value {
        let mut has_nan = self.ir.builder.const_int(1, 0);
        for entry in
            registers.entries.clone().into_iter().filter(|e| e.state == RegisterState::Promoted)
        {
            let (ty, sides) = (entry.access.ty, [entry.value, entry.value.llvm_type().zero()]);
            let mut lanes = self.ir.emit_quiet_comparison(FloatPredicate::Uno, ty, sides);
            if let Some(mask) = self.emit_mask(&mut registers, entry.valid, entry.vector) {
                lanes = self.ir.builder.build_binary(BinaryOp::And, lanes, mask);
            }
            let any_lane = self.ir.builder.call_intrinsic(
                "vector.reduce.or",
                self.ir.builder.convert_type(Type::BOOL),
                &[lanes],
            );
            has_nan = self.ir.builder.build_binary(BinaryOp::Or, has_nan, any_lane);
        }
        has_nan
    }

    fn load_register(
        &mut self,
        registers: &mut Registers,
        access: &Access,
        vector: LaneGroup,
        state: RegisterState,
    ) -> Value {
        let kernel = self.kernel;
        let valid = registers.find_valid_lanes(access, vector);
        let value = match valid.clone().filter(|_| kernel.is_safe_in_first_row(access)) {
            Some(valid) => {
                // An inactive row repeats the load of the first row, so that no step needs a test.
                let row = IndexExpr::select(valid, vector.row.into(), 0.into());
                let access = access
                    .map_subscripts(&|index| index.substitute_iterator(kernel.rows.iterator, &row));
                self.load_vector(&access, vector, None)
            }
            None => {
                let mask = self.emit_mask(registers, valid, vector);
                self.load_vector(access, vector, mask)
            }
        };
        registers.entries.push(registers.make_register(access, vector, value, state));
        value
    }

    fn store_register(&mut self, registers: &mut Registers, entry: &Register) {
        let mask = self.emit_mask(registers, entry.valid.clone(), entry.vector);
        self.store_vector(&entry.access, entry.vector, entry.value, mask);
    }

    /// Loads the promoted accesses and returns their values. It also hoists the step-invariant
    /// reads of arrays that the micro-kernel writes, which LLVM could not do.
    pub(super) fn load_promoted(
        &mut self,
        registers: &mut Registers,
        vectors: &[LaneGroup],
    ) -> Vec<Value> {
        let kernel = self.kernel;
        let is_fixed = |read: &&Access| {
            !read.uses_iterator(kernel.steps.iterator)
                && kernel.body.iter().any(|assignment| assignment.write.array == read.array)
        };
        let promoted =
            kernel.promoted_accesses.iter().map(|access| (access, RegisterState::Promoted));
        let fixed = kernel
            .read_only_accesses
            .iter()
            .filter(is_fixed)
            .map(|access| (access, RegisterState::Constant));
        for ((access, state), &vector) in promoted.chain(fixed).cartesian_product(vectors) {
            if !self.is_local(access) && registers.find_register(access, vector).is_none() {
                self.load_register(registers, access, vector, state);
            }
        }
        registers.list_promoted_values()
    }

    pub(super) fn store_promoted(&mut self, mut registers: Registers) {
        for entry in
            registers.entries.clone().into_iter().filter(|e| e.state == RegisterState::Promoted)
        {
            self.store_register(&mut registers, &entry);
        }
    }

    /// Stores each dirty register that may overlap `element`.
    fn flush_overlapping(&mut self, registers: &mut Registers, element: &Access) {
        let unit = self.ir.input.scheduled.scop.arrays[element.array].element_size;
        for n in 0..registers.entries.len() {
            let entry = &registers.entries[n];
            if entry.state == RegisterState::Dirty && registers.may_overlap(entry, element, unit) {
                self.store_register(registers, &entry.clone());
                registers.entries[n].state = RegisterState::Clean;
            }
        }
    }

    pub(super) fn read_vector(
        &mut self,
        registers: &mut Registers,
        access: &Access,
        vector: LaneGroup,
    ) -> Value {
        let kernel = self.kernel;
        if let Some(n) = registers.find_register(access, vector) {
            return registers.entries[n].value;
        }
        let state = if kernel.read_only_accesses.contains(access) {
            RegisterState::Constant
        } else {
            RegisterState::Clean
        };
        let is_transposed = (!registers.is_masked || self.has_masked_transpose(access))
            && self.is_transposable(access, vector)
            && !registers.is_forwarded(access, vector);
        let rows = if is_transposed { 0..kernel.rows.count } else { vector.row..vector.row + 1 };
        let column = rows.map(|row| LaneGroup { row, ..vector }).collect_vec();
        for vector in column.iter().filter(|_| state == RegisterState::Clean) {
            self.flush_overlapping(registers, &vector.locate_element(kernel, access));
        }
        if !is_transposed {
            self.prefetch_later_step(access, vector);
            return self.load_register(registers, access, vector, state);
        }
        let masks = (0..vector.lanes).map(|lane| {
            let valid = kernel.domain.access_condition(access).filter(|_| registers.is_masked);
            let valid = valid.map(|cond| {
                cond.map_index_exprs(&mut |index| vector.substitute_transposed(kernel, lane, index))
            });
            self.emit_mask(registers, valid, vector)
        });
        let masks = masks.collect();
        let square = self.load_transposed(access, vector, masks);
        for (vector, &value) in column.into_iter().zip(&square) {
            if registers.find_register(access, vector).is_none() {
                registers.entries.push(registers.make_register(access, vector, value, state));
            }
        }
        square[vector.row as usize]
    }

    pub(super) fn write_vector(
        &mut self,
        registers: &mut Registers,
        target: &Access,
        vector: LaneGroup,
        mut value: Value,
    ) {
        let kernel = self.kernel;
        let known = registers.find_register(target, vector);
        let promoted = known.filter(|&n| registers.entries[n].state == RegisterState::Promoted);
        // An element that successive rows update is stored once, under a mask that covers all of
        // them.
        let is_shared = !target.uses_iterator(kernel.rows.iterator) && !self.is_local(target);
        let deferred = promoted.or(known.filter(|_| is_shared));
        if let Some(n) = deferred.filter(|_| registers.is_masked) {
            // Only the lanes that the deferred store includes must keep their old value here.
            let at_end = kernel
                .domain
                .access_condition(target)
                .cloned()
                .unwrap_or(Cond::TRUE)
                .into_conjuncts();
            let now = kernel.domain.is_instance.clone().into_conjuncts().into_iter();
            let now = Cond::all(now.filter(|cond| !at_end.contains(cond)));
            let now = now.map_index_exprs(&mut |index| vector.substitute_position(kernel, index));
            if let Some(mask) = self.emit_mask(registers, Some(now), vector) {
                value = self.ir.builder.build_select(mask, value, registers.entries[n].value);
            }
        }
        if let Some(n) = promoted {
            registers.entries[n].value = value;
            return;
        }
        known.map(|n| registers.entries.remove(n));
        if self.is_local(target) {
            return registers.entries.push(registers.make_register(
                target,
                vector,
                value,
                RegisterState::Local,
            ));
        }
        let mut entry = registers.make_register(target, vector, value, RegisterState::Dirty);
        self.flush_overlapping(registers, &entry.element);
        let unit = self.ir.input.scheduled.scop.arrays[target.array].element_size;
        let before = std::mem::take(&mut registers.entries).into_iter();
        registers.entries =
            before.filter(|old| !registers.may_overlap(old, &entry.element, unit)).collect();
        if registers.is_masked && deferred.is_none() {
            let is_instance = kernel
                .domain
                .is_instance
                .map_index_exprs(&mut |index| vector.substitute_position(kernel, index));
            entry.valid = entry.valid.map(|_| is_instance);
            self.store_register(registers, &entry);
        } else {
            registers.entries.push(entry);
        }
    }

    /// Stores the dirty registers, and returns the values of the promoted accesses.
    pub(super) fn end_step(&mut self, mut registers: Registers) -> Vec<Value> {
        let kernel = self.kernel;
        let is_dirty = |entry: &mut Register| entry.state == RegisterState::Dirty;
        let mut dirty = registers.entries.extract_if(.., is_dirty).collect_vec();
        while let Some(Register { access, vector, .. }) = dirty.first().cloned() {
            let column =
                dirty.extract_if(.., |e| e.access == access && e.vector.first == vector.first);
            let column = column.sorted_by_key(|entry| entry.vector.row).collect_vec();
            let is_unconditional =
                kernel.body.iter().all(|assignment| !assignment.elide_silent_store);
            if column.len() as i128 == kernel.rows.count
                && is_unconditional
                && self.is_transposable(&access, vector)
            {
                self.store_transposed(&access, vector, column.iter().map(|e| e.value).collect());
            } else {
                column.iter().for_each(|entry| self.store_register(&mut registers, entry));
            }
        }
        registers.list_promoted_values()
    }
}
