//! Appends instructions to a function's body, working out the type of each result.
//!
//! The builder checks nothing, which is the verifier's job, and folds nothing but casts to the same type.

use oxcl_base::{AddressSpace, Intrinsic, Span, intrinsic::Rounding};

use crate::{
    Access, Align, AsmId, BinaryOp, Block, Body, Case, CastOp, CompareOp, ConvertOp, Flags, FuncId, GlobalId, Incoming,
    Module, Op, SlotData, Terminator, Type, UnaryOp, Value,
};

pub struct Builder<'m> {
    pub module: &'m mut Module,
    pub body: Body,
    /// The block that instructions go to. After a terminator there is none; an instruction then opens a dead one.
    pub block: Option<Block>,
    /// The place given to new instructions.
    pub span: Span,
    function: FuncId,
}

impl<'m> Builder<'m> {
    /// Starts a new body for `function`, at its entry block.
    pub fn new(module: &'m mut Module, function: FuncId) -> Self {
        let body = Body::new(module.functions[function].params.iter().map(|param| param.ty).collect());
        Self { module, body, block: Some(Block::ENTRY), span: Span::NONE, function }
    }

    /// Stores the body in its function. A block without a terminator ends in `Unreachable`.
    pub fn finish(self) {
        self.module.functions[self.function].body = Some(self.body);
    }

    /// Lends a builder for a body that is out of its function. It starts in no block.
    pub(crate) fn edit<R>(module: &mut Module, body: &mut Body, edit: impl FnOnce(&mut Builder) -> R) -> R {
        let taken = std::mem::replace(body, Body::new(Vec::new()));
        let mut builder = Builder { module, body: taken, block: None, span: Span::NONE, function: FuncId::new(0) };
        let result = edit(&mut builder);
        *body = builder.body;
        result
    }

    pub fn function(&self) -> FuncId {
        self.function
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.body.type_of(&self.module.constants, value)
    }

    /// What `pointer` points to, and where.
    #[inline]
    pub fn pointee(&self, pointer: Value) -> (Type, AddressSpace) {
        self.module.types.as_pointer(self.type_of(pointer)).expect("the operand is a pointer")
    }

    fn member_type(&self, whole: Type, index: u32) -> Type {
        self.module.types.member(whole, index.into()).expect("the type has this member")
    }

    #[inline]
    pub fn push(&mut self, op: Op, ty: Type) -> Value {
        let block = *self.block.get_or_insert_with(|| self.body.add_block());
        let inst = self.body.add_inst(op, ty, self.span);
        self.body.blocks[block].insts.push(inst);
        inst.into()
    }

    // Operands that need no instruction.

