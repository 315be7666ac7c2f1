//! Packs an operand of a contraction into panels, with a copy statement in an extension node.
//!
//! The iterators of the copy are the enclosing loops, followed by the offsets of an element in its
//! cache tile. The buffer is modelled in single-assignment form, with the enclosing loops as its
//! leading subscripts. `storage_folding` removes those.

use super::axis::{Axis, Stride};
use super::tree::{Extension, Mark};
use super::{BandMember, LoopKind, ScheduleTree};
use crate::error::Result;
use crate::index::IndexExpr;
use crate::isl;
use crate::scop::{Access, Array, Expr, Scop, Stmt, StmtId, Storage};
use crate::target::TileSizes;
use isl_rs::DimType;
use itertools::Itertools;

/// The number of source rows that a copy reads concurrently.
const COPY_STREAMS: i128 = 8;
/// The number of source rows that each lane of a transposing copy reads concurrently.
const TRANSPOSED_COPY_STREAMS: i128 = 4;

/// An axis and its cache tile size.
#[derive(Clone)]
pub struct TiledAxis {
    pub axis: Axis,
    pub tile_size: i128,
}

pub struct Packing<'a> {
    pub stmt: StmtId,
    pub tiles: TileSizes,
    /// The tiled axes of the operand's index group. The micro-kernel spans the last.
    pub tiled_axes: &'a [TiledAxis],
    pub reduction_axis: &'a TiledAxis,
    /// The micro-kernel loads the operand as vectors, so a panel's columns must be contiguous.
    /// Otherwise it broadcasts single elements, and a panel can keep the layout of its source.
    pub is_vector_operand: bool,
    /// The schedule of the loops around the copy, as functions of the contraction's iterators.
    pub prefix_schedule: Vec<IndexExpr>,
}

/// The axis along which an operand has unit stride.
#[derive(Clone, Copy, PartialEq)]
enum ContiguousAxis {
    Panel,
    Reduction,
    Secondary,
    /// No affine axis. A coalesced reduction dimension may still be contiguous.
    Unknown,
}

/// An iterator of the copy, with values in `0..tile_size`.
#[derive(Clone)]
struct TileOffset {
    iterator: IndexExpr,
    tile_size: i128,
}

