//! Static variables, string literals, and IR constants from the bytes that the checker worked out.

use oxcl_ast::{self as ast, Base, Data, ExprKind, VarFlags, VarId};
use oxcl_base::{AddressSpace, Name, Span};
use oxcl_ir::{Align, Const, ConstKind, Global, GlobalId, Linkage, Module, Type, TypeKind};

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

    /// The object of type `ty` that `data` is the image of.
    pub fn constant(&mut self, module: &mut Module, ty: Type, data: &Data, span: Span) -> Const {
        let mut reader = Reader { cx: self, module, data, pointers_read: 0 };
        let constant = reader.read(ty, 0);
        if reader.pointers_read != data.pointers.len() {
            let error = self.session.diagnostics.error(span, "a constant cannot hold an address at this offset");
            error.help("align the pointer within its union, or assign it at run time");
        }
        constant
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

struct Reader<'a, 'u> {
    cx: &'a mut Context<'u>,
    module: &'a mut Module,
    data: &'a Data,
    /// Members are read in the order of their offsets, and so are these.
    pointers_read: usize,
}

impl Reader<'_, '_> {
    fn read(&mut self, ty: Type, offset: u64) -> Const {
        let size = self.module.types.size(ty);
        let pointer = self.data.pointers.get(self.pointers_read).filter(|(at, _)| (offset..offset + size).contains(at));
        let stored = self.data.bytes.get(offset as usize..).unwrap_or_default();
        let stored = &stored[..stored.len().min(size as usize)];
        if pointer.is_none() && stored.iter().all(|&byte| byte == 0) {
            return self.module.constants.zero(ty);
        }
        match self.module.types[ty] {
            TypeKind::Array { element, .. } if pointer.is_none() && element.bits().is_some() => {
                let mut bytes = stored.to_vec();
                bytes.resize(size as usize, 0);
                self.module.constants.bytes(ty, bytes)
            }
            TypeKind::Array { .. } | TypeKind::Vector { .. } | TypeKind::Struct(_) => self.read_members(ty, offset),
            _ => match pointer {
                Some(&(at, address)) if at == offset => self.address(ty, address),
                _ => self.module.constants.scalar(ty, self.data.read(offset, size as u32)),
            },
        }
    }

    fn read_members(&mut self, ty: Type, offset: u64) -> Const {
        let count = self.module.types.member_count(ty).unwrap_or(0);
        let members: Vec<_> = (0..count)
            .filter_map(|index| {
                let types = &self.module.types;
                let (member, at) = (types.member(ty, index)?, types.member_offset(ty, index)?);
                Some(self.read(member, offset + at))
            })
            .collect();
        self.module.constants.aggregate(ty, members)
    }

    fn address(&mut self, ty: Type, ast::Address { base, offset }: ast::Address) -> Const {
        self.pointers_read += 1;
        let global = match base {
            Base::Var(var) => self.cx.global(self.module, var),
            Base::String(text) => self.cx.string(self.module, text),
            Base::Scratch(_) => unreachable!("the checker keeps no address of its own objects"),
        };
        self.module.constants.intern(ty, ConstKind::Address { global, offset })
    }
}
