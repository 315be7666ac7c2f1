//! The instruction builder. One untyped [`Value`] represents both scalars and vectors.

use super::opcodes::LlvmEquivalent;
use super::shim::*;
use super::{Block, Function, Module, Value};
use inkwell::attributes::Attribute;
use inkwell::basic_block::BasicBlock;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{AsValueRef, BasicValueEnum};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAtomicOrdering, LLVMAtomicRMWBinOp, LLVMTypeKind};
use std::ffi::c_char;
use tessera_model::scop::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Type};

const POSITIONED: &str = "a `Builder` always has an insertion point";
const UNNAMED: *const c_char = c"".as_ptr();

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Ty(pub(super) LLVMTypeRef);

impl Ty {
    /// Returns the number of lanes, or `None` for a scalar type.
    pub fn lane_count(self) -> Option<u32> {
        let is_vector = unsafe { LLVMGetTypeKind(self.0) } == LLVMTypeKind::LLVMVectorTypeKind;
        is_vector.then(|| unsafe { LLVMGetVectorSize(self.0) })
    }

    /// Returns the vector type with `lanes` elements of this type, or `self` if `lanes` is `None`.
    pub fn to_vector(self, lanes: Option<u32>) -> Ty {
        lanes.map_or(self, |lanes| Ty(unsafe { LLVMVectorType(self.0, lanes) }))
    }

    pub fn array_type(self, length: u64) -> Ty {
        Ty(unsafe { LLVMArrayType2(self.0, length) })
    }

    /// Returns the type of a function that takes `params` and returns this type.
    pub fn function_type(self, params: &[Ty]) -> Ty {
        Ty(unsafe { LLVMFunctionType(self.0, params.as_ptr() as _, params.len() as u32, 0) })
    }

    pub fn zero(self) -> Value {
        Value(unsafe { LLVMConstNull(self.0) })
    }

    pub fn const_int(self, value: i128) -> Value {
        let count = unsafe { LLVMGetIntTypeWidth(self.0) }.div_ceil(64);
        let words: Vec<_> = (0..count).map(|n| (value >> (64 * n).min(127)) as u64).collect();
        Value(unsafe { LLVMConstIntOfArbitraryPrecision(self.0, count, words.as_ptr()) })
    }
}

pub struct Builder {
    inner: inkwell::builder::Builder<'static>,
    /// The raw handle of `inner`, for operations that inkwell types separately for scalars and
    /// vectors.
    raw: LLVMBuilderRef,
    module: Module,
    /// The funclet that new calls belong to.
    pub funclet_pad: Option<Value>,
}

impl Builder {
    pub fn at_end(block: Block) -> Builder {
        let module = block.function().module();
        let raw = unsafe { LLVMCreateBuilderInContext(module.context()) };
        let builder = Builder {
            inner: unsafe { inkwell::builder::Builder::new(raw) },
            raw,
            module,
            funclet_pad: None,
        };
        builder.position_at_end(block);
        builder
    }

    pub fn before(instruction: Value) -> Builder {
        let builder = Builder::at_end(instruction.block().expect("an instruction has a block"));
        unsafe { LLVMPositionBuilderBefore(builder.raw, instruction.0) };
        builder
    }

    pub fn position_at_end(&self, block: Block) {
        self.inner
            .position_at_end(unsafe { BasicBlock::new(block.0) }.expect("a block is not null"));
    }

    pub fn block(&self) -> Block {
        Block(unsafe { LLVMGetInsertBlock(self.raw) })
    }

    pub fn new_block(&self, name: &str) -> Block {
        self.block().function().add_block(name)
    }

    /// Sets the debug location of subsequent instructions to that of `source`.
    pub fn set_debug_location(&self, source: Value) {
        assert!(source.block().is_some());
        unsafe { tessera_locate(self.raw, source.0) }
    }

    pub fn convert_type(&self, ty: Type) -> Ty {
        let context = self.module.context();
        Ty(unsafe {
            match ty {
                Type::Int(bits) => LLVMIntTypeInContext(context, bits),
                Type::Float => LLVMFloatTypeInContext(context),
                Type::Double => LLVMDoubleTypeInContext(context),
                Type::Pointer => LLVMPointerTypeInContext(context, 0),
            }
        })
    }

    pub fn void(&self) -> Ty {
        Ty(unsafe { LLVMVoidTypeInContext(self.module.context()) })
    }

    pub fn const_int(&self, bits: u32, value: i128) -> Value {
        self.convert_type(Type::Int(bits)).const_int(value)
    }

