//! Exact dataflow analysis of one side of a block: the value that each read receives.

use super::block::Block;
use crate::error::Result;
use crate::index::IndexExpr;
use crate::isl;
use crate::scop::{Access, ArrayId, Stmt, Storage};
use crate::verify::violation::{Subject, Violation};
use isl_rs::{DimType, Map, Set, UnionAccessInfo, UnionMap};
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};

/// The tuple name of the instances of a read.
pub const READ: &str = "Read";

/// Names the memory locations of the analysed arrays. An access that spans several elements is
/// split into parts.
pub struct ElementSpace<'a> {
    block: &'a Block<'a>,
    arrays: &'a BTreeSet<ArrayId>,
    /// The temporaries that only the block accesses.
    local_arrays: BTreeSet<ArrayId>,
    /// The smallest element size, in bytes, of an array with such an access.
    part_size: Option<i128>,
}

pub struct LastWrites<'a> {
    space: &'a ElementSpace<'a>,
    stmts: &'a [Stmt],
    /// For each array, `{ Write<s>_<p>[i] -> element }` and `{ Write<s>_<p>[i] -> timestamp }`.
    writes: BTreeMap<ArrayId, (UnionMap, UnionMap)>,
    /// `{ Write<s>_<p>[i] -> value }`
    values: UnionMap,
}

impl<'a> ElementSpace<'a> {
    pub fn new(block: &'a Block, arrays: &'a BTreeSet<ArrayId>) -> Self {
        let scop = block.scop;
        let is_local = |&array: &ArrayId| {
            scop.arrays[array].storage == Storage::Temporary && !block.is_accessed_outside(array)
        };
        let accesses = block.old.iter().chain(&block.new).flat_map(Stmt::accesses);
        let part_sizes = accesses.filter(|a| arrays.contains(&a.array)).filter_map(|access| {
            Some(scop.arrays[access.array].element_size).filter(|&size| size < access.ty.bytes())
        });
        let local_arrays = arrays.iter().copied().filter(is_local).collect();
        ElementSpace { block, arrays, local_arrays, part_size: part_sizes.min() }
    }

    pub fn is_local(&self, array: ArrayId) -> bool {
        self.local_arrays.contains(&array)
    }

    pub fn count_parts(&self, access: &Access) -> i128 {
        self.part_size.map_or(1, |size| (access.ty.bytes() / size).max(1))
    }

    /// `{ Read[i, free] -> Array<a>[outer, subscripts, byte] }` for `part` of `access`.
    ///
    /// `free` has a dimension for each non-affine subscript. `outer`, the outer iterators,
    /// separates the executions of the block; a local array needs none. `byte` is present only with
    /// parts.
    pub fn map_elements(&self, stmt: &Stmt, access: &Access, part: i128) -> Result<Map> {
        let outer_count = if self.is_local(access.array) { 0 } else { self.block.depth };
        let mut coordinates = (0..outer_count).map(IndexExpr::iterator).collect_vec();
        let mut dim_count = stmt.depth;
        for subscript in &access.subscripts {
            coordinates.push(if subscript.is_affine() {
                subscript.clone()
            } else {
                IndexExpr::iterator(dim_count)
            });
            dim_count += usize::from(!subscript.is_affine());
        }
        if let Some(part_size) = self.part_size {
            let (byte, element_size) =
                (part * part_size, self.block.scop.arrays[access.array].element_size);
            match coordinates[outer_count..].last_mut() {
                Some(last) => {
                    *last = last.clone() + byte / element_size;
                    coordinates.push((byte % element_size).into());
                }
                None => coordinates.push(byte.into()),
            }
        }
        let domain = stmt.domain.copy()?.add_dims(DimType::Set, (dim_count - stmt.depth) as u32)?;
        let elements = isl::map_from_exprs(&domain.set_tuple_name(READ)?, &coordinates)?;
        Ok(elements.set_tuple_name(DimType::Out, &format!("Array{}", usize::from(access.array)))?)
    }
}

