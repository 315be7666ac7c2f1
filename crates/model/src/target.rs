//! The target's vector unit and caches, and the tile sizes that are derived from them.

/// The properties of a function's target. None depends on the machine that runs the compiler.
#[derive(Debug, Clone, PartialEq)]
pub struct TargetInfo {
    pub vector_bytes: i128,
    pub registers: i128,
    /// A masked access is one instruction.
    pub has_masks: bool,
    /// A masked access costs no more than an unmasked one.
    pub has_predicate_registers: bool,
    pub fma_latency: i128,
    /// The number of vector multiply-adds issued per cycle.
    pub fma_throughput: i128,
    /// The sizes of L1, L2 and L3 in bytes. L1 and L2 are per core.
    pub caches: [i128; 3],
    /// The bandwidth of L3 suffices for a contraction's micro-kernel at its peak rate.
    pub has_fast_l3: bool,
    /// `[mr, nr]` from the option `register-tile`.
    pub register_tile: Option<[i128; 2]>,
    /// `[mc, kc, nc]` from the option `cache-tile`.
    pub cache_tile: Option<[i128; 3]>,
}

/// The vector registers of a target.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct VectorUnit {
    /// The size of one register in bytes, or 1 if the target has no vector registers.
    pub bytes: i128,
    pub register_count: i128,
    /// A masked access to elements of 32 or 64 bits is one instruction.
    pub has_masks: bool,
    /// A masked access costs no more than an unmasked one.
    pub has_predicate_registers: bool,
}

#[cfg(test)]
impl VectorUnit {
    pub const AVX2: VectorUnit = VectorUnit {
        bytes: 32,
        register_count: 16,
        has_masks: true,
        has_predicate_registers: false,
    };
}

/// L1 and L2 in KiB and L3 in MiB, by prefix of the CPU name. LLVM reports the same sizes for every
/// x86 CPU.
const CACHES: &[(&[&str], [i128; 3])] = &[
    (&["znver5", "znver6"], [48, 1024, 32]),
    (&["znver4"], [32, 1024, 32]),
    (&["znver3"], [32, 512, 32]),
    (&["znver"], [32, 512, 16]),
    (&["sapphirerapids", "emeraldrapids", "graniterapids", "diamondrapids"], [48, 2048, 32]),
    (&["arrowlake", "pantherlake", "novalake"], [48, 3072, 24]),
    (&["lunarlake", "wildcatlake"], [48, 2560, 12]),
    (&["raptorlake", "meteorlake"], [48, 2048, 24]),
    (&["icelake-server", "tigerlake", "alderlake"], [48, 1280, 16]),
    (&["icelake-client", "rocketlake"], [48, 512, 8]),
    (&["skylake-avx512", "cascadelake", "cooperlake", "x86-64-v4"], [32, 1024, 16]),
    (&["haswell", "broadwell", "skylake", "sandybridge", "ivybridge"], [32, 256, 8]),
    (&["sierraforest", "grandridge", "clearwaterforest"], [32, 1024, 32]),
    (&["neoverse-n", "neoverse-v", "grace"], [64, 1024, 32]),
    (&["ampere1"], [64, 2048, 16]),
    // Four cores share 12 MiB or more of L2.
    (&["apple-m"], [128, 3072, 8]),
];
const DEFAULT_CACHES: [i128; 3] = [32, 512, 8];
const FAST_L3: [&str; 2] = ["znver2", "znver3"];
/// The maximum `mr` of a packed contraction. Each row needs an address register.
const MAX_PACKED_ROWS: i128 = 8;
/// The maximum `mr` of an unpacked contraction. Small contractions consist mostly of partial tiles,
/// in which a smaller `mr` leaves fewer rows inactive.
const MAX_UNPACKED_ROWS: i128 = 4;
/// The maximum operation count of one micro-kernel step. An update with many operations is
/// compute-bound, so a larger tile would only increase compile time.
const MAX_TILE_OPERATIONS: i128 = 300;
const LARGE_PIVOT_TILE: i128 = 64;
const SMALL_PIVOT_TILE: i128 = 32;
/// The innermost size of a stencil tile, in elements. A shorter row is dominated by its remainder,
/// and ends before the hardware prefetcher has detected the stream.
const STENCIL_ROW_LENGTH: i128 = 512;

