//! IR constants from the bytes that the checker worked out.

use oxcl_ast::{self as ast, Base, Data};
use oxcl_base::Span;
use oxcl_ir::{Const, ConstKind, Module, Type, TypeKind};

use crate::context::Context;

impl Context<'_> {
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
