//! Values as bytes, and reading the objects whose value is known.

use oxcl_ast::{Address, Base, BitField, Data, ExprId, ExprKind, QualType, Scalar, Storage, TypeKind, VarId};
use oxcl_base::{AddressSpace, Span};

use super::{
    Evaluated, NotConstant, Pointer, Value,
    arithmetic::{decode, encode},
};
use crate::{Sema, limits};

/// Overwrites `size` bytes at `offset` with `bytes` and then zeros. `None` if the constant would be too large.
fn write(data: &mut Data, offset: u64, size: u64, bytes: &[u8]) -> Option<()> {
    if data.pointers.last().is_some_and(|&(at, _)| at >= offset) {
        data.pointers.retain(|&(at, _)| !(offset..offset + size).contains(&at));
    }
    let (start, len) = (offset as usize, data.bytes.len());
    if start < len {
        data.bytes[start..len.min(start + size as usize)].fill(0);
    }
    if bytes.iter().any(|&byte| byte != 0) {
        (offset + bytes.len() as u64 <= limits::CONSTANT_SIZE).then_some(())?;
        data.bytes.resize(len.max(start + bytes.len()), 0);
        data.bytes[start..start + bytes.len()].copy_from_slice(bytes);
    }
    Some(())
}

fn write_integer(data: &mut Data, offset: u64, size: u64, bits: u64) -> Option<()> {
    write(data, offset, size, &bits.to_le_bytes()[..size.min(8) as usize])
}

pub(super) fn store_bits(data: &mut Data, offset: u64, bits: BitField, value: u64) -> Option<()> {
    let (mask, value) = (((1_u128 << bits.width) - 1) << bits.start, u128::from(value) << bits.start);
    (0..bits.bytes()).try_for_each(|byte| {
        let [mask, value] = [mask, value].map(|word| (word >> (8 * byte)) as u64);
        write_integer(data, offset + byte, 1, data.read(offset + byte, 1) & !mask | value & mask)
    })
}

fn add_pointer(data: &mut Data, offset: u64, address: Address) {
    let index = data.pointers.partition_point(|&(at, _)| at < offset);
    data.pointers.insert(index, (offset, address));
}

fn copy(data: &mut Data, offset: u64, size: u64, from: &Data) -> Option<()> {
    write(data, offset, size, &from.bytes)?;
    from.pointers.iter().for_each(|&(at, address)| add_pointer(data, offset + at, address));
    Some(())
}

fn slice(data: &Data, offset: u64, size: u64) -> Data {
    let rest = data.bytes.get(offset as usize..).unwrap_or_default();
    let first = data.pointers.partition_point(|&(at, _)| at < offset);
    let pointers = data.pointers[first..].iter().take_while(|&&(at, _)| at < offset + size);
    Data {
        bytes: rest[..rest.len().min(size as usize)].to_vec(),
        pointers: pointers.map(|&(at, to)| (at - offset, to)).collect(),
    }
}

pub(super) fn too_large(span: Span) -> NotConstant {
    NotConstant { span, reason: "a constant can hold at most 256 MiB of data" }
}

impl Sema<'_, '_> {
    pub(super) fn store(&self, data: &mut Data, offset: u64, ty: QualType, value: &Value) -> Option<()> {
        let types = &self.unit.types;
        let size = types.size(ty);
        match (value, types.kind(ty)) {
            (_, TypeKind::Atomic(inner)) => self.store(data, offset, inner, value),
            (Value::Object(object), _) if types.data_size(ty) < size => {
                copy(data, offset, types.data_size(ty), &slice(object, 0, types.data_size(ty)))
            }
            (Value::Object(object), _) => copy(data, offset, size, object),
            (Value::Vector(lanes), TypeKind::Vector(element, _)) => (0..).zip(lanes).try_for_each(|(lane, value)| {
                write_integer(
                    data,
                    offset + lane * u64::from(element.bytes()),
                    element.bytes().into(),
                    encode(value, element),
                )
            }),
            (&Value::Pointer(Pointer { base: Some(base), offset: inner }), _) => {
                write(data, offset, size, &[])?;
                add_pointer(data, offset, Address { base, offset: inner });
                Some(())
            }
            (Value::Pointer(pointer), _) => write_integer(data, offset, size, pointer.offset as u64),
            _ => {
                write_integer(data, offset, size, types.scalar(ty).map_or(value.int(), |scalar| encode(value, scalar)))
            }
        }
    }

