//! Every flag: its spellings, its help and what it does. Of the names that fit an argument, the longest counts.

use std::ffi::OsStr;

use oxcl_preprocess::MacroOption;

use super::{Parser, Result, values::text};
use crate::{Action, Request, depfile};

/// Where a flag's value stands. After a name that ends in `=`, it is always joined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// There is none.
    Switch,
    /// In the same argument, where it may be empty.
    Joined,
    /// In the next argument.
    Next,
    /// In either.
    Value,
}

pub(super) struct Flag {
    pub section: &'static str,
    pub names: &'static [&'static str],
    pub form: Form,
    pub value_name: &'static str,
    /// Empty for a flag that `--help` leaves out.
    pub help: &'static str,
    pub apply: fn(&mut Parser, &OsStr) -> Result,
}

macro_rules! flags {
    (|$p:ident, $v:ident| $($section:literal {
        $($($name:literal)|+ $form:ident $($value_name:literal)?, $help:literal => $apply:expr;)*
    })*) => {
        &[$($(Flag {
            section: $section,
            names: &[$($name),+],
            form: Form::$form,
            value_name: concat!("" $(, $value_name)?),
            help: $help,
            apply: |$p, $v| {
                let _ = (&$p, $v);
                let () = $apply;
                Ok(())
            },
        },)*)*]
    };
}

