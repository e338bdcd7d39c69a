//! Calls of `constexpr` functions, and the objects that they make and change (C++17 8.20).

use oxcl_ast::{
    Base, BinaryOp, BitField, Cast, Data, DataId, Expr, ExprId, ExprKind, FunctionFlags, FunctionId, QualType, Storage,
    TypeKind, VarId,
};
use oxcl_base::{AddressSpace, List, Span};
use rustc_hash::FxHashMap;

use super::{
    Evaluated, NotConstant, Pointer, Value,
    arithmetic::convert,
    expr::run_time,
    memory::{store_bits, too_large},
};
use crate::{Sema, limits};

/// The memory of an evaluation.
#[derive(Default)]
pub(crate) struct Machine {
    /// By `Base::Scratch`, each with its size. A call frees those that it made.
    pub(super) objects: Vec<(Data, u64)>,
    /// Where the variables of the innermost call are.
    pub(super) frame: FxHashMap<VarId, Pointer>,
    /// The aggregates being initialised.
    aggregates: Vec<(QualType, Pointer)>,
    pub(super) steps: u32,
}

impl Pointer {
    pub(super) fn moved(self, bytes: u64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes as i64), ..self }
    }
}

impl Sema<'_, '_> {
    fn allocate(&mut self, ty: QualType) -> Pointer {
        self.machine.objects.push((Data::default(), self.unit.types.size(ty)));
        Pointer { base: Some(Base::Scratch(self.machine.objects.len() as u32 - 1)), offset: 0 }
    }

    /// Starts the life of an automatic variable or a temporary. In a loop it takes the room that it had.
    pub(super) fn begin_variable(&mut self, var: VarId) -> Evaluated<Pointer> {
        let known = self.machine.frame.get(&var).copied().filter(|_| self.evaluation_depth > 0);
        let place = known.unwrap_or_else(|| self.allocate(self.unit[var].ty));
        self.machine.frame.insert(var, place);
        if self.unit[var].cleanup.is_some() {
            return Err(NotConstant { span: self.unit[var].span, reason: "this object has a destructor" });
        }
        self.unit[var].init.map_or(Ok(()), |init| self.initialize_at(place, init)).map(|()| place)
    }

    fn change(
        &mut self,
        place: Pointer,
        size: u64,
        span: Span,
        write: impl FnOnce(&Self, &mut Data, u64) -> Option<()>,
    ) -> Evaluated<()> {
        let Some(Base::Scratch(index)) = place.base else {
            return Err(NotConstant { span, reason: "this changes an object outside the expression" });
        };
        let fits = |&(_, len): &(Data, u64)| u64::try_from(place.offset).is_ok_and(|offset| offset + size <= len);
        let object = self.machine.objects.get_mut(index as usize).filter(|object| fits(object));
        let mut data = std::mem::take(&mut object.ok_or(NotConstant { span, reason: "this is outside its object" })?.0);
        let written = write(self, &mut data, place.offset as u64);
        self.machine.objects[index as usize].0 = data;
        written.ok_or(too_large(span))
    }

    fn write(&mut self, place: Pointer, ty: QualType, value: &Value, span: Span) -> Evaluated<()> {
        self.change(place, self.unit.types.data_size(ty), span, |this, data, offset| {
            this.store(data, offset, ty, value)
        })
    }

