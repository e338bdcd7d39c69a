//! Declares functions in the module: their symbols, linkage, attributes and lowered signatures.

use oxcl_ast::{self as ast, FunctionId, QualType, Scalar, TypeKind};
use oxcl_base::{AddressSpace, Arch, List};
use oxcl_ir::{self as ir, FuncId, FunctionFlags, Linkage, Module, Param, ParamFlags, Type};

use crate::{
    abi::{self, Passing},
    context::{Context, Pending},
    mangle,
};

/// An IR function, and how the source's result and parameters travel to and from it.
#[derive(Clone, Copy)]
pub(crate) struct Callee {
    pub id: FuncId,
    pub result: Passing,
    pub params: List<Passing>,
}

const FLAGS: [(ast::FunctionFlags, FunctionFlags); 9] = [
    (ast::FunctionFlags::INLINE_HINT, FunctionFlags::INLINE),
    (ast::FunctionFlags::ALWAYS_INLINE, FunctionFlags::ALWAYS_INLINE),
    (ast::FunctionFlags::NO_INLINE, FunctionFlags::NO_INLINE),
    (ast::FunctionFlags::NO_RETURN, FunctionFlags::NO_RETURN),
    (ast::FunctionFlags::CONST, FunctionFlags::CONST),
    (ast::FunctionFlags::PURE, FunctionFlags::PURE),
    (ast::FunctionFlags::NO_DUPLICATE, FunctionFlags::NO_DUPLICATE),
    (ast::FunctionFlags::WEAK, FunctionFlags::WEAK),
    (ast::FunctionFlags::OPT_NONE, FunctionFlags::NO_OPTIMIZE.union(FunctionFlags::NO_INLINE)),
];