    /// `None` if the bytes hold part of a pointer that is read as something else.
    pub(super) fn load(&self, data: &Data, offset: u64, ty: QualType) -> Option<Value> {
        let types = &self.unit.types;
        let size = types.size(ty);
        if !data.pointers.is_empty()
            && (self.splits_pointer(data, offset) || self.splits_pointer(data, offset + types.data_size(ty)))
        {
            return None;
        }
        let next_pointer = data.pointers.get(data.pointers.partition_point(|&(at, _)| at < offset));
        Some(match types.kind(ty) {
            TypeKind::Array(..) | TypeKind::Record(_) => Value::Object(Box::new(slice(data, offset, size))),
            TypeKind::Atomic(inner) => self.load(data, offset, inner)?,
            TypeKind::Pointer(_) | TypeKind::Reference(..) => Value::Pointer(match data.pointer_at(offset) {
                Some(Address { base, offset }) => Pointer { base: Some(base), offset },
                None => Pointer { base: None, offset: data.read(offset, size as u32) as i64 },
            }),
            _ if next_pointer.is_some_and(|&(at, _)| (offset..offset + size).contains(&at)) => return None,
            TypeKind::Vector(element, len) => {
                let lane =
                    |lane| decode(data.read(offset + lane * u64::from(element.bytes()), element.bytes()), element);
                Value::Vector((0..len.into()).map(lane).collect())
            }
            _ => {
                let bits = data.read(offset, size.min(8) as u32);
                types.scalar(ty).map_or(Value::Int(bits), |scalar| decode(bits, scalar))
            }
        })
    }

    /// Whether a pointer has bytes on both sides of `edge`.
    fn splits_pointer(&self, data: &Data, edge: u64) -> bool {
        let before = &data.pointers[..data.pointers.partition_point(|&(at, _)| at < edge)];
        before.last().is_some_and(|&(at, Address { base, .. })| {
            let space = match base {
                Base::Var(var) => self.unit[var].ty.space(),
                Base::String(_) => Some(AddressSpace::Constant),
                Base::Scratch(_) => None,
            };
            let bits = self.session.options.target.pointer_bits(space.unwrap_or(AddressSpace::Private));
            edge < at + u64::from(bits) / 8
        })
    }

    /// Evaluates a prvalue straight into its place, so that nested aggregates are not copied at each level.
    pub(super) fn evaluate_into(&mut self, data: &mut Data, offset: u64, expr: ExprId) -> Evaluated<()> {
        let oxcl_ast::Expr { kind, ty, span, .. } = self.unit[expr];
        let (ExprKind::Aggregate(elements), false) = (kind, self.cxx) else {
            let value = self.evaluate(expr)?;
            return self.store(data, offset, ty, &value).ok_or(too_large(span));
        };
        let record = self.unit.types.record(ty);
        let stride = self.unit.types.element(ty).map_or(0, |element| self.unit.types.size(element));
        for position in 0..elements.len() {
            let oxcl_ast::Element { index, value } = self.unit[elements][position];
            let types = &self.unit.types;
            match record.map(|record| types[types[record].fields[index as usize]]) {
                Some(oxcl_ast::Field { bits: Some(bits), offset: inner, .. }) => {
                    let value = self.evaluate(value)?.int();
                    store_bits(data, offset + inner, bits, value).ok_or(too_large(span))?;
                }
                field => self.evaluate_into(
                    data,
                    offset + field.map_or(u64::from(index) * stride, |field| field.offset),
                    value,
                )?,
            }
        }
        Ok(())
    }

