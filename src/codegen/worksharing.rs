//! Emits the outlined function for one OpenMP team. Every thread runs the sequential loops,
//! threaded loops are work-sharing loops, and thread 0 runs the rest. A barrier ends each part.

use super::ir::{
    CapturedValue, ControlFlow, IrGenerator, compute_padded_bytes, list_pooled_buffers,
};
use super::loops::{emit_for, emit_node};
use crate::llvm::Value;
use tessera_model::ast::{For, Node};
use tessera_model::scop::{BinaryOp, IntPredicate};

/// A load-balanced loop schedules one in this many iterations dynamically.
const DYNAMIC_FRACTION: i128 = 4;
/// The size of a dynamic chunk is one thread's iteration count divided by this.
const CHUNKS_PER_THREAD: i128 = 48;

#[derive(Clone, Copy)]
struct Team {
    thread_id: Value,
    size: Value,
    /// The team was forked, and so uses barriers and the chunk counter.
    is_forked: Value,
    /// The address of the value that the chunk counter has at the start of the next loop.
    chunk_base: Value,
}

/// Emits the parts of the AST that have threaded loops.
struct WorksharingGenerator<'g, 'a> {
    ir: &'g mut IrGenerator<'a>,
}

impl<'a> ControlFlow<'a> for WorksharingGenerator<'_, 'a> {
    fn ir(&mut self) -> &mut IrGenerator<'a> {
        self.ir
    }
}

/// Emits `ast` as the body of a function that each thread of the team calls.
pub fn emit_team_body(ir: &mut IrGenerator, ast: &Node) {
    let (is_forked, zero) = (ir.get_invariant(CapturedValue::IsTeam), ir.builder.const_int(64, 0));
    let query = |e: &mut IrGenerator| {
        ["omp_get_thread_num", "omp_get_num_threads"].map(|name| e.query_openmp(name)).to_vec()
    };
    let position =
        ir.build_merged_if_else(is_forked, query, |e| vec![zero, e.builder.const_int(64, 1)]);
    let chunk_base = ir.builder.stack_slot(8);
    ir.builder.build_store(zero, chunk_base, 8, None);
    let team = Team { thread_id: position[0], size: position[1], is_forked, chunk_base };
    let is_worker = ir.builder.build_int_compare(IntPredicate::Ne, team.thread_id, zero);
    let saved = ir.build_merged_if_else(is_worker, IrGenerator::enter_float_environment, |_| {
        vec![zero, zero]
    });
    WorksharingGenerator { ir }.emit_spmd_node(ast, team);
    ir.build_if(is_worker, |e| e.leave_float_environment(&saved));
}

impl WorksharingGenerator<'_, '_> {
    fn emit_spmd_node(&mut self, node: &Node, team: Team) {
        match node {
            Node::Block(children) if children.is_empty() || node.has_threads() => {
                return children.iter().for_each(|child| self.emit_spmd_node(child, team));
            }
            Node::For(for_loop) if let Some(level) = for_loop.thread_level => {
                self.emit_nested_worksharing(for_loop, level, team)
            }
            Node::For(for_loop) if node.has_threads() => {
                let (low, high) = (
                    self.ir.emit_index(&for_loop.range.low),
                    self.ir.emit_index(&for_loop.range.high),
                );
                return emit_for(self, for_loop, (low, high), |e, body| {
                    e.emit_spmd_node(body, team)
                });
            }
            Node::If(cond, arms) if node.has_threads() => {
                let test = self.ir.emit_condition(cond);
                return self.build_if_else(
                    test,
                    |e| e.emit_spmd_node(&arms[0], team),
                    |e| e.emit_spmd_node(&arms[1], team),
                );
            }
            _ => self.build_if(
                self.ir.builder.build_int_compare(
                    IntPredicate::Eq,
                    team.thread_id,
                    self.ir.builder.const_int(64, 0),
                ),
                |e| e.ir.with_program_errno(|e| emit_node(e, node)),
            ),
        }
        self.build_if(team.is_forked, |e| {
            _ = e.ir.call_openmp("GOMP_barrier", e.ir.builder.void(), &[])
        });
    }

    /// Returns `team` if `test` holds, and otherwise a team that consists of the current thread.
    fn select_team(&self, test: Value, team: Team) -> Team {
        let or = |value, alone| {
            self.ir.builder.build_select(test, value, self.ir.builder.const_int(64, alone))
        };
        let is_forked = self.ir.builder.build_binary(BinaryOp::And, test, team.is_forked);
        Team { thread_id: or(team.thread_id, 0), size: or(team.size, 1), is_forked, ..team }
    }

    /// Emits a threaded loop. If it has fewer iterations than threads and contains threaded loops,
    /// the whole team runs each iteration and shares the inner loops.
    fn emit_nested_worksharing(&mut self, for_loop: &For, level: usize, team: Team) {
        let range = &for_loop.range;
        let count = (range.high.clone() - range.low.clone()).floor_div(range.step) + 1;
        let count = self.ir.emit_index(&count.max(0.into()));
        let [outer, inner] = [IntPredicate::Sge, IntPredicate::Slt]
            .map(|is| self.ir.builder.build_int_compare(is, count, team.size));
        let inner = for_loop.body.has_threads().then(|| self.select_team(inner, team));
        let outer = if inner.is_some() { self.select_team(outer, team) } else { team };
        self.with_thread_buffers(outer.thread_id, level, |e| {
            e.emit_worksharing_loop(for_loop, count, outer, |e, body| match inner {
                Some(inner) => e.emit_spmd_node(body, inner),
                None => emit_node(e.ir, body),
            })
        });
    }