fn format_tuple_name(kind: &str, stmt_index: usize, part: i128) -> String {
    format!("{kind}{stmt_index}_{part}")
}

impl<'a> LastWrites<'a> {
    /// Each of `computed` is `(s, n, { [i] -> [j] })`: instance `i` of `stmts[s]` computes the
    /// value of instance `j` of new statement `n`. Any other writer of an analysed array is a copy.
    pub fn new(
        space: &'a ElementSpace,
        stmts: &'a [Stmt],
        computed: Vec<(usize, usize, Map)>,
    ) -> Result<Self> {
        let empty = UnionMap::empty_ctx(&space.block.scop.context.get_ctx())?;
        let mut this = LastWrites { space, stmts, writes: BTreeMap::new(), values: empty.copy()? };
        let mut copies = Vec::new();
        for (index, stmt) in stmts.iter().enumerate() {
            if !space.arrays.contains(&stmt.write.array) {
                continue;
            }
            let is_affine = stmt.write.subscripts.iter().all(IndexExpr::is_affine);
            Subject::from_stmt(space.block.scop, stmt)
                .require(is_affine, Violation::ChangedDataflow)?;
            for part in 0..space.count_parts(&stmt.write) {
                let name = format_tuple_name("Write", index, part);
                let elements = space.map_elements(stmt, &stmt.write, part)?;
                let elements = elements.set_tuple_name(DimType::In, &name)?;
                let timestamps = this.map_timestamps(&elements, this.build_timestamp(index))?;
                let (all_elements, all_timestamps) = match this.writes.remove(&stmt.write.array) {
                    Some(known) => known,
                    None => (empty.copy()?, empty.copy()?),
                };
                let writes = (all_elements.add_map(elements)?, all_timestamps.add_map(timestamps)?);
                this.writes.insert(stmt.write.array, writes);
                for (_, new, map) in computed.iter().filter(|each| each.0 == index) {
                    let map = map.copy()?.set_tuple_name(DimType::In, &name)?;
                    let value = format_tuple_name("Value", *new, part);
                    this.values = this.values.add_map(map.set_tuple_name(DimType::Out, &value)?)?;
                }
                if computed.iter().all(|each| each.0 != index) {
                    copies.push((index, part));
                }
            }
        }
        this.resolve_copies(&copies)?;
        Ok(this)
    }

    /// `{ Read[i, free] -> value }` for `part` of `read` in `stmts[index]`.
    pub fn find_read_values(&self, index: usize, read: &Access, part: i128) -> Result<UnionMap> {
        let elements = self.space.map_elements(&self.stmts[index], read, part)?;
        let (sources, entry_values) =
            self.find_sources(read.array, elements, self.build_timestamp(index))?;
        Ok(sources.apply_range(self.values.copy()?)?.union(entry_values)?)
    }

    /// `{ Read[element] -> value }` on exit from the block, for `elements` of the non-local
    /// `array`.
    pub fn find_exit_values(&self, array: ArrayId, elements: &Set) -> Result<UnionMap> {
        let reads = elements.copy()?.identity()?.set_tuple_name(DimType::In, READ)?;
        let outer = (0..self.space.block.depth).map(IndexExpr::iterator);
        let timestamp = outer.chain([(self.stmts.len() as i128).into()]).collect();
        let (sources, entry_values) = self.find_sources(array, reads, timestamp)?;
        Ok(sources.apply_range(self.values.copy()?)?.union(entry_values)?)
    }