pub(super) static FLAGS: &[Flag] = flags! { |p, v|
    "Output" {
        "-c" | "-emit-obj" Switch, "Write a binary module" => p.act(Action::Object);
        "-S" Switch, "Write assembly text" => p.act(Action::Assembly);
        "-emit-llvm" Switch, "With -S or -c, write LLVM IR" => p.settings.emits_llvm = true;
        "-emit-llvm-bc" Switch, "" => { p.act(Action::Object); p.settings.emits_llvm = true };
        "-emit-ir" Switch, "Write oxcl's own IR as text" => p.act(Action::DumpIr);
        "-fsyntax-only" Switch, "Check the source and write nothing" => p.act(Action::Check);
        "-ast-dump" Switch, "Write the typed tree" => p.act(Action::DumpAst);
        "-E" Switch, "Write the preprocessed source" => p.act(Action::Preprocess);
        "-P" Switch, "With -E, leave out line markers" => p.settings.omits_line_markers = true;
        "-dM" Switch, "With -E, list the macros instead" => p.settings.lists_macros = true;
        "-o" | "--output=" Value "FILE", "Write to FILE" => p.settings.output = Some(v.into());
        "-O" Joined "LEVEL", "0 turns optimisation off; 1, 2 (the default), 3, s and z turn it on" => p.opt_level(v)?;
        "-g" | "-g1" | "-g2" | "-g3" | "-ggdb" | "-gline-tables-only" | "-gdwarf" | "-gdwarf-4" | "-gdwarf-5"
            | "-debug-info-kind=" Switch,
            "Record source lines and names" => p.settings.debug_info = true;
        "-fwhole-program" Switch, "Compile only what kernels reach, as nothing will link to the rest" => p.settings.whole_program = true;
        "-g0" Switch, "" => p.settings.debug_info = false;
    }
    "Language and target" {
        "-cl-std=" | "-std=" | "--std=" Next "VERSION",
            "CL1.0, CL1.1, CL1.2 (the default), CL2.0, CL3.0, CL3.1, CLC++1.0 or CLC++2021" => p.standard(v)?;
        "-x" Value "LANGUAGE", "Read the files after it as cl or clcpp, or go by their names with none" => p.language(v)?;
        "--target=" | "-target" | "-triple" | "-triple=" Next "TRIPLE",
            "spirv64 (the default), spirv32, spirv64v1.2, spir64, amdgcn-amd-amdhsa, ..." => p.target(v)?;
        "-mcpu=" | "-march=" | "-target-cpu" Next "NAME", "The target's processor" => p.cpu = Some(text(v)?);
        "-target-feature" Next "+NAME", "Turn a feature of the processor on or off" => p.target_features.push(text(v)?);
        "-cl-ext=" Next "+NAME,-NAME", "Add or remove extensions and features; 'all' names every one" => p.extensions(v)?;
        "-fstrict-opencl-extensions" Switch, "Make extension pragmas binding" => p.settings.strict_extensions = true;
        "-fno-strict-opencl-extensions" Switch, "" => p.settings.strict_extensions = false;
        "--builtins" | "--builtins=" Next "FILE", "Load more builtin definitions" => p.settings.builtin_files.push(v.into());
        "-cl-no-stdinc" Switch, "Leave out the standard types, macros and functions" => p.settings.omits_library = true;
        "-finclude-default-header" Switch, "Bring all three back" => p.settings.includes_default_header = true;
        "-fdeclare-opencl-builtins" | "-fadd-opencl-builtins" Switch,
            "Bring the functions back" => p.settings.declares_builtins = true;
    }
    "OpenCL build options" {
        "-cl-opt-disable" Switch, "The same as -O0" => p.settings.opt_level = Some(0);
        "-cl-single-precision-constant" Switch,
            "Read floating constants as float" => p.settings.math.single_precision_constant = true;
        "-cl-denorms-are-zero" Switch, "Allow subnormal numbers to be flushed" => p.settings.math.denorms_are_zero = true;
        "-cl-fp32-correctly-rounded-divide-sqrt" Switch,
            "Round float division and sqrt correctly" => p.settings.math.correctly_rounded_divide_sqrt = true;
        "-cl-mad-enable" Switch, "Allow a * b + c to become mad" => p.settings.math.mad_enable = true;
        "-cl-no-signed-zeros" Switch, "Ignore the sign of zero" => p.settings.math.no_signed_zeros = true;
        "-cl-unsafe-math-optimizations" Switch, "Allow less accurate arithmetic" => p.settings.math.unsafe_math = true;
        "-cl-finite-math-only" | "-ffinite-math-only" Switch,
            "Assume no NaN or infinity" => p.settings.math.finite_math_only = true;
        "-cl-fast-relaxed-math" | "-ffast-math" Switch, "Both of the last two" => p.settings.math.fast_relaxed_math = true;
        "-cl-uniform-work-group-size" | "-foffload-uniform-block" Switch,
            "Require work-groups of equal size" => p.settings.uniform_work_group_size = Some(true);
        "-fno-offload-uniform-block" Switch, "" => p.settings.uniform_work_group_size = Some(false);
        "-cl-kernel-arg-info" Switch, "Record the names and types of kernel arguments" => p.settings.kernel_arg_info = true;
        "-cl-no-subgroup-ifp" | "-cl-strict-aliasing" Switch, "" => ();
        "-ffp-contract=" Next "MODE", "on (the default) or fast fuses a * b + c; off does not" => p.fp_contract(v)?;
    }
    "LLVM and AMD GPUs" {
        "-mllvm" | "-mllvm=" Next "OPTION", "Pass an option to LLVM" => p.settings.llvm.arguments.push(text(v)?);
        "-disable-llvm-passes" Switch, "Run none of LLVM's optimisations" => p.settings.llvm.skips_passes = true;
        "-fno-strict-aliasing" Switch, "Let pointers of any types alias" => p.settings.llvm.relaxes_aliasing = true;
        "-fstrict-aliasing" Switch, "" => p.settings.llvm.relaxes_aliasing = false;
        "-mlink-builtin-bitcode" | "-mlink-bitcode-file" Next "FILE",
            "Link what is used of a bitcode library" => p.settings.llvm.builtin_bitcode.push(v.into());
        "--rocm-path=" Next "DIR", "Where ROCm is installed" => p.settings.llvm.rocm_path = Some(v.into());
        "--rocm-device-lib-path=" | "--hip-device-lib-path=" Next "DIR",
            "Where its device libraries are" => p.settings.llvm.device_library_paths.push(v.into());
        "-nogpulib" | "--no-offloadlib" Switch, "Leave them out" => p.settings.llvm.omits_device_libraries = true;
        "-mwavefrontsize64" Switch, "Use wavefronts of 64 from gfx10 on" => p.target_features.push("+wavefrontsize64".into());
        "-mno-wavefrontsize64" Switch, "" => p.target_features.push("-wavefrontsize64".into());
        "-mcumode" Switch, "Keep a work-group within one compute unit" => p.target_features.push("+cumode".into());
        "-mno-cumode" Switch, "" => p.target_features.push("-cumode".into());
        "-mcode-object-version=" Next "N", "4, 5 or 6" => p.code_object_version(v)?;
        "--ld-path=" Next "FILE", "The ld.lld that links code objects" => p.settings.llvm.linker = Some(v.into());
        "--resource-usage" Switch, "Print each kernel's registers, memory and occupancy" => p.resource_usage(OsStr::new("table"))?;
        "--resource-usage=" Next "FORMAT", "The same, as table or json" => p.resource_usage(v)?;
    }
    "Preprocessor" {
        "-D" | "--define-macro=" Value "NAME[=VALUE]",
            "Define a macro" => p.settings.preprocessor.macros.push(MacroOption::Define(text(v)?));
        "-U" Value "NAME", "Undefine a macro" => p.settings.preprocessor.macros.push(MacroOption::Undefine(text(v)?));
        "-I" | "--include-directory=" Value "DIR",
            "Search DIR for headers" => p.settings.preprocessor.include_dirs.push(v.into());
        "-iquote" Value "DIR", "The same, for \"name\" only" => p.settings.preprocessor.quote_dirs.push(v.into());
        "-isystem" | "-idirafter" Value "DIR", "The same, after -I" => p.settings.preprocessor.system_dirs.push(v.into());
        "-include" | "--include" | "--include=" Next "FILE", "Include FILE first" => p.include(v)?;
        "-M" Switch, "Write a Make rule that lists the headers" => p.act(Action::ListDependencies);
        "-MM" Switch, "The same, without -isystem headers" => {
            p.act(Action::ListDependencies);
            p.settings.dependencies.omits_system_headers = true
        };
        "-MD" Switch, "Write the rule and compile too" => p.settings.dependencies.is_side_output = true;
        "-MMD" Switch, "The same, without -isystem headers" => {
            p.settings.dependencies.is_side_output = true;
            p.settings.dependencies.omits_system_headers = true
        };
        "-MF" Value "FILE", "Write the rule to FILE" => p.settings.dependencies.file = Some(v.into());
        "-dependency-file" Next, "" => {
            p.settings.dependencies.is_side_output = true;
            p.settings.dependencies.file = Some(v.into())
        };
        "-MT" Value "TARGET", "Name the rule's target" => p.settings.dependencies.targets.push(v.as_encoded_bytes().into());
        "-MQ" Value "TARGET", "The same, quoted for Make" => p.settings.dependencies.targets.push(depfile::quote(v));
        "-MP" Switch, "Add an empty rule for each header" => p.settings.dependencies.has_phony_targets = true;
    }
    "Diagnostics" {
        "-W" Joined "NAME", "Turn a warning or group on; also -Wno-NAME, -Werror, -Werror=NAME" => p.warnings.push(text(v)?);
        "-w" Switch, "Show no warnings" => p.settings.warnings.silent = true;
        "-pedantic" | "--pedantic" Switch, "Warn of extensions to the language" => p.pedantic = true;
        "-pedantic-errors" Switch, "Refuse them" => p.pedantic_errors = true;
        "-ferror-limit=" | "-ferror-limit" Next "N", "Stop after N errors (20 by default); 0 is no limit" => p.error_limit(v)?;
        "-Wfatal-errors" Switch, "" => p.settings.error_limit = 1;
        "-fdiagnostics-format=" | "-fdiagnostics-format" Next "FORMAT", "clang (the default) or sarif" => p.format(v)?;
        "-fdiagnostics-color=" Next "WHEN", "auto (the default), always or never" => p.colour(v)?;
        "-fcolor-diagnostics" | "-fdiagnostics-color" Switch, "" => p.settings.colour = Some(true);
        "-fno-color-diagnostics" | "-fno-diagnostics-color" Switch, "" => p.settings.colour = Some(false);
        "-fno-caret-diagnostics" Switch, "Leave out source excerpts" => p.settings.omits_excerpts = true;
        "-fcaret-diagnostics" Switch, "" => p.settings.omits_excerpts = false;
        "-verify" Switch, "Compare diagnostics with expected-* comments" => p.verify_prefixes(OsStr::new("expected"))?;
        "-verify=" Next "PREFIX,...", "The same, with other prefixes" => p.verify_prefixes(v)?;
        "-verify-ignore-unexpected" Switch, "" => p.verify_ignores(OsStr::new("error,warning,note"))?;
        "-verify-ignore-unexpected=" Next "LEVEL,...", "Let unexpected errors, warnings or notes pass" => p.verify_ignores(v)?;
    }
    "Information" {
        "--help" | "-help" | "-h" Switch, "Print this text" => p.settings.request = Some(Request::Help);
        "--version" | "-version" Switch, "Print the version" => p.settings.request = Some(Request::Version);
        "-dumpversion" Switch, "" => p.settings.request = Some(Request::VersionNumber);
        "-dumpmachine" | "-print-target-triple" Switch, "" => p.settings.request = Some(Request::Triple);
        "-print-resource-dir" | "--print-resource-dir" Switch, "" => p.settings.request = Some(Request::ResourceDir);
    }
    // Build scripts pass these to clang. They ask for what oxcl does anyway, or for nothing that a kernel can show.
    "Ignored" {
        "-pipe" | "-nostdinc" | "-nostdlib" | "-nostdsysteminc" | "-nobuiltininc" | "-nogpuinc"
            | "-Qunused-arguments" | "-fno-builtin" | "-fPIC" | "-fpic"
            | "-fno-spell-checking" | "-fno-discard-value-names" | "-fdiagnostics-show-option" | "-fintegrated-objemitter"
            | "-disable-O0-optnone" | "-sys-header-deps" | "-fmessage-length="
            | "-fblocks" | "-ffreestanding" | "-fsigned-char" | "-fno-math-errno" | "-fno-exceptions" | "-fno-rtti"
            | "-fvisibility=" | "-fno-stack-protector" | "-fomit-frame-pointer" | "-fno-omit-frame-pointer"
            | "-no-canonical-prefixes" | "-fno-diagnostics-fixit-info" | "-fno-vectorize" | "-fno-slp-vectorize"
            | "-fnative-half-type" | "-fnative-half-arguments-and-returns" | "-fmacro-backtrace-limit=" Switch, "" => ();
        "-internal-isystem" | "-resource-dir" | "-main-file-name" Next, "" => ();
    }
};
