//! Generates types, functions and statements.
//!
//! Every jump backward spends a function's fuel or counts a loop up, so every program ends. Labels and cases may
//! stand inside loops and branches, which makes flow irreducible, but never inside the scope of a declaration.

use std::{cell::Cell, rc::Rc};

use fastrand::Rng;

use super::{
    number::{Number, Operator, Scalar},
    tree::{Expr, Function, INPUTS, Kind, LoopKind, Program, Record, RecordKind, Statement, Type, Variable},
};

const INT: Type = Type::Number(Scalar::Int, 1);

/// What may be done with a variable.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Rights {
    Read,
    Write,
    /// It lives as long as any pointer of its function.
    TakeAddress,
}

pub struct Generator<'r> {
    pub random: &'r mut Rng,
    pub program: Program,
    /// The types that variables and parameters share, so that they often match.
    pub types: Vec<Type>,
    pub scope: Vec<(Rc<Variable>, Rights)>,
    /// Only constant expressions are allowed.
    pub is_constant: bool,
    /// `in` and `out` are out of reach.
    pub is_pure: bool,
    labels: usize,
}

/// What the statements of one function share.
struct Frame {
    result: Option<Type>,
    fuel: Rc<Variable>,
    /// One for each depth of statement.
    counters: Vec<Rc<Variable>>,
    labels: Vec<usize>,
    unplaced_labels: Vec<usize>,
    /// Those of the innermost switch.
    cases: Vec<(Option<i128>, usize)>,
}

/// What surrounds a statement.
#[derive(Clone, Copy)]
struct Nest {
    depth: usize,
    in_loop: bool,
    can_break: bool,
    takes_labels: bool,
    takes_cases: bool,
}

pub fn program(random: &mut Rng, work_items: usize) -> Program {
    let (program, types, scope) = Default::default();
    let mut generator = Generator { random, program, types, scope, is_constant: true, is_pure: true, labels: 0 };
    generator.program.input = (0..INPUTS * work_items).map(|_| generator.interesting(Scalar::ULong) as u64).collect();
    generator.declare_types();
    for _ in 0..generator.random.usize(1..6) {
        let ty = generator.shared_type();
        let constant = (generator.variable(ty.clone()), generator.initializer(&ty, 4));
        generator.program.constants.push(constant);
    }
    generator.is_constant = false;
    for remaining in (0..generator.random.usize(1..5)).rev() {
        let function = generator.function(remaining == 0);
        generator.program.functions.push(function);
    }
    generator.program
}

pub fn named(variable: &Rc<Variable>) -> Expr {
    Expr::new(variable.ty.clone(), Kind::Variable(variable.clone()))
}

pub fn int(value: usize) -> Expr {
    Expr::new(INT, Kind::Literal(Number::Whole(value as i128)))
}

pub fn binary(operator: Operator, left: Expr, right: Expr) -> Expr {
    let ty = if operator.is_comparison() { Scalar::Int } else { operator.working_type(left.scalar(), right.scalar()) };
    Expr::new(Type::Number(ty, 1), Kind::Binary(Cell::new(operator), left, right))
}

fn step(operator: Operator, variable: &Rc<Variable>) -> Expr {
    Expr::new(INT, Kind::Step { operator: Cell::new(operator), postfix: true, target: named(variable) })
}

