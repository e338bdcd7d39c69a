//! Calls to builtin functions, as instructions and intrinsics. The builtin table says which, and on what operands.

mod library;
mod primitive;

use oxcl_ast::{ExprId, FunctionId, QualType, TypeKind};
use oxcl_base::{Arch, Intrinsic};
use oxcl_defs::{Meaning, Operand, Operation, Primitive};
use oxcl_ir::{Flags, Function, FunctionFlags, Linkage, Param, Type, Value};
use smallvec::SmallVec;

pub(crate) use self::library::offer_body;
use crate::{call::Arguments, function::Lowering};

impl Lowering<'_, '_> {
    /// The value of `call`, if `function` is a builtin that needs no call. An aggregate comes as one value. On
    /// `None` no argument may have been evaluated: an ordinary call follows.
    pub fn builtin_call(&mut self, call: ExprId, function: FunctionId, args: &[ExprId]) -> Option<Value> {
        let function = &self.unit[function];
        let overload = self.cx.builtins.overload(function.builtin.filter(|_| function.body.is_none())?);
        let is_spirv = self.cx.session.options.target.arch == Arch::Spirv;
        // Elsewhere, OpenCL's functions come from a library.
        if !is_spirv && !overload.is_compilers_own() {
            return None;
        }
        let (span, ty) = (self.unit[call].span, self.unit[call].ty);
        let (operation, operands) = match overload.meaning() {
            Meaning::LibraryOnly | Meaning::Operation(Operation::Llvm(_), _) if is_spirv => {
                let message = format!("'{}' has no SPIR-V form in oxcl", overload.name());
                let help = "compile for an LLVM target such as --target=spir64 with -emit-llvm, where it stays a call";
                return Some(self.refuse(span, ty, &message, help));
            }
            Meaning::Operation(operation, operands) => (operation, operands),
            _ => return None,
        };
        let values: Arguments = operands.into_iter().map(|operand| self.operand(operand, args, ty)).collect();
        self.b.span = span;
        Some(self.apply(operation, &values, &self.types_of(args), ty))
    }

    fn types_of(&self, args: &[ExprId]) -> SmallVec<[QualType; 8]> {
        args.iter().map(|&arg| self.unit[arg].ty).collect()
    }

    /// `types` are those of the arguments in the source.
    fn apply(&mut self, operation: Operation, operands: &[Value], types: &[QualType], result: QualType) -> Value {
        match operation {
            Operation::Intrinsic(op) => self.intrinsic(op, operands, result),
            Operation::Primitive(op) => self.primitive(op, operands, types, result),
            Operation::Llvm(name) => self.llvm_intrinsic(name, operands, result),
        }
    }

    fn operand(&mut self, operand: Operand, args: &[ExprId], result: QualType) -> Value {
        let arg = |index: u16| args[usize::from(index)];
        match operand {
            Operand::Argument(index) | Operand::Immediate(index) => self.value(arg(index)),
            Operand::Splat(index) => {
                let scalar = self.value(arg(index));
                self.splat(scalar, self.lane_count(result) as u8)
            }
            Operand::NotZero(index) => self.truth(arg(index)),
            Operand::Negative(index) => self.sign_bits(arg(index)),
            Operand::Constant(value) => self.b.i32(value.into()),
            Operand::Truth(value) => self.b.bool(value != 0),
            Operand::SplatConstant(value) => {
                let ty = self.value_type(result);
                self.b.constant(ty, value.into())
            }
            Operand::Undefined => self.undefined(result),
        }
    }

    /// Lowers an `ExprKind::Intrinsic`.
    pub fn custom_intrinsic(&mut self, op: Intrinsic, args: &[ExprId], result: QualType) -> Value {
        let mut values = Arguments::new();
        for &arg in args {
            match self.unit.types.kind(self.unit[arg].ty) {
                TypeKind::Block(_) => values.extend(self.block_operands(arg)),
                TypeKind::Record(_) => values.push(self.materialize(arg).pointer),
                _ => values.push(self.value(arg)),
            }
        }
        self.intrinsic(op, &values, result)
    }

    /// Lowers an `ExprKind::Primitive`.
    pub fn custom_primitive(&mut self, op: Primitive, args: &[ExprId], result: QualType) -> Value {
        let values: Arguments = args.iter().map(|&arg| self.value(arg)).collect();
        self.primitive(op, &values, &self.types_of(args), result)
    }

    /// Applies `op`, and turns what it gives into OpenCL C's `result`.
    fn intrinsic(&mut self, op: Intrinsic, operands: &[Value], result: QualType) -> Value {
        use Intrinsic::*;
        let wanted = self.value_type(result);
        let operand_type = |index: usize| self.b.type_of(operands[index]);
        let given = match op {
            Any | All if operand_type(0) == Type::BOOL => return self.truth_as(operands[0], wanted),
            Any
            | All
            | Isfinite
            | Isinf
            | Isnan
            | Isnormal
            | Signbit
            | GroupAll
            | GroupAny
            | GroupAllEqual
            | SubGroupElect
            | SubGroupInverseBallot
            | SubGroupBallotBitExtract => self.b.module.types.with_scalar(wanted, Type::BOOL),
            Clz | Ctz | Popcount => operand_type(0),
            AtomicExchange => operand_type(1),
            GroupAnd | GroupOr | GroupXor => operand_type(2),
            _ => wanted,
        };
        // A test for NaN or infinity must stay a test, whatever the options let arithmetic assume.
        let is_math = self.b.module.types.scalar(given).is_float() && op.effect() == oxcl_base::intrinsic::Effect::Pure;
        let flags = if is_math { self.cx.float_flags } else { Flags::empty() };
        let value = self.b.intrinsic(op, flags, operands, given);
        match wanted {
            _ if given == wanted => value,
            Type::BOOL => self.is_nonzero(value, QualType::INT),
            _ => self.truth_as(value, wanted),
        }
    }

    /// To LLVM, an intrinsic is a function that is declared under a reserved name.
    fn llvm_intrinsic(&mut self, name: &str, operands: &[Value], result: QualType) -> Value {
        let known = self.cx.symbols.get(name).copied();
        let callee = known.unwrap_or_else(|| {
            let params = operands.iter().map(|&operand| Param::new(self.b.type_of(operand))).collect();
            let mut function = Function::new(name, params, self.value_type(result), Linkage::Imported);
            function.flags = FunctionFlags::CONVERGENT;
            let callee = self.b.module.add_function(function);
            self.cx.symbols.insert(name.to_owned(), callee);
            callee
        });
        self.b.call(callee, operands)
    }
}
