//! Parses a module's types, constants and declarations, by recursive descent. Every symbol and struct gets its id
//! before anything else is read, so each may be used before it is declared.

use std::{fmt, str::FromStr};

use oxcl_base::{Span, Target};
use rustc_hash::FxHashMap;

use super::{
    ACCESS_MODES, IMAGES, LINKAGES, PLAIN_TYPES, SPACES, Words,
    lex::{self, Kind, Token},
    math_options,
};
use crate::{
    AddressSpace, Align, ArgInfo, Const, ConstKind, FuncId, Function, Global, GlobalId, Image, Kernel, Linkage, Module,
    Param, Type, TypeKind, VecTypeHint, eval::float,
};

/// How deeply types may nest. Constants follow their types.
const MAX_DEPTH: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    pub line: u32,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}

pub(super) type Result<T> = std::result::Result<T, ParseError>;

/// Reads the text form. The module is not verified.
pub fn parse(text: &str) -> Result<Module> {
    let (tokens, module) = (lex::tokenize(text)?, Module::new(&Target::default()));
    let mut parser = Parser { tokens, next: 0, depth: 0, module, names: FxHashMap::default() };
    parser.header()?;
    parser.declare_names()?;
    while parser.peek().kind != Kind::End {
        match parser.peek().text {
            "struct" => parser.structure()?,
            "variable" => parser.variable()?,
            "function" | "kernel" => parser.function()?,
            _ => return parser.expected("'struct', 'variable', 'function' or 'kernel'"),
        }
    }
    Ok(parser.module)
}

#[derive(Clone, Copy)]
pub(super) enum Named {
    Struct(Type),
    Global(GlobalId),
    Function(FuncId),
}

pub(super) struct Parser<'t> {
    pub tokens: Vec<Token<'t>>,
    pub next: usize,
    depth: usize,
    pub module: Module,
    names: FxHashMap<&'t str, Named>,
}

/// Tokens, and the small parts that they make.
impl<'t> Parser<'t> {
    pub fn peek(&self) -> Token<'t> {
        self.ahead(0)
    }

    pub fn ahead(&self, count: usize) -> Token<'t> {
        self.tokens[(self.next + count).min(self.tokens.len() - 1)]
    }

    pub fn error<T>(&self, message: String) -> Result<T> {
        Err(ParseError { line: self.peek().line, message })
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        self.error(format!("expected {what}, found {}", self.peek().text))
    }

    /// Moves past the next token if `read` understands it.
    pub fn accept<T>(&mut self, read: impl FnOnce(&'t str) -> Option<T>) -> Option<T> {
        read(self.peek().text).inspect(|_| self.next += 1)
    }

    pub fn require<T>(&mut self, what: &str, read: impl FnOnce(&'t str) -> Option<T>) -> Result<T> {
        self.accept(read).map_or_else(|| self.expected(what), Ok)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.accept(|next| (next == text).then_some(())).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("'{text}'")) }
    }

    pub fn word<T: Copy>(&mut self, words: &Words<T>) -> Option<T> {
        self.accept(|text| words.iter().find(|(_, word)| *word == text).map(|&(value, _)| value))
    }

    pub fn flags<F: bitflags::Flags>(&mut self) -> F {
        let mut flags = F::empty();
        while let Some(flag) = self.accept(|text| F::from_name(&text.to_ascii_uppercase())) {
            flags.insert(flag);
        }
        flags
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        self.require("a number", |text| text.parse().ok())
    }

    fn bytes(&mut self) -> Result<Vec<u8>> {
        self.require("a string", |text| lex::unescape(text.strip_prefix('"')?.strip_suffix('"')?))
    }

    pub fn string(&mut self) -> Result<String> {
        String::from_utf8(self.bytes()?).or_else(|error| self.error(error.to_string()))
    }

    pub fn align(&mut self) -> Result<Option<Align>> {
        let power = |text: &str| text.parse::<u32>().ok().filter(|bytes| bytes.is_power_of_two());
        self.eat("align")
            .then(|| self.require("a power of two", power).map(|bytes| Align::new(bytes.into())))
            .transpose()
    }

    /// Items between brackets, with commas between them.
    pub fn list<T>(
        &mut self,
        [open, close]: [&str; 2],
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn named<T>(&mut self, what: &str, pick: impl FnOnce(Named) -> Option<T>) -> Result<T> {
        let found = self.names.get(self.peek().text).copied().and_then(pick);
        self.require(what, |_| found)
    }

    pub fn function_name(&mut self) -> Result<FuncId> {
        self.named("a function", |named| if let Named::Function(id) = named { Some(id) } else { None })
    }

    fn struct_name(&mut self) -> Result<Type> {
        self.named("a struct", |named| if let Named::Struct(ty) = named { Some(ty) } else { None })
    }

    fn global_name(&mut self) -> Result<GlobalId> {
        self.named("a variable", |named| if let Named::Global(id) = named { Some(id) } else { None })
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return self.error(format!("types and constants nest {MAX_DEPTH} levels deep at most"));
        }
        self.depth += 1;
        parse(self).inspect(|_| self.depth -= 1)
    }
}

