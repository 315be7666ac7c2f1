//! Queries on values and instructions.

use super::opcodes::LlvmEquivalent;
use super::shim::*;
use super::{Block, Function, Module, Opcode, Ty};
use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMDILocationGetLine, LLVMInstructionGetDebugLoc};
use llvm_sys::prelude::*;
use llvm_sys::{
    LLVMAtomicOrdering, LLVMFastMathAllowContract, LLVMFastMathAllowReassoc, LLVMTypeKind,
};
use std::ffi::{CStr, c_void};
use std::iter::successors;
use tessera_model::error::SourceLine;
use tessera_model::scop::{BinaryOp, CastOp, FastMathFlags, FloatPredicate, IntPredicate, Type};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Value(pub(super) LLVMValueRef);

#[derive(Clone, Copy)]
pub enum Flag {
    NoSignedWrap,
    NonNegative,
    Disjoint,
    Contract,
    Volatile,
    Atomic,
}

/// A debug location.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location(pub(super) LLVMMetadataRef);

impl Location {
    pub(super) fn new(raw: LLVMMetadataRef) -> Option<Location> {
        Some(Location(raw)).filter(|location| !raw.is_null() && location.line() > 0)
    }

    pub fn line(self) -> u32 {
        unsafe { LLVMDILocationGetLine(self.0) }
    }
}

impl SourceLine for Value {
    fn source_line(self) -> Option<u32> {
        self.location().map(Location::line)
    }
}

impl Value {
    pub(super) fn new(raw: LLVMValueRef) -> Option<Value> {
        (!raw.is_null()).then_some(Value(raw))
    }

    fn is_a(self, test: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        !unsafe { test(self.0) }.is_null()
    }

    /// The opcode of an instruction or constant expression, or `None` for any other value.
    pub fn opcode(self) -> Option<Opcode> {
        let constant_opcode = || unsafe { LLVMGetConstOpcode(self.0) }.into();
        self.instruction_opcode().or_else(|| self.is_a(LLVMIsAConstantExpr).then(constant_opcode))
    }

    pub fn has_opcode(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    /// Whether this is a conditional or unconditional `br`. LLVM 23 gives each its own opcode, so
    /// code outside this module must not name them.
    pub fn is_branch(self) -> bool {
        self.has_opcode(Opcode::Br)
    }

    pub fn is_binary(self) -> bool {
        self.is_a(LLVMIsABinaryOperator)
    }

    /// The opcode of an instruction.
    fn instruction_opcode(self) -> Option<Opcode> {
        self.is_a(LLVMIsAInstruction).then(|| unsafe { LLVMGetInstructionOpcode(self.0) }.into())
    }

    pub fn binary_op(self) -> Option<BinaryOp> {
        BinaryOp::from_llvm(self.instruction_opcode()?)
    }

    pub fn cast_op(self) -> Option<CastOp> {
        CastOp::from_llvm(self.instruction_opcode()?)
    }

    pub fn int_predicate(self) -> Option<IntPredicate> {
        let predicate = self.is_a(LLVMIsAICmpInst).then(|| unsafe { LLVMGetICmpPredicate(self.0) });
        IntPredicate::from_llvm(predicate?.into())
    }

    pub fn float_predicate(self) -> Option<FloatPredicate> {
        let predicate = self.is_a(LLVMIsAFCmpInst).then(|| unsafe { LLVMGetFCmpPredicate(self.0) });
        FloatPredicate::from_llvm(predicate?.into())
    }

    /// Whether this is a call of inline assembly.
    pub fn is_inline_assembly(self) -> bool {
        matches!(self.opcode(), Some(Opcode::Call | Opcode::Invoke | Opcode::CallBr))
            && Value(unsafe { LLVMGetCalledValue(self.0) }).is_a(LLVMIsAInlineAsm)
    }

    pub fn is_undefined(self) -> bool {
        self.is_a(LLVMIsAUndefValue)
    }

    /// The name of the intrinsic that this calls, without `llvm.` and the types.
    pub fn intrinsic_name(self) -> Option<&'static str> {
        let name = self.is_a(LLVMIsACallInst).then(|| unsafe { tessera_intrinsic(self.0).name() });
        name?.strip_prefix("llvm.")
    }

