//! The calls to the OpenMP runtime, libomp or libgomp, that choose the thread count and fork the
//! team.

use super::GuardBuilder;
use crate::codegen::attributes::inherit_attributes;
use crate::codegen::ir::{CapturedValue, ControlFlow};
use crate::codegen::runtime::link_signal_check;
use crate::llvm::{Builder, Function, Value};
use crate::platform::System;
use tessera_model::schedule::WorkEstimate;
use tessera_model::scop::{BinaryOp, IntPredicate, Type};

/// The functions that threaded code imports.
pub const OPENMP_IMPORTS: &[&str] = &[
    "GOMP_barrier",
    "GOMP_parallel",
    "omp_get_level",
    "omp_get_max_threads",
    "omp_get_num_threads",
    "omp_get_thread_limit",
    "omp_get_thread_num",
    LIBOMP_FUNCTION,
];

/// libomp defines this function, and libgomp does not.
const LIBOMP_FUNCTION: &str = "__kmpc_fork_call";

/// About twice the start-up cost of the runtime, in units of [`WorkEstimate`].
const WORK_BEFORE_FIRST_TEAM: i128 = 64;
/// The minimum work, in units of [`WorkEstimate`], for each thread that is created for one region.
/// A pooled thread needs 1.
const WORK_PER_NEW_THREAD: i128 = 4;