    /// Evaluates a prvalue into an object.
    pub(super) fn initialize_at(&mut self, place: Pointer, id: ExprId) -> Evaluated<()> {
        let Expr { kind, ty, span, .. } = self.unit[id];
        let stride = self.unit.types.element(ty).map_or(0, |element| self.unit.types.size(element));
        match kind {
            _ if !self.unit.types.is_aggregate(ty) => {}
            ExprKind::Construct { function, args, zeroed } => {
                if zeroed {
                    self.write(place, ty, &Value::Object(Box::default()), span)?;
                }
                return self.call(function, Some(place), args, None, span).map(drop);
            }
            ExprKind::Call { function, args } => return self.call(function, None, args, Some(place), span).map(drop),
            ExprKind::Aggregate(elements) => {
                self.write(place, ty, &Value::Object(Box::default()), span)?;
                self.machine.aggregates.push((ty, place));
                let done = (0..elements.len()).try_for_each(|position| {
                    let (oxcl_ast::Element { index, value }, types) = (self.unit[elements][position], &self.unit.types);
                    match types.record(ty).map(|record| types[types[record].fields[index as usize]]) {
                        Some(oxcl_ast::Field { bits: Some(bits), offset, .. }) => {
                            self.evaluate(value).and_then(|it| self.write_bits(place.moved(offset), bits, &it, span))
                        }
                        field => self
                            .initialize_at(place.moved(field.map_or(u64::from(index) * stride, |it| it.offset)), value),
                    }
                });
                self.machine.aggregates.pop();
                return done;
            }
            ExprKind::Filled { listed, filler } => {
                let (ExprKind::Aggregate(elements), TypeKind::Array(_, Some(len))) =
                    (self.unit[listed].kind, self.unit.types.kind(ty))
                else {
                    return Err(run_time(span));
                };
                self.initialize_at(place, listed)?;
                return self.deeper(span, |this| {
                    (elements.len() as u64..len).try_for_each(|index| {
                        this.count_step(span)?;
                        this.initialize_at(place.moved(index * stride), filler)
                    })
                });
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let holds = self.evaluate(condition)?.is_true();
                return self.initialize_at(place, if holds { then } else { otherwise });
            }
            ExprKind::Comma(first, second) => {
                return self.evaluate_discarded(first).and_then(|()| self.initialize_at(place, second));
            }
            ExprKind::Cast(Cast::Identity, inner) | ExprKind::Cleanups { value: inner, .. } => {
                return self.initialize_at(place, inner);
            }
            _ => {}
        }
        let value = self.evaluate(id)?;
        self.write(place, ty, &value, span)
    }

    fn write_bits(&mut self, start: Pointer, bits: BitField, value: &Value, span: Span) -> Evaluated<()> {
        self.change(start, bits.bytes(), span, |_, data, offset| store_bits(data, offset, bits, value.int()))
    }

    /// The value of what C cannot evaluate.
    pub(super) fn evaluate_effect(&mut self, id: ExprId) -> Evaluated {
        let Expr { kind, ty, span, .. } = self.unit[id];
        match kind {
            ExprKind::Call { function, args } if !self.unit.types.is_aggregate(ty) => {
                self.call(function, None, args, None, span)
            }
            ExprKind::Call { .. } | ExprKind::Construct { .. } | ExprKind::Filled { .. } | ExprKind::Aggregate(_) => {
                let place = self.allocate(ty);
                self.initialize_at(place, id)?;
                self.read(place, ty, span)
            }
            ExprKind::Assign { target, value } => {
                let value = self.evaluate(value)?;
                self.update(target, |_, _| Ok(value)).map(|(_, _, new)| new)
            }
            ExprKind::Update { postfix, .. } => {
                self.evaluate_update(id).map(|(_, old, new)| if postfix { old } else { new })
            }
            ExprKind::Initialize { target, value } => match self.unit[target].kind {
                ExprKind::Member { field, .. } if self.unit.types[field].bits.is_some() => {
                    let value = self.evaluate(value)?;
                    self.update(target, |_, _| Ok(value)).map(|_| Value::Void)
                }
                _ => self.address(target).and_then(|place| self.initialize_at(place, value)).map(|()| Value::Void),
            },
            ExprKind::Cleanups { value, .. } => self.evaluate(value),
            ExprKind::Statements { body, result } => {
                self.run_in_expression(body, span)?;
                result.map_or(Ok(Value::Void), |result| self.evaluate(result))
            }
            _ => Err(run_time(span)),
        }
    }