    /// The value of type `ty` at `pointer`.
    pub(super) fn read(&mut self, pointer: Pointer, ty: QualType, span: Span) -> Evaluated {
        let fail = |reason| NotConstant { span, reason };
        let string;
        let (data, size) = match pointer.base {
            _ if ty.is_volatile() => return Err(fail("this is volatile")),
            Some(Base::String(name)) => {
                string = Data { bytes: self.session.names.bytes(name).to_vec(), pointers: Vec::new() };
                (&string, string.bytes.len() as u64 + 1)
            }
            Some(Base::Var(var)) => {
                let data =
                    self.known_value(var).ok_or(fail("this variable's value is not known until the program runs"))?;
                (&self.unit[data], self.unit.types.size(self.unit[var].ty))
            }
            Some(Base::Scratch(index)) => {
                let (data, size) =
                    self.machine.objects.get(index as usize).ok_or(fail("this object's life has ended"))?;
                (data, *size)
            }
            None => return Err(fail("this pointer points to no object")),
        };
        let offset = u64::try_from(pointer.offset).ok().filter(|offset| offset + self.unit.types.data_size(ty) <= size);
        self.load(data, offset.ok_or(fail("this is outside its object"))?, ty)
            .ok_or(fail("this reads the bits of a pointer"))
    }

    /// The value of a bit-field of type `ty`. Reading a whole integer could overrun a packed record.
    pub(super) fn read_bits(&mut self, start: Pointer, ty: QualType, bits: BitField, span: Span) -> Evaluated {
        let (byte_type, mut word) = (QualType::scalar(Scalar::UChar).with_qualifiers(ty.qualifiers()), 0);
        for byte in 0..bits.bytes() {
            word |= u128::from(self.read(start.moved(byte), byte_type, span)?.int()) << (8 * byte);
        }
        let value = word >> bits.start & ((1 << bits.width) - 1);
        let sign = if self.element_of(ty).is_signed_integer() { 1 << bits.width >> 1 } else { 0 };
        Ok(Value::Int((value ^ sign).wrapping_sub(sign) as u64))
    }

    /// The value of a variable that cannot change and has a constant initialiser.
    pub(crate) fn known_value(&mut self, id: VarId) -> Option<oxcl_ast::DataId> {
        let var = self.unit[id];
        let is_literal = var.name.is_empty() && var.storage == Storage::Static;
        let is_fixed =
            (var.ty.is_const() && !self.has_mutable_member(var.ty)) || self.unit.types.referent(var.ty).is_some();
        if !(is_fixed || var.ty.space() == Some(AddressSpace::Constant) || is_literal) {
            return None;
        }
        if let ExprKind::Constant(data) = self.unit[var.init?].kind {
            return Some(data);
        }
        if let Some(&known) = self.const_values.get(&id) {
            return known;
        }
        // Marked unknown first, in case it is initialised from itself.
        self.const_values.insert(id, None);
        let init = var.init?;
        let data = self.deeper(var.span, |this| match this.cxx {
            true => this.evaluate_variable(id, init),
            false => {
                let mut data = Data::default();
                this.evaluate_into(&mut data, 0, init).map(|()| this.unit.data.push_and_get_key(data))
            }
        });
        let data = data.ok()?;
        self.const_values.insert(id, Some(data));
        Some(data)
    }

    /// Runs `evaluate` one variable, call or array deeper. All that the outermost leads to shares one count of steps.
    pub(super) fn deeper<R>(&mut self, span: Span, evaluate: impl FnOnce(&mut Self) -> Evaluated<R>) -> Evaluated<R> {
        if self.evaluation_depth == limits::EVALUATION_DEPTH {
            return Err(NotConstant { span, reason: "evaluation is nested too deeply" });
        }
        if self.evaluation_depth == 0 {
            self.machine.steps = 0;
        }
        self.evaluation_depth += 1;
        let result = evaluate(self);
        self.evaluation_depth -= 1;
        result
    }
}