/// Types and constants.
impl Parser<'_> {
    fn space(&mut self) -> Result<AddressSpace> {
        if !self.eat("space") {
            return self.word(SPACES).map_or_else(|| self.expected("an address space"), Ok);
        }
        self.expect("(")?;
        let number = self.number()?;
        self.expect(")").map(|()| AddressSpace::Numbered(number))
    }

    pub fn ty(&mut self) -> Result<Type> {
        self.nested(|this| {
            if this.peek().kind == Kind::Name {
                return this.struct_name();
            }
            let kind = this.type_kind()?;
            Ok(this.module.types.intern(kind))
        })
    }

    /// A type that another contains, so that its layout must be known.
    fn member_type(&mut self) -> Result<Type> {
        let ty = self.ty()?;
        match self.module.types.as_struct(ty) {
            Some(data) if !data.defined => self.error(format!("struct '{}' is not defined yet", data.name)),
            _ => Ok(ty),
        }
    }

    fn type_kind(&mut self) -> Result<TypeKind> {
        let access = |this: &mut Self| {
            this.expect("(")?;
            this.word(ACCESS_MODES).map_or_else(|| this.expected("an access mode"), Ok)
        };
        let (kind, close) = if let Some(kind) = self.word(PLAIN_TYPES) {
            return Ok(kind);
        } else if self.eat("*") {
            let space = self.space()?;
            return Ok(TypeKind::Pointer { space, pointee: self.ty()? });
        } else if self.eat("<") {
            let lanes = self.number()?;
            self.expect("x")?;
            let element = self.ty()?;
            if element.bits().is_none() {
                return self.error("a vector holds scalars".to_owned());
            }
            (TypeKind::Vector { lanes, element }, ">")
        } else if self.eat("[") {
            let len = self.number()?;
            self.expect("x")?;
            (TypeKind::Array { len, element: self.member_type()? }, "]")
        } else if self.eat("pipe") {
            (TypeKind::Pipe(access(self)?), ")")
        } else if let Some(dim) = self.word(IMAGES) {
            let access = access(self)?;
            let [arrayed, depth, multisampled] = ["arrayed", "depth", "multisampled"].map(|word| self.eat(word));
            (TypeKind::Image(Image { dim, arrayed, depth, multisampled, access }), ")")
        } else {
            return self.expected("a type");
        };
        self.expect(close).map(|()| kind)
    }

    pub fn constant(&mut self, ty: Type) -> Result<Const> {
        let kind = match self.peek().text {
            _ if self.eat("zero") => return Ok(self.module.constants.zero(ty)),
            _ if self.eat("undef") => ConstKind::Undef,
            "[" => {
                let mut indices = 0..;
                let members = self.list(["[", "]"], |this| {
                    match indices.next().and_then(|at| this.module.types.member(ty, at)) {
                        Some(member) => this.nested(|this| this.constant(member)),
                        None => this.expected("no more members"),
                    }
                })?;
                return Ok(self.module.constants.aggregate(ty, members));
            }
            _ if self.peek().kind == Kind::String => {
                let bytes = self.bytes()?;
                return Ok(self.module.constants.bytes(ty, bytes));
            }
            name if let Some(Named::Function(_)) = self.names.get(name) => ConstKind::Function(self.function_name()?),
            _ if self.peek().kind == Kind::Name => {
                let global = self.global_name()?;
                ConstKind::Address { global, offset: if self.eat("+") { self.number()? } else { 0 } }
            }
            _ => {
                let bits = self.require("a constant", |text| scalar(ty, text))?;
                return Ok(self.module.constants.scalar(ty, bits));
            }
        };
        Ok(self.module.constants.intern(ty, kind))
    }
}

fn scalar(ty: Type, text: &str) -> Option<u64> {
    match (text.strip_prefix("0x"), ty) {
        (Some(digits), _) => u64::from_str_radix(digits, 16).ok(),
        (None, Type::BOOL) => text.parse::<bool>().ok().map(u64::from),
        (None, Type::F32) => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
        (None, Type::F16 | Type::F64) => text.parse().ok().map(|value| float::encode(ty, value)),
        (None, _) => text.parse::<i128>().ok().map(|value| value as u64),
    }
}