impl Generator<'_> {
    pub fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// Often small, or at the edge of some type.
    pub fn interesting(&mut self, ty: Scalar) -> i128 {
        ty.wrap(match self.random.usize(..4) {
            0 => self.random.i128(..),
            1 => self.pick(&[1, -1]) * (1 << self.pick(&[7, 8, 15, 16, 24, 31, 32, 63])) + self.random.i128(-1..=1),
            _ => self.random.i128(-4..40),
        })
    }

    pub fn integer_type(&mut self) -> Scalar {
        self.pick(&Scalar::ALL[..8])
    }

    pub fn scalar_type(&mut self) -> Scalar {
        self.pick(&Scalar::ALL)
    }

    pub fn vector_length(&mut self) -> usize {
        self.pick(&[2, 2, 3, 3, 4, 4, 8, 16])
    }

    pub fn number_type(&mut self) -> Type {
        Type::Number(self.scalar_type(), if self.one_in(3) { self.vector_length() } else { 1 })
    }

    fn shared_type(&mut self) -> Type {
        self.types[self.random.usize(..self.types.len())].clone()
    }

    fn declare_types(&mut self) {
        self.types = (0..5).map(|_| self.number_type()).collect();
        for id in 0..self.random.usize(1..5) {
            let kind = self.pick(&[RecordKind::Struct, RecordKind::Struct, RecordKind::Packed, RecordKind::Union]);
            let union_size = self.pick(&[8, 16]);
            let fields = (0..self.random.usize(1..5)).map(|_| {
                if kind != RecordKind::Union {
                    return self.member_type();
                }
                let scalar = self.integer_type();
                match (union_size / scalar.size(), self.random.bool()) {
                    (lanes, true) => Type::Number(scalar, lanes),
                    (len, false) => Type::Array(Type::Number(scalar, 1).into(), len),
                }
            });
            let record = Rc::new(Record { id, kind, fields: fields.collect() });
            self.program.records.push(record.clone());
            let array = Type::Array(self.member_type().into(), self.random.usize(1..5));
            self.types.extend([Type::Record(record), array]);
        }
    }

    fn member_type(&mut self) -> Type {
        Some(self.shared_type()).filter(|ty| ty.size() <= 96).unwrap_or(INT)
    }

    fn variable(&mut self, ty: Type) -> Rc<Variable> {
        self.program.variables += 1;
        Rc::new(Variable { id: self.program.variables - 1, ty })
    }

    fn declare(&mut self, ty: &Type, value: Expr, rights: Rights) -> (Rc<Variable>, Statement) {
        let variable = self.variable(ty.clone());
        let volatile = rights == Rights::Write && matches!(ty, Type::Number(..)) && self.one_in(4);
        self.scope.push((variable.clone(), rights));
        (variable.clone(), Statement::Declare { variable, volatile, value })
    }

    /// One that can be passed and returned.
    fn value_type(&mut self) -> Type {
        Some(self.shared_type()).filter(|ty| !matches!(ty, Type::Array(..))).unwrap_or(INT)
    }

    fn function(&mut self, is_kernel: bool) -> Function {
        self.is_pure = !is_kernel && self.random.bool();
        self.scope = self.program.constants.iter().map(|(variable, _)| (variable.clone(), Rights::Read)).collect();
        let mut params = Vec::new();
        for _ in 0..if is_kernel { 0 } else { self.random.usize(..4) } {
            let ty = if self.is_pure || self.random.bool() {
                self.value_type()
            } else {
                Type::Pointer(self.shared_type().into())
            };
            params.push(self.variable(ty));
        }
        self.scope.extend(params.iter().map(|param| (param.clone(), Rights::TakeAddress)));

        let mut body = Vec::new();
        let mut counter = |value| {
            let (variable, declaration) = self.declare(&INT, int(value), Rights::Read);
            body.push(declaration);
            variable
        };
        let (fuel, counters) = (counter(10), vec![counter(0), counter(0), counter(0), counter(0)]);
        for _ in 0..self.random.usize(4..10) {
            let ty = self.shared_type();
            let (ty, value) = match self.one_in(5).then(|| self.address_of(&ty, 1)).flatten() {
                Some(address) => (address.ty.clone(), address),
                None => (ty.clone(), self.initializer(&ty, 2)),
            };
            let rights = if self.one_in(3) { Rights::Write } else { Rights::TakeAddress };
            body.push(self.declare(&ty, value, rights).1);
        }

        let labels: Vec<_> = (0..self.random.usize(..4)).map(|_| self.label()).collect();
        let result = (!is_kernel).then(|| self.value_type());
        let mut frame = Frame { result, fuel, counters, unplaced_labels: labels.clone(), labels, cases: Vec::new() };
        let nest = Nest { depth: 3, in_loop: false, can_break: false, takes_labels: true, takes_cases: false };
        for _ in 0..self.random.usize(3..12) {
            self.statement(&mut frame, nest, &mut body);
        }
        body.extend(frame.unplaced_labels.into_iter().map(Statement::Label));
        if !self.is_pure {
            let first = if is_kernel { 0 } else { self.program.constants.len() };
            for (variable, _) in self.scope.clone().into_iter().skip(first) {
                self.observe_all(&|| named(&variable), &mut body);
            }
        }
        body.extend(frame.result.iter().map(|ty| Statement::Return(self.assignable(ty, 3))));
        Function { is_pure: self.is_pure, params, result: frame.result, body }
    }

    fn label(&mut self) -> usize {
        self.labels += 1;
        self.labels
    }

    fn observe(&mut self, value: Expr) -> Statement {
        self.program.observations += 1;
        Statement::Observe(self.program.observations - 1, value)
    }

    /// Observes the scalars within a place: all of a small one, and a sample of a large one.
    fn observe_all(&mut self, place: &dyn Fn() -> Expr, body: &mut Vec<Statement>) {
        let ty = place().ty;
        let count = if let Type::Number(_, lanes) = ty { lanes } else { ty.members().max(1) };
        for index in 0..count {
            let member = || match &ty {
                Type::Number(_, 1) => place(),
                Type::Number(scalar, _) => {
                    Expr::new(Type::Number(*scalar, 1), Kind::Swizzle(place(), vec![index], format!("s{index:x}")))
                }
                Type::Array(..) => Expr::new(
                    ty.member(0).clone(),
                    Kind::Index { array: place(), index: int(index), through_pointer: false },
                ),
                Type::Record(_) => Expr::new(ty.member(index).clone(), Kind::Field(place(), index)),
                Type::Pointer(_) => Expr::new(ty.member(0).clone(), Kind::Deref(place())),
            };
            match ty {
                _ if self.random.usize(..count) >= 3 => {}
                Type::Number(..) => body.push(self.observe(member())),
                _ => self.observe_all(&member, body),
            }
        }
    }

    fn block(&mut self, frame: &mut Frame, mut nest: Nest) -> Vec<Statement> {
        let (mut body, outer) = (Vec::new(), self.scope.len());
        nest.depth -= 1;
        if self.one_in(4) {
            let ty = self.shared_type();
            let value = self.initializer(&ty, 2);
            body.push(self.declare(&ty, value, Rights::Write).1);
            (nest.takes_labels, nest.takes_cases) = (false, false);
        }
        (0..self.random.usize(1..4)).for_each(|_| self.statement(frame, nest, &mut body));
        self.scope.truncate(outer);
        body
    }

    fn condition(&mut self) -> Expr {
        match self.random.usize(..6) {
            0 => self.effect(2),
            1 => self.any_scalar(2),
            _ => binary(self.pick(&Operator::COMPARISONS), self.any_scalar(2), self.any_scalar(1)),
        }
    }

    /// A condition that holds only so many times.
    fn fuelled(&mut self, frame: &Frame) -> Expr {
        let right = binary(Operator::Greater, step(Operator::Sub, &frame.fuel), int(0));
        Expr::new(INT, Kind::Logical { is_and: true, left: self.condition(), right })
    }

    fn case(&mut self, frame: &mut Frame) -> Option<Statement> {
        let value = Some(self.random.i128(0..6)).filter(|_| !self.one_in(5));
        frame.cases.iter().all(|&(taken, _)| taken != value).then(|| {
            frame.cases.push((value, self.label()));
            Statement::Case(value, self.labels)
        })
    }

    fn statement(&mut self, frame: &mut Frame, nest: Nest, body: &mut Vec<Statement>) {
        if nest.takes_labels && self.one_in(6) {
            body.extend(frame.unplaced_labels.pop().map(Statement::Label));
        }
        if nest.takes_cases && self.one_in(4) {
            body.extend(self.case(frame));
        }
        let in_loop = Nest { in_loop: true, can_break: true, ..nest };
        let statement = match self.random.usize(if nest.depth > 0 { 0..24 } else { 7..24 }) {
            0 | 1 => Statement::If(self.condition(), self.block(frame, nest), Vec::new()),
            2 => Statement::If(self.condition(), self.block(frame, nest), self.block(frame, nest)),
            3 | 4 => {
                let counter = &frame.counters[nest.depth];
                let start = Expr::new(INT, Kind::Assign(named(counter), int(0)));
                let condition = binary(Operator::Less, named(counter), int(self.random.usize(1..5)));
                let kind = LoopKind::For { start, step: step(Operator::Add, counter) };
                Statement::Loop { kind, condition, body: self.block(frame, in_loop) }
            }
            5 => {
                let kind = if self.random.bool() { LoopKind::While } else { LoopKind::Do };
                Statement::Loop { kind, condition: self.fuelled(frame), body: self.block(frame, in_loop) }
            }
            6 => self.switch(frame, nest),
            7 if !frame.labels.is_empty() => {
                Statement::If(self.fuelled(frame), vec![Statement::Goto(self.pick(&frame.labels))], Vec::new())
            }
            8 if nest.can_break => Statement::If(self.condition(), vec![Statement::Break], Vec::new()),
            9 if nest.in_loop => Statement::If(self.condition(), vec![Statement::Continue], Vec::new()),
            10 if let Some(ty) = &frame.result => {
                Statement::If(self.condition(), vec![Statement::Return(self.assignable(ty, 2))], Vec::new())
            }
            11..=13 if let Some(call) = self.call_with_effects() => Statement::Expr(call),
            14 | 15 if let Some(assignment) = self.whole_assignment() => Statement::Expr(assignment),
            16..=18 if !self.is_pure => {
                let value = if self.random.bool() { self.effect(3) } else { self.any_scalar(4) };
                self.observe(value)
            }
            _ => Statement::Expr(self.effect(3)),
        };
        body.push(statement);
    }

    fn switch(&mut self, frame: &mut Frame, nest: Nest) -> Statement {
        let value = binary(Operator::Rem, self.any_integer(2), int(6));
        let outer = std::mem::take(&mut frame.cases);
        let nest = Nest { depth: nest.depth - 1, can_break: true, takes_cases: true, ..nest };
        let mut body = Vec::new();
        for _ in 0..self.random.usize(1..6) {
            body.extend(self.case(frame));
            self.statement(frame, nest, &mut body);
            body.extend(self.random.bool().then_some(Statement::Break));
        }
        Statement::Switch { value, cases: std::mem::replace(&mut frame.cases, outer), body }
    }
}
