//! Fast-math flags, floating-point constants and vector shapes.

use super::Value;
use llvm_sys::LLVMTypeKind;
use llvm_sys::core::*;

impl Value {
    fn fast_math_flags(self) -> u32 {
        let has_flags =
            self.block().is_some() && unsafe { LLVMCanValueUseFastMathFlags(self.0) } != 0;
        if has_flags { unsafe { LLVMGetFastMathFlags(self.0) } } else { 0 }
    }

    /// Whether the instruction has all fast-math flags in `flags`.
    pub fn has_fast_math_flag(self, flags: u32) -> bool {
        self.fast_math_flags() & flags == flags
    }

    /// Clears the fast-math flags in `mask` and then sets those in `flags`.
    pub fn replace_fast_math_flags(self, mask: u32, flags: u32) {
        assert!(self.block().is_some() && unsafe { LLVMCanValueUseFastMathFlags(self.0) } != 0);
        let flags = self.fast_math_flags() & !mask | flags;
        unsafe {
            super::shim::tessera_clear_fast_math_flags(self.0);
            LLVMSetFastMathFlags(self.0, flags);
        }
    }

    pub fn is_scalable(self) -> bool {
        unsafe { LLVMGetTypeKind(self.llvm_type().0) == LLVMTypeKind::LLVMScalableVectorTypeKind }
    }

    /// The lane count and the element size in bytes, if this is a masked load or store.
    pub fn find_masked_shape(self) -> Option<(u32, i128)> {
        let data = match self.intrinsic_name()? {
            "masked.load" | "masked.gather" => self,
            "masked.store" | "masked.scatter" => self.operand(0),
            _ => return None,
        };
        let element = Value(unsafe { LLVMConstNull(LLVMGetElementType(data.llvm_type().0)) });
        Some((data.llvm_type().lane_count()?, element.ty()?.bytes()))
    }

    pub fn is_vector(self) -> bool {
        self.is_scalable() || self.llvm_type().lane_count().is_some()
    }

    /// The value of a floating-point constant, or of each lane of a splat of one.
    pub fn as_float_splat(self) -> Option<f64> {
        let element = Value::new(unsafe { super::shim::tessera_splat_element(self.0) })?;
        let element = Value::new(unsafe { LLVMIsAConstantFP(element.0) })?;
        Some(unsafe { LLVMConstRealGetDouble(element.0, &mut 0) })
    }

    /// Whether this is a constant other than the address of a mutable global variable.
    pub fn is_immutable_constant(self) -> bool {
        let is_variable = !unsafe { LLVMIsAGlobalVariable(self.0) }.is_null();
        unsafe {
            LLVMIsConstant(self.0) != 0 && (!is_variable || LLVMIsGlobalConstant(self.0) != 0)
        }
    }
}