    pub fn callee(self) -> Option<Function> {
        let is_call = self.is_a(LLVMIsACallInst) || self.is_a(LLVMIsAInvokeInst);
        let callee = is_call.then(|| Value(unsafe { LLVMGetCalledValue(self.0) }))?;
        callee.is_a(LLVMIsAFunction).then_some(Function(callee.0))
    }

    pub fn has_flag(self, flag: Flag) -> bool {
        let Some(opcode) = self.instruction_opcode() else { return false };
        unsafe {
            match (flag, opcode) {
                (
                    Flag::NoSignedWrap,
                    Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl | Opcode::Trunc,
                ) => LLVMGetNSW(self.0) != 0,
                (Flag::NonNegative, Opcode::ZExt) => LLVMGetNNeg(self.0) != 0,
                (Flag::Disjoint, Opcode::Or) => LLVMGetIsDisjoint(self.0) != 0,
                (Flag::Contract, Opcode::FAdd | Opcode::FSub | Opcode::FMul) => {
                    LLVMGetFastMathFlags(self.0) & LLVMFastMathAllowContract != 0
                }
                (Flag::Volatile, Opcode::Load | Opcode::Store) => LLVMGetVolatile(self.0) != 0,
                (Flag::Atomic, Opcode::Load | Opcode::Store) => {
                    LLVMGetOrdering(self.0) != LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
                }
                (Flag::Atomic, Opcode::AtomicRMW | Opcode::AtomicCmpXchg | Opcode::Fence) => true,
                _ => false,
            }
        }
    }

    /// The fast-math flags of a binary instruction, if they allow it to be reordered.
    pub fn reordering_flags(self) -> Option<FastMathFlags> {
        let has_flags = self.is_binary() && unsafe { LLVMCanValueUseFastMathFlags(self.0) } != 0;
        has_flags
            .then(|| unsafe { LLVMGetFastMathFlags(self.0) })
            .filter(|flags| flags & LLVMFastMathAllowReassoc != 0)
            .map(FastMathFlags)
    }

    /// Sets the fast-math `flags` of a floating-point instruction. A folded constant is unchanged.
    pub fn with_fast_math(self, flags: FastMathFlags) -> Value {
        if self.is_binary() && flags != FastMathFlags::NONE {
            unsafe { LLVMSetFastMathFlags(self.0, flags.0) }
        }
        self
    }

    pub fn touches_memory(self) -> bool {
        self.block().is_some() && unsafe { tessera_touches_memory(self.0) }
    }

    /// Whether this load's address is dereferenceable at every program point.
    pub fn is_always_loadable(self) -> bool {
        self.is_a(LLVMIsALoadInst) && unsafe { tessera_always_loadable(self.0) }
    }

    /// The alignment of a load or store; 1 for anything else.
    pub fn alignment(self) -> u32 {
        let accesses = self.is_a(LLVMIsALoadInst) || self.is_a(LLVMIsAStoreInst);
        if accesses { unsafe { LLVMGetAlignment(self.0) } } else { 1 }
    }

    pub fn llvm_type(self) -> Ty {
        Ty(unsafe { LLVMTypeOf(self.0) })
    }

    /// The type as LLVM prints it.
    pub fn type_name(self) -> String {
        unsafe {
            let text = LLVMPrintTypeToString(self.llvm_type().0);
            let name = CStr::from_ptr(text).to_string_lossy().into_owned();
            LLVMDisposeMessage(text);
            name
        }
    }

    /// The type, if the model has it.
    pub fn ty(self) -> Option<Type> {
        let ty = self.llvm_type().0;
        unsafe {
            match LLVMGetTypeKind(ty) {
                LLVMTypeKind::LLVMIntegerTypeKind => {
                    Some(LLVMGetIntTypeWidth(ty)).filter(|&bits| bits <= 64).map(Type::Int)
                }
                LLVMTypeKind::LLVMFloatTypeKind => Some(Type::Float),
                LLVMTypeKind::LLVMDoubleTypeKind => Some(Type::Double),
                LLVMTypeKind::LLVMPointerTypeKind if LLVMGetPointerAddressSpace(ty) == 0 => {
                    Some(Type::Pointer)
                }
                _ => None,
            }
        }
    }

    /// The signed value of an integer constant.
    pub fn as_int(self) -> Option<i128> {
        (self.is_a(LLVMIsAConstantInt) && self.ty().is_some())
            .then(|| unsafe { LLVMConstIntGetSExtValue(self.0) }.into())
    }