impl Context<'_> {
    /// Declares a kernel as an entry point, or a function that is wanted whether or not anything calls it.
    pub fn declare_root(&mut self, module: &mut Module, id: FunctionId) {
        if self.unit[id].is_kernel() {
            self.declare(module, id, true);
        } else {
            self.callee(module, id);
        }
    }

    /// What a call to `id` calls. An entry point has a convention of its own and cannot be called, so a kernel that
    /// is called is lowered a second time, as a plain function.
    #[inline]
    pub fn callee(&mut self, module: &mut Module, id: FunctionId) -> Callee {
        if let Some(known) = self.callees[id.index()] {
            return known;
        }
        let callee = self.declare(module, id, false);
        self.callees[id.index()] = Some(callee);
        callee
    }

    fn declare(&mut self, module: &mut Module, id: FunctionId, is_entry: bool) -> Callee {
        let source = &self.unit[id];
        let signature = self.unit.types.signature(source.ty).expect("a checked function has a function type");
        let param_types = self.unit.types.list(signature.params);
        let (result, passings) = abi::classify(self, module, signature.result, param_types, is_entry);

        let (name, linkage) = self.symbol(id, is_entry);
        let mut function = ir::Function::new(name, Vec::with_capacity(passings.len() + 1), Type::VOID, linkage);
        function.span = source.span;
        self.add_result(module, &mut function, signature.result, result);
        let vars = &self.unit[source.params];
        for (index, (&ty, &passing)) in param_types.iter().zip(&passings).enumerate() {
            self.add_param(module, &mut function, ty, vars.get(index).map(|&var| &self.unit[var]), passing, is_entry);
        }
        function.flags = flags(source, result, &passings);
        if is_entry {
            function.kernel = Some(Box::new(self.kernel_info(module, id)));
        }
        function.target_attributes = self.target_attributes(id, is_entry);

        let callee =
            Callee { id: self.add_function(module, id, function), result, params: self.passings.add(passings) };
        if source.body.is_some() {
            self.pending.push_back(Pending::Function(id, callee));
        } else if source.builtin.is_some() {
            self.pending.push_back(Pending::Builtin(id, callee));
        }
        callee
    }

    fn symbol(&mut self, id: FunctionId, is_entry: bool) -> (String, Linkage) {
        let source = &self.unit[id];
        let name = mangle::symbol(self.session, self.unit, id);
        let linkage = match source.linkage {
            _ if source.body.is_none() => Linkage::Imported,
            ast::Linkage::External if !self.session.options.whole_program => Linkage::Exported,
            _ if is_entry || source.flags.contains(ast::FunctionFlags::KEEP) => Linkage::Exported,
            _ => Linkage::Internal,
        };
        if is_entry || !source.is_kernel() {
            return (name, linkage);
        }
        match (self.session.options.target.arch, linkage) {
            (Arch::Spirv, Linkage::Imported) => (name, linkage),
            (Arch::Spirv, _) => (format!("{name}.body"), Linkage::Internal),
            // The name under which clang's modules offer and expect a kernel's body.
            _ => (format!("__clang_ocl_kern_imp_{name}"), linkage),
        }
    }

    /// Adds `function`, unless it only declares a symbol that the module has already.
    fn add_function(&mut self, module: &mut Module, id: FunctionId, function: ir::Function) -> FuncId {
        if function.linkage == Linkage::Internal {
            return module.add_function(function);
        }
        if let Some(&known) = self.symbols.get(&function.name) {
            let other = &module.functions[known];
            let same_params = other.params.iter().map(|it| it.ty).eq(function.params.iter().map(|it| it.ty));
            if function.linkage == Linkage::Imported && same_params && other.result == function.result {
                return known;
            }
            if function.linkage != Linkage::Imported && other.linkage != Linkage::Imported {
                let message = format!("the symbol '{}' is defined twice", function.name);
                self.session.diagnostics.error(self.unit[id].span, message).note(other.span, "first defined here");
            }
            return module.add_function(function);
        }
        let name = function.name.clone();
        let added = module.add_function(function);
        self.symbols.insert(name, added);
        added
    }

    fn add_result(&mut self, module: &mut Module, function: &mut ir::Function, ty: QualType, passing: Passing) {
        match passing {
            Passing::Ignored => {}
            Passing::Direct => {
                function.result = self.value_type(module, ty);
                function.result_flags = self.extension(ty, false);
            }
            Passing::As(carrier) | Passing::Fields(carrier) => function.result = carrier,
            Passing::ByValue(align) | Passing::Indirect(align) => {
                let object = self.memory_type(module, ty);
                let ty = module.types.pointer(object, self.result_space(ty));
                let flags = ParamFlags::STRUCT_RETURN | ParamFlags::NO_ALIAS;
                function.params.push(Param { name: "result".to_owned(), ty, flags, align: Some(align) });
            }
        }
    }

    fn add_param(
        &mut self,
        module: &mut Module,
        function: &mut ir::Function,
        ty: QualType,
        var: Option<&ast::Var>,
        passing: Passing,
        is_entry: bool,
    ) {
        let mut param = Param::new(Type::VOID);
        param.name = var.map(|var| self.text(var.name)).unwrap_or_default();
        match passing {
            Passing::Ignored => return,
            Passing::Direct => {
                param.ty = self.value_type(module, ty);
                param.flags = self.extension(ty, is_entry);
                if let Some(pointee) = self.unit.types.pointee(ty).or(self.unit.types.referent(ty)) {
                    param.flags.set(ParamFlags::NO_ALIAS, var.is_some_and(|var| var.ty.is_restrict()));
                    // The host aligns a kernel's buffers for their type (OpenCL C 3.0, "Alignment of Types").
                    param.align = self.unit.types.layout(pointee).filter(|_| is_entry).map(|_| self.align(pointee));
                }
            }
            Passing::As(carrier) => param.ty = carrier,
            Passing::Fields(carrier) => {
                let fields = module.types.as_struct(carrier).into_iter().flat_map(|it| &it.fields);
                return function.params.extend(fields.map(|&field| Param::new(field)));
            }
            Passing::ByValue(align) | Passing::Indirect(align) => {
                let object = self.memory_type(module, ty);
                param.ty = module.types.pointer(object, AddressSpace::Private);
                param.flags.set(ParamFlags::BY_VALUE, matches!(passing, Passing::ByValue(_)));
                param.align = Some(align);
            }
        }
        function.params.push(param);
    }

    /// How an integer narrower than `int` fills its register.
    fn extension(&self, ty: QualType, is_entry: bool) -> ParamFlags {
        let target = &self.session.options.target;
        let scalar = match self.unit.types.kind(ty) {
            TypeKind::Atomic(value) => self.unit.types.scalar(value),
            _ => self.unit.types.scalar(ty),
        };
        let Some(scalar) = scalar.filter(|it| it.is_integer() && it.bytes() < 4) else { return ParamFlags::empty() };
        let extends = match target.arch {
            Arch::Aarch64 => is_entry,
            Arch::Amdgcn | Arch::R600 => !is_entry,
            Arch::X86 if target.is_windows() => is_entry || scalar == Scalar::Bool,
            _ => true,
        };
        match (extends, scalar.is_signed_integer()) {
            (false, _) => ParamFlags::empty(),
            (true, true) => ParamFlags::SIGN_EXTEND,
            (true, false) => ParamFlags::ZERO_EXTEND,
        }
    }
}

fn flags(source: &ast::Function, result: Passing, params: &[Passing]) -> FunctionFlags {
    let mut flags: FunctionFlags = FLAGS.iter().filter(|it| source.flags.contains(it.0)).map(|it| it.1).collect();
    let may_synchronize =
        !flags.contains(FunctionFlags::CONST) || source.flags.contains(ast::FunctionFlags::CONVERGENT);
    flags.set(FunctionFlags::CONVERGENT, may_synchronize);
    if flags.intersects(FunctionFlags::NO_INLINE | FunctionFlags::WEAK) {
        flags.remove(FunctionFlags::ALWAYS_INLINE | FunctionFlags::INLINE);
    }
    // What travels through memory is read or written there, whatever the source promises.
    if result.is_in_memory() || params.iter().any(|param| param.is_in_memory()) {
        flags.remove(FunctionFlags::CONST | FunctionFlags::PURE);
    }
    flags
}