/// Declarations.
impl Parser<'_> {
    fn header(&mut self) -> Result<()> {
        if self.eat("target") {
            let triple = self.string()?;
            let Some(target) = Target::from_triple(&triple) else {
                return self.error(format!("unknown target '{triple}'"));
            };
            self.module = Module::new(&target);
            let mut math = self.module.math;
            math_options(&mut math).into_iter().for_each(|(on, word)| *on = self.eat(word));
            self.module.math = math;
        }
        Ok(())
    }

    fn declare_names(&mut self) -> Result<()> {
        for pair in self.tokens.windows(2).filter(|pair| pair[1].kind == Kind::Name) {
            let Token { text: spelling, line, .. } = pair[1];
            let error = |problem| ParseError { line, message: format!("{spelling} {problem}") };
            let name = || lex::plain_name(spelling).ok_or_else(|| error("is not a valid name"));
            let named = match pair[0].text {
                "struct" => Named::Struct(self.module.types.declare_struct(name()?)),
                "function" | "kernel" => Named::Function(self.module.add_function(Function::new(
                    name()?,
                    vec![],
                    Type::VOID,
                    Linkage::Internal,
                ))),
                "variable" => Named::Global(self.module.add_global(Global {
                    name: name()?,
                    ty: Type::VOID,
                    space: AddressSpace::Global,
                    align: Align::BYTE,
                    constant: false,
                    linkage: Linkage::Internal,
                    init: None,
                    span: Span::NONE,
                })),
                _ => continue,
            };
            if self.names.insert(spelling, named).is_some() {
                return Err(error("is declared twice"));
            }
        }
        Ok(())
    }

    fn structure(&mut self) -> Result<()> {
        self.next += 1;
        let (ty, packed) = (self.struct_name()?, self.eat("packed"));
        if self.peek().text == "{" {
            let fields = self.list(["{", "}"], Self::member_type)?;
            self.module.types.define_struct(ty, fields, packed);
        }
        Ok(())
    }

    fn variable(&mut self) -> Result<()> {
        self.next += 1;
        let id = self.global_name()?;
        self.expect(":")?;
        let ty = self.ty()?;
        self.expect("in")?;
        let (space, linkage) = (self.space()?, self.word(LINKAGES).unwrap_or(Linkage::Internal));
        let (align, constant) = (self.align()?.unwrap_or(self.module.types.align(ty)), self.eat("read_only"));
        let init = self.eat("=").then(|| self.constant(ty)).transpose()?;
        let name = std::mem::take(&mut self.module.globals[id].name);
        self.module.globals[id] = Global { name, ty, space, align, constant, linkage, init, span: Span::NONE };
        Ok(())
    }

    fn function(&mut self) -> Result<()> {
        let is_kernel = self.peek().text == "kernel";
        self.next += 1;
        let id = self.function_name()?;
        let (names, params) =
            self.list(["(", ")"], |this| Ok((this.value_name()?, this.param()?)))?.into_iter().unzip();
        let mut function = Function::new(self.module.functions[id].name.clone(), params, Type::VOID, Linkage::Exported);
        if self.eat("->") {
            (function.result, function.result_flags) = (self.ty()?, self.flags());
        }
        (function.linkage, function.flags) = (self.word(LINKAGES).unwrap_or(Linkage::Exported), self.flags());
        while self.eat("attribute") {
            let key = self.string()?;
            self.expect("=")?;
            function.target_attributes.push((key, self.string()?));
        }
        function.kernel = is_kernel.then(|| self.kernel().map(Box::new)).transpose()?;
        if self.peek().text == "{" {
            function.body = Some(self.body(names, function.params.iter().map(|param| param.ty).collect())?);
        }
        self.module.functions[id] = function;
        Ok(())
    }

    fn param(&mut self) -> Result<Param> {
        self.expect(":")?;
        let (ty, flags, align) = (self.ty()?, self.flags(), self.align()?);
        let name = if self.peek().kind == Kind::String { self.string()? } else { String::new() };
        Ok(Param { name, ty, flags, align })
    }

    fn kernel(&mut self) -> Result<Kernel> {
        let mut kernel = Kernel { uniform_work_group_size: self.eat("uniform_work_group_size"), ..Kernel::default() };
        let mut sizes = |word| self.eat(word).then(|| Ok([self.number()?, self.number()?, self.number()?])).transpose();
        kernel.required_work_group_size = sizes("required_work_group_size")?;
        kernel.work_group_size_hint = sizes("work_group_size_hint")?;
        kernel.required_sub_group_size = self.eat("required_sub_group_size").then(|| self.number()).transpose()?;
        if self.eat("vec_type_hint") {
            kernel.vec_type_hint = Some(VecTypeHint { ty: self.ty()?, signed: self.eat("signed") });
        }
        while self.eat("argument") {
            let (type_name, base_type_name, access) = (self.string()?, self.string()?, self.word(ACCESS_MODES));
            let [is_const, is_restrict, is_volatile, is_pipe] =
                ["const", "restrict", "volatile", "pipe"].map(|word| self.eat(word));
            kernel.args.push(ArgInfo {
                type_name,
                base_type_name,
                access,
                is_const,
                is_restrict,
                is_volatile,
                is_pipe,
            });
        }
        Ok(kernel)
    }
}
