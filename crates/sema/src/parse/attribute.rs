//! `__attribute__((...))`: the names that mean something, and their arguments.

use oxcl_ast::{ExprId, FunctionFlags, KernelAttribute, QualType, Qualifiers, Unroll};
use oxcl_base::{AddressSpace, Arch, Name, Span, nearest};
use oxcl_preprocess::TokenKind as T;
use smallvec::SmallVec;

use crate::{
    Sema,
    keyword::Keyword as K,
    message::{count, suggest},
    tokens::Parse,
    warn::Notice,
};

#[derive(Clone)]
pub(crate) struct Attribute {
    pub kind: AttributeKind,
    pub name: Name,
    pub span: Span,
}

#[derive(Clone, PartialEq)]
pub(crate) enum AttributeKind {
    Aligned(u32),
    Packed,
    Unused,
    Notice(Notice),
    Function(FunctionFlags),
    Kernel(KernelAttribute),
    Unroll(Unroll),
    /// `ext_vector_type`.
    VectorLanes(u32),
    /// The same, with a count that depends on template parameters.
    DependentLanes(ExprId),
    /// `vector_size`.
    VectorBytes(u32),
    Space(AddressSpace),
    /// `mode`: an integer of this many bytes.
    Mode(u32),
}

impl AttributeKind {
    pub const NO_RETURN: Self = Self::Function(FunctionFlags::NO_RETURN);
}

/// How an attribute is written.
#[derive(Clone, Copy)]
enum Form {
    Plain(fn() -> AttributeKind),
    /// From `min` to `max` integer constants.
    Numbers {
        min: usize,
        max: usize,
        build: fn(&[u32]) -> Result<AttributeKind, &'static str>,
    },
    VecTypeHint,
    Target,
    Mode,
    /// With an optional message.
    Notice(Notice),
    /// It cannot change what a kernel computes.
    Harmless,
    /// It would change what a kernel computes, so it cannot be ignored.
    Unsupported,
}

use AttributeKind as A;
use Form::{Harmless, Numbers, Plain, Unsupported};
use KernelAttribute as Kernel;

fn positive(numbers: &[u32]) -> Result<[u32; 3], &'static str> {
    if numbers.contains(&0) {
        return Err("must be greater than 0");
    }
    Ok(std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(1)))
}

fn aligned(numbers: &[u32]) -> Result<AttributeKind, &'static str> {
    match numbers {
        [] => Ok(A::Aligned(16)),
        &[align, ..] if align.is_power_of_two() => Ok(A::Aligned(align)),
        _ => Err("must be a power of two"),
    }
}

fn unroll(numbers: &[u32]) -> Result<AttributeKind, &'static str> {
    let [count, ..] = positive(numbers)?;
    Ok(A::Unroll(if numbers.is_empty() { Unroll::Enable } else { super::pragma::unroll_by(count.into()) }))
}

fn numbered_space(numbers: &[u32]) -> Result<AttributeKind, &'static str> {
    let number = u8::try_from(numbers[0]).ok().filter(|&number| number <= Qualifiers::MAX_NUMBERED_SPACE);
    number.map(|number| A::Space(AddressSpace::Numbered(number))).ok_or("must be at most 25")
}

fn ascending(numbers: &[u32]) -> Result<(), &'static str> {
    if numbers.is_sorted() || numbers[1] == 0 { Ok(()) } else { Err("must not exceed the maximum") }
}

const fn exactly(count: usize, build: fn(&[u32]) -> Result<AttributeKind, &'static str>) -> Form {
    Numbers { min: count, max: count, build }
}

