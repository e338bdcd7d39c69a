//! The symbols of functions. Overloads are told apart as clang tells them apart, so that libraries can be shared.

mod itanium;
mod microsoft;

use oxcl_ast::{Access, FunctionFlags, FunctionId, Image, Linkage, Opaque, QualType, TypeKind, Types, Unit};
use oxcl_base::{Name, Names, Session};

pub(crate) fn symbol(session: &mut Session, unit: &Unit, id: FunctionId) -> String {
    let function = &unit[id];
    match function.symbol {
        Some(label) => session.names.text(label).into_owned(),
        None if !function.flags.contains(FunctionFlags::OVERLOADABLE) => session.names.text(function.name).into_owned(),
        None if !session.options.target.mangles_like_msvc() => itanium::function(session, unit, id),
        None => microsoft::function(session, unit, id).unwrap_or_else(|| {
            // Any name will do for a function that no other module sees.
            if function.linkage == Linkage::External || function.body.is_none() {
                let message = "oxcl cannot give this function the symbol that Microsoft's ABI has for it";
                let help =
                    "make it static or inline, name it with __asm(\"symbol\"), or use --target=x86_64-windows-gnu";
                session.diagnostics.error(function.span, message).help(help);
            }
            itanium::function(session, unit, id)
        }),
    }
}

pub(crate) use itanium::variable;

/// The name by which a record or an enumeration is linked: its tag, or else its first typedef.
fn tag_name(types: &Types, ty: QualType) -> Name {
    let (name, typedef_name) = match types.kind(ty) {
        TypeKind::Record(id) => (types[id].name, types[id].typedef_name),
        TypeKind::Enum(id) => (types[id].name, types[id].typedef_name),
        _ => return Name::EMPTY,
    };
    if name.is_empty() { typedef_name } else { name }
}

/// Such as `ocl_image2d_ro`.
fn image_name(image: Image) -> String {
    let access = match image.access {
        Access::ReadOnly => "ro",
        Access::WriteOnly => "wo",
        Access::ReadWrite => "rw",
    };
    format!("ocl_{}_{access}", image.type_name().trim_end_matches("_t"))
}

fn opaque_name(opaque: Opaque, names: &Names) -> String {
    match opaque {
        Opaque::Sampler => "ocl_sampler".to_owned(),
        Opaque::Event => "ocl_event".to_owned(),
        Opaque::ClkEvent => "ocl_clkevent".to_owned(),
        Opaque::Queue => "ocl_queue".to_owned(),
        Opaque::ReserveId => "ocl_reserveid".to_owned(),
        Opaque::Vendor(name) => format!("ocl_{}", names.text(name)),
    }
}
