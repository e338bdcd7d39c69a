//! Runs a kernel on the IR itself: the reference against which passes and back ends are tested.
//!
//! It is built to find faults, not to be fast. Every access is checked for bounds, alignment and address space, and
//! whatever is undefined (fresh memory, a division by zero, a broken no-wrap promise) reads as [`UNDEFINED_BYTE`]s
//! rather than as something plausible.
//!
//! Work-groups run one after another. Within one, each work-item runs until it ends or must meet others; then the
//! meeting takes place and they go on. The order is fixed, so results are too.

mod collective;
mod datum;
mod intrinsic;
mod math;
mod memory;
mod printf;
mod range;
mod step;

use std::fmt;

use oxcl_base::Arena;

pub use self::range::NdRange;
use self::{
    datum::Datum,
    memory::Memory,
    range::Position,
    step::{Frame, Meeting},
};
use crate::{
    AddressSpace, Align, Cfg, Const, ConstKind, FuncId, Global, GlobalId, Linkage, Module, ParamFlags, Type, text,
};

pub const UNDEFINED_BYTE: u8 = 0xa5;

/// What `clSetKernelArg` would be given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// For a global or constant pointer. A launch leaves its results here.
    Buffer(Vec<u8>),
    /// The size of the memory for a local pointer.
    Local(u64),
    /// The bytes of a scalar, vector or struct.
    Value(Vec<u8>),
}

/// Why a kernel could not run to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(String);

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Fault {}

type Result<T> = std::result::Result<T, Fault>;

fn fault<T>(message: impl Into<String>) -> Result<T> {
    Err(Fault(message.into()))
}

/// A verified module and its memory. Program-scope variables keep their values from one launch to the next.
pub struct Interpreter<'m> {
    module: &'m Module,
    memory: Memory,
    /// The address of each global that is defined.
    globals: Arena<GlobalId, Option<u64>>,
    graphs: Arena<FuncId, Option<Cfg>>,
    /// Instructions and jumps that may still run, over all work-items and launches.
    pub steps_left: u64,
    /// What `printf` has written.
    pub printed: Vec<u8>,
}

struct WorkItem<'m> {
    position: Position,
    /// Empty once the kernel has returned.
    frames: Vec<Frame<'m>>,
    waits_for: Option<Meeting>,
}

impl<'m> Interpreter<'m> {
    pub fn new(module: &'m Module) -> Result<Self> {
        let mut memory = Memory::new(module.types.target());
        let allocate = |global: &Global| {
            let defined = global.linkage != Linkage::Imported;
            defined.then(|| memory.allocate(module.types.size(global.ty), global.align, global.space)).transpose()
        };
        let globals = module.globals.iter().map(allocate).collect::<Result<_>>()?;
        let graphs = module.functions.iter().map(|function| function.body.as_ref().map(Cfg::new)).collect();
        let mut this = Self { module, memory, globals, graphs, steps_left: 100_000_000, printed: Vec::new() };
        for (id, global) in module.globals.iter_enumerated() {
            if let Some((address, init)) = this.globals[id].zip(global.init) {
                let init = this.constant(init)?;
                this.memory.initialize(address, &init.bytes, global.constant);
            }
        }
        Ok(this)
    }

    /// Runs the kernel of this name once for each point of `range`.
    pub fn launch(&mut self, kernel: &str, range: &NdRange, arguments: &mut [Argument]) -> Result<()> {
        let mut functions = self.module.functions.iter_enumerated();
        let Some((kernel, function)) = functions.find(|(_, it)| it.kernel.is_some() && it.name == kernel) else {
            return fault(format!("there is no kernel '{kernel}'"));
        };
        if function.params.len() != arguments.len() {
            return fault(format!("the kernel takes {} arguments, not {}", function.params.len(), arguments.len()));
        }
        range.check()?;
        let mut values = Vec::new();
        for (index, (param, argument)) in function.params.iter().zip(&*arguments).enumerate() {
            let Some(value) = self.bind(param.ty, param.flags, argument)? else {
                let ty = text::type_text(self.module, param.ty);
                return fault(format!("argument {index} does not suit a parameter of type {ty}"));
            };
            values.push(value);
        }
        let outcome = range.groups().try_for_each(|positions| self.run_group(kernel, &values, positions));
        for ((argument, value), param) in arguments.iter_mut().zip(values).zip(&function.params) {
            if self.module.types.as_pointer(param.ty).is_some() {
                let contents = self.memory.release(value.bits());
                if let Argument::Buffer(buffer) = argument {
                    *buffer = contents;
                }
            }
        }
        outcome
    }

