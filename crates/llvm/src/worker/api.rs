//! The part of LLVM's C API that the worker uses, behind safe functions.
//!
//! A worker does one job and exits, so nothing that LLVM allocates is ever freed, and handles stay valid unless
//! their function says otherwise.

#![allow(unsafe_code)]

use std::{
    ffi::{CStr, CString, c_char, c_int, c_uint, c_void},
    iter,
    path::Path,
    ptr::null_mut,
    slice,
    sync::Mutex,
};

use libloading::Library;

use crate::Output;

type Handle = *mut c_void;
type Text = *const c_char;

macro_rules! functions {
    ($($name:ident($($param:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        struct Functions {
            $($name: unsafe extern "C" fn($($param),*) $(-> $result)?,)*
        }

        impl Functions {
            fn find(library: &Library) -> Result<Self, libloading::Error> {
                // SAFETY: these are the signatures in LLVM's headers, which it keeps from version to version.
                unsafe { Ok(Self { $($name: *library.get(concat!("LLVM", stringify!($name), "\0").as_bytes())?,)* }) }
            }
        }
    };
}

functions! {
    AddAttributeAtIndex(Handle, c_uint, Handle);
    ContextCreate() -> Handle;
    ContextSetDiagnosticHandler(Handle, extern "C" fn(Handle, Handle), Handle);
    CopyStringRepOfTargetData(Handle) -> Text;
    CreateMemoryBufferWithContentsOfFile(Text, *mut Handle, *mut Text) -> c_int;
    CreateMemoryBufferWithMemoryRangeCopy(Text, usize, Text) -> Handle;
    CreatePassBuilderOptions() -> Handle;
    CreateStringAttribute(Handle, Text, c_uint, Text, c_uint) -> Handle;
    CreateTargetDataLayout(Handle) -> Handle;
    CreateTargetMachine(Handle, Text, Text, Text, c_int, c_int, c_int) -> Handle;
    GetBitcodeModuleInContext2(Handle, Handle, *mut Handle) -> c_int;
    GetBufferSize(Handle) -> usize;
    GetBufferStart(Handle) -> *const u8;
    GetDiagInfoDescription(Handle) -> Text;
    GetDiagInfoSeverity(Handle) -> c_int;
    GetErrorMessage(Handle) -> Text;
    GetFirstFunction(Handle) -> Handle;
    GetFirstGlobal(Handle) -> Handle;
    GetFirstGlobalAlias(Handle) -> Handle;
    GetFirstUse(Handle) -> Handle;
    GetHostCPUFeatures() -> Text;
    GetHostCPUName() -> Text;
    GetLinkage(Handle) -> c_int;
    GetNextFunction(Handle) -> Handle;
    GetNextGlobal(Handle) -> Handle;
    GetNextGlobalAlias(Handle) -> Handle;
    GetStringAttributeAtIndex(Handle, c_uint, Text, c_uint) -> Handle;
    GetStringAttributeValue(Handle, *mut c_uint) -> *const u8;
    GetTargetFromTriple(Text, *mut Handle, *mut Text) -> c_int;
    GetValueName2(Handle, *mut usize) -> *const u8;
    InstallFatalErrorHandler(extern "C" fn(Text));
    IsAFunction(Handle) -> Handle;
    IsDeclaration(Handle) -> c_int;
    LinkModules2(Handle, Handle) -> c_int;
    ParseCommandLineOptions(c_int, *const Text, Text);
    ParseIRInContext(Handle, Handle, *mut Handle, *mut Text) -> c_int;
    PassBuilderOptionsSetLoopInterleaving(Handle, c_int);
    PassBuilderOptionsSetLoopUnrolling(Handle, c_int);
    PassBuilderOptionsSetLoopVectorization(Handle, c_int);
    PassBuilderOptionsSetSLPVectorization(Handle, c_int);
    PrintModuleToString(Handle) -> Text;
    RemoveStringAttributeAtIndex(Handle, c_uint, Text, c_uint);
    RunPasses(Handle, Text, Handle, Handle) -> Handle;
    SetDataLayout(Handle, Text);
    SetLinkage(Handle, c_int);
    SetTarget(Handle, Text);
    SetValueName2(Handle, Text, usize);
    TargetMachineEmitToMemoryBuffer(Handle, Handle, c_int, *mut Text, *mut Handle) -> c_int;
    VerifyModule(Handle, c_int, *mut Text) -> c_int;
    WriteBitcodeToMemoryBuffer(Handle) -> Handle;
}

/// The index of a function's own attributes.
const OF_FUNCTION: c_uint = c_uint::MAX;

#[derive(Clone, Copy)]
pub enum Linkage {
    External = 0,
    LinkOnce = 3,
    Weak = 5,
    Internal = 8,
}

/// A function, variable or alias. Linking and running passes may delete one: ask for them again afterwards.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(Handle);

pub struct Module(Handle);

#[derive(Clone, Copy)]
pub struct Machine(Handle);

/// What LLVM has reported and carried on from.
#[derive(Default)]
pub struct Reports {
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

pub struct Llvm {
    call: Functions,
    library: Library,
    context: Handle,
    pub reports: Mutex<Reports>,
}

fn c_text(text: impl Into<Vec<u8>>) -> CString {
    CString::new(text).unwrap_or_default()
}

/// # Safety
/// `text` is null or ends in a zero.
unsafe fn owned(text: Text) -> String {
    // SAFETY: the caller's promise.
    if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned() }
}

extern "C" fn on_diagnostic(info: Handle, llvm: Handle) {
    // SAFETY: `Llvm::load` registered its own leaked result, and `info` is live during the call.
    let (llvm, severity, text) = unsafe {
        let llvm = &*llvm.cast::<Llvm>();
        (llvm, (llvm.call.GetDiagInfoSeverity)(info), owned((llvm.call.GetDiagInfoDescription)(info)))
    };
    let Ok(mut reports) = llvm.reports.lock() else { return };
    match severity {
        0 => reports.errors.push(text.trim_end().to_owned()),
        1 => reports.warnings.push(text.trim_end().to_owned()),
        _ => {}
    }
}

extern "C" fn on_fatal_error(reason: Text) {
    // SAFETY: LLVM passes a C string.
    eprintln!("{}", unsafe { owned(reason) });
    exit_at_once(1);
}

/// Leaves out the destructors of LLVM's thousands of options.
pub fn exit_at_once(status: i32) -> ! {
    // SAFETY: `_exit` has no conditions.
    #[cfg(unix)]
    unsafe {
        libc::_exit(status)
    }
    #[cfg(not(unix))]
    std::process::exit(status)
}

impl Llvm {
    pub fn load(path: &Path) -> Result<&'static Self, String> {
        let explain =
            |error: libloading::Error| std::error::Error::source(&error).map_or(error.to_string(), |it| it.to_string());
        // SAFETY: the user or the system vouches for the library, whose initialisers only set up its own state.
        let library = unsafe { Library::new(path) }.map_err(explain)?;
        let call = Functions::find(&library).map_err(explain)?;
        // SAFETY: the handlers outlive the context, and so does what they are handed.
        unsafe {
            let context = (call.ContextCreate)();
            let llvm: &'static Self = Box::leak(Box::new(Self { call, library, context, reports: Mutex::default() }));
            (llvm.call.ContextSetDiagnosticHandler)(context, on_diagnostic, std::ptr::from_ref(llvm).cast_mut().cast());
            (llvm.call.InstallFatalErrorHandler)(on_fatal_error);
            Ok(llvm)
        }
    }

    /// The major version. 14 stands for any before 15.
    pub fn version(&self) -> u32 {
        type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint);
        // SAFETY: the first has this signature since it came with 16, and the second is not called.
        unsafe {
            if let Ok(get) = self.library.get::<GetVersion>(b"LLVMGetVersion\0") {
                let (mut major, mut minor, mut patch) = (0, 0, 0);
                get(&mut major, &mut minor, &mut patch);
                return major;
            }
            if self.library.get::<Handle>(b"LLVMContextSetOpaquePointers\0").is_ok() { 15 } else { 14 }
        }
    }

    /// LLVM exits if it does not know one. Its C function would keep quiet about that, so the C++ one is tried first.
    pub fn set_options(&self, arguments: &[String]) {
        /// The count and the strings, then what may all be zero: an overview, an error stream, and so on.
        type Parse = unsafe extern "C" fn(c_int, *const Text, usize, usize, usize, usize, usize, usize);
        const START: &str = "_ZN4llvm2cl23ParseCommandLineOptionsEiPKPKcNS_9StringRefEPNS_11raw_ostreamE";
        let texts: Vec<_> = iter::once("-mllvm").chain(arguments.iter().map(String::as_str)).map(c_text).collect();
        let pointers: Vec<_> = texts.leak().iter().map(|text| text.as_ptr()).collect();
        let (count, pointers) = (pointers.len() as c_int, pointers.as_ptr());
        // SAFETY: the strings are never freed. A mangled name fixes the parameters, each of which takes a register.
        unsafe {
            let find = |rest| self.library.get::<Parse>(format!("{START}{rest}").as_bytes()).ok();
            match ["PNS_3vfs10FileSystemES2_b", "S2_b"].into_iter().find_map(find) {
                Some(parse) => parse(count, pointers, 0, 0, 0, 0, 0, 0),
                None => (self.call.ParseCommandLineOptions)(count, pointers, c"".as_ptr()),
            }
        }
    }

    /// Registers a back end, such as `AMDGPU`, if this LLVM was built with it.
    pub fn enable(&self, back_end: &str) {
        for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"] {
            let name = format!("LLVMInitialize{back_end}{part}\0");
            // SAFETY: every such function takes and gives nothing.
            _ = unsafe { self.library.get::<unsafe extern "C" fn()>(name.as_bytes()).map(|initialize| initialize()) };
        }
    }

    /// The name and features of the processor that this runs on.
    pub fn host(&self) -> (String, String) {
        // SAFETY: both give C strings.
        unsafe { (owned((self.call.GetHostCPUName)()), owned((self.call.GetHostCPUFeatures)())) }
    }

    pub fn machine(&self, triple: &str, cpu: &str, features: &str, level: u8) -> Result<Machine, String> {
        const POSITION_INDEPENDENT: c_int = 2;
        const DEFAULT_CODE_MODEL: c_int = 0;
        let [triple, cpu, features] = [triple, cpu, features].map(c_text);
        let (mut target, mut message) = (null_mut(), std::ptr::null());
        // SAFETY: LLVM copies the strings, and sets `message` when it fails.
        unsafe {
            if (self.call.GetTargetFromTriple)(triple.as_ptr(), &mut target, &mut message) != 0 {
                return Err(owned(message));
            }
            let (triple, cpu, features, level) = (triple.as_ptr(), cpu.as_ptr(), features.as_ptr(), level.into());
            Ok(Machine((self.call.CreateTargetMachine)(
                target,
                triple,
                cpu,
                features,
                level,
                POSITION_INDEPENDENT,
                DEFAULT_CODE_MODEL,
            )))
        }
    }

    pub fn layout(&self, machine: Machine) -> String {
        // SAFETY: the machine is live.
        unsafe { owned((self.call.CopyStringRepOfTargetData)((self.call.CreateTargetDataLayout)(machine.0))) }
    }

    pub fn parse(&self, text: &[u8]) -> Result<Module, String> {
        let (mut module, mut message) = (null_mut(), std::ptr::null());
        // SAFETY: the buffer is a copy, which the parser takes over. One of the two results is set.
        unsafe {
            let buffer =
                (self.call.CreateMemoryBufferWithMemoryRangeCopy)(text.as_ptr().cast(), text.len(), c"oxcl".as_ptr());
            if (self.call.ParseIRInContext)(self.context, buffer, &mut module, &mut message) != 0 {
                return Err(owned(message));
            }
        }
        Ok(Module(module))
    }

    /// Reads a function's body only when linking wants it. An empty error has its reason in the reports.
    pub fn open_bitcode(&self, path: &Path) -> Result<Module, String> {
        let path = c_text(path.as_os_str().as_encoded_bytes());
        let (mut buffer, mut module, mut message) = (null_mut(), null_mut(), std::ptr::null());
        // SAFETY: each result is used only after success, and the module takes the buffer over.
        unsafe {
            if (self.call.CreateMemoryBufferWithContentsOfFile)(path.as_ptr(), &mut buffer, &mut message) != 0 {
                return Err(owned(message));
            }
            if (self.call.GetBitcodeModuleInContext2)(self.context, buffer, &mut module) != 0 {
                return Err(String::new());
            }
        }
        Ok(Module(module))
    }

    pub fn retarget(&self, module: &Module, triple: &str, layout: &str) {
        // SAFETY: LLVM copies the strings.
        unsafe {
            (self.call.SetTarget)(module.0, c_text(triple).as_ptr());
            (self.call.SetDataLayout)(module.0, c_text(layout).as_ptr());
        }
    }

    /// After a failure, the reports have the reason.
    pub fn link(&self, module: &Module, library: Module) -> bool {
        // SAFETY: LLVM destroys `library`, which is moved in.
        unsafe { (self.call.LinkModules2)(module.0, library.0) == 0 }
    }

    pub fn verify(&self, module: &Module) -> Result<(), String> {
        const RETURN_STATUS: c_int = 2;
        let mut message = std::ptr::null();
        // SAFETY: the module is live.
        unsafe {
            if (self.call.VerifyModule)(module.0, RETURN_STATUS, &mut message) == 0 {
                Ok(())
            } else {
                Err(owned(message))
            }
        }
    }

    pub fn run_passes(&self, module: &Module, passes: &str, machine: Option<Machine>, level: u8) -> Result<(), String> {
        let call = &self.call;
        // SAFETY: the module and the machine are live, and LLVM takes null for no machine.
        unsafe {
            let options = (call.CreatePassBuilderOptions)();
            // As clang sets them.
            for set in [
                call.PassBuilderOptionsSetLoopUnrolling,
                call.PassBuilderOptionsSetLoopInterleaving,
                call.PassBuilderOptionsSetLoopVectorization,
                call.PassBuilderOptionsSetSLPVectorization,
            ] {
                set(options, (level >= 2).into());
            }
            let error =
                (call.RunPasses)(module.0, c_text(passes).as_ptr(), machine.map_or(null_mut(), |it| it.0), options);
            if error.is_null() { Ok(()) } else { Err(owned((call.GetErrorMessage)(error))) }
        }
    }

    pub fn write(&self, module: &Module, machine: Option<Machine>, output: Output) -> Result<&'static [u8], String> {
        let (call, mut buffer, mut message) = (&self.call, null_mut(), std::ptr::null());
        // SAFETY: the module and the machine are live, and no buffer is ever freed.
        unsafe {
            match (output, machine) {
                (Output::Text, _) => return Ok(CStr::from_ptr((call.PrintModuleToString)(module.0)).to_bytes()),
                (Output::Bitcode, _) | (_, None) => buffer = (call.WriteBitcodeToMemoryBuffer)(module.0),
                (_, Some(machine)) => {
                    let kind = (output != Output::Assembly).into();
                    if (call.TargetMachineEmitToMemoryBuffer)(machine.0, module.0, kind, &mut message, &mut buffer) != 0
                    {
                        return Err(owned(message));
                    }
                }
            }
            Ok(slice::from_raw_parts((call.GetBufferStart)(buffer), (call.GetBufferSize)(buffer)))
        }
    }

    pub fn symbols(&self, module: &Module) -> Vec<Symbol> {
        let call = &self.call;
        let lists = [
            (call.GetFirstFunction, call.GetNextFunction),
            (call.GetFirstGlobal, call.GetNextGlobal),
            (call.GetFirstGlobalAlias, call.GetNextGlobalAlias),
        ];
        let live = |handle: Handle| (!handle.is_null()).then_some(Symbol(handle));
        // SAFETY: each list is walked with its own function, and ends in null.
        let walk = |(first, next): (unsafe extern "C" fn(Handle) -> Handle, unsafe extern "C" fn(Handle) -> Handle)| unsafe {
            iter::successors(live(first(module.0)), move |symbol| live(next(symbol.0)))
        };
        lists.into_iter().flat_map(walk).collect()
    }

    pub fn name(&self, symbol: Symbol) -> String {
        let mut length = 0;
        // SAFETY: LLVM gives the start and length of the name.
        unsafe {
            let start = (self.call.GetValueName2)(symbol.0, &mut length);
            String::from_utf8_lossy(if length == 0 { &[] } else { slice::from_raw_parts(start, length) }).into_owned()
        }
    }

    pub fn rename(&self, symbol: Symbol, name: &str) {
        // SAFETY: the symbol is live, and LLVM copies the name.
        unsafe { (self.call.SetValueName2)(symbol.0, name.as_ptr().cast(), name.len()) }
    }

    pub fn is_defined(&self, symbol: Symbol) -> bool {
        // SAFETY: the symbol is live.
        unsafe { (self.call.IsDeclaration)(symbol.0) == 0 }
    }

    pub fn is_used(&self, symbol: Symbol) -> bool {
        // SAFETY: the symbol is live.
        unsafe { !(self.call.GetFirstUse)(symbol.0).is_null() }
    }

    pub fn has_linkage(&self, symbol: Symbol, linkage: Linkage) -> bool {
        // SAFETY: the symbol is live.
        unsafe { (self.call.GetLinkage)(symbol.0) == linkage as c_int }
    }

    pub fn set_linkage(&self, symbol: Symbol, linkage: Linkage) {
        // SAFETY: the symbol is live.
        unsafe { (self.call.SetLinkage)(symbol.0, linkage as c_int) }
    }

    /// Replaces an attribute of a function by what `change` makes of it. Any other symbol is left alone.
    pub fn change_attribute(&self, symbol: Symbol, key: &str, change: impl FnOnce(Option<&str>) -> Option<String>) {
        let (call, key_start, key_length) = (&self.call, key.as_ptr().cast(), key.len() as c_uint);
        // SAFETY: the symbol is a live function, and every string comes with its length.
        unsafe {
            if (call.IsAFunction)(symbol.0).is_null() {
                return;
            }
            let (old, mut length) = ((call.GetStringAttributeAtIndex)(symbol.0, OF_FUNCTION, key_start, key_length), 0);
            let start = (!old.is_null()).then(|| (call.GetStringAttributeValue)(old, &mut length));
            let old = start
                .filter(|_| length > 0)
                .map(|start| String::from_utf8_lossy(slice::from_raw_parts(start, length as usize)));
            match change(old.as_deref()) {
                Some(new) => {
                    let new = (call.CreateStringAttribute)(
                        self.context,
                        key_start,
                        key_length,
                        new.as_ptr().cast(),
                        new.len() as c_uint,
                    );
                    (call.AddAttributeAtIndex)(symbol.0, OF_FUNCTION, new);
                }
                None => (call.RemoveStringAttributeAtIndex)(symbol.0, OF_FUNCTION, key_start, key_length),
            }
        }
    }
}
