//! Compares exact value-based dataflow before and after a rewrite.
//!
//! A value is `Value<s>_<p>[i]`, part `p` of the result of instance `i` of new statement `s`, or
//! `Array<a>[outer iterators, subscripts]`, the content of an element on entry to the block. Copies
//! are transparent. A temporary that only the block accesses is undefined on entry and dead on
//! exit.

use super::block::Block;
use super::expressions::{AccessPair, is_conditional};
use super::last_writes::{ElementSpace, LastWrites, READ};
use crate::error::Result;
use crate::index::IndexExpr;
use crate::isl;
use crate::scop::{Access, ArrayId, Stmt};
use crate::verify::violation::{Subject, Violation};
use isl_rs::{DimType, Set, UnionMap};
use itertools::Itertools;
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

/// The arrays in which a value may have a different location or a different writer after the
/// rewrite.
pub fn find_remapped_arrays(block: &Block, pairs: &[AccessPair]) -> BTreeSet<ArrayId> {
    let changed = pairs.iter().filter(|pair| !pair.is_same_element);
    let mut arrays: BTreeSet<_> = changed.flat_map(|p| [p.old.array, p.new.array]).collect();
    let counts = block.correspondences.iter().map(|each| each.new).counts();
    let is_written = |array| block.new.iter().chain(&block.old).any(|s| s.write.array == array);
    for (index, stmt) in block.new.iter().enumerate() {
        let accessed = stmt.accesses().map(|access| access.array);
        match counts.get(&index) {
            None => arrays.extend(accessed),
            Some(1) => {}
            Some(_) => arrays.extend(accessed.filter(|&array| is_written(array))),
        }
    }
    for (index, stmt) in block.old.iter().enumerate() {
        if block.correspondences.iter().all(|each| each.old != index) {
            arrays.extend(stmt.accesses().map(|access| access.array));
        }
    }
    arrays
}

pub fn check_dataflow(
    block: &Block,
    pairs: &[AccessPair],
    arrays: &BTreeSet<ArrayId>,
) -> Result<()> {
    if arrays.is_empty() {
        return Ok(());
    }
    let space = ElementSpace::new(block, arrays);
    let (mut old_values, mut new_values) = (Vec::new(), Vec::new());
    for each in &block.correspondences {
        let stmt = &block.new[each.new];
        if arrays.contains(&stmt.write.array) {
            old_values.push((each.old, each.new, stmt.map_to(&each.iterators)?.reverse()?));
            new_values.push((each.new, each.new, stmt.domain.copy()?.identity()?));
        }
    }
    let old = LastWrites::new(&space, &block.old, old_values)?;
    let new = LastWrites::new(&space, &block.new, new_values)?;
    check_reads(
        block,
        &space,
        [&old, &new],
        pairs.iter().filter(|p| arrays.contains(&p.new.array)),
    )?;
    for &array in arrays.iter().filter(|&&array| !space.is_local(array)) {
        check_live_out(block, &space, [&old, &new], array)?;
        if block.scop.arrays[array].is_memory() {
            check_footprint(block, &space, array)?;
        }
    }
    Ok(())
}

/// Checks that each new read in `pairs` receives the value of the old read, unless that is
/// undefined.
fn check_reads<'a>(
    block: &Block,
    space: &ElementSpace,
    [old, new]: [&LastWrites; 2],
    pairs: impl Iterator<Item = &'a AccessPair<'a>>,
) -> Result<()> {
    let mut old_values = HashMap::new();
    for pair in pairs.filter(|pair| !pair.is_write) {
        let correspondence = pair.correspondence;
        let stmt = &block.new[correspondence.new];
        let subject = Subject::new(block.scop, &[stmt], pair.new.array);
        // A non-affine subscript is a free dimension of the read, so it must not have changed.
        let old_unknown = pair.old.subscripts.iter().filter(|s| !s.is_affine());
        let old_unknown =
            old_unknown.map(|s| s.substitute_all(&correspondence.iterators)).collect_vec();
        let is_unchanged =
            old_unknown.iter().eq(pair.new.subscripts.iter().filter(|s| !s.is_affine()));
        subject.require(is_unchanged, Violation::ChangedDataflow)?;

        let reads = stmt.domain.copy()?.add_dims(DimType::Set, old_unknown.len() as u32)?;
        let free = (stmt.depth..stmt.depth + old_unknown.len()).map(IndexExpr::iterator);
        let to_old = correspondence.iterators.iter().cloned().chain(free).collect_vec();
        let to_old = isl::map_from_exprs(&reads.set_tuple_name(READ)?, &to_old)?;
        let to_old = UnionMap::from_map(to_old.set_tuple_name(DimType::Out, READ)?)?;
        for part in 0..space.count_parts(&pair.new) {
            let values = match old_values.entry((correspondence.old, &pair.old, part)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => {
                    slot.insert(old.find_read_values(correspondence.old, &pair.old, part)?)
                }
            };
            let expected = to_old.copy()?.apply_range(values.copy()?)?;
            let actual = new.find_read_values(correspondence.new, &pair.new, part)?;
            if let Some(instances) = find_mismatch(expected, actual)? {
                return subject.reject_instances(instances, Violation::ChangedDataflow);
            }
        }
    }
    Ok(())
}

