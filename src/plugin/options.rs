//! The option string: `name;name=value;...`.

use itertools::Itertools;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use tessera_model::limits::DEFAULT_BUDGET;
use tessera_model::target::TargetInfo;

const OPTION_LIST: &str = "parallel, no-parallel, l1-size=BYTES, l2-size=BYTES, l3-size=BYTES, vector-bits=N, \
    fma-latency=CYCLES, fma-throughput=N, register-tile=ROWSxCOLUMNS, cache-tile=MCxKCxNC, only=FUNCTION, \
    budget=OPERATIONS, statistics=FILE, debug-log, max-nests=N, \
    ignore-profitability, identity, trace, inject-panic";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options {
    pub parallel: Option<bool>,
    caches: [Option<i128>; 3],
    vector_bits: Option<i128>,
    fma_latency: Option<i128>,
    fma_throughput: Option<i128>,
    register_tile: Option<[i128; 2]>,
    cache_tile: Option<[i128; 3]>,
    pub only: Vec<String>,
    budget: Option<i128>,
    pub statistics: Option<PathBuf>,
    pub debug_log: bool,
    pub max_nests: Option<usize>,
    pub ignore_profitability: bool,
    pub identity: bool,
    pub trace: bool,
    pub inject_panic: bool,
}

fn parse_number(text: &str, range: RangeInclusive<i128>) -> Result<i128, String> {
    let value = text.parse().ok().filter(|value| range.contains(value));
    value.ok_or(format!("expected a number from {} to {}", range.start(), range.end()))
}

/// Parses `text` as `N` numbers joined by `x`, each from 1 to its entry of `limits`.
fn parse_sizes<const N: usize>(text: &str, limits: [i128; N]) -> Result<[i128; N], String> {
    let parts: [_; N] =
        text.split('x').collect_array().ok_or(format!("expected {N} numbers joined by x"))?;
    let mut sizes = limits;
    for (size, part) in sizes.iter_mut().zip(parts) {
        *size = parse_number(part, 1..=*size)?;
    }
    Ok(sizes)
}

impl Options {
    /// Parses `text`, in which a later option overrides an earlier one.
    pub fn parse(text: &str) -> Result<Options, String> {
        let mut options = Options::default();
        for item in text.split(';').map(str::trim).filter(|item| !item.is_empty()) {
            let explain = |cause| {
                format!("bad Tessera option '{item}': {cause}. The options are: {OPTION_LIST}")
            };
            options.apply_item(item).map_err(explain)?;
        }
        Ok(options)
    }

    fn apply_item(&mut self, item: &str) -> Result<(), String> {
        let parse_cache_size = |text| parse_number(text, 1..=1 << 34).map(Some);
        match item.split_once('=').map_or((item, None), |(name, value)| (name, Some(value))) {
            ("parallel", None) => self.parallel = Some(true),
            ("no-parallel", None) => self.parallel = Some(false),
            ("ignore-profitability", None) => self.ignore_profitability = true,
            ("identity", None) => self.identity = true,
            ("inject-panic", None) => self.inject_panic = true,
            ("trace", None) => self.trace = true,
            ("l1-size", Some(text)) => self.caches[0] = parse_cache_size(text)?,
            ("l2-size", Some(text)) => self.caches[1] = parse_cache_size(text)?,
            ("l3-size", Some(text)) => self.caches[2] = parse_cache_size(text)?,
            ("vector-bits", Some(text)) => {
                let bits = parse_number(text, 64..=512).ok().filter(|bits| bits.count_ones() == 1);
                self.vector_bits = Some(bits.ok_or("expected 64, 128, 256 or 512")?);
            }
            ("fma-latency", Some(text)) => self.fma_latency = Some(parse_number(text, 1..=64)?),
            ("fma-throughput", Some(text)) => {
                self.fma_throughput = Some(parse_number(text, 1..=16)?)
            }
            ("register-tile", Some(text)) => {
                self.register_tile = Some(parse_sizes(text, [32, 256])?)
            }
            ("cache-tile", Some(text)) => self.cache_tile = Some(parse_sizes(text, [1 << 20; 3])?),
            ("statistics", Some("")) => return Err("expected a file name".into()),
            ("statistics", Some(path)) => self.statistics = Some(path.into()),
            ("debug-log", None) => self.debug_log = true,
            ("only", Some(name)) => self.only.push(name.into()),
            ("budget", Some(text)) => self.budget = Some(parse_number(text, 1..=1 << 40)?),
            ("max-nests", Some(text)) => {
                self.max_nests = Some(parse_number(text, 0..=1 << 40)? as usize)
            }
            _ => return Err("no such option".into()),
        }
        Ok(())
    }

    pub fn budget(&self) -> u64 {
        self.budget.map_or(DEFAULT_BUDGET, |budget| budget as u64)
    }

    /// Returns `target_info` with the values that the options override.
    pub fn override_target(&self, target_info: TargetInfo) -> TargetInfo {
        TargetInfo {
            vector_bytes: self.vector_bits.map_or(target_info.vector_bytes, |bits| bits / 8),
            fma_latency: self.fma_latency.unwrap_or(target_info.fma_latency),
            fma_throughput: self.fma_throughput.unwrap_or(target_info.fma_throughput),
            caches: [0, 1, 2].map(|level| self.caches[level].unwrap_or(target_info.caches[level])),
            register_tile: self.register_tile,
            cache_tile: self.cache_tile,
            ..target_info
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_option_overrides_earlier_one() {
        let options = Options::parse("parallel; register-tile=4x8;no-parallel;").unwrap();
        assert_eq!((options.parallel, options.register_tile), (Some(false), Some([4, 8])));
    }

    #[test]
    fn invalid_option_error_lists_valid_options() {
        for invalid in [
            "paralel",
            "parallel=1",
            "l1-size",
            "statistics=",
            "l1-size=0",
            "register-tile=4",
            "cache-tile=1x2x-3",
            "vector-bits=100",
        ] {
            let message = Options::parse(invalid).unwrap_err();
            assert!(message.contains(invalid) && message.contains("no-parallel"), "{message}");
        }
    }
}
