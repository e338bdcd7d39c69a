//! Blocks as the enqueue builtins need them. Elsewhere a block is only a function and a pointer to its captures.

use oxcl_ast::{ExprId, FunctionId};
use oxcl_base::AddressSpace;
use oxcl_ir::{Builder, FuncId, Function, FunctionFlags, Kernel, Linkage, Param, Type, Value};

use crate::function::Lowering;

impl Lowering<'_, '_> {
    /// The four operands that stand for a block: its kernel, its captures, and their size and alignment.
    pub fn block_operands(&mut self, block: ExprId) -> [Value; 4] {
        let (invoke, captures) = self.unit.block_literal(block).expect("every checked block has a literal");
        let pointer = self.value(block);
        let kernel = self.block_kernel(invoke);
        let ty = self.unit[captures].ty;
        let (size, align) = (self.unit.types.size(ty) as u32, self.unit.types.align(ty));
        [self.b.module.function_reference(kernel).into(), pointer, self.b.i32(size), self.b.i32(align)]
    }

    /// An entry point that calls the block's function with its own parameters.
    fn block_kernel(&mut self, invoke: FunctionId) -> FuncId {
        if let Some(&known) = self.cx.block_kernels.get(&invoke) {
            return known;
        }
        let module = &mut *self.b.module;
        let callee = self.cx.callee(module, invoke).id;
        let types: Vec<Type> = module.functions[callee].params.iter().map(|param| param.ty).collect();
        let space = |index| if index == 0 { AddressSpace::Generic } else { AddressSpace::Local };
        let params = (0..types.len()).map(|index| Param::new(module.types.pointer(Type::I8, space(index)))).collect();
        // Intel's runtime knows a block's kernel by a name that holds `_block_invoke` and ends in `_kernel`.
        let name = format!("{}_{}_kernel", module.functions[callee].name, self.cx.block_kernels.len());
        let mut function = Function::new(name, params, Type::VOID, Linkage::Internal);
        (function.kernel, function.flags) = (Some(Box::new(Kernel::default())), FunctionFlags::CONVERGENT);
        function.span = self.unit[invoke].span;
        let kernel = module.add_function(function);

        let mut b = Builder::new(module, kernel);
        let args: Vec<Value> =
            types.iter().enumerate().map(|(index, &ty)| b.pointer_cast(Value::param(index), ty)).collect();
        b.call(callee, &args);
        b.ret(None);
        b.finish();
        self.cx.block_kernels.insert(invoke, kernel);
        kernel
    }
}
