//! What each id stands for.

use oxcl_ir::{Block, Const, Constants, FuncId, Intrinsic, Type, Value};
use spirv::Op;

use super::{Result, decoration::DecorationTable, stream::Operands};

#[derive(Clone, Copy)]
pub enum Entry {
    Type(Type),
    Value(Value),
    Function(FuncId),
    Block(Block),
    /// A builtin variable, with the query that reads it and the type of what it holds.
    Builtin(Intrinsic, Type),
    /// An image and a sampler.
    SampledImage(Value, Value),
    OpenClSet,
    /// An instruction set for debuggers.
    IgnoredSet,
    /// Something that the IR has no use for, or a value of a function that has ended.
    Other,
}

pub struct Ids {
    /// For each id, its place in `entries` plus one. Zeros cost nothing until touched, however high the bound.
    places: Vec<u32>,
    entries: Vec<Entry>,
    pub decorations: DecorationTable,
}

impl Ids {
    pub fn new(bound: usize) -> Self {
        Self { places: vec![0; bound], entries: Vec::new(), decorations: DecorationTable::default() }
    }

    #[inline]
    pub fn define(&mut self, id: u32, entry: Entry) -> Result<()> {
        match self.places.get_mut(id as usize) {
            Some(place @ 0) if id != 0 => *place = self.entries.len() as u32 + 1,
            Some(1..) => refuse!("%{id} is defined twice"),
            _ => refuse!("%{id} is outside the module's bound"),
        }
        self.entries.push(entry);
        Ok(())
    }

    /// Calls `read`, and then puts what it defined out of reach.
    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let first = self.entries.len();
        let result = read(self);
        self.entries[first..].fill(Entry::Other);
        result
    }

    #[inline]
    pub fn find(&self, id: u32) -> Option<Entry> {
        Some(self.entries[self.places.get(id as usize)?.checked_sub(1)? as usize])
    }

    #[cold]
    pub fn is_not<T>(&self, id: u32, wanted: &str) -> Result<T> {
        match self.find(id) {
            Some(_) => refuse!("%{id} is not {wanted} that can be used here"),
            None => refuse!("%{id} is not defined before this use"),
        }
    }

    #[inline]
    pub fn ty(&self, id: u32) -> Result<Type> {
        if let Some(Entry::Type(ty)) = self.find(id) { Ok(ty) } else { self.is_not(id, "a type") }
    }

    #[inline]
    pub fn value(&self, id: u32) -> Result<Value> {
        if let Some(Entry::Value(value)) = self.find(id) { Ok(value) } else { self.is_not(id, "a value") }
    }

    pub fn block(&self, id: u32) -> Result<Block> {
        if let Some(Entry::Block(block)) = self.find(id) { Ok(block) } else { self.is_not(id, "a label") }
    }

    pub fn function(&self, id: u32) -> Result<FuncId> {
        if let Some(Entry::Function(function)) = self.find(id) { Ok(function) } else { self.is_not(id, "a function") }
    }

    pub fn constant(&self, id: u32) -> Result<Const> {
        self.value(id)?.as_const().map_or_else(|| self.is_not(id, "a constant"), Ok)
    }

    /// The value of an integer constant.
    pub fn integer(&self, constants: &Constants, id: u32) -> Result<u64> {
        let constant = if let Some(Entry::Value(value)) = self.find(id) { value.as_const() } else { None };
        let bits = constant.filter(|&it| constants.type_of(it).is_int()).and_then(|it| constants.bits(it));
        bits.map_or_else(|| self.is_not(id, "an integer constant"), Ok)
    }

    /// Whether an instruction is one for debuggers, which may stand anywhere.
    #[inline]
    pub fn has_no_meaning(&self, op: Op, operands: Operands<'_>) -> bool {
        match (op, operands.0) {
            (Op::Nop | Op::Line | Op::NoLine, _) => true,
            (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, &[_, _, set, ..]) => {
                matches!(self.find(set), Some(Entry::IgnoredSet))
            }
            _ => false,
        }
    }
}
