//! Checks that a packed buffer holds exactly the operand that its reader would have computed.

use super::conflicts::find_conflicts;
use super::flat_schedule::{FlatSchedule, Requirement};
use super::violation::{Subject, Violation};
use crate::error::Result;
use crate::index::IndexExpr;
use crate::scop::{Access, Expr, InstanceRelation, Scop, StmtId, Storage};
use isl_rs::DimType;
use itertools::Itertools;

/// Checks that statement `reader` of `scop`, with each packed operand substituted, has the value of
/// its statement in `source`.
pub fn check_operands(
    source: &Scop,
    scop: &Scop,
    reader: StmtId,
    old: &FlatSchedule,
    new: &FlatSchedule,
) -> Result<()> {
    let stmt = &scop.stmts[reader];
    let mut unpacked = stmt.value.clone();
    for read in stmt.reads().unique() {
        if let Storage::PackedBuffer { producer_instance, .. } = &scop.arrays[read.array].storage {
            let operand = check_copy(scop, (reader, read), producer_instance, old, new)?;
            let packed = Expr::Load(read.clone());
            unpacked =
                unpacked.rewrite_nodes(&mut |node| (*node == packed).then(|| operand.clone()));
        }
    }
    let is_same = unpacked == source.stmts[scop.source_stmt(reader)].value;
    Subject::from_stmt(scop, stmt).require(is_same, Violation::ChangedExpression)
}

/// Checks the claim that `read` loads what the instance `{ Reader[i] -> Copy[producer(i)] }` has
/// stored. Returns that value in terms of the iterators of `reader`.
fn check_copy(
    scop: &Scop,
    (reader, read): (StmtId, &Access),
    producer: &[IndexExpr],
    old: &FlatSchedule,
    new: &FlatSchedule,
) -> Result<Expr> {
    let find_writers = |array| new.stmts().filter(move |&id| scop.stmts[id].write.array == array);
    let subject = Subject::new(scop, &[&scop.stmts[reader]], read.array);
    let copy_id = match find_writers(read.array).exactly_one() {
        Ok(id) if scop.stmts[id].predicate.is_none() => id,
        _ => return subject.reject(Violation::AmbiguousProducer),
    };
    let (copy, copy_subject) = (&scop.stmts[copy_id], Subject::from_id(scop, copy_id));
    copy_subject.require_injective(&copy.write.subscripts, Violation::PackedTwice)?;

    let to_copy = scop.stmts[reader].map_to(producer)?.set_tuple_name(DimType::Out, &copy.name)?;
    subject.require(
        copy.write.map_subscripts(&|s| s.substitute_all(producer)) == *read,
        Violation::MismatchedCopy,
    )?;
    let consumed = to_copy.copy()?.range()?;
    copy_subject.require_equal(&consumed, &copy.domain, Violation::MismatchedCopy)?;
    let flow = InstanceRelation::new(copy_id, reader, to_copy.copy()?.reverse()?)?;
    let subject = Subject::from_pairs(scop, &flow, read.array);
    new.check_pairs(&subject, &flow, Requirement::Ordered, true, Violation::ReadBeforePacking)?;

    let operand = copy.value.map_index_exprs(&|index| index.substitute_all(producer));
    let to_copy = to_copy.reset_tuple_id(DimType::In)?;
    for load in operand.loads().unique() {
        for writer in find_writers(load.array) {
            let [first, second] = [writer, reader].map(|part| scop.source_stmt(part));
            let write = (first, &scop.stmts[first].write);
            let Some(conflicts) = find_conflicts(scop, write, (second, load))? else { continue };
            let earlier =
                old.filter_ordered(&conflicts)?.restrict_to_stmts(scop, writer, reader)?;
            if !earlier.is_empty()? {
                let copied = earlier.to_map()?.apply_range(to_copy.copy()?)?;
                let pairs = InstanceRelation::new(writer, copy_id, copied)?;
                let subject = Subject::from_pairs(scop, &pairs, load.array);
                let violation = Violation::PackedBeforeWrite;
                new.check_pairs(&subject, &pairs, Requirement::Ordered, false, violation)?;
            }
        }
    }
    Ok(operand)
}
