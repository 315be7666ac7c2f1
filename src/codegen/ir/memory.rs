//! The addresses of array elements, and the storage of temporaries and packed buffers.

use super::{CapturedValue, IrGenerator};
use crate::llvm::{Builder, Value};
use tessera_model::index::IndexExpr;
use tessera_model::schedule::{BufferLayout, ScheduledScop};
use tessera_model::scop::{Access, ArrayId, Storage, Type, byte_offset, split_row_offset};

/// The alignment of each pooled buffer.
pub const CACHE_LINE_BYTES: i128 = 64;
/// A buffer that only one thread uses is on its stack if it has at most this size.
const MAX_STACK_BYTES: i128 = 64;

/// The alias scope of the tables of row pointers.
const TABLES: &str = "tables";

/// Returns the size of `layout` if the buffer is on the stack of the outlined function.
fn find_stack_bytes(scheduled: &ScheduledScop, layout: &BufferLayout) -> Option<i128> {
    let is_unshared = layout.is_thread_private || scheduled.work_estimate.is_none();
    layout.bytes.as_constant().filter(|&bytes| bytes <= MAX_STACK_BYTES && is_unshared)
}

pub fn compute_padded_bytes(layout: &BufferLayout) -> IndexExpr {
    IndexExpr::select(
        layout.is_needed.clone(),
        layout.bytes.ceil_div(CACHE_LINE_BYTES) * CACHE_LINE_BYTES,
        0.into(),
    )
}

/// The buffers whose memory comes from the scratch pool.
pub fn list_pooled_buffers(
    scheduled: &ScheduledScop,
) -> impl Iterator<Item = (ArrayId, &BufferLayout)> {
    let on_heap = scheduled
        .layouts
        .iter()
        .filter(|(_, layout)| find_stack_bytes(scheduled, layout).is_none());
    on_heap.map(|(array, layout)| (*array, layout))
}

impl IrGenerator<'_> {
    pub fn allocate_stack_buffers(&mut self) {
        for (&array, layout) in &self.input.scheduled.layouts {
            if let Some(bytes) = find_stack_bytes(self.input.scheduled, layout) {
                self.invariants
                    .insert(CapturedValue::Storage(array), self.builder.stack_slot(bytes as u64));
            }
        }
    }

    /// Returns the byte offset of `access` from the base address of its array.
    pub fn compute_byte_offset(&self, access: &Access) -> IndexExpr {
        match (
            &self.input.scheduled.scop.arrays[access.array].storage,
            self.input.scheduled.layouts.get(&access.array),
        ) {
            (Storage::Memory { strides, .. }, _) => byte_offset(&access.subscripts, strides),
            (_, Some(layout)) => byte_offset(&access.subscripts, &layout.strides),
            (_, None) => 0.into(),
        }
    }

    /// Returns the address of `access`, or a vector of addresses if a subscript uses an iterator
    /// that is bound to a vector.
    pub fn emit_address(&mut self, access: &Access) -> Value {
        let offset = self.compute_byte_offset(access);
        let Storage::Memory { base, rows, .. } =
            &self.input.scheduled.scop.arrays[access.array].storage
        else {
            let start = self.get_invariant(CapturedValue::Storage(access.array));
            return self.emit_byte_gep(start, &offset);
        };
        let base = self.get_invariant(CapturedValue::Invariant(*base));
        let Some(rows) = rows else { return self.emit_byte_gep(base, &offset) };
        // The table index is clamped, because an inactive row of a micro-kernel must not read past
        // the table.
        let (entry, within) = split_row_offset(&offset, &self.input.scheduled.scop.params);
        let entry = self.emit_byte_gep(base, &entry.min(rows.last.clone()).max(rows.first.clone()));
        let lanes = entry.llvm_type().lane_count();
        let all_lanes =
            lanes.map(|_| self.builder.build_splat(self.builder.const_int(1, 1), lanes));
        let row = self.builder.build_load(
            self.builder.convert_type(Type::Pointer).to_vector(lanes),
            entry,
            1,
            all_lanes,
        );
        self.set_alias_scope(row, TABLES);
        self.emit_byte_gep(row, &within)
    }

    fn set_alias_scope(&self, instruction: Value, scope: &str) {
        let all = self
            .input
            .scheduled
            .scop
            .arrays
            .iter()
            .map(|array| array.name.as_str())
            .chain([TABLES]);
        let names: Vec<_> = [scope].into_iter().chain(all.filter(|name| *name != scope)).collect();
        self.builder.set_alias_scopes(instruction, &names);
    }

    /// Calls `build` with the alignment of `element`, and gives the resulting load or store the
    /// alias scope of its array. Two read-only arrays may overlap despite their scopes, which is
    /// harmless.
    pub fn emit_access(
        &mut self,
        element: &Access,
        build: impl FnOnce(&Builder, u32) -> Value,
    ) -> Value {
        let (arrays, array) = (&self.input.scheduled.scop.arrays, element.array);
        let align = match arrays[array].storage {
            Storage::Memory { align, .. } => align,
            _ => arrays[array].element_size as u32,
        };
        let instruction = build(&self.builder, align);
        self.set_alias_scope(instruction, &arrays[array].name);
        // TSan does not observe the transfer of a scratch block between threads.
        if self.input.is_thread_sanitized && !arrays[array].is_memory() {
            self.builder.exempt_from_sanitizers(instruction);
        }
        // Successive iterations of a parallel loop may reuse one element of a folded buffer.
        let varies_in_loop = self.enclosing_loop.innermost.is_some_and(|(iterator, _)| {
            self.compute_byte_offset(element)
                .coefficient(iterator)
                .is_some_and(|s| !s.equals_constant(0))
        });
        if let Some(accesses) = self
            .enclosing_loop
            .parallel_accesses
            .as_mut()
            .filter(|_| arrays[array].is_memory() || varies_in_loop)
        {
            accesses.push(instruction);
        }
        instruction
    }

    pub fn load_scalar(&mut self, access: &Access) -> Value {
        let at = self.emit_address(access);
        self.emit_access(access, |b, align| {
            b.build_load(b.convert_type(access.ty), at, align, None)
        })
    }

    /// Returns `pointer + offset`. The constant term is added last, so that neighbouring accesses
    /// share the rest.
    pub fn emit_byte_gep(&mut self, pointer: Value, offset: &IndexExpr) -> Value {
        let constant = offset.constant_term();
        let varying = self.emit_index(&(offset.clone() - constant));
        self.builder.build_ptr_add(
            self.builder.build_ptr_add(pointer, varying),
            self.builder.const_int(64, constant),
        )
    }

    /// Returns the stride of `access` in elements for one step of `iterator`, if it is constant.
    pub fn compute_element_stride(&self, access: &Access, iterator: usize) -> Option<i128> {
        self.compute_byte_offset(access)
            .coefficient(iterator)?
            .exact_div(&access.ty.bytes().into())?
            .as_constant()
    }
}