const ATTRIBUTES: &[(&str, Form)] = &[
    ("aligned", Numbers { min: 0, max: 1, build: aligned }),
    ("packed", Plain(|| A::Packed)),
    ("unused", Plain(|| A::Unused)),
    ("maybe_unused", Plain(|| A::Unused)),
    ("overloadable", Plain(|| A::Function(FunctionFlags::OVERLOADABLE))),
    ("always_inline", Plain(|| A::Function(FunctionFlags::ALWAYS_INLINE))),
    ("noinline", Plain(|| A::Function(FunctionFlags::NO_INLINE))),
    ("noreturn", Plain(|| A::NO_RETURN)),
    ("const", Plain(|| A::Function(FunctionFlags::CONST))),
    ("pure", Plain(|| A::Function(FunctionFlags::PURE))),
    ("convergent", Plain(|| A::Function(FunctionFlags::CONVERGENT))),
    ("noduplicate", Plain(|| A::Function(FunctionFlags::NO_DUPLICATE))),
    ("optnone", Plain(|| A::Function(FunctionFlags::OPT_NONE))),
    ("weak", Plain(|| A::Function(FunctionFlags::WEAK))),
    ("used", Plain(|| A::Function(FunctionFlags::KEEP))),
    ("ext_vector_type", exactly(1, |lanes| Ok(A::VectorLanes(positive(lanes)?[0])))),
    ("vector_size", exactly(1, |bytes| Ok(A::VectorBytes(positive(bytes)?[0])))),
    ("mode", Form::Mode),
    ("address_space", exactly(1, numbered_space)),
    ("opencl_private", Plain(|| A::Space(AddressSpace::Private))),
    ("opencl_global", Plain(|| A::Space(AddressSpace::Global))),
    ("opencl_global_device", Plain(|| A::Space(AddressSpace::Global))),
    ("opencl_global_host", Plain(|| A::Space(AddressSpace::Global))),
    ("opencl_constant", Plain(|| A::Space(AddressSpace::Constant))),
    ("opencl_local", Plain(|| A::Space(AddressSpace::Local))),
    ("opencl_generic", Plain(|| A::Space(AddressSpace::Generic))),
    ("opencl_unroll_hint", Numbers { min: 0, max: 1, build: unroll }),
    ("reqd_work_group_size", exactly(3, |size| Ok(A::Kernel(Kernel::RequiredWorkGroupSize(positive(size)?))))),
    ("work_group_size_hint", exactly(3, |size| Ok(A::Kernel(Kernel::WorkGroupSizeHint(positive(size)?))))),
    ("intel_reqd_sub_group_size", exactly(1, |size| Ok(A::Kernel(Kernel::RequiredSubGroupSize(positive(size)?[0]))))),
    ("vec_type_hint", Form::VecTypeHint),
    ("target", Form::Target),
    ("amdgpu_num_sgpr", exactly(1, |count| Ok(A::Kernel(Kernel::AmdgpuNumSgpr(count[0]))))),
    ("amdgpu_num_vgpr", exactly(1, |count| Ok(A::Kernel(Kernel::AmdgpuNumVgpr(count[0]))))),
    (
        "amdgpu_flat_work_group_size",
        exactly(2, |size| ascending(size).map(|()| A::Kernel(Kernel::AmdgpuFlatWorkGroupSize(size[0], size[1])))),
    ),
    (
        "amdgpu_waves_per_eu",
        Numbers {
            min: 1,
            max: 2,
            build: |waves| {
                ascending(waves).map(|()| A::Kernel(Kernel::AmdgpuWavesPerEu(waves[0], waves.get(1).copied())))
            },
        },
    ),
    (
        "amdgpu_max_num_work_groups",
        Numbers { min: 1, max: 3, build: |count| Ok(A::Kernel(Kernel::AmdgpuMaxNumWorkGroups(positive(count)?))) },
    ),
    ("deprecated", Form::Notice(Notice::Deprecated)),
    ("unavailable", Form::Notice(Notice::Unavailable)),
    ("nodiscard", Form::Notice(Notice::MustUse)),
    ("warn_unused_result", Form::Notice(Notice::MustUse)),
    ("alias", Unsupported),
    ("cleanup", Unsupported),
    ("constructor", Unsupported),
    ("destructor", Unsupported),
    ("enable_if", Unsupported),
    ("transparent_union", Unsupported),
    ("abi_tag", Harmless),
    ("align_value", Harmless),
    ("externally_visible", Harmless),
    ("annotate", Harmless),
    ("artificial", Harmless),
    ("cold", Harmless),
    ("endian", Harmless),
    ("fallthrough", Harmless),
    ("flatten", Harmless),
    ("format", Harmless),
    ("gnu_inline", Harmless),
    ("hot", Harmless),
    ("leaf", Harmless),
    ("likely", Harmless),
    ("loader_uninitialized", Harmless),
    ("malloc", Harmless),
    ("may_alias", Harmless),
    ("no_unique_address", Harmless),
    ("nodebug", Harmless),
    ("noescape", Harmless),
    ("nonnull", Harmless),
    ("nosvm", Harmless),
    ("nothrow", Harmless),
    ("returns_nonnull", Harmless),
    ("section", Harmless),
    ("unlikely", Harmless),
    ("visibility", Harmless),
];