    /// Emits a work-sharing loop of `count` iterations. Each thread runs one static chunk, the same
    /// in every pass so that its data stays cached, and then fetches dynamic chunks with an atomic
    /// increment. A loop advances the counter by `chunks + team.size`, so it needs no reset.
    fn emit_worksharing_loop(
        &mut self,
        for_loop: &For,
        count: Value,
        team: Team,
        body: impl FnOnce(&mut Self, &Node),
    ) {
        let (low, chunk_counter) = (
            self.ir.emit_index(&for_loop.range.low),
            self.ir.get_invariant(CapturedValue::ChunkCounter),
        );
        let (word, zero) = (low.llvm_type(), self.ir.builder.const_int(64, 0));
        let chunk_base = self.ir.builder.build_load(word, team.chunk_base, 8, None);
        let partition_iterations = |e: &mut Self| {
            let (b, index_expr) = (&e.ir.builder, |n| word.const_int(n));
            let (add, sub) = (
                |x, y| b.build_binary(BinaryOp::Add, x, y),
                |x, y| b.build_binary(BinaryOp::Sub, x, y),
            );
            let div = |x, y| b.build_binary(BinaryOp::UDiv, x, y);
            let count_per_thread = div(count, team.size);
            let chunk = b.call_intrinsic(
                "smax",
                word,
                &[div(count_per_thread, index_expr(CHUNKS_PER_THREAD)), index_expr(1)],
            );
            let static_length = if for_loop.is_load_balanced() {
                sub(count_per_thread, div(count_per_thread, index_expr(DYNAMIC_FRACTION)))
            } else {
                zero
            };
            let static_count = b.build_binary(BinaryOp::Mul, static_length, team.size);
            let chunks = div(add(sub(count, static_count), sub(chunk, index_expr(1))), chunk);
            b.build_store(add(chunk_base, add(chunks, team.size)), team.chunk_base, 8, None);
            vec![static_length, static_count, chunk, chunks]
        };
        let partition = self.build_merged_if_else(team.is_forked, partition_iterations, |_| {
            vec![count, count, zero, zero]
        });
        let [static_length, static_count, chunk, chunks] = [0, 1, 2, 3].map(|n| partition[n]);

        let b = &self.ir.builder;
        let (add, mul) = (
            |x, y| b.build_binary(BinaryOp::Add, x, y),
            |x, y| b.build_binary(BinaryOp::Mul, x, y),
        );
        let (first, before) = (mul(static_length, team.thread_id), b.block());
        let [header, after] = ["chunk", "shared"].map(|name| b.new_block(name));
        b.build_br(header);
        b.position_at_end(header);
        let (start, length) = (b.build_phi(word), b.build_phi(word));
        start.add_incoming(first, before);
        length.add_incoming(static_length, before);
        let end =
            add(b.call_intrinsic("smin", word, &[add(start, length), count]), word.const_int(-1));
        let [from, to] =
            [start, end].map(|n| add(low, mul(n, word.const_int(for_loop.range.step))));
        emit_for(self, for_loop, (from, to), body);

        let fetch_next_chunk = |e: &mut Self| {
            vec![e.ir.builder.build_binary(
                BinaryOp::Sub,
                e.ir.builder.fetch_add(chunk_counter, word.const_int(1)),
                chunk_base,
            )]
        };
        let chunk_index =
            self.build_merged_if_else(team.is_forked, fetch_next_chunk, |_| vec![chunks])[0];
        let b = &self.ir.builder;
        start.add_incoming(
            b.build_binary(
                BinaryOp::Add,
                static_count,
                b.build_binary(BinaryOp::Mul, chunk_index, chunk),
            ),
            b.block(),
        );
        length.add_incoming(chunk, b.block());
        b.build_cond_br(b.build_int_compare(IntPredicate::Slt, chunk_index, chunks), header, after);
        b.position_at_end(after);
    }

    /// Emits `body`, the body of the threaded loop at nesting `level`. In it, each buffer that is
    /// private to an iteration refers to the copy with index `owner`.
    fn with_thread_buffers(&mut self, owner: Value, level: usize, body: impl FnOnce(&mut Self)) {
        let mut outside = Vec::new();
        for (array, layout) in list_pooled_buffers(self.ir.input.scheduled)
            .filter(|each| each.1.threaded_loop_count >= level)
        {
            let slot = CapturedValue::Storage(array);
            let (start, size) =
                (self.ir.get_invariant(slot), self.ir.emit_index(&compute_padded_bytes(layout)));
            self.ir.invariants.insert(
                slot,
                self.ir
                    .builder
                    .build_ptr_add(start, self.ir.builder.build_binary(BinaryOp::Mul, size, owner)),
            );
            outside.push((slot, start));
        }
        body(self);
        self.ir.invariants.extend(outside);
    }
}
