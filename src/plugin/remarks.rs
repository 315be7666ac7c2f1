//! The optimisation remarks for each nest.

use super::pipeline::Outcome;
use super::{FunctionContext, Mode};
use crate::frontend::LoopId;
use crate::llvm::{Location, Remark};
use itertools::Itertools;
use tessera_model::error::Error;
use tessera_model::schedule::{ScheduledScop, TransformKind};
use tessera_model::scop::StmtId;
use tessera_model::target::TileSizes;

fn format_transform(change: TransformKind) -> String {
    match change {
        TransformKind::Packed(TileSizes { mr, nr, mc, kc, nc, .. }) => {
            format!("product packed in {mc}x{kc}x{nc} blocks with {mr}x{nr} register tiles")
        }
        TransformKind::Unpacked(TileSizes { mr, nr, .. }) => {
            format!("small product run in {mr}x{nr} register tiles")
        }
        TransformKind::Blocked(size) => format!("solver split into blocks of {size} pivots"),
        TransformKind::TimeTiled(steps) => format!("stencil tiled over {steps} time steps"),
        TransformKind::Wavefront(rows) => format!("sweep run as a wavefront of {rows} rows"),
        TransformKind::Interchanged => "outer loop moved into vector lanes".into(),
        TransformKind::Transposed => "rows run side by side in vector lanes".into(),
        TransformKind::Interior => "borders split off the rows".into(),
        TransformKind::Fused => "passes over a matrix fused".into(),
    }
}

/// Returns the remarks on how `scheduled` transforms the nest whose outermost loop is `nest`.
pub fn describe_nest(scheduled: &ScheduledScop, nest: LoopId) -> Outcome {
    let is_in_nest =
        |stmt: StmtId| scheduled.scop.stmts[stmt].loops.first() == Some(&nest.scop_id());
    let transforms =
        scheduled.transforms.iter().filter(|transform| is_in_nest(transform.stmt)).collect_vec();
    let changes =
        transforms.iter().rev().map(|transform| format_transform(transform.kind)).unique();
    let is_threaded = scheduled
        .tree
        .leaves()
        .iter()
        .any(|leaf| is_in_nest(leaf.0) && leaf.1.iter().any(|each| each.is_threaded));
    let threads = scheduled
        .work_estimate
        .iter()
        .filter(|_| is_threaded)
        .map(|_| "loops shared among threads".to_owned());
    let summary = Some(changes.chain(threads).join("; ")).filter(|text| !text.is_empty());
    let reason = if scheduled.transforms.is_empty() {
        "in source order"
    } else {
        "along with a neighbouring nest"
    };
    let guard = &scheduled.scop.runtime_checks;
    let conditions = format!(
        "the original loops run if the work is small, or if a test fails ({} of sizes, {} of overlap)",
        guard.conditions.len(),
        guard.disjoint.len()
    );
    Outcome::Optimised {
        has_gain: !transforms.is_empty(),
        summary: summary.unwrap_or(format!("loops regenerated {reason}")),
        conditions,
    }
}

/// The outcome for one loop nest of the IR.
pub struct NestReport {
    pub location: Option<Location>,
    pub outcome: Result<Outcome, Error>,
}

impl NestReport {
    /// Orders the reports for one source location: the least is the most informative.
    fn rank(&self) -> u8 {
        match &self.outcome {
            Err(Error::Isl(_) | Error::Bug(_)) => 0,
            Ok(Outcome::Optimised { has_gain: true, .. }) => 1,
            Ok(_) => 2,
            Err(error) if error.is_unprofitable() => 4,
            Err(_) => 3,
        }
    }
}

/// Emits the remarks and statistics for `reports`. LLVM may have cloned a source nest, so of the
/// reports with one location only the most informative is used. A printer shows them all.
pub fn report_nests(run: &FunctionContext, reports: &[NestReport]) {
    let best_indices = (0..reports.len())
        .into_grouping_map_by(|&index| reports[index].location)
        .min_by_key(|_, &index| reports[index].rank());
    for (index, report) in reports.iter().enumerate() {
        if run.mode != Mode::Optimise {
            emit_report(run, report);
        } else if report.location.is_none() || best_indices[&report.location] == index {
            emit_report(run, report);
            run.statistics.record_nest(run.function, report);
        }
    }
}

/// Returns the message of `error`, with the line of its cause if that is known.
pub fn format_error(error: &Error) -> String {
    match error {
        Error::Rejected(_, Some(line)) => format!("{error} (line {line})"),
        _ => error.to_string(),
    }
}

fn emit_report(run: &FunctionContext, report: &NestReport) {
    let emit_remark = |kind, name, text: &str| {
        run.analyses.emit_remark(kind, name, run.function, report.location, text)
    };
    let print_text = |text: &str| {
        run.analyses.print_text(&format!("function {}\n{text}\n\n", run.function.value().name()))
    };
    match &report.outcome {
        Ok(Outcome::Optimised { summary, conditions, .. }) => {
            emit_remark(Remark::Passed, "Optimised", summary);
            emit_remark(Remark::Analysis, "Conditions", conditions);
        }
        Ok(Outcome::Printed(text)) => print_text(text),
        Err(error) => {
            let message = format!("nest left alone: {}", format_error(error));
            if run.mode == Mode::Optimise {
                emit_remark(Remark::Missed, "LeftAlone", &message)
            } else {
                print_text(&message)
            }
        }
    }
}