impl GuardBuilder<'_> {
    /// Whether the program is linked with the function `name`, which is declared weakly.
    fn is_linked(&self, name: &str, args: &[Value]) -> Value {
        let address =
            self.ir.builder.declare_function(name, self.ir.builder.void(), args, true).value();
        self.ir.builder.build_int_compare(IntPredicate::Ne, address, address.llvm_type().zero())
    }

    /// Whether the runtime is libomp. libgomp is supported only where it is the system's runtime.
    fn has_libomp(&self) -> Value {
        match self.ir.input.platform.system {
            System::Linux | System::FreeBsd => self.is_linked(LIBOMP_FUNCTION, &[]),
            System::Android | System::Apple | System::Windows => self.ir.builder.const_int(1, 1),
        }
    }

    /// Returns the thread count. It is 1 for small work, inside a parallel region or a signal
    /// handler, and until the accumulated `work_estimate.total` reaches `WORK_BEFORE_FIRST_TEAM`.
    pub(super) fn emit_team_size(&mut self, work_estimate: &WorkEstimate) -> Value {
        let one = self.ir.builder.const_int(64, 1);
        let work = self.ir.emit_index(&work_estimate.per_barrier);
        let reduced = self.ir.builder.build_binary(
            BinaryOp::SDiv,
            work,
            self.ir.builder.const_int(64, WORK_PER_NEW_THREAD),
        );
        let useful_count = self.ir.builder.build_select(self.has_libomp(), work, reduced);
        let total_work = self.ir.emit_index(&work_estimate.total);

        let (serial, done) =
            (self.ir.builder.new_block("serial"), self.ir.builder.new_block("sized"));
        let b = &self.ir.builder;
        let require = |condition| self.ir.branch_unless(condition, serial);
        require(b.build_int_compare(IntPredicate::Sgt, useful_count, one));
        if self.ir.input.imports_openmp_weakly {
            let (null, zero) = (b.convert_type(Type::Pointer).zero(), b.const_int(32, 0));
            require(self.is_linked("GOMP_parallel", &[null, null, zero, zero]));
        }
        let parent = b.block().function();
        let iterator = parent.module().add_variable("tessera.work", one.llvm_type());
        let accumulated =
            b.build_binary(BinaryOp::Add, b.fetch_add(iterator, total_work), total_work);
        require(b.build_int_compare(
            IntPredicate::Uge,
            accumulated,
            b.const_int(64, WORK_BEFORE_FIRST_TEAM),
        ));
        if let Some(check) = link_signal_check(parent, self.ir.input.platform) {
            require(b.build_int_compare(
                IntPredicate::Eq,
                b.build_call(check, b.convert_type(Type::BOOL), &[]),
                b.const_int(1, 0),
            ));
        }
        require(b.build_int_compare(
            IntPredicate::Eq,
            self.ir.query_openmp("omp_get_level"),
            b.const_int(64, 0),
        ));
        let thread_count = ["omp_get_max_threads", "omp_get_thread_limit"].into_iter().fold(
            useful_count,
            |count, limit| {
                b.call_intrinsic("smin", one.llvm_type(), &[count, self.ir.query_openmp(limit)])
            },
        );
        let parallel = b.block();
        b.build_br(done);
        b.position_at_end(serial);
        b.build_br(done);
        b.position_at_end(done);
        let size = b.build_phi(one.llvm_type());
        size.add_incoming(thread_count, parallel);
        size.add_incoming(one, serial);
        size
    }

    /// Initialises the captured values that a team of `size` threads reads.
    pub(super) fn prepare_team(&mut self, size: Value) {
        for captured in [CapturedValue::ChunkCounter, CapturedValue::FloatFlags] {
            let address = self.ir.get_invariant(captured);
            self.ir.builder.build_store(self.ir.builder.const_int(64, 0), address, 8, None);
        }
        let is_team = self.ir.builder.build_int_compare(
            IntPredicate::Sgt,
            size,
            self.ir.builder.const_int(64, 1),
        );
        self.ir.invariants.extend([
            (CapturedValue::IsTeam, is_team),
            (CapturedValue::FloatMode, self.ir.read_float_mode()),
        ]);
    }

    /// Calls `outlined(context)` on `size` threads.
    pub(super) fn fork_team(&mut self, outlined: Function, context: Value, size: Value) {
        let is_team = self.ir.get_invariant(CapturedValue::IsTeam);
        let fork = |e: &mut Self| {
            let size = e.ir.builder.build_int_resize(size, 32);
            let fork_directly = |e: &mut Self| e.call_parallel(outlined, context, size);
            e.build_if_else(e.has_libomp(), fork_directly, |e| {
                e.fork_nested_team(outlined, context, size)
            });
            e.ir.merge_float_flags();
        };
        self.build_if_else(is_team, fork, |e| {
            _ = e.ir.builder.build_call(outlined, e.ir.builder.void(), &[context])
        });
    }

    fn call_parallel(&self, body: Function, argument: Value, size: Value) {
        let args = [body.value(), argument, size, self.ir.builder.const_int(32, 0)];
        self.ir.call_openmp("GOMP_parallel", self.ir.builder.void(), &args);
    }

    /// Forks the team inside a parallel region of one thread, so that libgomp creates new threads
    /// for it. libgomp keeps one thread pool for all outermost regions: a smaller team terminates
    /// the surplus threads and their `threadprivate` values, and a child process deadlocks on the
    /// pool.
    fn fork_nested_team(&mut self, outlined: Function, context: Value, size: Value) {
        let parent = self.ir.builder.block().function();
        let pointer = self.ir.builder.convert_type(Type::Pointer);
        let trampoline = parent
            .module()
            .add_function("tessera.fork_team", self.ir.builder.void().function_type(&[pointer]));
        inherit_attributes(trampoline, parent);
        let locate_size = |b: &Builder, arguments| b.build_ptr_add(arguments, b.const_int(64, 8));

        let caller =
            std::mem::replace(&mut self.ir.builder, Builder::at_end(trampoline.add_block("entry")));
        let (b, arguments) = (&self.ir.builder, trampoline.params()[0]);
        let inner_size = b.build_load(size.llvm_type(), locate_size(b, arguments), 4, None);
        self.call_parallel(outlined, b.build_load(pointer, arguments, 8, None), inner_size);
        b.build_ret_void();
        self.ir.builder = caller;

        let arguments = self.ir.builder.stack_slot(16);
        self.ir.builder.build_store(context, arguments, 8, None);
        self.ir.builder.build_store(size, locate_size(&self.ir.builder, arguments), 4, None);
        self.call_parallel(trampoline, arguments, self.ir.builder.const_int(32, 1));
    }
}