fn form(name: &[u8]) -> Option<Form> {
    let name = name.strip_prefix(b"__").and_then(|name| name.strip_suffix(b"__")).unwrap_or(name);
    ATTRIBUTES.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, form)| form)
}

pub(crate) fn is_known_attribute(name: &[u8]) -> bool {
    form(name).is_some_and(|form| !matches!(form, Unsupported))
}

impl Sema<'_, '_> {
    /// Any number of `__attribute__((...))` and `[[...]]`.
    #[inline]
    pub(crate) fn attributes(&mut self, out: &mut Vec<Attribute>) -> Parse<()> {
        loop {
            match self.token().kind {
                T::Ident if self.eat_keyword(K::Attribute) => self.nested(|this| this.attribute_list(out))?,
                T::LBracket if self.at_standard_attribute() => self.nested(|this| this.standard_attributes(out))?,
                _ => return Ok(()),
            }
        }
    }

    #[inline]
    pub(crate) fn at_standard_attribute(&mut self) -> bool {
        self.at(T::LBracket) && self.peek(1).kind == T::LBracket
    }

    /// `[[name, vendor::name(...)]]`. The vendors' names are not told apart.
    fn standard_attributes(&mut self, out: &mut Vec<Attribute>) -> Parse<()> {
        let (outer, inner) = (self.bump(), self.bump());
        if self.at(T::Ident) && self.peek(1).kind == T::Ident && self.peek(2).kind == T::Colon {
            (0..3).for_each(|_| _ = self.bump());
        }
        while self.at(T::Ident) || self.eat(T::Comma) {
            while matches!(self.peek(1).kind, T::ColonColon | T::Colon) || (self.at(T::Colon) || self.at(T::ColonColon))
            {
                self.bump();
            }
            if self.at(T::Ident) {
                out.extend(self.attribute()?);
            }
        }
        self.close(T::RBracket, inner)?;
        self.close(T::RBracket, outer).map(drop)
    }

    fn attribute_list(&mut self, out: &mut Vec<Attribute>) -> Parse<()> {
        self.expect(T::LParen, "after '__attribute__'")?;
        self.expect(T::LParen, "after '('")?;
        loop {
            if self.at(T::Ident) {
                out.extend(self.attribute()?);
            }
            if !self.eat(T::Comma) {
                break;
            }
        }
        self.expect(T::RParen, "")?;
        self.expect(T::RParen, "").map(drop)
    }

    pub(crate) fn attribute(&mut self) -> Parse<Option<Attribute>> {
        let (name, span) = (self.token().name, self.bump());
        let spelling = self.session.names.bytes(name);
        let is_foreign =
            spelling.starts_with(b"amdgpu_") && !matches!(self.session.options.target.arch, Arch::Amdgcn | Arch::R600);
        let may_depend = spelling.ends_with(b"ext_vector_type") && self.in_pattern();
        let kind = match form(spelling).filter(|_| !is_foreign) {
            Some(_) if may_depend && self.at(T::LParen) => match self.arguments()?[..] {
                [lanes] if self.is_dependent(lanes) => Some(A::DependentLanes(lanes)),
                [lanes] => self.attribute_number(lanes).map(A::VectorLanes),
                _ => None,
            },
            Some(Plain(build)) => self.attribute_numbers(name, span, 0, 0)?.map(|_| build()),
            Some(Numbers { min, max, build }) => self.attribute_numbers(name, span, min, max)?.and_then(|numbers| {
                build(&numbers).inspect_err(|rule| _ = error!(self, span, "an argument of {} {rule}", name)).ok()
            }),
            Some(form @ (Form::VecTypeHint | Form::Target | Form::Mode)) => {
                let open = self.open(T::LParen)?;
                let kind = self.attribute_operand(form, span)?;
                self.close(T::RParen, open)?;
                kind
            }
            other => {
                self.ignore_attribute(other, name, span);
                if let Some(Form::Notice(notice)) = other { Some(A::Notice(notice)) } else { None }
            }
        };
        Ok(kind.map(|kind| Attribute { kind, name, span }))
    }

