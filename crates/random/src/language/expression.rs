//! Generates expressions. Side effects stand only where a sequence point orders them: see [`Generator::effect`].

use std::cell::Cell;

use super::{
    generate::{Generator, Rights, binary, int, named},
    number::{Builtin, Number, Operator, Scalar},
    tree::{Expr, INPUTS, Kind, RecordKind, Type},
};

const LENGTHS: [usize; 6] = [1, 2, 3, 4, 8, 16];

fn scalar(ty: Scalar) -> Type {
    Type::Number(ty, 1)
}

fn cast(to: Scalar, operand: Expr) -> Expr {
    if operand.scalar() == to {
        operand
    } else {
        Expr::new(scalar(to), Kind::Cast { through_bool: Cell::new(false), operand })
    }
}

/// Whether a pointer may be made to some part of `whole` that has type `part`.
fn contains(whole: &Type, part: &Type) -> bool {
    let members = if let Type::Record(_) | Type::Number(..) = whole { whole.members() } else { 1 };
    whole == part || (whole.lends_members() && (0..members).any(|index| contains(whole.member(index), part)))
}

/// Places.
impl Generator<'_> {
    fn root(&mut self, rights: Rights, suits: impl Fn(&Type) -> bool) -> Option<Expr> {
        let candidates: Vec<_> =
            self.scope.iter().filter(|(variable, has)| *has >= rights && suits(&variable.ty)).collect();
        self.random.choice(candidates).map(|(variable, _)| named(variable))
    }

    /// One step into an array, a record or a pointer. `plain` says that a pointer could lead to `whole` as well.
    fn member(&mut self, whole: Expr, field: usize, plain: bool, depth: usize) -> Expr {
        let ty = whole.ty.member(field).clone();
        let kind = match whole.ty {
            Type::Array(_, len) => {
                let index = match depth > 0 && self.random.bool() {
                    true => binary(Operator::Rem, cast(Scalar::UChar, self.any_integer(depth - 1)), int(len)),
                    false => int(self.random.usize(..len)),
                };
                Kind::Index {
                    array: whole,
                    index: cast(self.integer_type(), index),
                    through_pointer: plain && self.one_in(3),
                }
            }
            Type::Pointer(_) => Kind::Deref(whole),
            _ => Kind::Field(whole, field),
        };
        Expr::new(ty, kind)
    }

    /// A scalar or a vector within `whole`.
    fn number_within(&mut self, mut whole: Expr, mut plain: bool, depth: usize) -> Expr {
        while !matches!(whole.ty, Type::Number(..)) {
            plain &= whole.ty.lends_members();
            let field = self.random.usize(..whole.ty.members().max(1));
            whole = self.member(whole, field, plain, depth);
        }
        whole
    }

    fn place_of(&mut self, ty: &Type, rights: Rights, depth: usize) -> Option<Expr> {
        let mut place = self.root(rights, |whole| contains(whole, ty))?;
        while place.ty != *ty {
            let fields = (0..place.ty.members().max(1)).filter(|&field| contains(place.ty.member(field), ty));
            let field = self.pick(&fields.collect::<Vec<_>>());
            place = self.member(place, field, true, depth);
        }
        Some(place)
    }

    pub fn address_of(&mut self, ty: &Type, depth: usize) -> Option<Expr> {
        let place = self.place_of(ty, Rights::TakeAddress, depth)?;
        Some(Expr::new(Type::Pointer(ty.clone().into()), Kind::AddressOf(place)))
    }

    /// `count` lanes of a vector, all different if there are enough.
    fn swizzle(&mut self, vector: Expr, count: usize) -> Expr {
        let (ty, length) = vector.ty.number();
        let mut lanes: Vec<usize> = (0..count.max(length)).map(|lane| lane % length).collect();
        let spelling = if length == 2 * count && self.random.bool() {
            let (name, first, stride) = self.pick(&[("lo", 0, 1), ("hi", count, 1), ("even", 0, 2), ("odd", 1, 2)]);
            lanes = (0..count).map(|lane| first + stride * lane).collect();
            name.to_owned()
        } else {
            self.random.shuffle(&mut lanes);
            lanes.truncate(count);
            let (prefix, names) =
                if length.max(count) <= 4 && self.random.bool() { ("", "xyzw") } else { ("s", "0123456789aBcDeF") };
            lanes.iter().fold(prefix.to_owned(), |spelling, &lane| spelling + &names[lane..=lane])
        };
        Expr::new(Type::Number(ty, count), Kind::Swizzle(vector, lanes, spelling))
    }

    fn target(&mut self, depth: usize) -> Option<Expr> {
        let root = self.root(Rights::Write, |_| true)?;
        let mut target = self.number_within(root, true, depth);
        while target.lanes() > 1 && self.random.bool() {
            let count = self.pick(&LENGTHS.into_iter().filter(|&count| count <= target.lanes()).collect::<Vec<_>>());
            target = self.swizzle(target, count);
        }
        Some(target)
    }
}

