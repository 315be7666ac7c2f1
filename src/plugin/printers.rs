//! The passes `print<tessera-…>`.

use super::pipeline::{build_model, schedule_scop};
use super::{FunctionContext, Mode};
use crate::fp::PartialFusions;
use crate::frontend::{Cfg, Region};
use isl_rs::Context;
use tessera_model::error::Result;
use tessera_model::schedule::{self, ScheduleTree};
use tessera_model::scop::{Array, Dependences, Scop};
use tessera_model::verify::{verify_micro_kernels, verify_plan};
use tessera_model::{ast, isl};

/// Returns the text of `region` for the printer that `run.mode` names.
pub fn print_region(
    run: &FunctionContext,
    cfg: &Cfg,
    region: &Region,
    context: &Context,
) -> Result<String> {
    let (mut model, _) = build_model(run, cfg, region, context, &PartialFusions::new())?;
    if run.mode == Mode::PrintScop {
        isl::disable_operation_limit(context);
        return model.scop().to_text();
    }
    let scheduled = schedule_scop(run, &mut model)?;
    verify_plan(&model, &scheduled)?;
    let ast = ast::generate_ast(&scheduled)?;
    verify_micro_kernels(&scheduled, &ast)?;
    isl::disable_operation_limit(context);
    match run.mode {
        Mode::PrintDeps => {
            let mut text =
                format_dependences(model.scop(), &schedule::build_source_schedule(model.scop()))?;
            if scheduled.scop.arrays.iter().any(Array::is_packed_buffer) {
                text += &format!(
                    "\nafter packing:\n{}",
                    format_dependences(&scheduled.scop, &scheduled.tree)?
                );
            }
            Ok(text)
        }
        Mode::PrintSchedule => scheduled.to_text(),
        _ => Ok(ast::format_ast(&scheduled.scop, &ast)),
    }
}

fn format_dependences(scop: &Scop, tree: &ScheduleTree) -> Result<String> {
    Dependences::from_schedule(scop, &tree.stmts(), &ast::to_isl_schedule(scop, tree)?)?
        .to_text(scop)
}