    fn ignore_attribute(&mut self, form: Option<Form>, name: Name, span: Span) {
        match form {
            Some(Unsupported) => _ = error!(self, span, "the {} attribute is not supported", name),
            Some(_) => {}
            None => {
                let near =
                    nearest(&self.session.names.text(name), ATTRIBUTES.iter().map(|&(known, _)| known)).map(Into::into);
                suggest(warning!(self, UnknownAttributes, span, "unknown attribute {} is ignored", name), span, near);
            }
        }
        if self.at(T::LParen) {
            self.skip_balanced();
        }
    }

    fn attribute_operand(&mut self, form: Form, span: Span) -> Parse<Option<AttributeKind>> {
        Ok(match form {
            Form::Target => Some(A::Kernel(Kernel::Target(self.string_bytes()?))),
            Form::Mode => {
                let (mode, span) = self.name("a machine mode")?;
                let bytes = match self.session.names.text(mode).trim_matches('_') {
                    "QI" | "byte" => Some(1),
                    "HI" => Some(2),
                    "SI" => Some(4),
                    "DI" => Some(8),
                    "word" | "pointer" => Some(self.unit.types.size_type().bytes()),
                    _ => None,
                };
                if bytes.is_none() {
                    error!(self, span, "the machine mode {} is not supported", mode);
                }
                bytes.map(A::Mode)
            }
            _ => {
                let ty = self.type_name()?;
                let is_valid = self.unit.types.lanes(ty).is_some() && !self.unit.types.same(ty, QualType::BOOL);
                if !is_valid && !ty.is_error() {
                    error!(self, span, "'vec_type_hint' needs a vector or a scalar that vectors hold, not {}", ty);
                }
                is_valid.then_some(A::Kernel(Kernel::VecTypeHint(ty)))
            }
        })
    }

    /// `None` if an argument was wrong.
    fn attribute_numbers(
        &mut self,
        name: Name,
        span: Span,
        min: usize,
        max: usize,
    ) -> Parse<Option<SmallVec<[u32; 3]>>> {
        let args = if self.at(T::LParen) { self.arguments()? } else { SmallVec::new() };
        if !(min..=max).contains(&args.len()) {
            let (bound, wanted) = if min == max {
                ("", max)
            } else if args.len() < min {
                ("at least ", min)
            } else {
                ("at most ", max)
            };
            let wanted = count(wanted, "argument");
            error!(self, span, "the {} attribute takes {bound}{wanted}", name);
            return Ok(None);
        }
        Ok(args.into_iter().map(|arg| self.attribute_number(arg)).collect())
    }

    fn attribute_number(&mut self, arg: ExprId) -> Option<u32> {
        let number = u32::try_from(self.integer_constant(arg, "an attribute's argument")?).ok();
        if number.is_none() {
            error!(self, self.span_of(arg), "an attribute's argument must be from 0 to 4294967295");
        }
        number
    }

    /// The rest of `_Alignas(...)`.
    pub(crate) fn alignment_specifier(&mut self, span: Span, out: &mut Vec<Attribute>) -> Parse<()> {
        let open = self.open(T::LParen)?;
        let align = if self.at_type() {
            let ty = self.nested(Self::type_name)?;
            self.require_complete(self.unit.types.innermost_element(ty), span, "this operand");
            Some(self.unit.types.align(ty))
        } else {
            let arg = self.nested(Self::conditional_expression)?;
            self.attribute_number(arg)
        };
        self.close(T::RParen, open)?;
        let name = self.session.names.intern(b"aligned");
        match align.filter(|&align| align != 0).map(|align| aligned(&[align])) {
            Some(Ok(kind)) => out.push(Attribute { kind, name, span }),
            Some(Err(rule)) => _ = error!(self, span, "an alignment {rule}"),
            None => {}
        }
        Ok(())
    }
}