impl Packing<'_> {
    fn panel_width(&self) -> i128 {
        if self.is_vector_operand { self.tiles.nr } else { self.tiles.mr }
    }

    /// Makes the contraction read `operand` from a new packed buffer. Returns an extension node
    /// that fills the buffer and then runs `consumer`.
    pub fn graft_copy(
        &self,
        scop: &mut Scop,
        operand: &Expr,
        consumer: ScheduleTree,
    ) -> Result<ScheduleTree> {
        let tiled_axes = self.tiled_axes.iter().chain([self.reduction_axis]);
        let tiled_axes = tiled_axes
            .filter(|tiled_axis| operand.uses_iterator(tiled_axis.axis.iterator))
            .collect_vec();
        let outer = self.prefix_schedule.len();
        let tile_offsets = tiled_axes
            .iter()
            .map(|tiled_axis| tiled_axis.axis.position().floor_mod(tiled_axis.tile_size));
        let producer_instance =
            self.prefix_schedule.iter().cloned().chain(tile_offsets).collect_vec();
        let offsets = (outer..).zip(&tiled_axes).map(|(d, tiled_axis)| TileOffset {
            iterator: IndexExpr::iterator(d),
            tile_size: tiled_axis.tile_size,
        });
        let offsets = offsets.collect_vec();

        let contiguous = self.find_contiguous_axis(scop, operand, &tiled_axes);
        let (subscripts, extents) = self.compute_layout(scop, &tiled_axes, &offsets, contiguous)?;
        let suffix =
            format!("{}{}", if self.is_vector_operand { 'B' } else { 'A' }, scop.stmts.len());
        let array = scop.arrays.push_and_get_key(Array {
            name: format!("Packed{suffix}"),
            element_size: operand.ty().bytes(),
            storage: Storage::PackedBuffer {
                extents,
                producer_instance: producer_instance.clone(),
            },
        });
        let index = (0..outer).map(IndexExpr::iterator).chain(subscripts).collect();
        let element = Access { array, subscripts: index, ty: operand.ty() };
        let read = Expr::Load(
            element.map_subscripts(&|index_expr| index_expr.substitute_all(&producer_instance)),
        );

        let contraction = &mut scop.stmts[self.stmt];
        contraction.value =
            contraction.value.rewrite_nodes(&mut |node| (node == operand).then(|| read.clone()));
        let domain = contraction.map_to(&producer_instance)?.range()?.coalesce()?;
        let value = operand.map_index_exprs(&|index_expr| {
            index_expr.substitute_with(&|iterator| self.translate_iterator(iterator, &tiled_axes))
        });
        let copy = Stmt::new(format!("Copy{suffix}"), domain, element, value, contraction.origin)?;

        let universe = isl::universe_set(&copy.domain.get_ctx(), copy.depth)?;
        let instances =
            isl::map_from_exprs(&universe, &(0..outer).map(IndexExpr::iterator).collect_vec())?;
        let instances = instances.reverse()?.set_tuple_name(DimType::Out, &copy.name)?;
        let copy = scop.stmts.push_and_get_key(copy);
        let both = ScheduleTree::Sequence(vec![
            self.build_copy_loops(copy, &offsets, contiguous),
            consumer,
        ]);
        Ok(ScheduleTree::Extension(Extension { stmt: copy, instances }, Box::new(both)))
    }

    /// Returns `iterator` of the contraction as a function of the copy's iterators.
    fn translate_iterator(&self, iterator: usize, tiled_axes: &[&TiledAxis]) -> Option<IndexExpr> {
        let Some((n, tiled_axis)) =
            tiled_axes.iter().find_position(|tiled_axis| tiled_axis.axis.iterator == iterator)
        else {
            let axes = self
                .prefix_schedule
                .iter()
                .enumerate()
                .filter_map(|(d, v)| Some((d, Axis::match_expr(v)?)));
            let (d, axis) = axes.into_iter().find(|(_, axis)| axis.iterator == iterator)?;
            return Some(axis.iterator_at(IndexExpr::iterator(d)));
        };
        let tile_dim = self
            .prefix_schedule
            .iter()
            .rposition(|value| *value == tiled_axis.axis.tile_index(tiled_axis.tile_size))?;
        Some(tiled_axis.axis.iterator_at(
            IndexExpr::iterator(tile_dim) * tiled_axis.tile_size
                + IndexExpr::iterator(self.prefix_schedule.len() + n),
        ))
    }

    fn find_contiguous_axis(
        &self,
        scop: &Scop,
        operand: &Expr,
        tiled_axes: &[&TiledAxis],
    ) -> ContiguousAxis {
        let is_contiguous = |tiled_axis: &&TiledAxis| {
            let unit_stride = Stride::Unit(tiled_axis.axis.sign);
            operand.loads().any(|load| {
                Stride::from_access(scop, load, tiled_axis.axis.iterator) == unit_stride
            })
        };
        match tiled_axes {
            [.., panel, _] if is_contiguous(panel) => ContiguousAxis::Panel,
            [.., reduction] if is_contiguous(reduction) => ContiguousAxis::Reduction,
            [secondary, _, _] if is_contiguous(secondary) => ContiguousAxis::Secondary,
            _ => ContiguousAxis::Unknown,
        }
    }

    /// Returns the buffer subscripts of the element at `offsets` in its cache tile, and their
    /// extents.
    fn compute_layout(
        &self,
        scop: &Scop,
        tiled_axes: &[&TiledAxis],
        offsets: &[TileOffset],
        contiguous: ContiguousAxis,
    ) -> Result<(Vec<IndexExpr>, Vec<IndexExpr>)> {
        let source = &scop.stmts[scop.source_stmt(self.stmt)];
        let mut layout = Vec::new();
        for (tiled_axis, offset) in tiled_axes.iter().zip(offsets) {
            let (low, high) = source.compute_bounds(&tiled_axis.axis.position())?;
            let is_from_zero = low.as_constant().is_some_and(|low| low >= 0);
            let size = IndexExpr::from(tiled_axis.tile_size);
            layout.push((
                offset.iterator.clone(),
                if is_from_zero { (high + 1).min(size) } else { size },
            ));
        }
        if contiguous == ContiguousAxis::Secondary {
            layout[0].1 = tiled_axes[0].tile_size.into();
        }
        let (panel, width, last) = (self.panel_width(), self.tiles.width, layout.len() - 1);
        let (x, extent) = layout[last - 1].clone();
        layout[last - 1] = (x.floor_div(panel), extent.ceil_div(panel));
        layout[last].1 = layout[last].1.ceil_div(width) * width;
        let keeps_rows = contiguous == ContiguousAxis::Reduction && !self.is_vector_operand;
        layout.insert(last + usize::from(!keeps_rows), (x.floor_mod(panel), panel.into()));
        Ok(layout.into_iter().unzip())
    }

    /// Returns the loops of `copy`, ordered to load whole vectors along the `contiguous` axis where
    /// the panel width allows it.
    fn build_copy_loops(
        &self,
        copy: StmtId,
        offsets: &[TileOffset],
        contiguous: ContiguousAxis,
    ) -> ScheduleTree {
        let (secondary, [x, k]) = (
            &offsets[..offsets.len() - 2],
            offsets.last_chunk().expect("an operand has two tiled axes"),
        );
        let (panel, width) = (self.panel_width(), self.tiles.width);
        let lanes = LoopKind::Vector(width as u32);
        let outer = |offset: &TileOffset, size: i128| BandMember {
            extent: Some((offset.tile_size + size - 1) / size),
            ..BandMember::new(LoopKind::Sequential, &[copy], offset.iterator.floor_div(size))
        };
        let inner = |kind, offset: &TileOffset, size| {
            BandMember::point_loop(kind, &[copy], &offset.iterator, 1, size)
        };
        let steps =
            |offset: &TileOffset| BandMember { kind: LoopKind::KernelLoop, ..outer(offset, 1) };
        let secondary_loops = secondary.iter().map(|offset| outer(offset, 1)).collect_vec();
        let can_transpose = panel % width == 0;
        let (loops, tile) = match (contiguous, secondary) {
            (ContiguousAxis::Reduction, _) if !self.is_vector_operand => (
                [secondary_loops, vec![outer(x, panel), outer(k, width)]].concat(),
                vec![inner(LoopKind::Unrolled, x, panel), inner(lanes, k, width)],
            ),
            (ContiguousAxis::Reduction, _) if can_transpose => (
                [secondary_loops, vec![outer(x, width), outer(k, width)]].concat(),
                vec![inner(LoopKind::Unrolled, k, width), inner(lanes, x, width)],
            ),
            (ContiguousAxis::Secondary, [secondary])
                if can_transpose && secondary.tile_size % width == 0 =>
            {
                (
                    vec![
                        outer(x, width),
                        outer(k, TRANSPOSED_COPY_STREAMS),
                        outer(secondary, width),
                    ],
                    vec![
                        inner(LoopKind::KernelLoop, k, TRANSPOSED_COPY_STREAMS),
                        inner(LoopKind::Unrolled, secondary, width),
                        inner(lanes, x, width),
                    ],
                )
            }
            (ContiguousAxis::Unknown, _) if can_transpose => (
                [secondary_loops, vec![outer(x, width)]].concat(),
                vec![steps(k), inner(lanes, x, width)],
            ),
            (_, [secondary]) => {
                (vec![outer(k, 1), outer(x, panel)], vec![steps(secondary), inner(lanes, x, panel)])
            }
            _ => (
                vec![outer(k, COPY_STREAMS), outer(x, panel)],
                vec![inner(LoopKind::KernelLoop, k, COPY_STREAMS), inner(lanes, x, panel)],
            ),
        };
        ScheduleTree::Stmt(copy)
            .wrap_in_micro_kernel(tile)
            .wrap_in_band(loops)
            .insert_mark(Mark::Packing)
    }
}