    /// The bits of an integer or floating-point constant.
    pub fn as_bits(self) -> Option<u64> {
        self.ty()?;
        if self.is_a(LLVMIsAConstantFP) {
            return Some(unsafe { tessera_float_bits(self.0) });
        }
        self.is_a(LLVMIsAConstantInt).then(|| unsafe { LLVMConstIntGetZExtValue(self.0) })
    }

    /// Returns the operands. For a call, these are the arguments without the callee.
    pub fn operands(self) -> Vec<Value> {
        let count = match self.opcode() {
            None => 0,
            Some(Opcode::Call) => unsafe { LLVMGetNumArgOperands(self.0) },
            _ => unsafe { LLVMGetNumOperands(self.0) as u32 },
        };
        (0..count).map(|n| Value(unsafe { LLVMGetOperand(self.0, n) })).collect()
    }

    pub fn operand(self, index: usize) -> Value {
        self.operands()[index]
    }

    /// The constant index of an `extractvalue` or `extractelement`.
    pub fn extracted_index(self) -> Option<u32> {
        match self.opcode()? {
            Opcode::ExtractValue => Some(unsafe { *LLVMGetIndices(self.0) }),
            Opcode::ExtractElement => self.operand(1).as_int()?.try_into().ok(),
            _ => None,
        }
    }

    pub fn users(self) -> Vec<Value> {
        let present = |raw: LLVMUseRef| (!raw.is_null()).then_some(raw);
        successors(present(unsafe { LLVMGetFirstUse(self.0) }), |&at| {
            present(unsafe { LLVMGetNextUse(at) })
        })
        .map(|at| Value(unsafe { LLVMGetUser(at) }))
        .collect()
    }

    /// Returns the incoming value and the predecessor block of each edge of a phi.
    pub fn incoming_values(self) -> Vec<(Value, Block)> {
        let count =
            if self.is_a(LLVMIsAPHINode) { unsafe { LLVMCountIncoming(self.0) } } else { 0 };
        let pair = |n| unsafe {
            (Value(LLVMGetIncomingValue(self.0, n)), Block(LLVMGetIncomingBlock(self.0, n)))
        };
        (0..count).map(pair).collect()
    }

    pub fn add_incoming(self, mut value: Value, mut from: Block) {
        assert!(self.is_a(LLVMIsAPHINode));
        unsafe { LLVMAddIncoming(self.0, &mut value.0, &mut from.0, 1) }
    }

    /// Returns the byte offset of a `getelementptr` as `(index, scale)` terms. The constant term
    /// has the index `None`.
    pub fn offset_terms(self, module: Module) -> Option<Vec<(Option<Value>, i128)>> {
        type Terms = Vec<(Option<Value>, i128)>;
        extern "C" fn push(sink: *mut c_void, index: LLVMValueRef, scale: i64) {
            unsafe { &mut *sink.cast::<Terms>() }.push((Value::new(index), scale.into()));
        }
        let mut terms = Terms::new();
        let known = self.has_opcode(Opcode::GetElementPtr)
            && unsafe { tessera_gep_terms(self.0, module.0, (&raw mut terms).cast(), push) };
        known.then_some(terms)
    }

    /// The block of an instruction.
    pub fn block(self) -> Option<Block> {
        self.is_a(LLVMIsAInstruction).then(|| Block(unsafe { LLVMGetInstructionParent(self.0) }))
    }

    pub fn location(self) -> Option<Location> {
        self.block().and_then(|_| Location::new(unsafe { LLVMInstructionGetDebugLoc(self.0) }))
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let name = unsafe { CStr::from_ptr(LLVMGetValueName2(self.0, &mut length)) };
        name.to_string_lossy().into_owned()
    }

    pub fn set_name(self, name: &str) {
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    /// Removes an instruction that has no users.
    pub fn erase_from_block(self) {
        assert!(self.block().is_some() && self.users().is_empty());
        unsafe { LLVMInstructionEraseFromParent(self.0) }
    }

    /// Adds `other` as a second definition of this instruction at the end of `block`, and rewrites
    /// the uses that it reaches, inserting phis where needed.
    pub fn add_definition(self, block: Block, other: Value) {
        assert!(self.block().is_some());
        unsafe { tessera_add_definition(self.0, block.0, other.0) }
    }

    pub fn remove_call_attribute(self, name: &str) {
        assert!(self.callee().is_some());
        unsafe { tessera_remove_call_attribute(self.0, name.into()) }
    }
}