/// The operand and operation counts of a contraction's update.
pub struct KernelRequirements {
    /// The size of the widest element in bytes.
    pub bytes: i128,
    pub row_operands: i128,
    pub column_operands: i128,
    /// The operation count of one update, excluding the operations that move into packing.
    pub operations: i128,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TileSizes {
    /// The number of lanes in one vector.
    pub width: i128,
    pub mr: i128,
    pub nr: i128,
    pub mc: i128,
    pub kc: i128,
    pub nc: i128,
}

impl TargetInfo {
    /// `cpu` is LLVM's name of the processor to tune for.
    pub fn new(cpu: &str, unit: VectorUnit) -> TargetInfo {
        let known = CACHES.iter().find(|entry| entry.0.iter().any(|name| cpu.starts_with(name)));
        let [l1, l2, l3] = known.map_or(DEFAULT_CACHES, |entry| entry.1);
        TargetInfo {
            vector_bytes: unit.bytes,
            registers: unit.register_count,
            has_masks: unit.has_masks,
            has_predicate_registers: unit.has_predicate_registers,
            fma_latency: 4,
            fma_throughput: 2,
            caches: [l1 << 10, l2 << 10, l3 << 20],
            has_fast_l3: FAST_L3.contains(&cpu),
            register_tile: None,
            cache_tile: None,
        }
    }

    /// Returns `[mr, nr]` with `mr <= max_rows`, unless `register_tile` overrides it. Maximises the
    /// accumulator count up to latency × throughput, then FMAs per load. A vector load (from L2)
    /// weighs 3 and a broadcast (from L1) weighs 1.
    fn choose_register_tile(&self, requirements: &KernelRequirements, max_rows: i128) -> [i128; 2] {
        let spare = requirements.row_operands + i128::from(requirements.operations > 1);
        let max_accumulators = (MAX_TILE_OPERATIONS / requirements.operations.max(1)).max(1);
        let rows = |vectors: i128| {
            let fitting = (self.registers - spare) / vectors - requirements.column_operands;
            fitting.min(max_accumulators / vectors).clamp(1, max_rows)
        };
        let score = |&(rows, vectors): &(i128, i128)| {
            let loads =
                rows * requirements.row_operands + 3 * vectors * requirements.column_operands;
            ((rows * vectors).min(self.min_accumulator_count()), 1000 * rows * vectors / loads)
        };
        let shapes = (1..=max_accumulators.min(4)).map(|vectors| (rows(vectors), vectors));
        let (rows, vectors) = shapes.max_by_key(score).unwrap_or((1, 1));
        self.register_tile.unwrap_or([rows, vectors * self.lane_count(requirements.bytes)])
    }

    /// Returns the tile sizes of an unpacked contraction, which has its own `mr` and `nr`.
    pub fn choose_unpacked_tile_sizes(&self, requirements: &KernelRequirements) -> TileSizes {
        let [mr, nr] = self.choose_register_tile(requirements, MAX_UNPACKED_ROWS);
        TileSizes { mr, nr, ..self.choose_tile_sizes(requirements, None) }
    }

    /// Returns the tile sizes of a packed contraction. An `mr × kc` panel of row operands stays in
    /// L1 while the `kc × nc` tile of column operands is streamed. With `has_fast_l3` and one
    /// column operand, the panel takes 3/4 of L1 and the tile up to 4 times L2. Otherwise they take
    /// 1/2 of L1 and 5/8 of L2. The `mc × kc` tile of row operands takes 1/8 of L3. `depth` is the
    /// trip count of the reduction, if an outer tile bounds it.
    pub fn choose_tile_sizes(
        &self,
        requirements: &KernelRequirements,
        depth: Option<i128>,
    ) -> TileSizes {
        let width = self.lane_count(requirements.bytes);
        let [mr, nr] = self.choose_register_tile(requirements, MAX_PACKED_ROWS);
        let multiple = |size: i128, unit: i128| (size / unit).max(1) * unit;
        let [l1, l2, l3] = self.caches;
        let [row_bytes, column_bytes] = [requirements.row_operands, requirements.column_operands]
            .map(|n| n * requirements.bytes);
        let (panel_bytes, tile_bytes) = if self.has_fast_l3 && requirements.column_operands == 1 {
            (l1 * 3 / 4, (4 * l2).min(l3 / 8))
        } else {
            (l1 / 2, l2 * 5 / 8)
        };
        let kc = self.cache_tile.map_or(panel_bytes / (mr * row_bytes), |tile| tile[1]);
        let kc = multiple(depth.unwrap_or(kc), width);
        let [mc, _, nc] = self.cache_tile.unwrap_or([
            l3 / 8 / (kc * row_bytes),
            kc,
            tile_bytes / (kc * column_bytes),
        ]);
        // Rounding `mc` up avoids a small remainder tile when the row count is a power of two.
        TileSizes { width, mr, nr, mc: multiple(mc + mr - 1, mr), kc, nc: multiple(nc, nr) }
    }