/// Values without side effects.
impl Generator<'_> {
    fn literal(&mut self, ty: Scalar) -> Expr {
        let number = match self.interesting(Scalar::Long) {
            _ if !ty.is_float() => Number::Whole(self.interesting(ty)),
            value => Number::Real(value as f64 / self.pick(&[1.0, 2.0, 3.0, 10.0])),
        };
        Expr::new(scalar(ty), Kind::Literal(ty.convert(number).unwrap_or(number)))
    }

    pub fn any_integer(&mut self, depth: usize) -> Expr {
        let value = self.any_scalar(depth);
        if value.scalar().is_float() { cast(self.integer_type(), value) } else { value }
    }

    pub fn any_scalar(&mut self, depth: usize) -> Expr {
        let (ty, below) = (self.scalar_type(), depth.saturating_sub(1));
        match self.random.usize(if depth > 0 { 0..26 } else { 19..26 }) {
            0..=5 => binary(self.pick(&Operator::ON_INTEGERS), self.any_integer(below), self.any_integer(below)),
            6 | 7 => binary(self.pick(&Operator::ON_FLOATS), self.any_scalar(below), self.any_scalar(below)),
            8 => binary(self.pick(&Operator::COMPARISONS), self.any_scalar(below), self.any_scalar(below)),
            9 => self.logical(depth, Self::any_scalar),
            10 => self.conditional(depth, Self::any_scalar),
            11 | 12 => {
                let operator = self.pick(&['-', '~', '!']);
                let operand = if operator == '~' { self.any_integer(below) } else { self.any_scalar(below) };
                let ty = if operator == '!' { Scalar::Int } else { operand.scalar().promoted() };
                Expr::new(scalar(ty), Kind::Unary(Cell::new(operator), operand))
            }
            13 | 14 => cast(ty, self.any_scalar(below)),
            15 if self.one_in(3) => {
                let measured = self.pick(&self.types.clone());
                cast(Scalar::UInt, Expr::new(scalar(Scalar::ULong), Kind::SizeOf(measured)))
            }
            _ if self.is_constant => self.literal(ty),
            15 | 16 => self.builtin_call(ty, 1, below),
            17 | 18 if let Some(call) = self.pure_call(None, below) => {
                let number = self.number_within(call, false, below);
                self.reshape(number, 1)
            }
            17 | 18 => {
                let length = self.vector_length();
                let vector = self.vector(ty, length, below);
                self.swizzle(vector, 1)
            }
            19 | 20 => self.literal(ty),
            21 if !self.is_pure => Expr::new(scalar(Scalar::ULong), Kind::Input(self.random.usize(..INPUTS))),
            _ => self.read(1, depth),
        }
    }

    fn logical(&mut self, depth: usize, right: fn(&mut Self, usize) -> Expr) -> Expr {
        let (is_and, left, right) = (self.random.bool(), self.any_integer(depth - 1), right(self, depth - 1));
        Expr::new(scalar(Scalar::Int), Kind::Logical { is_and, left, right })
    }

    fn conditional(&mut self, depth: usize, arm: fn(&mut Self, usize) -> Expr) -> Expr {
        let (condition, then, otherwise) = (self.any_integer(depth - 1), arm(self, depth - 1), arm(self, depth - 1));
        let ty = then.scalar().max(otherwise.scalar()).promoted();
        Expr::new(scalar(ty), Kind::Conditional(condition, then, otherwise))
    }

    /// A part of some variable, with this many lanes of any type.
    fn read(&mut self, lanes: usize, depth: usize) -> Expr {
        let root = self.root(Rights::Read, |_| true).expect("there is always a constant");
        let number = self.number_within(root, true, depth);
        self.reshape(number, lanes)
    }

    fn reshape(&mut self, number: Expr, lanes: usize) -> Expr {
        match number.lanes() {
            has if has == lanes => number,
            1 => Expr::new(Type::Number(number.scalar(), lanes), Kind::Vector(vec![number])),
            _ => self.swizzle(number, lanes),
        }
    }

    fn convert(&mut self, to: Scalar, operand: Expr) -> Expr {
        let narrows_float = operand.scalar().is_float() && !to.is_float();
        let saturate = narrows_float || (!to.is_float() && self.random.bool());
        let rounding = self.pick(&[None, Some('e'), Some('z'), Some('p'), Some('n')]).filter(|_| narrows_float);
        Expr::new(Type::Number(to, operand.lanes()), Kind::Convert { saturate, rounding, operand })
    }

    fn builtin_call(&mut self, ty: Scalar, lanes: usize, depth: usize) -> Expr {
        let (whole, other) = (Type::Number(ty, lanes), self.integer_type());
        match self.random.usize(..3) {
            0 if !ty.is_float() => {
                let kind =
                    Kind::Builtin(self.pick(&Builtin::ALL), self.exact(ty, lanes, depth), self.exact(ty, lanes, depth));
                Expr::new(whole, kind)
            }
            1 if lanes != 3 && LENGTHS.contains(&(whole.size() / other.size())) => {
                let operand = self.exact(other, whole.size() / other.size(), depth);
                Expr::new(whole, Kind::Reinterpret(operand))
            }
            _ => {
                let from = self.scalar_type();
                let operand = self.exact(from, lanes, depth);
                self.convert(ty, operand)
            }
        }
    }

    fn exact(&mut self, ty: Scalar, lanes: usize, depth: usize) -> Expr {
        if lanes == 1 { cast(ty, self.any_scalar(depth)) } else { self.vector(ty, lanes, depth) }
    }

    fn operator_for(&mut self, ty: Scalar) -> Operator {
        self.pick(if ty.is_float() { &Operator::ON_FLOATS[..] } else { &Operator::ON_INTEGERS })
    }

    /// A vector, or now and then a scalar that widens to it.
    fn operand(&mut self, ty: Scalar, lanes: usize, depth: usize) -> Expr {
        let lanes = if self.one_in(4) { 1 } else { lanes };
        self.exact(ty, lanes, depth)
    }

    fn vector(&mut self, ty: Scalar, lanes: usize, depth: usize) -> Expr {
        let below = depth.saturating_sub(1);
        let same_size: Vec<_> = Scalar::ALL.into_iter().filter(|other| other.size() == ty.size()).collect();
        let (compared, mask) = (self.pick(&same_size), self.pick(&same_size[..2]));
        let kind = match self.random.usize(if depth > 0 { 0..16 } else { 12..16 }) {
            0..=2 => {
                let operator = self.operator_for(ty);
                let (mut left, mut right) = (self.vector(ty, lanes, below), self.operand(ty, lanes, below));
                if !operator.is_shift() && self.random.bool() {
                    std::mem::swap(&mut left, &mut right);
                }
                Kind::Binary(Cell::new(operator), left, right)
            }
            3 => Kind::Unary(
                Cell::new(if ty.is_float() { '-' } else { self.pick(&['-', '~']) }),
                self.vector(ty, lanes, below),
            ),
            4 | 5 if ty.is_signed_integer() => {
                let operator = Cell::new(self.pick(&Operator::COMPARISONS));
                Kind::Binary(operator, self.vector(compared, lanes, below), self.operand(compared, lanes, below))
            }
            4..=11 if self.is_constant => return self.vector_literal(ty, lanes, below),
            6 if ty.is_signed_integer() && self.one_in(3) => {
                Kind::Unary(Cell::new('!'), self.vector(compared, lanes, below))
            }
            6 if ty.is_signed_integer() => {
                let (left, right) = (self.vector(compared, lanes, below), self.vector(compared, lanes, below));
                Kind::Logical { is_and: self.random.bool(), left, right }
            }
            7 => Kind::Conditional(
                self.operand(mask, lanes, below),
                self.vector(ty, lanes, below),
                self.vector(ty, lanes, below),
            ),
            8 | 9 => return self.builtin_call(ty, lanes, below),
            10 => {
                let length = self.vector_length();
                let vector = self.vector(ty, length, below);
                return self.swizzle(vector, lanes);
            }
            13.. if !self.is_constant => {
                let value = self.read(lanes, depth);
                return if value.scalar() == ty { value } else { self.convert(ty, value) };
            }
            _ => return self.vector_literal(ty, lanes, below),
        };
        Expr::new(Type::Number(ty, lanes), kind)
    }

    fn vector_literal(&mut self, ty: Scalar, lanes: usize, depth: usize) -> Expr {
        let mut parts = Vec::new();
        let mut missing = if self.one_in(4) { 1 } else { lanes };
        while missing > 0 {
            let count = Some(self.pick(&LENGTHS)).filter(|&count| count <= missing && count < lanes).unwrap_or(1);
            parts.push(self.assignable(&Type::Number(ty, count), depth.min(8 / lanes)));
            missing -= count;
        }
        Expr::new(Type::Number(ty, lanes), Kind::Vector(parts))
    }

    /// A value that converts to `ty` implicitly, which is not an array.
    pub fn assignable(&mut self, ty: &Type, depth: usize) -> Expr {
        let below = depth.saturating_sub(1);
        match *ty {
            Type::Number(ty, 1) if ty.is_float() => self.any_scalar(depth),
            Type::Number(_, 1) => self.any_integer(depth),
            Type::Number(ty, lanes) => self.vector(ty, lanes, depth),
            _ => match self.random.usize(if depth > 0 { 0..6 } else { 2..6 }) {
                0 if let Some(call) = self.pure_call(Some(ty), below) => call,
                1 => Expr::new(
                    ty.clone(),
                    Kind::Conditional(self.any_integer(below), self.assignable(ty, below), self.assignable(ty, below)),
                ),
                3.. if let Some(place) = self.place_of(ty, Rights::Read, below) => place,
                _ => Expr::new(ty.clone(), Kind::CompoundLiteral(self.braces(ty, below))),
            },
        }
    }

    pub fn initializer(&mut self, ty: &Type, depth: usize) -> Expr {
        match ty {
            Type::Record(_) if !self.is_constant && self.one_in(3) => self.assignable(ty, depth),
            Type::Number(..) => self.assignable(ty, depth),
            _ => self.braces(ty, depth),
        }
    }

    fn braces(&mut self, ty: &Type, depth: usize) -> Expr {
        let mut members: Vec<usize> = (0..ty.members()).collect();
        if self.one_in(3) {
            self.random.shuffle(&mut members);
        }
        if ty.record_kind() == Some(RecordKind::Union) {
            members.truncate(1);
        } else if self.one_in(3) {
            members.truncate(self.random.usize(1..=members.len()));
        }
        let members =
            members.into_iter().map(|index| (index, self.initializer(ty.member(index), depth.saturating_sub(1))));
        Expr::new(ty.clone(), Kind::Initializer(members.collect()))
    }

    fn pure_call(&mut self, result: Option<&Type>, depth: usize) -> Option<Expr> {
        let callee = self.random.choice(0..self.program.functions.len())?;
        let function = &self.program.functions[callee];
        (function.is_pure && result.is_none_or(|_| result == function.result.as_ref()))
            .then(|| self.call(callee, depth))?
    }

    fn call(&mut self, callee: usize, depth: usize) -> Option<Expr> {
        let function = &self.program.functions[callee];
        let (result, params) = (function.result.clone()?, function.params.clone());
        let args = params.iter().map(|param| match &param.ty {
            Type::Pointer(pointee) => self.address_of(pointee, depth),
            ty => Some(self.assignable(ty, depth)),
        });
        Some(Expr::new(result, Kind::Call(callee, args.collect::<Option<_>>()?)))
    }
}

