//! Checks storage folding: elements that share a memory location or a register are never live at
//! the same time.

use super::conflicts::{build_overlap_condition, pair_instances};
use super::flat_schedule::FlatSchedule;
use super::violation::{Subject, Violation};
use crate::error::Result;
use crate::index::Cond;
use crate::isl;
use crate::schedule::{BufferLayout, ScheduledScop};
use crate::scop::{Access, Scop, StmtId};
use itertools::Itertools;

pub fn check_layouts(scheduled: &ScheduledScop, schedule: &FlatSchedule) -> Result<()> {
    let scop = &scheduled.scop;
    for (&array, layout) in &scheduled.layouts {
        let uses = schedule.stmts().flat_map(|id| {
            let accesses = scop.stmts[id].accesses().filter(|access| access.array == array);
            accesses.unique().map(move |access| (id, access))
        });
        let uses = uses.collect_vec();
        for &(id, access) in &uses {
            let subject = Subject::new(scop, &[&scop.stmts[id]], array);
            let unallocated =
                isl::intersect_condition(&scop.stmts[id].domain, &!layout.is_needed.clone())?;
            subject.require_empty(&unallocated, Violation::UnallocatedBuffer)?;
            check_bounds(&subject, access, layout)?;
            check_register_attribute(&subject, schedule, id, layout)?;
        }
        // Each live element is written, so it suffices to pair every use with every write.
        let writes = uses.iter().filter(|(id, access)| scop.stmts[*id].write == **access);
        for (&write, &other) in writes.cartesian_product(&uses) {
            check_lifetimes(scop, schedule, layout, write, other)?;
        }
    }
    Ok(())
}

/// Checks that each subscript of `access`, times its stride, is less than the next larger stride.
fn check_bounds(subject: &Subject, access: &Access, layout: &BufferLayout) -> Result<()> {
    let mut outer_stride = &layout.bytes;
    for (subscript, stride) in layout.remap_access(access).subscripts.iter().zip(&layout.strides) {
        if !stride.equals_constant(0) {
            let Some(extent) = outer_stride.exact_div(stride) else {
                return subject.reject(Violation::IndivisibleStride);
            };
            subject.require_in_range(subscript, &extent, Violation::BufferOverflow)?;
            outer_stride = stride;
        }
    }
    Ok(())
}

/// Code generation omits the stores to a buffer in registers, so its scope must be one point of the
/// micro-kernel around `user`. The scope of a buffer in memory must be outside the micro-kernel,
/// whose rows and lanes would otherwise share one location.
fn check_register_attribute(
    subject: &Subject,
    schedule: &FlatSchedule,
    user: StmtId,
    layout: &BufferLayout,
) -> Result<()> {
    let is_kernel_loop = schedule.loops(user).map(|each| each.kind.is_in_micro_kernel());
    let is_kernel_loop = is_kernel_loop.collect_vec();
    let is_inside_kernel = is_kernel_loop.iter().take(layout.scope_depth).contains(&true);
    let is_one_point = is_inside_kernel && layout.scope_depth == is_kernel_loop.len();
    let is_valid = if layout.is_in_registers { is_one_point } else { !is_inside_kernel };
    subject.require(is_valid, Violation::WrongRegisterAttribute)
}

/// Checks that accesses `a` and `b` touch one element only within one iteration of the outer
/// `layout.scope` loops, and that distinct elements have distinct locations within that iteration.
fn check_lifetimes(
    scop: &Scop,
    schedule: &FlatSchedule,
    layout: &BufferLayout,
    a: (StmtId, &Access),
    b: (StmtId, &Access),
) -> Result<()> {
    let pairs = pair_instances((a.0, &scop.stmts[a.0]), (b.0, &scop.stmts[b.0]))?;
    let subject = Subject::from_pairs(scop, &pairs, a.1.array);
    let mut loop_count = 0;
    let scope = schedule.compute_distances(&pairs).take_while(|(_, level)| {
        let is_in_scope = loop_count < layout.scope_depth;
        loop_count += usize::from(level.band_member.is_some());
        is_in_scope
    });
    let (distances, levels): (Vec<_>, Vec<_>) = scope.unzip();
    let mut inner_levels = schedule.compute_distances(&pairs).skip(levels.len());
    let is_shared = inner_levels.any(|(_, level)| level.is_threaded());
    subject.require(
        layout.threaded_loop_count == levels.iter().filter(|level| level.is_threaded()).count()
            && !(is_shared && layout.is_thread_private),
        Violation::WrongThreadSharing,
    )?;

    let overlap = build_overlap_condition(scop, scop.stmts[a.0].depth, a.1, b.1);
    let same_element = pairs.intersect_condition(&overlap)?;
    for distance in &distances {
        let is_carried = Cond::NonZero(distance.clone());
        subject.require_no_pair(&same_element, &is_carried, Violation::ValueOutlivesScope)?;
    }
    let same_iteration =
        pairs.intersect_condition(&Cond::all(distances.into_iter().map(Cond::Zero)))?;
    let (first, second) = (layout.remap_access(a.1), layout.remap_access(b.1));
    for d in 0..a.1.subscripts.len() {
        let distance = pairs.distance(&a.1.subscripts[d], &b.1.subscripts[d]);
        let folded_distance = pairs.distance(&first.subscripts[d], &second.subscripts[d]);
        let is_same_location = match layout.strides[d].equals_constant(0) {
            true => Cond::TRUE,
            false if distance == folded_distance => continue,
            false => Cond::Zero(folded_distance),
        };
        let collides = Cond::all([Cond::NonZero(distance), is_same_location]);
        subject.require_no_pair(&same_iteration, &collides, Violation::OverlappingLiveElements)?;
    }
    Ok(())
}