    /// A scalar with these bits, or a vector with them in every lane.
    #[inline]
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.module.constants.splat(&self.module.types, ty, bits).into()
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(Type::BOOL, value.into())
    }

    pub fn i32(&mut self, value: u32) -> Value {
        self.constant(Type::I32, value.into())
    }

    /// A `size_t`.
    pub fn size(&mut self, value: u64) -> Value {
        self.constant(self.module.types.size_type(), value)
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.module.constants.zero(ty).into()
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.module.constants.undef(ty).into()
    }

    pub fn global(&mut self, global: GlobalId) -> Value {
        self.module.global_address(global).into()
    }

    /// The address of a new stack slot.
    pub fn slot(&mut self, ty: Type, align: Align) -> Value {
        let pointer = self.module.types.pointer(ty, AddressSpace::Private);
        self.body.slots.push_and_get_key(SlotData { ty, pointer, align }).into()
    }

    // Arithmetic.

    pub fn unary(&mut self, op: UnaryOp, flags: Flags, arg: Value) -> Value {
        self.push(Op::Unary { op, flags, arg }, self.type_of(arg))
    }

    pub fn binary(&mut self, op: BinaryOp, flags: Flags, lhs: Value, rhs: Value) -> Value {
        self.push(Op::Binary { op, flags, lhs, rhs }, self.type_of(lhs))
    }

    pub fn mul_add(&mut self, flags: Flags, a: Value, b: Value, c: Value) -> Value {
        self.push(Op::MulAdd { flags, a, b, c }, self.type_of(a))
    }

    pub fn compare(&mut self, op: CompareOp, flags: Flags, lhs: Value, rhs: Value) -> Value {
        let shape = self.type_of(lhs);
        let ty = self.module.types.with_scalar(shape, Type::BOOL);
        self.push(Op::Compare { op, flags, lhs, rhs }, ty)
    }

    pub fn select(&mut self, cond: Value, if_true: Value, if_false: Value) -> Value {
        self.push(Op::Select { cond, if_true, if_false }, self.type_of(if_true))
    }

    /// A conversion as C does it.
    pub fn convert(&mut self, op: ConvertOp, arg: Value, to: Type) -> Value {
        if self.type_of(arg) == to { arg } else { self.convert_with(op, false, None, arg, to) }
    }

    /// A conversion as `convert_*` does it.
    pub fn convert_with(
        &mut self,
        op: ConvertOp,
        saturate: bool,
        rounding: Option<Rounding>,
        arg: Value,
        to: Type,
    ) -> Value {
        self.push(Op::Convert { op, saturate, rounding, arg }, to)
    }

    pub fn cast(&mut self, op: CastOp, arg: Value, to: Type) -> Value {
        if self.type_of(arg) == to { arg } else { self.push(Op::Cast { op, arg }, to) }
    }

    pub fn bitcast(&mut self, arg: Value, to: Type) -> Value {
        self.cast(CastOp::Bitcast, arg, to)
    }

    /// From one pointer type to another, in whichever address spaces.
    pub fn pointer_cast(&mut self, pointer: Value, to: Type) -> Value {
        let same_space = self.module.types.as_pointer(to).is_some_and(|(_, space)| space == self.pointee(pointer).1);
        self.cast(if same_space { CastOp::Bitcast } else { CastOp::AddressSpace }, pointer, to)
    }

    // Memory.

    pub fn offset(&mut self, base: Value, index: Value, in_bounds: bool) -> Value {
        self.push(Op::Offset { in_bounds, base, index }, self.type_of(base))
    }

    pub fn element(&mut self, base: Value, index: Value, in_bounds: bool) -> Value {
        let ty = self.member_pointer(base, 0);
        self.push(Op::Element { in_bounds, base, index }, ty)
    }

    pub fn field(&mut self, base: Value, index: u32) -> Value {
        let ty = self.member_pointer(base, index);
        self.push(Op::Field { base, index }, ty)
    }

    fn member_pointer(&mut self, base: Value, index: u32) -> Type {
        let (whole, space) = self.pointee(base);
        let member = self.member_type(whole, index);
        self.module.types.pointer(member, space)
    }

    /// A plain access to what `pointer` points to, at that type's alignment.
    pub fn natural_access(&self, pointer: Value) -> Access {
        Access::new(self.module.types.align(self.pointee(pointer).0))
    }

    pub fn load(&mut self, pointer: Value, access: Access) -> Value {
        self.push(Op::Load { access, pointer }, self.pointee(pointer).0)
    }

    pub fn store(&mut self, pointer: Value, value: Value, access: Access) {
        self.push(Op::Store { access, pointer, value }, Type::VOID);
    }

    pub fn copy(
        &mut self,
        (to, to_align): (Value, Align),
        (from, from_align): (Value, Align),
        size: Value,
        volatile: bool,
    ) {
        self.push(Op::Copy { volatile, to_align, from_align, to, from, size }, Type::VOID);
    }

    pub fn fill(&mut self, (to, align): (Value, Align), byte: Value, size: Value, volatile: bool) {
        self.push(Op::Fill { volatile, align, to, byte, size }, Type::VOID);
    }

    // Vectors and aggregates.

    pub fn extract(&mut self, whole: Value, index: u32) -> Value {
        self.push(Op::Extract { whole, index }, self.member_type(self.type_of(whole), index))
    }

    pub fn insert(&mut self, whole: Value, member: Value, index: u32) -> Value {
        self.push(Op::Insert { whole, member, index }, self.type_of(whole))
    }

    pub fn extract_dynamic(&mut self, vector: Value, index: Value) -> Value {
        self.push(Op::ExtractDynamic { vector, index }, self.member_type(self.type_of(vector), 0))
    }

    pub fn insert_dynamic(&mut self, vector: Value, lane: Value, index: Value) -> Value {
        self.push(Op::InsertDynamic { vector, lane, index }, self.type_of(vector))
    }

    pub fn shuffle(&mut self, a: Value, b: Value, lanes: &[u8]) -> Value {
        let element = self.member_type(self.type_of(a), 0);
        let ty = self.module.types.vector(element, lanes.len() as u8);
        let lanes = self.body.lanes.add(lanes.iter().copied());
        self.push(Op::Shuffle { a, b, lanes }, ty)
    }

    pub fn construct(&mut self, ty: Type, members: &[Value]) -> Value {
        let members = self.body.values.add(members.iter().copied());
        self.push(Op::Construct { members }, ty)
    }

    pub fn splat(&mut self, arg: Value, lanes: u8) -> Value {
        let element = self.type_of(arg);
        let ty = self.module.types.vector(element, lanes);
        self.push(Op::Splat { arg }, ty)
    }

    // Calls.

    pub fn call(&mut self, callee: FuncId, args: &[Value]) -> Value {
        let args = self.body.values.add(args.iter().copied());
        self.push(Op::Call { callee, args }, self.module.functions[callee].result)
    }

    pub fn intrinsic(&mut self, op: Intrinsic, flags: Flags, args: &[Value], result: Type) -> Value {
        let args = self.body.values.add(args.iter().copied());
        self.push(Op::Intrinsic { op, flags, args }, result)
    }

    pub fn asm(&mut self, asm: AsmId, args: &[Value], result: Type) -> Value {
        let args = self.body.values.add(args.iter().copied());
        self.push(Op::Asm { asm, args }, result)
    }

    // Control flow.

    pub fn new_block(&mut self) -> Block {
        self.body.add_block()
    }

    pub fn switch_to(&mut self, block: Block) {
        self.block = Some(block);
    }

    pub fn phi(&mut self, ty: Type, incoming: &[(Block, Value)]) -> Value {
        let incoming = self.body.incoming.add(incoming.iter().map(|&(block, value)| Incoming { block, value }));
        self.push(Op::Phi { incoming }, ty)
    }

    /// Ends the current block. If there is none, nothing can reach this point and nothing is added.
    pub fn terminate(&mut self, terminator: Terminator) {
        if let Some(block) = self.block.take() {
            self.body.blocks[block].terminator = terminator;
        }
    }

    pub fn jump(&mut self, to: Block) {
        self.terminate(Terminator::Jump(to));
    }

    pub fn branch(&mut self, cond: Value, if_true: Block, if_false: Block) {
        self.terminate(Terminator::Branch { cond, if_true, if_false });
    }

    pub fn switch(&mut self, value: Value, default: Block, cases: &[Case]) {
        let cases = self.body.cases.add(cases.iter().copied());
        self.terminate(Terminator::Switch { value, default, cases });
    }

    pub fn ret(&mut self, value: Option<Value>) {
        self.terminate(Terminator::Return(value));
    }

    pub fn unreachable(&mut self) {
        self.terminate(Terminator::Unreachable);
    }
}
