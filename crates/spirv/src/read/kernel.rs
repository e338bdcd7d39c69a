//! Makes a kernel of each entry point, with its execution modes and argument information.

use oxcl_ir::{
    AddressSpace, ArgInfo, Builder, FuncId, Function, FunctionFlags, ImageDim, Kernel, Linkage, Module, Op as IrOp,
    Param, ParamFlags, Type, TypeKind, Types, Value, VecTypeHint,
};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{ExecutionMode, ExecutionModel, Op};

use super::{
    Reader, Result,
    stream::{Operands, known},
};
use crate::opcodes::HINT_SCALARS;

/// SPIR-V's "Universal Limits" promise 255 parameters, and an OpenCL device at least 1,024 bytes of them.
const MAX_KERNEL_PARAMS: usize = 4096;
/// No producer gives a function more than a few.
const MAX_ENTRY_POINTS_OF_A_FUNCTION: usize = 16;

#[derive(Default)]
pub struct EntryPoints {
    /// The id of each one's function, and its name.
    entries: Vec<(u32, String)>,
    modes: FxHashMap<u32, Vec<(ExecutionMode, Vec<u32>)>>,
    /// The lists of the strings `kernel_arg_type.NAME.LIST` and `kernel_arg_type_qual.NAME.LIST`, by what precedes them.
    argument_lists: FxHashMap<String, String>,
    pub volatile_params: FxHashSet<(FuncId, usize)>,
}

impl EntryPoints {
    pub fn note(&mut self, op: Op, mut operands: Operands<'_>) -> Result<()> {
        let first = operands.word()?;
        match op {
            Op::EntryPoint if first != ExecutionModel::Kernel as u32 => refuse!("it is a shader, not a kernel"),
            Op::EntryPoint => self.entries.push((operands.word()?, operands.text()?)),
            Op::String => {
                let text = operands.text()?;
                if let Some((key, list)) = text.rsplit_once('.').filter(|_| text.starts_with("kernel_arg_type")) {
                    self.argument_lists.insert(key.to_owned(), list.to_owned());
                }
            }
            _ => {
                let mode = known(ExecutionMode::from_u32, operands.word()?)?;
                self.modes.entry(first).or_default().push((mode, operands.0.to_vec()));
            }
        }
        Ok(())
    }

    /// One item for each of `count` arguments. A comma inside a template's brackets separates none.
    fn argument_list(&self, kind: &str, kernel: &str, count: usize) -> Option<Vec<&str>> {
        let mut depth = 0;
        let separates = |character| {
            depth += i32::from(character == '<') - i32::from(character == '>');
            character == ',' && depth == 0
        };
        let items: Vec<_> = self.argument_lists.get(&format!("{kind}.{kernel}"))?.split_terminator(separates).collect();
        (items.len() == count).then_some(items)
    }
}

impl Reader {
    pub(super) fn kernels(&mut self) -> Result<()> {
        let entries = std::mem::take(&mut self.entry_points.entries);
        let mut entry_counts = vec![0; self.module.functions.len()];
        for (id, _) in &entries {
            entry_counts[self.ids.function(*id)?.index()] += 1;
        }
        if entry_counts.iter().any(|&count| count > MAX_ENTRY_POINTS_OF_A_FUNCTION) {
            refuse!("a function has more than {MAX_ENTRY_POINTS_OF_A_FUNCTION} entry points");
        }
        let insts = self.module.functions.iter().flat_map(|function| &function.body).flat_map(|body| &body.insts);
        let callee = |op| if let IrOp::Call { callee, .. } = op { Some(callee) } else { None };
        let called: FxHashSet<FuncId> = insts.filter_map(|inst| callee(inst.op)).collect();
        let blocks: FxHashSet<FuncId> = self.module.enqueued_functions().collect();

        // A kernel's name may also be that of an exported function with its code, which then steps aside.
        let names: FxHashSet<&str> = entries.iter().map(|(_, name)| &**name).collect();
        for function in self.module.functions.iter_mut().filter(|it| it.body.is_some() && names.contains(&*it.name)) {
            (function.name, function.linkage) = (format!("{}.body", function.name), Linkage::Internal);
        }
        for &block in &blocks {
            self.module.functions[block].kernel = Some(Box::default());
        }
        for (id, name) in entries {
            let function = self.ids.function(id)?;
            if blocks.contains(&function) {
                self.module.functions[function].name = name;
                continue;
            }
            let stands_alone = entry_counts[function.index()] == 1 && !called.contains(&function);
            self.kernel(id, function, name, stands_alone)?;
        }
        Ok(())
    }