    /// Where a place that only C++ can evaluate is.
    pub(super) fn address_with_effect(&mut self, id: ExprId) -> Evaluated<Pointer> {
        let Expr { kind, ty, span, .. } = self.unit[id];
        match kind {
            ExprKind::Temporary(var) => self.begin_variable(var),
            ExprKind::Assign { target, value } => {
                let value = self.evaluate(value)?;
                self.update(target, |_, _| Ok(value)).map(|(place, ..)| place)
            }
            ExprKind::Update { .. } => self.evaluate_update(id).map(|(place, ..)| place),
            ExprKind::Comma(first, second) => self.evaluate_discarded(first).and_then(|()| self.address(second)),
            ExprKind::Conditional { condition, then, otherwise } => {
                let holds = self.evaluate(condition)?.is_true();
                self.address(if holds { then } else { otherwise })
            }
            ExprKind::Initialized => self
                .machine
                .aggregates
                .iter()
                .rev()
                .find(|it| self.unit.types.same(it.0, ty))
                .map(|it| it.1)
                .ok_or(run_time(span)),
            _ => Err(run_time(span)),
        }
    }

    fn evaluate_update(&mut self, id: ExprId) -> Evaluated<(Pointer, Value, Value)> {
        let Expr { kind: ExprKind::Update { op, target, value, .. }, span, .. } = self.unit[id] else {
            return Err(run_time(self.span_of(id)));
        };
        let (operand, stored, working) = (self.evaluate(value)?, self.ty(target), self.ty(value));
        self.update(target, |this, old| {
            if let &Value::Pointer(pointer) = old {
                let count = operand.int() as i64;
                return Ok(Value::Pointer(this.step(
                    pointer,
                    stored,
                    if op == BinaryOp::Sub { count.wrapping_neg() } else { count },
                )));
            }
            let (from, to) = (this.element_of(stored), this.element_of(working));
            let result = this.operate(
                op,
                working,
                super::expr::each(old.clone(), |lane| convert(lane, from, to)),
                operand,
                span,
            )?;
            Ok(super::expr::each(result, |lane| convert(lane, to, from)))
        })
    }

    /// Gives a place a new value that is made from its old one. Returns where its object is, and both values.
    fn update(
        &mut self,
        target: ExprId,
        change: impl FnOnce(&mut Self, &Value) -> Evaluated,
    ) -> Evaluated<(Pointer, Value, Value)> {
        let Expr { kind, ty, span, .. } = self.unit[target];
        let (whole, lanes): (_, Vec<usize>) = match kind {
            ExprKind::Swizzle { base, lanes } => {
                (base, (0..self.unit.types.lanes(ty).map_or(1, |it| it.1)).map(|it| lanes.get(it).into()).collect())
            }
            ExprKind::Lane { base, index } => (base, vec![self.evaluate(index)?.int() as usize]),
            ExprKind::Member { base, field } if let Some(bits) = self.unit.types[field].bits => {
                let record = self.address(base)?;
                let start = record.moved(self.unit.types[field].offset);
                let old = self.read_bits(start, ty, bits, span)?;
                let new = change(self, &old)?;
                self.write_bits(start, bits, &new, span)?;
                return Ok((record, old, self.read_bits(start, ty, bits, span)?));
            }
            _ => {
                let place = self.address(target)?;
                let old = self.read(place, ty, span)?;
                let new = change(self, &old)?;
                return self.write(place, ty, &new, span).map(|()| (place, old, new));
            }
        };
        let (place, whole_type) = (self.address(whole)?, self.ty(whole));
        let mut all = super::expr::lanes(self.read(place, whole_type, span)?);
        let picked: Vec<_> =
            lanes.iter().map(|&lane| all.get(lane).cloned()).collect::<Option<_>>().ok_or(run_time(span))?;
        let old = if let [only] = &picked[..] { only.clone() } else { Value::Vector(picked) };
        let new = change(self, &old)?;
        lanes.into_iter().zip(super::expr::lanes(new.clone())).for_each(|(lane, value)| all[lane] = value);
        self.write(place, whole_type, &Value::Vector(all), span).map(|()| (place, old, new))
    }

