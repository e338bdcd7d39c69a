//! Declares entry points: their interfaces, execution modes and argument information.

use oxcl_ir::{ArgInfo, FuncId, Function, GlobalId, Kernel};
use spirv::{Capability, ExecutionMode, ExecutionModel, Op};

use crate::opcodes::HINT_SCALARS;
use crate::write::{Writer, section::Id};

/// What an entry point needs to know of the functions in its call tree.
#[derive(Clone, Default)]
pub struct Traits {
    /// One bit for each of `Writer::builtin_variables` that it reads.
    pub builtins: u32,
    /// It multiplies and adds where the two must not fuse. SPIR-V can forbid that only for a whole entry point.
    pub forbids_contraction: bool,
    pub zero_variables: Vec<Id>,
}

/// Which kernel's search last met each function and global.
struct Marks {
    functions: Vec<Option<FuncId>>,
    globals: Vec<Option<FuncId>>,
}

impl Writer<'_> {
    /// `callees_first` holds every function that a kernel reaches.
    pub fn declare_entry_points(&mut self, callees_first: &[FuncId]) {
        let (module, reach) = (self.module, self.reach);
        for &function in callees_first {
            for &(callee, _) in reach.functions[function].iter().flat_map(|uses| &uses.calls) {
                self.traits[function].builtins |= self.traits[callee].builtins;
                self.traits[function].forbids_contraction |= self.traits[callee].forbids_contraction;
            }
        }
        let kernels = reach.reached_functions().filter_map(|(id, _)| {
            let function = &module.functions[id];
            Some((id, function, function.kernel.as_deref().filter(|_| function.body.is_some())?))
        });
        let mut marks =
            Marks { functions: vec![None; module.functions.len()], globals: vec![None; module.globals.len()] };
        for (id, function, kernel) in kernels {
            self.span = function.span;
            let entry = self.function_id(id);
            self.declare_modes(entry, kernel, self.traits[id].forbids_contraction);
            // Version 1.0 cannot say so: there the host must launch it.
            if function.is_startup() && self.options.target.spirv_minor != Some(0) {
                self.needs.minor = self.needs.minor.max(1);
                self.execution_modes.add(Op::ExecutionMode, &[entry, ExecutionMode::Initializer as u32]);
            }
            if self.options.kernel_arg_info && !kernel.args.is_empty() {
                self.describe_arguments(function, &kernel.args);
            }
            let used =
                self.builtin_variables.iter().enumerate().filter(|&(bit, _)| self.traits[id].builtins >> bit & 1 == 1);
            let mut interface: Vec<Id> = used.map(|(_, &(_, variable))| variable).collect();
            if self.targets(4) {
                interface.extend(self.variables_of(id, &mut marks));
            }
            let before = [ExecutionModel::Kernel as u32, entry];
            self.entry_points.add_with_text(Op::EntryPoint, &before, &module.functions[id].name, &interface);
        }
    }

    /// The variables in a kernel's call tree, which from version 1.4 belong to its interface.
    fn variables_of(&self, kernel: FuncId, marks: &mut Marks) -> Vec<Id> {
        let (mut functions, mut globals, mut variables) = (vec![kernel], Vec::<GlobalId>::new(), Vec::new());
        while let Some(function) = functions.pop() {
            if marks.functions[function.index()].replace(kernel) != Some(kernel)
                && let Some(uses) = &self.reach.functions[function]
            {
                functions.extend(uses.calls.iter().map(|&(callee, _)| callee));
                globals.extend(&uses.globals);
                variables.extend(&self.traits[function].zero_variables);
            }
        }
        while let Some(global) = globals.pop() {
            if marks.globals[global.index()].replace(kernel) != Some(kernel) {
                globals.extend(self.reach.globals[global].iter().flatten());
                variables.push(self.global_ids[global]);
            }
        }
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    fn declare_modes(&mut self, entry: Id, kernel: &Kernel, forbids_contraction: bool) {
        if kernel.required_sub_group_size.is_some() {
            self.require(Capability::SubgroupDispatch);
        }
        let hint = kernel.vec_type_hint.and_then(|hint| {
            let scalar = HINT_SCALARS.iter().position(|&scalar| scalar == self.types.scalar(hint.ty))? as u32;
            Some(scalar | if self.types.is_vector(hint.ty) { u32::from(self.types.lanes(hint.ty)) << 16 } else { 0 })
        });
        let modes = [
            (ExecutionMode::LocalSize, kernel.required_work_group_size.as_ref().map(|size| &size[..])),
            (ExecutionMode::LocalSizeHint, kernel.work_group_size_hint.as_ref().map(|size| &size[..])),
            (ExecutionMode::VecTypeHint, hint.as_ref().map(std::slice::from_ref)),
            (ExecutionMode::SubgroupSize, kernel.required_sub_group_size.as_ref().map(std::slice::from_ref)),
            (ExecutionMode::ContractionOff, forbids_contraction.then_some(&[])),
        ];
        for (mode, operands) in modes {
            if let Some(operands) = operands {
                self.execution_modes.add_joined(Op::ExecutionMode, &[entry, mode as u32], operands);
            }
        }
    }

    /// SPIR-V has no place for the spelling of a type. Drivers look for it in strings of this form.
    fn describe_arguments(&mut self, function: &Function, args: &[ArgInfo]) {
        let types: String = args.iter().flat_map(|arg| [&arg.type_name, ","]).collect();
        let qualifiers: String = args.iter().map(|arg| arg.qualifiers() + ",").collect();
        self.string(&format!("kernel_arg_type.{}.{types}", function.name));
        self.string(&format!("kernel_arg_type_qual.{}.{qualifiers}", function.name));
    }
}