    fn kernel(&mut self, id: u32, mut function: FuncId, mut name: String, stands_alone: bool) -> Result<()> {
        let (mut kernel, flags) = self.modes(id)?;
        let (source, types) = (&self.module.functions[function], &self.module.types);
        if source.body.is_none() || source.result != Type::VOID || source.params.len() > MAX_KERNEL_PARAMS {
            refuse!("the kernel {name:?} needs a body, no result, and at most {MAX_KERNEL_PARAMS} parameters");
        }
        if let Some(index) = source.params.iter().position(|param| !suits_kernel(types, param)) {
            refuse!("the host cannot set parameter {index} of the kernel {name:?}");
        }
        if self.entry_points.modes.get(&id).into_iter().flatten().any(|mode| mode.0 == ExecutionMode::Initializer) {
            if !source.params.is_empty() {
                refuse!("the initialiser {name:?} cannot have parameters");
            }
            if !name.starts_with(Function::STARTUP_PREFIX) {
                name.insert_str(0, Function::STARTUP_PREFIX);
            }
        }
        kernel.args = self.arguments(function, &name);
        if !stands_alone || source.params.iter().any(|param| types.is_aggregate(param.ty)) {
            function = wrap(&mut self.module, function);
        }
        let function = &mut self.module.functions[function];
        (function.name, function.linkage, function.kernel) = (name, Linkage::Exported, Some(Box::new(kernel)));
        function.flags |= flags;
        Ok(())
    }

    fn modes(&mut self, id: u32) -> Result<(Kernel, FunctionFlags)> {
        let (mut kernel, mut flags) = (Kernel::default(), FunctionFlags::empty());
        for (mode, operands) in self.entry_points.modes.get(&id).into_iter().flatten() {
            let mut operands = Operands(operands);
            let mut size = || {
                let mut size: [u32; 3] = operands.words()?;
                if matches!(mode, ExecutionMode::LocalSizeId | ExecutionMode::LocalSizeHintId) {
                    for side in &mut size {
                        *side = self.ids.integer(&self.module.constants, *side)?.try_into().unwrap_or(0);
                    }
                }
                if size.contains(&0) { refuse!("a work-group cannot have the size {size:?}") } else { Ok(Some(size)) }
            };
            match mode {
                ExecutionMode::LocalSize | ExecutionMode::LocalSizeId => kernel.required_work_group_size = size()?,
                ExecutionMode::LocalSizeHint | ExecutionMode::LocalSizeHintId => kernel.work_group_size_hint = size()?,
                ExecutionMode::SubgroupSize => kernel.required_sub_group_size = Some(operands.word()?),
                ExecutionMode::ContractionOff => flags |= FunctionFlags::NO_CONTRACT,
                // It shows in the kernel's name.
                ExecutionMode::Initializer => {}
                ExecutionMode::VecTypeHint => {
                    let word = operands.word()?;
                    kernel.vec_type_hint = HINT_SCALARS.get(word as usize & 0xffff).map(|&scalar| {
                        let ty = match word >> 16 {
                            lanes @ (2 | 3 | 4 | 8 | 16) => self.module.types.vector(scalar, lanes as u8),
                            _ => scalar,
                        };
                        VecTypeHint { ty, signed: scalar.is_int() }
                    });
                }
                _ => refuse!("the execution mode {mode:?} is not supported"),
            }
        }
        Ok((kernel, flags))
    }

    fn arguments(&self, function: FuncId, name: &str) -> Vec<ArgInfo> {
        let (params, types) = (&self.module.functions[function].params, &self.module.types);
        let spellings = self.entry_points.argument_list("kernel_arg_type", name, params.len());
        let qualifiers = self.entry_points.argument_list("kernel_arg_type_qual", name, params.len());
        let describe = |(index, param): (usize, &Param)| {
            let (by_value, pointer) = (param.flags.contains(ParamFlags::BY_VALUE), types.as_pointer(param.ty));
            let ty = pointer.filter(|_| by_value).map_or(param.ty, |(pointee, _)| pointee);
            let sign = if param.flags.contains(ParamFlags::ZERO_EXTEND) { "u" } else { "" };
            let base_type_name = format!("{sign}{}", type_name(types, ty));
            let has = |word: &str, otherwise: bool| match &qualifiers {
                Some(qualifiers) => qualifiers[index].split(' ').any(|qualifier| qualifier == word),
                None => otherwise && pointer.is_some() && !by_value,
            };
            let is_constant = matches!(pointer, Some((_, AddressSpace::Constant)));
            ArgInfo {
                type_name: spellings.as_ref().map_or_else(|| base_type_name.clone(), |all| all[index].to_owned()),
                base_type_name,
                access: match types[ty] {
                    TypeKind::Image(image) => Some(image.access),
                    TypeKind::Pipe(access) => Some(access),
                    _ => None,
                },
                is_const: has("const", is_constant || param.flags.contains(ParamFlags::READ_ONLY)),
                is_restrict: has("restrict", param.flags.contains(ParamFlags::NO_ALIAS)),
                is_volatile: has("volatile", self.entry_points.volatile_params.contains(&(function, index))),
                is_pipe: matches!(types[ty], TypeKind::Pipe(_)),
            }
        };
        params.iter().enumerate().map(describe).collect()
    }
}

