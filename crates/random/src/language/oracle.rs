//! Evaluates a program's tree, and repairs the operators at which its behaviour would be undefined.
//!
//! A value is its bytes. Nothing recurses, so each variable has one place in one array of memory. A `goto` or a
//! `switch` runs statements in a mode that skips all up to its label.

use std::cell::Cell;

use super::{
    number::{Number, Operator, Scalar},
    tree::{Expr, INPUTS, Kind, LoopKind, Program, Statement, Type, Variable},
};

/// Calls in loops multiply. A program that needs more than this is dropped.
const MAX_STEPS: usize = 50_000;

type Value = Vec<u8>;

/// What `out` holds in the end, or `None` if the program runs too long.
pub fn repair_and_run(program: &Program) -> Option<Vec<u64>> {
    loop {
        let (mut all, mut repaired) = (Vec::new(), false);
        for input in program.input.chunks(INPUTS) {
            let (addresses, out) = (vec![None; program.variables], vec![0; program.observations]);
            let mut oracle = Oracle { program, input, memory: Vec::new(), addresses, out, steps: 0, repaired };
            program.constants.iter().for_each(|(variable, value)| oracle.declare(variable, value));
            oracle.call(program.functions.len() - 1, &[]);
            (oracle.steps <= MAX_STEPS).then_some(())?;
            all.extend(oracle.out);
            repaired = oracle.repaired;
        }
        if !repaired {
            return Some(all);
        }
    }
}

struct Oracle<'p> {
    program: &'p Program,
    input: &'p [u64],
    memory: Vec<u8>,
    addresses: Vec<Option<usize>>,
    out: Vec<u64>,
    steps: usize,
    repaired: bool,
}

enum Flow<'p> {
    Next,
    Break,
    Continue,
    /// Everything before this label is skipped.
    Seek(usize),
    Return(Option<&'p Expr>),
}

fn encode(ty: &Type, lanes: impl IntoIterator<Item = Number>) -> Value {
    let mut bytes: Value = lanes.into_iter().flat_map(|lane| ty.number().0.encode(lane)).collect();
    bytes.resize(ty.size(), 0);
    bytes
}

fn decode(ty: &Type, bytes: &[u8]) -> Vec<Number> {
    let (scalar, lanes) = ty.number();
    bytes.chunks(scalar.size()).take(lanes).map(|lane| scalar.decode(lane)).collect()
}

/// A conversion that the generator makes sure is defined.
fn convert(to: Scalar, number: Number) -> Number {
    to.convert(number).expect("only a cast turns a float into an integer")
}

/// True is 1 in a scalar and -1 in a vector.
fn truth(holds: bool, lanes: usize) -> Number {
    Number::Whole(i128::from(holds) * if lanes == 1 { 1 } else { -1 })
}

fn has_label(body: &[Statement], label: usize) -> bool {
    body.iter().any(|statement| match statement {
        Statement::Label(own) | Statement::Case(_, own) => *own == label,
        Statement::If(_, then, otherwise) => has_label(then, label) || has_label(otherwise, label),
        Statement::Loop { body, .. } | Statement::Switch { body, .. } => has_label(body, label),
        _ => false,
    })
}

/// Statements.
impl<'p> Oracle<'p> {
    fn allocate(&mut self, value: Value) -> usize {
        self.memory.extend(&value);
        self.memory.len() - value.len()
    }

    fn define(&mut self, variable: &Variable, value: Value) {
        match self.addresses[variable.id] {
            Some(address) => self.memory[address..][..value.len()].copy_from_slice(&value),
            None => self.addresses[variable.id] = Some(self.allocate(value)),
        }
    }

    fn declare(&mut self, variable: &Variable, value: &Expr) {
        let value = self.converted(value, &variable.ty);
        self.define(variable, value);
    }

    fn call(&mut self, callee: usize, args: &[Expr]) -> Value {
        let function = &self.program.functions[callee];
        let args: Vec<Value> =
            args.iter().zip(&function.params).map(|(arg, param)| self.converted(arg, &param.ty)).collect();
        function.params.iter().zip(args).for_each(|(param, arg)| self.define(param, arg));
        match (self.block(&function.body, Flow::Next), &function.result) {
            (Flow::Return(Some(value)), Some(ty)) => self.converted(value, ty),
            (_, result) => vec![0; result.as_ref().map_or(0, Type::size)],
        }
    }