/// Checks that each element of `array` has the same value on exit from the block.
fn check_live_out(
    block: &Block,
    space: &ElementSpace,
    [old, new]: [&LastWrites; 2],
    array: ArrayId,
) -> Result<()> {
    let writers = block.new.iter().chain(&block.old).filter(|stmt| stmt.write.array == array);
    let writes = writers.map(|stmt| (stmt, &stmt.write)).collect_vec();
    let Some(written) = collect_elements(space, &writes)? else { return Ok(()) };
    let (expected, actual) =
        (old.find_exit_values(array, &written)?, new.find_exit_values(array, &written)?);
    let Some(elements) = find_mismatch(expected, actual)? else { return Ok(()) };
    let elements = elements.project_out(DimType::Set, 0, block.depth as u32)?;
    Subject::from_stmt(block.scop, writes[0].0).reject_elements(elements, Violation::ChangedLiveOut)
}

/// Checks that the new statements read, write and unconditionally write only elements of `array`
/// for which the old ones do. Any other access could fault or race, whatever its value.
fn check_footprint(block: &Block, space: &ElementSpace, array: ArrayId) -> Result<()> {
    let filters: [fn(&Stmt, &Access) -> bool; 3] = [
        |_, _| true,
        |stmt, access| *access == stmt.write,
        |stmt, access| *access == stmt.write && !is_conditional(stmt),
    ];
    for is_selected in filters {
        let [old, new] = [&block.old, &block.new].map(|stmts| {
            let uses = stmts.iter().flat_map(|s| s.accesses().unique().map(move |a| (s, a)));
            uses.filter(|&(stmt, a)| a.array == array && is_selected(stmt, a)).collect_vec()
        });
        let allowed = collect_elements(space, &old)?;
        for (stmt, access) in new {
            let subject = Subject::new(block.scop, &[stmt], array);
            let Some(allowed) = &allowed else { return subject.reject(Violation::ExtraAccess) };
            for part in 0..space.count_parts(access) {
                let outside =
                    space.map_elements(stmt, access, part)?.subtract_range(allowed.copy()?)?;
                subject.require_empty(&outside.domain()?, Violation::ExtraAccess)?;
            }
        }
    }
    Ok(())
}

/// The elements that `accesses` to one array touch. `None` if there is no access.
fn collect_elements(space: &ElementSpace, accesses: &[(&Stmt, &Access)]) -> Result<Option<Set>> {
    let mut all: Option<Set> = None;
    for &(stmt, access) in accesses {
        for part in 0..space.count_parts(access) {
            let elements = space.map_elements(stmt, access, part)?.range()?;
            all = Some(match all {
                Some(all) => all.union(elements)?.coalesce()?,
                None => elements,
            });
        }
    }
    Ok(all)
}

/// The points of `{ Read[i] }` whose value in `expected` is not their value in `actual`.
fn find_mismatch(expected: UnionMap, actual: UnionMap) -> Result<Option<Set>> {
    let difference = expected.subtract(actual)?;
    if difference.is_empty()? {
        return Ok(None);
    }
    Ok(Some(difference.domain()?.get_set_list()?.get_at(0)?))
}