    pub fn const_vector(&self, constants: &[Value]) -> Value {
        Value(unsafe { LLVMConstVector(constants.as_ptr() as _, constants.len() as u32) })
    }

    /// Lane `n` of the result is lane `picks[n]` of the concatenation of `x` and `y`.
    pub fn build_shuffle(&self, x: Value, y: Value, picks: impl Iterator<Item = u32>) -> Value {
        let picks: Vec<_> = picks.map(|pick| self.const_int(32, pick.into())).collect();
        Value(unsafe {
            LLVMBuildShuffleVector(self.raw, x.0, y.0, self.const_vector(&picks).0, UNNAMED)
        })
    }

    /// Broadcasts `x` to `lanes` lanes. Returns `x` if it is a vector or `lanes` is `None`.
    pub fn build_splat(&self, x: Value, lanes: Option<u32>) -> Value {
        let (Some(count), None) = (lanes, x.llvm_type().lane_count()) else { return x };
        let empty = Value(unsafe { LLVMGetPoison(x.llvm_type().to_vector(lanes).0) });
        self.build_shuffle(self.build_insert(empty, x, 0), empty, (0..count).map(|_| 0))
    }

    /// Splats the scalars among `values` if any of them is a vector.
    pub fn align_lanes(&self, values: &[Value]) -> Vec<Value> {
        let lanes = values.iter().find_map(|value| value.llvm_type().lane_count());
        values.iter().map(|&value| self.build_splat(value, lanes)).collect()
    }

    pub fn build_binary(&self, op: BinaryOp, x: Value, y: Value) -> Value {
        let both = self.align_lanes(&[x, y]);
        let [x, y] = [0, 1].map(|n| unsafe { BasicValueEnum::new(both[n].0) });
        Value(self.inner.build_binop(op.to_llvm(), x, y, "").expect(POSITIONED).as_value_ref())
    }

    /// Returns `x + step`, which the caller guarantees not to overflow.
    pub fn build_increment(&self, x: Value, step: Value) -> Value {
        Value(unsafe { LLVMBuildNSWAdd(self.raw, x.0, step.0, UNNAMED) })
    }

    /// Atomically adds `amount` to the integer at address `at`, and returns its previous value.
    pub fn fetch_add(&self, at: Value, amount: Value) -> Value {
        self.update_atomically(LLVMAtomicRMWBinOp::LLVMAtomicRMWBinOpAdd, at, amount)
    }

    pub fn fetch_or(&self, at: Value, bits: Value) -> Value {
        self.update_atomically(LLVMAtomicRMWBinOp::LLVMAtomicRMWBinOpOr, at, bits)
    }

    fn update_atomically(&self, op: LLVMAtomicRMWBinOp, at: Value, operand: Value) -> Value {
        let relaxed = LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic;
        Value(unsafe { LLVMBuildAtomicRMW(self.raw, op, at.0, operand.0, relaxed, 0) })
    }

    /// Returns an `i64` zero that LLVM cannot constant-fold.
    pub fn load_opaque_zero(&self) -> Value {
        let slot = self.stack_slot(8);
        self.build_store(self.const_int(64, 0), slot, 8, None);
        let zero = self.build_load(self.convert_type(Type::Int(64)), slot, 8, None);
        unsafe { LLVMSetVolatile(zero.0, 1) };
        zero
    }

    /// Excludes `access` from sanitizer instrumentation.
    pub fn exempt_from_sanitizers(&self, access: Value) {
        let (context, kind) = (self.module.context(), "nosanitize");
        unsafe {
            let kind = LLVMGetMDKindIDInContext(context, kind.as_ptr().cast(), kind.len() as u32);
            let node = LLVMMDNodeInContext2(context, std::ptr::null_mut(), 0);
            LLVMSetMetadata(access.0, kind, LLVMMetadataAsValue(context, node));
        }
    }

    pub fn build_int_compare(&self, predicate: IntPredicate, x: Value, y: Value) -> Value {
        let (both, predicate) = (self.align_lanes(&[x, y]), predicate.to_llvm().into());
        Value(unsafe { LLVMBuildICmp(self.raw, predicate, both[0].0, both[1].0, UNNAMED) })
    }

    pub fn compare_floats(&self, predicate: FloatPredicate, x: Value, y: Value) -> Value {
        let (both, predicate) = (self.align_lanes(&[x, y]), predicate.to_llvm().into());
        Value(unsafe { LLVMBuildFCmp(self.raw, predicate, both[0].0, both[1].0, UNNAMED) })
    }