/// Side effects.
impl Generator<'_> {
    /// A scalar whose evaluation writes to memory.
    pub fn effect(&mut self, depth: usize) -> Expr {
        match self.random.usize(if depth > 1 { 0..12 } else { 3..12 }) {
            0 => self.logical(depth, Self::effect),
            1 => self.conditional(depth, Self::effect),
            2 => {
                let (left, right) = (self.effect(depth - 1), self.effect(depth - 1));
                Expr::new(right.ty.clone(), Kind::Comma(left, right))
            }
            choice => {
                let Some(target) = self.target(depth.min(2)) else { return self.any_scalar(depth) };
                let (whole, (ty, lanes)) = (target.ty.clone(), target.ty.number());
                let kind = match choice {
                    3 if !ty.is_float() => {
                        let operator = Cell::new(self.pick(&[Operator::Add, Operator::Sub]));
                        Kind::Step { operator, postfix: self.random.bool(), target }
                    }
                    4..=7 => {
                        let value =
                            if lanes == 1 { self.assignable(&whole, depth) } else { self.operand(ty, lanes, depth) };
                        Kind::Update(Cell::new(self.operator_for(ty)), target, value)
                    }
                    _ => Kind::Assign(target, self.assignable(&whole, depth)),
                };
                self.reshape(Expr::new(whole, kind), 1)
            }
        }
    }

    /// Assigns a record or a pointer.
    pub fn whole_assignment(&mut self) -> Option<Expr> {
        let root = self.root(Rights::Write, |ty| matches!(ty, Type::Record(_) | Type::Pointer(_)))?;
        let ty = root.ty.clone();
        let kind = match &ty {
            Type::Pointer(pointee) => Kind::Assign(root, self.address_of(pointee, 2)?),
            _ => Kind::Assign(self.place_of(&ty, Rights::Write, 1)?, self.assignable(&ty, 2)),
        };
        Some(Expr::new(ty, kind))
    }

    /// The result goes to a whole variable, whose address the callee cannot change.
    pub fn call_with_effects(&mut self) -> Option<Expr> {
        let callee = self.random.choice(0..self.program.functions.len())?;
        let call = (self.program.functions[callee].is_pure || !self.is_pure).then(|| self.call(callee, 2))??;
        Some(match self.root(Rights::Write, |ty| *ty == call.ty) {
            Some(target) => Expr::new(call.ty.clone(), Kind::Assign(target, call)),
            None => call,
        })
    }
}