    /// A constructor has `this`. A result that is an object goes to `result`.
    fn call(
        &mut self,
        function: FunctionId,
        this: Option<Pointer>,
        args: List<ExprId>,
        result: Option<Pointer>,
        span: Span,
    ) -> Evaluated {
        let fail = |reason| NotConstant { span, reason };
        if !self.unit[function].flags.contains(FunctionFlags::CONSTEXPR) {
            return Err(fail("this calls a function that is not constexpr"));
        }
        self.define_function(function, span);
        let body = self.unit[function].body.ok_or(fail("this calls a function that has not been defined"))?;
        let (params, mut frame) = (self.unit[function].params, FxHashMap::default());
        for index in 0..params.len() {
            let param = self.unit[params][index];
            let arg = index.checked_sub(this.is_some().into()).map(|at| self.unit[args][at]);
            let place = if let Some(object) = arg.filter(|&arg| self.unit[arg].is_place()) {
                self.address(object)?
            } else {
                self.allocate(self.unit[param].ty)
            };
            match (arg, this) {
                (Some(arg), _) if !self.unit[arg].is_place() => self.initialize_at(place, arg)?,
                (None, Some(this)) => self.write(place, self.unit[param].ty, &Value::Pointer(this), span)?,
                _ => {}
            }
            frame.insert(param, place);
        }
        let (outer, objects) = (std::mem::replace(&mut self.machine.frame, frame), self.machine.objects.len());
        let value = self.deeper(span, |sema| sema.run_body(body, result));
        self.machine.frame = outer;
        self.machine.objects.truncate(objects);
        let returns = !self.unit.types.is_void(self.result_type(function));
        value?.or((!returns).then_some(Value::Void)).ok_or(fail("this function ends without returning a value"))
    }

    pub(super) fn count_step(&mut self, span: Span) -> Evaluated<()> {
        self.machine.steps += 1;
        if self.machine.steps > limits::EVALUATION_STEPS {
            return Err(NotConstant { span, reason: "evaluation takes more than 4,194,304 steps" });
        }
        Ok(())
    }

    /// The bytes of a variable's initialiser, in which it may point to itself.
    pub(crate) fn evaluate_variable(&mut self, var: VarId, value: ExprId) -> Evaluated<DataId> {
        let (outer, objects) = (std::mem::take(&mut self.machine.frame), self.machine.objects.len());
        let place = self.allocate(self.ty(value));
        self.machine.frame.insert(var, place);
        let done = self.initialize_at(place, value);
        self.machine.frame = outer;
        let mut data = self.machine.objects.drain(objects..).next().unwrap_or_default().0;
        done?;
        data.pointers.iter_mut().filter(|it| Some(it.1.base) == place.base).for_each(|it| it.1.base = Base::Var(var));
        self.check_lasting(&data, (self.unit[var].storage != Storage::Static).then_some(var), self.span_of(value))?;
        Ok(self.unit.data.push_and_get_key(data))
    }

    /// A constant may hold only addresses that every work-item sees, but for those within `holder` itself.
    pub(super) fn check_lasting(&self, data: &Data, holder: Option<VarId>, span: Span) -> Evaluated<()> {
        let lasts = |base| match base {
            Base::Var(var) => {
                Some(var) == holder
                    || (self.unit[var].storage == Storage::Static
                        && self.unit[var].ty.space() != Some(AddressSpace::Local))
            }
            Base::String(_) => true,
            Base::Scratch(_) => false,
        };
        if data.pointers.iter().all(|(_, address)| lasts(address.base)) {
            Ok(())
        } else {
            Err(NotConstant { span, reason: "this address is not known until the program runs" })
        }
    }

    /// A prvalue with these bytes.
    pub(crate) fn constant_expression(&mut self, data: DataId, ty: QualType, span: Span) -> ExprId {
        let kind = match self.unit.types.scalar(ty).and_then(|_| self.load(&self.unit[data], 0, ty)) {
            Some(Value::Int(bits)) => ExprKind::Int(bits),
            Some(Value::Float(number)) => ExprKind::Float(number),
            _ => ExprKind::Constant(data),
        };
        self.prvalue(kind, ty, span)
    }
}