/// The OpenCL environment's "Kernel Arguments".
fn suits_kernel(types: &Types, param: &Param) -> bool {
    match types[param.ty] {
        TypeKind::Pointer { space: AddressSpace::Private, .. } => param.flags.contains(ParamFlags::BY_VALUE),
        TypeKind::Pointer { space, .. } => space != AddressSpace::Generic,
        TypeKind::Event | TypeKind::ClkEvent | TypeKind::ReserveId => false,
        _ => types.scalar(param.ty) != Type::BOOL,
    }
}

/// A new function that calls `callee`, and takes aggregates as a kernel of the IR does: through pointers.
fn wrap(module: &mut Module, callee: FuncId) -> FuncId {
    let mut params = module.functions[callee].params.clone();
    let in_memory: Vec<bool> = params.iter().map(|param| module.types.is_aggregate(param.ty)).collect();
    for (param, _) in params.iter_mut().zip(&in_memory).filter(|(_, in_memory)| **in_memory) {
        (param.flags, param.align) = (ParamFlags::BY_VALUE, Some(module.types.align(param.ty)));
        param.ty = module.types.pointer(param.ty, AddressSpace::Private);
    }
    let mut function = Function::new("", params, Type::VOID, Linkage::Internal);
    function.flags = FunctionFlags::CONVERGENT;
    let wrapper = module.add_function(function);
    let mut b = Builder::new(module, wrapper);
    let args = in_memory.into_iter().enumerate().map(|(index, in_memory)| {
        let param = Value::param(index);
        if in_memory { b.load(param, b.natural_access(param)) } else { param }
    });
    let args: Vec<Value> = args.collect();
    b.call(callee, &args);
    b.ret(None);
    b.finish();
    wrapper
}

/// The nearest spelling in OpenCL C. SPIR-V's integers have no sign.
fn type_name(types: &Types, ty: Type) -> String {
    const LONGEST_STRUCT_NAME: usize = 256;
    let name = match types[ty] {
        TypeKind::Void | TypeKind::Bool | TypeKind::Event | TypeKind::ClkEvent | TypeKind::ReserveId => "void",
        TypeKind::Int(8) => "char",
        TypeKind::Int(16) => "short",
        TypeKind::Int(32) | TypeKind::Pipe(_) => "int",
        TypeKind::Int(_) => "long",
        TypeKind::Float(16) => "half",
        TypeKind::Float(32) => "float",
        TypeKind::Float(_) => "double",
        TypeKind::Sampler => "sampler_t",
        TypeKind::Queue => "queue_t",
        TypeKind::Vector { element, lanes } => return format!("{}{lanes}", type_name(types, element)),
        TypeKind::Array { element, .. } => return type_name(types, element),
        TypeKind::Pointer { pointee, .. } => return type_name(types, pointee) + "*",
        TypeKind::Struct(id) => {
            let name = &types[id].name;
            let name = name.strip_prefix("struct.").unwrap_or(name);
            return format!("struct {}", &name[..name.floor_char_boundary(LONGEST_STRUCT_NAME)]);
        }
        TypeKind::Image(image) => {
            let dim = match image.dim {
                ImageDim::D1 => "1d",
                ImageDim::D2 => "2d",
                ImageDim::D3 => "3d",
                ImageDim::Buffer => "1d_buffer",
            };
            let parts = [(image.arrayed, "_array"), (image.multisampled, "_msaa"), (image.depth, "_depth")];
            let parts: String = parts.iter().filter(|part| part.0).map(|part| part.1).collect();
            return format!("image{dim}{parts}_t");
        }
    };
    name.to_owned()
}
