//! The module's globals: static variables, string literals, and the constants that objects are copied from.

use oxcl_ast::{self as ast, ExprKind, VarFlags, VarId};
use oxcl_base::{AddressSpace, Name, Span};
use oxcl_ir::{Align, Const, Global, GlobalId, Linkage, Module, Type};

use crate::context::{Context, Pending};

impl Context<'_> {
    /// Declares a static variable on first use. Its initialiser waits on the worklist, as it may name others.
    pub fn global(&mut self, module: &mut Module, id: VarId) -> GlobalId {
        if let Some(known) = self.globals[id.index()] {
            return known;
        }
        let var = &self.unit[id];
        let space = var.ty.space().unwrap_or(AddressSpace::Global);
        let linkage = match var.linkage {
            _ if !var.flags.contains(VarFlags::DEFINED) => Linkage::Imported,
            ast::Linkage::External => Linkage::Exported,
            _ if var.flags.contains(VarFlags::KEEP) => Linkage::Exported,
            ast::Linkage::Internal | ast::Linkage::Inline => Linkage::Internal,
        };
        let name = match (var.symbol, var.owner) {
            (Some(symbol), _) => self.text(symbol),
            _ if var.flags.contains(VarFlags::MANGLED) => crate::mangle::variable(self.session, self.unit, id),
            (None, Some(owner)) if var.linkage != ast::Linkage::External => {
                format!("{}.{}", self.text(self.unit[owner].name), self.text(var.name))
            }
            (None, _) => self.text(var.name),
        };
        let ty = self.memory_type(module, var.ty);
        let is_written = space == AddressSpace::Local || var.flags.contains(VarFlags::DYNAMIC);
        let constant = space == AddressSpace::Constant || var.ty.is_const() && !is_written;
        let align = self.var_align(id);
        let global =
            module.add_global(Global { name, ty, space, align, constant, linkage, init: None, span: var.span });
        self.globals[id.index()] = Some(global);
        if linkage != Linkage::Imported && space != AddressSpace::Local {
            self.pending.push_back(Pending::Initializer(id, global));
        }
        global
    }

    pub fn var_align(&self, id: VarId) -> Align {
        let var = &self.unit[id];
        self.align(var.ty).max(Align::new(var.align.unwrap_or(1).into()))
    }

    pub fn initialize_global(&mut self, module: &mut Module, id: VarId, global: GlobalId) {
        let ty = module.globals[global].ty;
        let init = match self.unit[id].init.map(|init| &self.unit[init]) {
            None | Some(ast::Expr { kind: ExprKind::Zero, .. }) => module.constants.zero(ty),
            Some(&ast::Expr { kind: ExprKind::Constant(data), span, .. }) => {
                self.constant(module, ty, &self.unit[data], span)
            }
            Some(other) => {
                self.session.diagnostics.error(other.span, "this initialiser cannot be stored in the program's memory");
                module.constants.zero(ty)
            }
        };
        module.globals[global].init = Some(init);
    }

    pub fn string(&mut self, module: &mut Module, text: Name) -> GlobalId {
        if let Some(&known) = self.strings.get(&text) {
            return known;
        }
        let bytes = [self.session.names.bytes(text), &[0]].concat();
        let ty = module.types.array(Type::I8, bytes.len() as u64);
        let init = module.constants.bytes(ty, bytes);
        let global = anonymous_constant(module, ".str", init, Align::BYTE);
        self.strings.insert(text, global);
        global
    }
}

/// An internal object in constant memory.
pub(crate) fn anonymous_constant(module: &mut Module, name: &str, init: Const, align: Align) -> GlobalId {
    module.add_global(Global {
        name: name.to_owned(),
        ty: module.constants.type_of(init),
        space: AddressSpace::Constant,
        align,
        constant: true,
        linkage: Linkage::Internal,
        init: Some(init),
        span: Span::NONE,
    })
}
