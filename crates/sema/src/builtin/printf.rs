//! OpenCL C 3.1, "printf".

use oxcl_ast::{ExprId, FunctionFlags, FunctionId, Parent, QualType, Qualifiers, Scalar, TypeKind};
use oxcl_base::{AddressSpace, Intrinsic, Span, Version};

use super::{
    custom::Call,
    format::{self, Wanted},
};
use crate::{Sema, message::count};

impl Sema<'_, '_> {
    /// A program may declare `printf` itself, as C programs do.
    pub(crate) fn is_declared_printf(&self, function: FunctionId) -> bool {
        let function = &self.unit[function];
        self.session.names.bytes(function.name) == b"printf"
            && self.unit.types.signature(function.ty).is_some_and(|signature| signature.variadic)
            && !function.flags.contains(FunctionFlags::DEFINED)
            && function.origin.template.is_none()
            && !matches!(function.origin.parent, Parent::Record(_))
    }

    pub(crate) fn call_declared_printf(&mut self, args: &[ExprId], span: Span) -> ExprId {
        self.call_printf(Call { name: "printf", args, span }).unwrap_or_else(|| self.error_expr(span))
    }

    pub(super) fn call_printf(&mut self, call: Call<'_>) -> Option<ExprId> {
        let ([mut format], values) = self.leading_arguments(call)?;
        let mut operands = vec![format];
        for &value in values {
            let value = self.promote_argument(value);
            operands.push(self.valid(value)?);
        }
        if let Some(text) = self.literal_text(format) {
            let (text, span) = (self.session.names.bytes(text).to_vec(), self.span_of(format));
            self.check_format(&text, span, &operands[1..]);
            let text = self.with_portable_lengths(&text, span);
            let text = self.session.names.intern(&text);
            format = self.build_string(text, span);
        }
        let character = QualType::CHAR.qualified(Qualifiers::CONST).in_space(AddressSpace::Constant);
        let pointer = self.unit.types.pointer_to(character);
        operands[0] = self.converted_argument(format, pointer)?;
        Some(self.intrinsic_call(Intrinsic::Printf, &operands, QualType::INT, call))
    }

    /// Spells `z`, `t` and `ll` as the lengths that every driver knows.
    fn with_portable_lengths(&mut self, text: &[u8], span: Span) -> Vec<u8> {
        let size = self.unit.types.size_type();
        let (mut portable, mut copied) = (Vec::with_capacity(text.len()), 0);
        for conversion in format::conversions(text, size) {
            let length = &text[conversion.length.clone()];
            if let (b"z" | b"t" | b"ll", Ok(Wanted::Number(scalar, _))) = (length, conversion.wanted) {
                if length != b"ll" && self.features.version < Version::V3_1 {
                    warning!(self, Pedantic, span, "the 'z' and 't' length modifiers came with OpenCL C 3.1");
                }
                portable.extend(&text[copied..conversion.length.start]);
                portable.extend((scalar.bytes() == 8).then_some(b'l'));
                copied = conversion.length.end;
            }
        }
        portable.extend(&text[copied..]);
        portable
    }

    fn check_format(&mut self, text: &[u8], span: Span, values: &[ExprId]) {
        if text.is_empty() {
            warning!(self, FormatZeroLength, span, "this format is empty");
            return;
        }
        let mut taken = 0;
        for conversion in format::conversions(text, self.unit.types.size_type()) {
            let spelling = String::from_utf8_lossy(&text[conversion.whole]).escape_debug().to_string();
            let wanted = match conversion.wanted {
                Ok(wanted) => wanted,
                Err(problem) => {
                    // Which value goes with which conversion is anyone's guess from here on.
                    warning!(self, FormatInvalidSpecifier, span, "'{spelling}' is not a conversion: {problem}");
                    return;
                }
            };
            for wanted in std::iter::repeat_n(Wanted::Number(Scalar::Int, 1), conversion.stars).chain([wanted]) {
                let Some(&value) = values.get(taken) else {
                    warning!(self, FormatInsufficientArgs, span, "no value is left for '{spelling}' to print");
                    return;
                };
                self.check_printed_value(value, wanted, &spelling);
                taken += 1;
            }
        }
        if let Some(&extra) = values.get(taken) {
            let (printed, given) = (count(taken, "value"), values.len());
            warning!(
                self,
                FormatExtraArgs,
                self.span_of(extra),
                "the format prints {printed}, but the call has {given}"
            );
        }
    }

    fn check_printed_value(&mut self, value: ExprId, wanted: Wanted, spelling: &str) {
        let (types, ty) = (&self.unit.types, self.ty(value));
        let lanes = types.lanes(ty);
        let fits = match wanted {
            Wanted::Number(element, len) => lanes.is_some_and(|(given, given_len)| {
                (given.bytes(), given.is_float(), given_len) == (element.bytes(), element.is_float(), len)
            }),
            Wanted::Real => types.scalar(ty).is_some_and(Scalar::is_float),
            Wanted::Text => types.pointee(ty).and_then(|to| types.scalar(to)).is_some_and(|to| to.bytes() == 1),
            Wanted::Pointer => matches!(types.kind(ty), TypeKind::Pointer(_)),
        };
        if !fits {
            let help = lanes.map(|(element, len)| format!("write '{}'", format::fitting(element, len)));
            warning!(self, Format, self.span_of(value), "'{spelling}' does not print a value of type {}", value).help =
                help;
        }
    }
}