    /// `None` if the argument is of the wrong kind or size.
    fn bind(&mut self, ty: Type, flags: ParamFlags, argument: &Argument) -> Result<Option<Datum>> {
        /// That of `long16`, which OpenCL promises for every buffer.
        const BUFFER_ALIGNMENT: u64 = 128;
        let types = &self.module.types;
        let (size, contents, space) = match (argument, types.as_pointer(ty)) {
            (Argument::Value(bytes), None) if bytes.len() as u64 == types.size(ty) => {
                return Ok(Some(Datum::from_bytes(types, ty, bytes)));
            }
            (Argument::Value(bytes), Some((pointee, space)))
                if flags.contains(ParamFlags::BY_VALUE) && bytes.len() as u64 == types.size(pointee) =>
            {
                (bytes.len() as u64, &bytes[..], space)
            }
            (Argument::Buffer(bytes), Some((_, space @ (AddressSpace::Global | AddressSpace::Constant)))) => {
                (bytes.len() as u64, &bytes[..], space)
            }
            (&Argument::Local(size), Some((_, space @ AddressSpace::Local))) => (size, &[][..], space),
            _ => return Ok(None),
        };
        let address = self.memory.allocate(size, Align::new(BUFFER_ALIGNMENT), space)?;
        self.memory.initialize(address, contents, space == AddressSpace::Constant);
        Ok(Some(Datum::scalar(types, ty, address)))
    }

    fn run_group(&mut self, kernel: FuncId, arguments: &[Datum], positions: Vec<Position>) -> Result<()> {
        self.memory.forget_local_contents();
        let mut start = |position| {
            Ok(WorkItem { position, frames: vec![self.enter(kernel, arguments.to_vec())?], waits_for: None })
        };
        let mut items: Vec<WorkItem> = positions.into_iter().map(&mut start).collect::<Result<_>>()?;
        loop {
            for item in &mut items {
                while item.waits_for.is_none() && !item.frames.is_empty() {
                    self.step(item).map_err(|fault| self.locate(item, fault))?;
                }
            }
            let Some((host, members)) = self.next_meeting(&items) else { return Ok(()) };
            self.meet(&mut items, &members).map_err(|fault| self.locate(&items[host], fault))?;
        }
    }

    /// Adds the work-item and its instruction to a fault's message.
    fn locate(&self, item: &WorkItem, Fault(message): Fault) -> Fault {
        let Some(frame) = item.frames.last() else { return Fault(message) };
        let line = text::line_text(self.module, frame.body, frame.block, frame.inst());
        let (id, function) = (item.position.global_id(), &self.module.functions[frame.function].name);
        Fault(format!("{message}: work-item {id:?} in @{function}, {line}"))
    }

    fn constant(&self, constant: Const) -> Result<Datum> {
        let Module { types, constants, globals, .. } = self.module;
        let ty = constants.type_of(constant);
        let mut datum = Datum::undefined(types, ty)?;
        match &constants[constant] {
            ConstKind::Undef => {}
            ConstKind::Zero => datum.bytes.fill(0),
            ConstKind::Bits(bits) => datum.set_lane(0, *bits),
            ConstKind::Bytes(bytes) => datum.bytes.copy_from_slice(bytes),
            ConstKind::Aggregate(members) => {
                // The padding of a static object is zero (C11 6.7.9).
                datum.bytes.fill(0);
                for (&member, index) in members.iter().zip(0..) {
                    datum.set_member(types, index, &self.constant(member)?);
                }
            }
            &ConstKind::Address { global, offset } => match self.globals[global] {
                Some(address) => datum.set_lane(0, address.wrapping_add_signed(offset)),
                None => return fault(format!("'{}' is defined in another module", globals[global].name)),
            },
            ConstKind::Function(_) => return fault("the interpreter cannot enqueue kernels"),
        }
        Ok(datum)
    }
}