    fn block(&mut self, body: &'p [Statement], mut flow: Flow<'p>) -> Flow<'p> {
        let mut next = 0;
        loop {
            let seeking = match flow {
                _ if self.steps > MAX_STEPS => return Flow::Return(None),
                Flow::Next if next < body.len() => None,
                Flow::Seek(label)
                    if let Some(holder) = (0..body.len()).find(|&at| has_label(&body[at..=at], label)) =>
                {
                    next = holder;
                    Some(label)
                }
                _ => return flow,
            };
            flow = self.statement(&body[next], seeking);
            next += 1;
        }
    }

    fn statement(&mut self, statement: &'p Statement, seeking: Option<usize>) -> Flow<'p> {
        let entry = seeking.map_or(Flow::Next, Flow::Seek);
        match statement {
            Statement::Declare { variable, value, .. } => self.declare(variable, value),
            Statement::Expr(expr) => drop(self.value(expr)),
            Statement::Observe(slot, expr) => {
                let bits = match self.lanes(expr)[0] {
                    Number::Whole(value) => value as u64,
                    Number::Real(value) if value.is_nan() => 1,
                    Number::Real(value) => value.to_bits(),
                };
                self.out[*slot] = self.out[*slot].wrapping_mul(31).wrapping_add(bits);
            }
            Statement::If(condition, then, otherwise) => {
                let holds = seeking.map_or_else(|| self.holds(condition), |label| has_label(then, label));
                return self.block(if holds { then } else { otherwise }, entry);
            }
            Statement::Loop { kind, condition, body } => return self.repeat(kind, condition, body, entry),
            Statement::Switch { value, cases, body } => {
                let label = seeking.or_else(|| {
                    let value = Some(self.lanes(value)[0].whole());
                    let find = |wanted| cases.iter().find(|(value, _)| *value == wanted).map(|&(_, label)| label);
                    find(value).or(find(None))
                });
                match label.map(|label| self.block(body, Flow::Seek(label))) {
                    None | Some(Flow::Break) => {}
                    Some(flow) => return flow,
                }
            }
            Statement::Case(..) | Statement::Label(_) => {}
            Statement::Goto(label) => return Flow::Seek(*label),
            Statement::Break => return Flow::Break,
            Statement::Continue => return Flow::Continue,
            Statement::Return(value) => return Flow::Return(Some(value)),
        }
        Flow::Next
    }

    fn repeat(&mut self, kind: &LoopKind, condition: &Expr, body: &'p [Statement], mut entry: Flow<'p>) -> Flow<'p> {
        let mut tests = matches!(entry, Flow::Next) && !matches!(kind, LoopKind::Do);
        if tests && let LoopKind::For { start, .. } = kind {
            self.value(start);
        }
        while !std::mem::replace(&mut tests, true) || self.holds(condition) {
            match self.block(body, std::mem::replace(&mut entry, Flow::Next)) {
                Flow::Next | Flow::Continue => {}
                Flow::Break => break,
                flow => return flow,
            }
            if let LoopKind::For { step, .. } = kind {
                self.value(step);
            }
        }
        Flow::Next
    }
}