    /// Adds the value that each `(statement index, part)` of `copies` forwards to `self.values`.
    fn resolve_copies(&mut self, copies: &[(usize, i128)]) -> Result<()> {
        let mut forwarded = UnionMap::empty_ctx(&self.values.get_ctx())?;
        for &(index, part) in copies {
            let copy = &self.stmts[index];
            let Some(read) = copy.reads().next() else { continue };
            let is_affine = read.subscripts.iter().all(IndexExpr::is_affine);
            Subject::from_stmt(self.space.block.scop, copy)
                .require(is_affine, Violation::ChangedDataflow)?;
            let elements = self.space.map_elements(copy, read, part)?;
            let (sources, entry_values) =
                self.find_sources(read.array, elements, self.build_timestamp(index))?;
            let to_read = copy.domain.copy()?.identity()?.set_tuple_name(DimType::Out, READ)?;
            let to_read =
                to_read.set_tuple_name(DimType::In, &format_tuple_name("Write", index, part))?;
            let to_read = UnionMap::from_map(to_read)?;
            forwarded = forwarded.union(to_read.copy()?.apply_range(sources)?)?;
            self.values = self.values.copy()?.union(to_read.apply_range(entry_values)?)?;
        }
        // `{ copy -> write }` for the chains of copies of each length.
        let (direct_values, mut chains) = (self.values.copy()?, forwarded.copy()?);
        for _ in 0..copies.len() {
            if chains.is_empty()? {
                break;
            }
            self.values =
                self.values.copy()?.union(chains.copy()?.apply_range(direct_values.copy()?)?)?;
            chains = chains.apply_range(forwarded.copy()?)?;
        }
        // A longer chain is a recurrence of copies, whose value is unknown.
        match copies.first() {
            Some(&(index, _)) if !chains.is_empty()? => {
                Subject::from_stmt(self.space.block.scop, &self.stmts[index])
                    .reject(Violation::ChangedDataflow)
            }
            _ => Ok(()),
        }
    }

    /// For `reads` of `array` at `timestamp`, returns `{ Read[i] -> last write }`, and
    /// `{ Read[i] -> element }` for those that receive a defined value from before the block.
    fn find_sources(
        &self,
        array: ArrayId,
        reads: Map,
        timestamp: Vec<IndexExpr>,
    ) -> Result<(UnionMap, UnionMap)> {
        let empty = || UnionMap::empty_ctx(&self.values.get_ctx());
        let (sources, exposed) = match self.writes.get(&array) {
            None => (empty()?, UnionMap::from_map(reads)?),
            Some((writes, timestamps)) => {
                let timestamps =
                    timestamps.copy()?.add_map(self.map_timestamps(&reads, timestamp)?)?;
                let flow = UnionAccessInfo::from_sink(UnionMap::from_map(reads)?)?
                    .set_must_source(writes.copy()?)?
                    .set_schedule_map(timestamps)?
                    .compute_flow()?;
                (flow.get_must_dependence()?.reverse()?, flow.get_must_no_source()?)
            }
        };
        Ok((sources, if self.space.is_local(array) { empty()? } else { exposed }))
    }

    /// `[outer iterators, position, iterator, position, ...]` of `stmts[index]`.
    fn build_timestamp(&self, index: usize) -> Vec<IndexExpr> {
        let (stmt, outer_count) = (&self.stmts[index], self.space.block.depth);
        let mut timestamp = (0..outer_count).map(IndexExpr::iterator).collect_vec();
        for d in outer_count..stmt.depth {
            let first = self.stmts.iter().position(|s| s.loops.starts_with(&stmt.loops[..=d]));
            timestamp.extend([(first.unwrap_or(index) as i128).into(), IndexExpr::iterator(d)]);
        }
        timestamp.push((index as i128).into());
        timestamp
    }

    /// `{ domain space of accesses -> timestamp }`, padded to the length of the longest timestamp.
    fn map_timestamps(&self, accesses: &Map, mut timestamp: Vec<IndexExpr>) -> Result<Map> {
        let outer_count = self.space.block.depth;
        let max_depth = self.stmts.iter().map(|stmt| stmt.depth).max().unwrap_or(outer_count);
        timestamp.resize(2 * max_depth - outer_count + 1, IndexExpr::default());
        isl::map_from_exprs(&Set::universe(accesses.get_space()?.domain()?)?, &timestamp)
    }
}