    /// Applies the cast `op` to each lane of `x`, with `to` as the result's element type.
    pub fn build_cast(&self, op: CastOp, x: Value, to: Type) -> Value {
        let to = unsafe {
            BasicTypeEnum::new(self.convert_type(to).to_vector(x.llvm_type().lane_count()).0)
        };
        let x = unsafe { BasicValueEnum::new(x.0) };
        Value(self.inner.build_cast(op.to_llvm(), x, to, "").expect(POSITIONED).as_value_ref())
    }

    /// Sign-extends or truncates each lane of `x` to `bits` bits.
    pub fn build_int_resize(&self, x: Value, bits: u32) -> Value {
        let to = self.convert_type(Type::Int(bits)).to_vector(x.llvm_type().lane_count());
        Value(unsafe { LLVMBuildIntCast2(self.raw, x.0, to.0, 1, UNNAMED) })
    }

    /// Returns element `index` of `x`, a vector or a structure.
    pub fn build_extract(&self, x: Value, index: u32) -> Value {
        Value(match x.llvm_type().lane_count() {
            Some(_) => unsafe {
                LLVMBuildExtractElement(self.raw, x.0, self.const_int(32, index.into()).0, UNNAMED)
            },
            None => unsafe { LLVMBuildExtractValue(self.raw, x.0, index, UNNAMED) },
        })
    }

    pub fn build_insert(&self, vector: Value, element: Value, lane: u32) -> Value {
        let lane = self.const_int(32, lane.into());
        Value(unsafe { LLVMBuildInsertElement(self.raw, vector.0, element.0, lane.0, UNNAMED) })
    }

    pub fn build_fneg(&self, x: Value) -> Value {
        Value(unsafe { LLVMBuildFNeg(self.raw, x.0, UNNAMED) })
    }

    pub fn build_freeze(&self, x: Value) -> Value {
        Value(unsafe { LLVMBuildFreeze(self.raw, x.0, UNNAMED) })
    }

    pub fn build_select(&self, test: Value, then: Value, otherwise: Value) -> Value {
        let all = self.align_lanes(&[test, then, otherwise]);
        Value(unsafe { LLVMBuildSelect(self.raw, test.0, all[1].0, all[2].0, UNNAMED) })
    }

    /// `pointer + bytes`. A vector of offsets gives a vector of pointers.
    pub fn build_ptr_add(&self, pointer: Value, mut bytes: Value) -> Value {
        let byte = self.convert_type(Type::Int(8));
        Value(unsafe { LLVMBuildGEP2(self.raw, byte.0, pointer.0, &mut bytes.0, 1, UNNAMED) })
    }

    /// Loads a `ty` from `at`. With a `mask`, inactive lanes access no memory and are zero, and
    /// `at` may be a vector of pointers.
    pub fn build_load(&self, ty: Ty, at: Value, align: u32, mask: Option<Value>) -> Value {
        unsafe {
            if let Some(mask) = mask {
                return Value(tessera_masked_load(self.raw, ty.0, at.0, align, mask.0));
            }
            let load = LLVMBuildLoad2(self.raw, ty.0, at.0, UNNAMED);
            LLVMSetAlignment(load, align);
            Value(load)
        }
    }

    pub fn build_store(&self, value: Value, at: Value, align: u32, mask: Option<Value>) -> Value {
        unsafe {
            if let Some(mask) = mask {
                return Value(tessera_masked_store(self.raw, value.0, at.0, align, mask.0));
            }
            let store = LLVMBuildStore(self.raw, value.0, at.0);
            LLVMSetAlignment(store, align);
            Value(store)
        }
    }

    /// Puts `access` in the alias scope `scopes[0]`, and marks it `noalias` with the other
    /// `scopes`.
    pub fn set_alias_scopes(&self, access: Value, scopes: &[&str]) {
        let domain = self.block().function().value().name();
        let names: Vec<Text> = scopes.iter().map(|&name| name.into()).collect();
        unsafe {
            tessera_set_alias_scopes(access.0, domain.as_str().into(), names.as_ptr(), names.len())
        }
    }

    /// Allocates `bytes` bytes of stack in the function's entry block, and returns their address.
    pub fn stack_slot(&self, bytes: u64) -> Value {
        let entry = Block(unsafe { LLVMGetEntryBasicBlock(self.block().function().0) });
        let early = Builder::at_end(entry);
        unsafe {
            if let Some(first) = entry.instructions().next() {
                LLVMPositionBuilderBefore(early.raw, first.0);
            }
            let words = self.convert_type(Type::Int(64)).array_type(bytes.div_ceil(8));
            Value(LLVMBuildAlloca(early.raw, words.0, UNNAMED))
        }
    }