    /// Whether a masked access to elements of `bytes` bytes is one instruction.
    pub fn has_masked_access(&self, bytes: i128) -> bool {
        self.has_predicate_registers || self.has_masks && bytes >= 4
    }

    pub fn lane_count(&self, bytes: i128) -> i128 {
        (self.vector_bytes / bytes).max(1)
    }

    /// Returns the number of independent dependence chains that saturates the FMA units.
    pub fn min_accumulator_count(&self) -> i128 {
        (self.fma_latency * self.fma_throughput).clamp(2, 16)
    }

    /// Returns the tile size of a solver's pivot loop. If that loop is the reduction dimension of
    /// `contraction`, a larger tile makes the contraction more efficient, but leaves more work in
    /// the slower diagonal tiles.
    pub fn pivot_tile_size(&self, contraction: Option<KernelRequirements>) -> i128 {
        let limit = self.cache_tile.map_or(i128::MAX, |tile| tile[1].max(2));
        let Some(requirements) = contraction else { return SMALL_PIVOT_TILE.min(limit) };
        let TileSizes { nr, width, .. } = self.choose_tile_sizes(&requirements, None);
        ((LARGE_PIVOT_TILE / nr).max(1) * nr).min((limit / width).max(1) * width)
    }

    /// Returns the time steps of a stencil tile, and its size in each of `rank` dimensions. At
    /// `bytes` per point, the sizes are derived from half of L2, or of L1 if `rank` is 1. The time
    /// steps, from 2 to 32, are chosen so that a skew of `slope` per step spans the outermost size.
    pub fn choose_stencil_tile(&self, rank: usize, bytes: i128, slope: i128) -> (i128, Vec<i128>) {
        let points = if rank == 1 { self.caches[0] } else { self.caches[1] } / 2 / bytes.max(1);
        let round_to_eight = |size: i128| (size / 8).max(1) * 8;
        let sizes = match rank {
            1 => vec![round_to_eight(points)],
            2 => vec![
                round_to_eight(points / STENCIL_ROW_LENGTH),
                round_to_eight(STENCIL_ROW_LENGTH.min(points)),
            ],
            _ => {
                let side = round_to_eight((2 * points / STENCIL_ROW_LENGTH).isqrt() * 3 / 2);
                vec![side, side, round_to_eight(STENCIL_ROW_LENGTH.min(points))]
            }
        };
        ((sizes[0] / slope.max(1)).clamp(2, 32), sizes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRODUCT: KernelRequirements =
        KernelRequirements { bytes: 8, row_operands: 1, column_operands: 1, operations: 1 };

    fn register_tile(bytes: i128, register_count: i128) -> (i128, i128) {
        let unit = VectorUnit { bytes, register_count, ..VectorUnit::AVX2 };
        let tiles = TargetInfo::new("x86-64", unit).choose_tile_sizes(&PRODUCT, None);
        (tiles.mr, tiles.nr)
    }

    #[test]
    fn the_register_tile_follows_the_instruction_set() {
        assert_eq!(register_tile(64, 32), (8, 24));
        assert_eq!(register_tile(32, 16), (6, 8));
        assert_eq!(register_tile(16, 16), (6, 4));
    }

    #[test]
    fn cache_tiles_hold_whole_register_tiles_for_any_cache_size() {
        let target_info = TargetInfo { caches: [1, 1, 1], ..TargetInfo::new("", VectorUnit::AVX2) };
        let tiles = target_info.choose_tile_sizes(&PRODUCT, None);
        assert_eq!((tiles.mc, tiles.kc, tiles.nc), (tiles.mr, tiles.width, tiles.nr));
    }
}