/// Expressions.
impl Oracle<'_> {
    fn lanes(&mut self, expr: &Expr) -> Vec<Number> {
        decode(&expr.ty, &self.value(expr))
    }

    fn holds(&mut self, condition: &Expr) -> bool {
        self.lanes(condition)[0].is_true()
    }

    /// As if by assignment.
    fn converted(&mut self, expr: &Expr, to: &Type) -> Value {
        match *to {
            Type::Number(scalar, 1) => encode(to, [convert(scalar, self.lanes(expr)[0])]),
            _ => self.value(expr),
        }
    }

    /// The address of each byte of a place. Any other value is put into fresh memory.
    fn place(&mut self, expr: &Expr) -> Vec<usize> {
        let start = match &*expr.kind {
            Kind::Variable(variable) => self.addresses[variable.id].expect("a variable is declared before its use"),
            Kind::Field(whole, index) => self.place(whole)[0] + whole.ty.offset(*index),
            Kind::Index { array, index, .. } => {
                self.place(array)[0] + array.ty.offset(self.lanes(index)[0].whole() as usize)
            }
            Kind::Deref(pointer) => Scalar::ULong.decode(&self.value(pointer)).whole() as usize,
            Kind::Swizzle(vector, lanes, _) => {
                let (bytes, size) = (self.place(vector), vector.scalar().size());
                return lanes.iter().flat_map(|lane| &bytes[lane * size..][..size]).copied().collect();
            }
            _ => {
                let value = self.value(expr);
                self.allocate(value)
            }
        };
        (start..start + expr.ty.size()).collect()
    }

    fn load(&self, place: &[usize], ty: &Type) -> Value {
        let mut value: Value = place.iter().map(|&address| self.memory[address]).collect();
        value.resize(ty.size(), 0);
        value
    }

    fn store(&mut self, place: &[usize], value: Value) -> Value {
        place.iter().zip(&value).for_each(|(&address, &byte)| self.memory[address] = byte);
        value
    }

    fn repair<T>(&mut self, cell: &Cell<T>, harmless: T) {
        cell.set(harmless);
        self.repaired = true;
    }

    /// A scalar operand widens to the other's lanes.
    fn operate(
        &mut self,
        operator: &Cell<Operator>,
        left: (Scalar, &[Number]),
        right: (Scalar, &[Number]),
    ) -> Vec<Number> {
        let count = left.1.len().max(right.1.len());
        let ty = if count == 1 { operator.get().working_type(left.0, right.0) } else { left.0 };
        let lane = |index: usize| {
            let [a, b] = [left.1, right.1].map(|lanes| convert(ty, lanes[index % lanes.len()]));
            let result = operator.get().apply(ty, a, b)?;
            Some(if operator.get().is_comparison() { truth(result.is_true(), count) } else { result })
        };
        (0..count).map(lane).collect::<Option<_>>().unwrap_or_else(|| {
            self.repair(operator, Operator::Xor);
            self.operate(operator, left, right)
        })
    }

    /// The old value of the target, and the new one.
    fn update(&mut self, operator: &Cell<Operator>, target: &Expr, operand: (Scalar, &[Number])) -> [Value; 2] {
        let place = self.place(target);
        let old = self.load(&place, &target.ty);
        let new = self.operate(operator, (target.scalar(), &decode(&target.ty, &old)), operand);
        [old, self.store(&place, encode(&target.ty, new.into_iter().map(|lane| convert(target.scalar(), lane))))]
    }

    fn value(&mut self, expr: &Expr) -> Value {
        self.steps += 1;
        let ty = &expr.ty;
        match &*expr.kind {
            Kind::Variable(_) | Kind::Field(..) | Kind::Index { .. } | Kind::Deref(_) | Kind::Swizzle(..) => {
                let place = self.place(expr);
                self.load(&place, ty)
            }
            Kind::AddressOf(place) => (self.place(place)[0] as u64).to_le_bytes().into(),
            Kind::Initializer(members) => {
                let mut whole = vec![0; ty.size()];
                for (index, member) in members {
                    let member = self.converted(member, ty.member(*index));
                    whole[ty.offset(*index)..][..member.len()].copy_from_slice(&member);
                }
                whole
            }
            Kind::CompoundLiteral(operand) | Kind::Reinterpret(operand) => self.value(operand),
            Kind::Conditional(condition, then, otherwise) if condition.lanes() == 1 => {
                let chosen = if self.holds(condition) { then } else { otherwise };
                self.converted(chosen, ty)
            }
            Kind::Comma(left, right) => {
                self.value(left);
                self.value(right)
            }
            Kind::Call(callee, args) => self.call(*callee, args),
            Kind::Assign(target, value) => {
                let (value, place) = (self.converted(value, ty), self.place(target));
                self.store(&place, value)
            }
            Kind::Update(operator, target, operand) => {
                let lanes = self.lanes(operand);
                let [_, new] = self.update(operator, target, (operand.scalar(), &lanes));
                new
            }
            Kind::Step { operator, postfix, target } => {
                let [old, new] = self.update(operator, target, (Scalar::Int, &[Number::Whole(1)]));
                if *postfix && operator.get() != Operator::Xor { old } else { new }
            }
            _ => encode(ty, self.compute(expr)),
        }
    }

    fn compute(&mut self, expr: &Expr) -> Vec<Number> {
        let (ty, count) = expr.ty.number();
        match &*expr.kind {
            Kind::Literal(number) => vec![*number],
            Kind::Input(index) => vec![Number::Whole(self.input[*index].into())],
            Kind::SizeOf(measured) => vec![Number::Whole(measured.size() as i128)],
            Kind::Vector(parts) => {
                let lanes: Vec<_> = parts.iter().flat_map(|part| self.lanes(part)).collect();
                lanes.iter().cycle().take(count).map(|&lane| convert(ty, lane)).collect()
            }
            Kind::Unary(operator, operand) => {
                let lanes = self.lanes(operand);
                let overflows = |lane: &Number| ty.is_signed_integer() && lane.whole() == ty.range().0;
                if operator.get() == '-' && lanes.iter().any(overflows) {
                    self.repair(operator, '~');
                }
                let apply = |lane: Number| match (operator.get(), lane) {
                    ('!', _) => truth(!lane.is_true(), count),
                    (_, Number::Real(value)) => Number::Real(-value),
                    ('-', Number::Whole(value)) => Number::Whole(-value),
                    (_, Number::Whole(value)) => Number::Whole(-value - 1),
                };
                lanes.into_iter().map(apply).collect()
            }
            Kind::Binary(operator, left, right) => {
                let (a, b) = (self.lanes(left), self.lanes(right));
                self.operate(operator, (left.scalar(), &a), (right.scalar(), &b))
            }
            Kind::Logical { is_and, left, right } => {
                let left = self.lanes(left);
                let right = if count == 1 && left[0].is_true() != *is_and { left.clone() } else { self.lanes(right) };
                let both = left.iter().zip(right).map(|(a, b)| if a.is_true() == *is_and { b } else { *a });
                both.map(|lane| truth(lane.is_true(), count)).collect()
            }
            Kind::Conditional(condition, then, otherwise) => {
                let (masks, arms) = (self.lanes(condition), [self.lanes(otherwise), self.lanes(then)]);
                let top_bit = |lane: usize| (masks[lane].whole() >> (ty.bits() - 1) & 1) as usize;
                (0..count).map(|lane| arms[top_bit(lane)][lane]).collect()
            }
            Kind::Cast { through_bool, operand } => {
                let number = self.lanes(operand)[0];
                if !through_bool.get() && ty.convert(number).is_none() {
                    self.repair(through_bool, true);
                }
                vec![convert(ty, if through_bool.get() { truth(number.is_true(), 1) } else { number })]
            }
            Kind::Convert { saturate: false, operand, .. } => {
                self.lanes(operand).into_iter().map(|lane| convert(ty, lane)).collect()
            }
            Kind::Convert { rounding, operand, .. } => {
                let whole = |lane| match (lane, rounding) {
                    (Number::Whole(value), _) => value,
                    (Number::Real(value), Some('e')) => value.round_ties_even() as i128,
                    (Number::Real(value), Some('p')) => value.ceil() as i128,
                    (Number::Real(value), Some('n')) => value.floor() as i128,
                    (Number::Real(value), _) => value as i128,
                };
                let (low, high) = ty.range();
                self.lanes(operand).into_iter().map(|lane| Number::Whole(whole(lane).clamp(low, high))).collect()
            }
            Kind::Builtin(builtin, left, right) => {
                let pairs = self.lanes(left).into_iter().zip(self.lanes(right));
                pairs.map(|(a, b)| Number::Whole(builtin.apply(ty, a.whole(), b.whole()))).collect()
            }
            _ => unreachable!("`value` takes the other kinds"),
        }
    }
}