    pub fn call_intrinsic(&self, name: &str, result: Ty, args: &[Value]) -> Value {
        let name = format!("llvm.{name}");
        let args = (args.as_ptr().cast(), args.len());
        Value(unsafe {
            tessera_call_intrinsic(self.raw, name.as_str().into(), result.0, args.0, args.1)
        })
    }

    fn function_type(result: Ty, args: &[Value]) -> Ty {
        result.function_type(&args.iter().map(|arg| arg.llvm_type()).collect::<Vec<_>>())
    }

    /// Calls `callee` with its own calling convention. An `i32` argument is a C `int`.
    pub fn build_call(&self, callee: Function, result: Ty, args: &[Value]) -> Value {
        let (ty, tag) = (Self::function_type(result, args), "funclet");
        unsafe {
            let bundle = self.funclet_pad.map(|mut pad| {
                LLVMCreateOperandBundle(tag.as_ptr().cast(), tag.len(), &mut pad.0, 1)
            });
            let (args_pointer, bundles) = (args.as_ptr() as _, bundle.as_slice());
            let call = LLVMBuildCallWithOperandBundles(
                self.raw,
                ty.0,
                callee.0,
                args_pointer,
                args.len() as u32,
                bundles.as_ptr() as _,
                bundles.len() as u32,
                UNNAMED,
            );
            bundle.into_iter().for_each(|bundle| LLVMDisposeOperandBundle(bundle));
            LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(callee.0));
            let kind = Attribute::get_named_enum_kind_id("signext");
            for (index, _) in (1..).zip(args).filter(|(_, arg)| arg.ty() == Some(Type::Int(32))) {
                let extension = LLVMCreateEnumAttribute(self.module.context(), kind, 0);
                LLVMAddCallSiteAttribute(call, index, extension);
            }
            Value(call)
        }
    }

    /// Returns the library function `name`. A new declaration is weak if `is_weak`.
    pub fn declare_function(
        &self,
        name: &str,
        result: Ty,
        args: &[Value],
        is_weak: bool,
    ) -> Function {
        self.module.find_function(name).unwrap_or_else(|| {
            let function = self.module.add_function(name, Self::function_type(result, args));
            function.add_attribute("nounwind");
            if is_weak {
                function.make_weak();
            }
            function
        })
    }

    /// Calls the library function `name`, and declares it if the module does not.
    pub fn call_named(&self, name: &str, result: Ty, args: &[Value]) -> Value {
        self.build_call(self.declare_function(name, result, args, false), result, args)
    }

    /// Calls the function `name`, which the source calls too, as the module declares it.
    pub fn call_declared(&self, name: &str, args: &[Value]) -> Value {
        let callee = self.module.find_function(name).expect("the source calls the function");
        self.build_call(
            callee,
            Ty(unsafe { LLVMGetReturnType(LLVMGlobalGetValueType(callee.0)) }),
            args,
        )
    }

    pub fn build_phi(&self, ty: Ty) -> Value {
        Value(unsafe { LLVMBuildPhi(self.raw, ty.0, UNNAMED) })
    }

    pub fn build_br(&self, to: Block) {
        unsafe { LLVMBuildBr(self.raw, to.0) };
    }

    pub fn build_cond_br(&self, test: Value, then: Block, otherwise: Block) -> Value {
        Value(unsafe { LLVMBuildCondBr(self.raw, test.0, then.0, otherwise.0) })
    }

    /// Sets the `llvm.loop` `properties` on the branch `latch`, and declares that the accesses in
    /// `parallel` have no loop-carried dependence.
    pub fn describe_loop(&self, latch: Value, properties: &[(&str, i64)], parallel: &[Value]) {
        let (names, values): (Vec<Text>, Vec<_>) =
            properties.iter().map(|&(name, value)| (Text::from(name), value)).unzip();
        let accesses = parallel.as_ptr().cast();
        unsafe {
            tessera_describe_loop(
                latch.0,
                names.as_ptr(),
                values.as_ptr(),
                names.len(),
                accesses,
                parallel.len(),
            )
        }
    }

    pub fn build_ret_void(&self) {
        unsafe { LLVMBuildRetVoid(self.raw) };
    }
}
