//! Formats a schedule tree for `print<tessera-schedule>`.

use super::{LoopKind, ScheduleTree, ScheduledScop};
use crate::error::Result;
use itertools::Itertools;

impl ScheduledScop {
    pub fn to_text(&self) -> Result<String> {
        let mut lines = vec!["domain:".to_owned()];
        for stmt in self.tree.stmts().into_iter().sorted().map(|id| &self.scop.stmts[id]) {
            let domain = stmt.domain.copy()?.gist_params(self.scop.context.copy()?)?;
            lines.push(format!("  {}", domain.to_str()?));
        }
        self.format_tree(&self.tree, 0, &mut lines);
        for (array, layout) in &self.layouts {
            let owner = if layout.threaded_loop_count > 0 { "each thread" } else { "all threads" };
            let name = &self.scop.arrays[*array].name;
            lines.push(format!("storage: {name}, {} bytes for {owner}", layout.bytes));
        }
        Ok(lines.join("\n"))
    }

    fn format_tree(&self, tree: &ScheduleTree, depth: usize, lines: &mut Vec<String>) {
        let indent = "  ".repeat(depth);
        let name = |stmt: crate::scop::StmtId| &self.scop.stmts[stmt].name;
        lines.push(match tree {
            ScheduleTree::Stmt(stmt) => {
                format!(
                    "{indent}{}: {}",
                    name(*stmt),
                    self.scop.format_stmt(&self.scop.stmts[*stmt])
                )
            }
            ScheduleTree::Sequence(_) => format!("{indent}sequence:"),
            ScheduleTree::Band(band, _) => {
                format!("{indent}band:{}", if band.is_permutable { " permutable" } else { "" })
            }
            ScheduleTree::Mark(mark, _) => format!("{indent}mark: {mark}"),
            ScheduleTree::Extension(extension, _) => {
                format!("{indent}extension: {}", name(extension.stmt))
            }
        });
        for member in tree.band_members() {
            let kind = match member.kind {
                LoopKind::Sequential if member.is_threaded => "threads",
                LoopKind::Sequential => "loop",
                LoopKind::CacheTile => "blocks",
                LoopKind::KernelLoop => "steps",
                LoopKind::Unrolled => "rows",
                LoopKind::Vector(_) => "lanes",
            };
            let extent = member.extent.map_or(String::new(), |extent| format!(" ({extent})"));
            let values =
                member.schedule.iter().map(|(stmt, value)| format!("{} -> {value}", name(*stmt)));
            lines.push(format!("{indent}- {kind}{extent}: {}", values.format("; ")));
        }
        for child in tree.children() {
            self.format_tree(child, depth + 1, lines);
        }
    }
}
