//! Loads and stores of accesses that have unit stride along the rows of a register tile. A square
//! of elements is transposed in registers.

use super::KernelGenerator;
use super::registers::LaneGroup;
use crate::llvm::Value;
use tessera_model::scop::Access;

impl KernelGenerator<'_, '_> {
    /// Returns whether the rows and the lanes of `vector` form a square in which `access` has a
    /// stride of ±1 along the rows.
    pub(super) fn is_transposable(&self, access: &Access, vector: LaneGroup) -> bool {
        let kernel = self.kernel;
        kernel.rows.count == vector.lanes.into()
            && vector.lanes.is_power_of_two()
            && access.uses_iterator(kernel.lanes.iterator)
            && !self.is_contiguous(access, vector)
            && self
                .ir
                .compute_element_stride(access, kernel.rows.iterator)
                .is_some_and(|slope| slope.abs() == 1)
    }

    /// Returns whether a partial tile can load squares of `access`, with a mask for each column.
    pub(super) fn has_masked_transpose(&self, access: &Access) -> bool {
        let kernel = self.kernel;
        let whole = LaneGroup { row: 0, first: 0, lanes: kernel.width as u32 };
        self.has_native_masks(access)
            && kernel.read_only_accesses.contains(access)
            && kernel.lanes.count % kernel.width == 0
            && self.is_transposable(access, whole)
    }

    /// Returns the lowest address in each column of the square, and whether addresses descend along
    /// the rows.
    fn locate_columns(&mut self, access: &Access, vector: LaneGroup) -> (Vec<Value>, bool) {
        let kernel = self.kernel;
        let is_descending =
            self.ir.compute_element_stride(access, kernel.rows.iterator) == Some(-1);
        let lowest =
            LaneGroup { row: if is_descending { kernel.rows.count - 1 } else { 0 }, ..vector };
        (
            (0..vector.lanes).map(|lane| self.emit_lane_address(access, lowest, lane)).collect(),
            is_descending,
        )
    }

    /// Returns the vector of `access` for each row. `masks` has an entry for each column, with a
    /// bit for each row.
    pub(super) fn load_transposed(
        &mut self,
        access: &Access,
        vector: LaneGroup,
        masks: Vec<Option<Value>>,
    ) -> Vec<Value> {
        let ty = self.ir.builder.convert_type(access.ty).to_vector(Some(vector.lanes));
        let (starts, is_descending) = self.locate_columns(access, vector);
        let load = |(at, mask): (Value, Option<Value>)| {
            let mask = mask.map(|mask| self.ir.builder.build_splat(mask, Some(vector.lanes)));
            let reversed =
                |mask| self.ir.builder.build_shuffle(mask, mask, (0..vector.lanes).rev());
            let mask = if is_descending { mask.map(reversed) } else { mask };
            let at = self.redirect_inactive_access(access, at, mask);
            self.ir.emit_access(access, |b, align| b.build_load(ty, at, align, mask))
        };
        let columns = starts.into_iter().zip(masks).map(load).collect();
        let mut rows = self.transpose_vectors(columns);
        if is_descending {
            rows.reverse();
        }
        rows
    }

    pub(super) fn store_transposed(
        &mut self,
        access: &Access,
        vector: LaneGroup,
        mut rows: Vec<Value>,
    ) {
        let (starts, is_descending) = self.locate_columns(access, vector);
        if is_descending {
            rows.reverse();
        }
        for (at, value) in starts.into_iter().zip(self.transpose_vectors(rows)) {
            self.ir.emit_access(access, |b, align| b.build_store(value, at, align, None));
        }
    }

    fn transpose_vectors(&self, square: Vec<Value>) -> Vec<Value> {
        let size = square.len() as u32;
        (0..size.ilog2()).map(|n| 1 << n).fold(square, |square, bit| {
            // Exchanges `bit` between the vector index and the lane index.
            let swapped = (0..size).map(|n| {
                let indices = (0..size)
                    .map(|lane| (lane & !bit | n & bit) + if lane & bit == 0 { 0 } else { size });
                self.ir.builder.build_shuffle(
                    square[(n & !bit) as usize],
                    square[(n | bit) as usize],
                    indices,
                )
            });
            swapped.collect()
        })
    }
}
