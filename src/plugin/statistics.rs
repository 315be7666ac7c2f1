//! The statistics file and the debug log. `scripts/stats` summarises the file.

use super::options::Options;
use super::pipeline::Outcome;
use super::remarks::NestReport;
use crate::llvm::{Function, Location, Module};
use serde_json::{Map, Value as Json, json};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use strum::Display;
use tessera_model::error::Error;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Phase {
    Detection,
    BuildScop,
    Rewrite,
    Schedule,
    FpContraction,
    Verify,
    BuildAst,
    Codegen,
}

/// Collects the records of one run of the pass on a module.
pub struct Statistics {
    path: Option<PathBuf>,
    has_debug_log: bool,
    start: Instant,
    phase_times: RefCell<BTreeMap<Phase, Duration>>,
    nest_records: RefCell<Vec<Json>>,
}

impl Statistics {
    pub fn new(options: &Options) -> Statistics {
        Statistics {
            path: options.statistics.clone(),
            has_debug_log: options.debug_log,
            start: Instant::now(),
            phase_times: RefCell::default(),
            nest_records: RefCell::default(),
        }
    }

    /// Runs `work`, adds its duration to `phase`, and writes that to the debug log.
    pub fn time_phase<T>(&self, phase: Phase, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = self.time_silently(phase, work);
        self.log_debug(|| format!("  {phase}: {:.2} ms", 1e3 * start.elapsed().as_secs_f64()));
        result
    }

    /// Runs `work`, and adds its duration to `phase`.
    pub fn time_silently<T>(&self, phase: Phase, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        *self.phase_times.borrow_mut().entry(phase).or_default() += start.elapsed();
        result
    }

    /// Writes the result of `format_line` to standard error, if the debug log is enabled.
    pub fn log_debug(&self, format_line: impl FnOnce() -> String) {
        if self.has_debug_log {
            // One write keeps the line whole, and a closed pipe must not fail the compilation.
            _ = io::stderr().write_all(format!("tessera: {}\n", format_line()).as_bytes());
        }
    }

    /// Adds a record for `report`, a nest of `function`. A printer's output has none.
    pub fn record_nest(&self, function: Function, report: &NestReport) {
        if self.path.is_none() {
            return;
        }
        let mut record = match &report.outcome {
            Ok(Outcome::Printed(_)) => return,
            Ok(Outcome::Optimised { summary, .. }) => {
                json!({ "outcome": "optimised", "message": summary })
            }
            Err(Error::Rejected(reason, cause_line)) => json!({
                "outcome": "rejected",
                "reason": <&str>::from(reason),
                "subject": reason.subject(),
                "cause_line": cause_line,
                "message": reason.to_string(),
            }),
            Err(error) => json!({ "outcome": "internal-error", "message": error.to_string() }),
        };
        record["function"] = function.value().name().into();
        record["line"] = report.location.map(Location::line).into();
        self.nest_records.borrow_mut().push(record);
    }

    /// Appends one line for `module` to the statistics file, if there is one. Returns a message for
    /// the user on failure.
    pub fn write_module_record(self, module: Module) -> Result<(), String> {
        let Some(path) = &self.path else { return Ok(()) };
        let phase_times = self.phase_times.into_inner().into_iter();
        let phases: Map<_, _> = phase_times
            .map(|(phase, time)| (phase.to_string(), time.as_secs_f64().into()))
            .collect();
        let record = json!({
            "module": module.source_file_name(),
            "seconds": self.start.elapsed().as_secs_f64(),
            "phases": phases,
            "nests": self.nest_records.into_inner(),
        });
        append_line(path, &format!("{record}\n")).map_err(|error| {
            format!("cannot write Tessera's statistics to '{}': {error}", path.display())
        })
    }
}

/// Appends `line` to `path` without interleaving it with the lines of concurrent compilers.
fn append_line(path: &Path, line: &str) -> io::Result<()> {
    let mut file = OpenOptions::new().append(true).create(true).open(path)?;
    // On a file system without locks, the single write in append mode has to suffice.
    _ = file.lock();
    file.write_all(line.as_bytes())
}
