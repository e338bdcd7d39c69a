//! NumPy's `.npy` files.

use std::{fs, path::Path};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::array::{Array, Class, Item, Scalar};

/// The error says what is wrong with the file.
pub fn read(path: &Path) -> Result<Array, String> {
    let name = path.display();
    let mut bytes = fs::read(path).map_err(|cause| format!("cannot read '{name}': {cause}"))?;
    let mut rest = &bytes[..];
    let header = NpyHeader::from_reader(&mut rest).map_err(|cause| format!("'{name}' is not a .npy file: {cause}"))?;
    let shape: Vec<usize> = header.shape().iter().map(|&size| size as usize).collect();
    let dtype = header.dtype();
    let size = dtype.num_bytes().and_then(|item| shape.iter().try_fold(item, |size, &side| size.checked_mul(side)));
    if size != Some(rest.len()) {
        return Err(format!("'{name}' does not hold the data that its header describes"));
    }
    if header.order() == Order::Fortran && shape.len() > 1 {
        return Err(format!("'{name}' is in Fortran order; save numpy.ascontiguousarray() of it"));
    }
    if dtype.descr().contains("'>") {
        return Err(format!("'{name}' is big-endian"));
    }
    bytes.drain(..bytes.len() - rest.len());
    Ok(Array { item: scalar(&dtype).map_or_else(|| Item::Record(dtype.descr()), Item::Number), shape, bytes })
}

fn scalar(dtype: &DType) -> Option<Scalar> {
    let DType::Plain(plain) = dtype else { return None };
    let class = match plain.type_char() {
        TypeChar::Int => Class::Signed,
        TypeChar::Uint => Class::Unsigned,
        TypeChar::Float => Class::Float,
        _ => return None,
    };
    plain
        .num_bytes()
        .filter(|&size| size <= 8 && plain.endianness() != Endianness::Big)
        .map(|size| Scalar { class, size })
}

pub fn encode(array: &Array) -> Vec<u8> {
    const PREFIX: &[u8] = b"\x93NUMPY\x02\x00";
    let description = match &array.item {
        Item::Number(scalar) => format!("'<{}{}'", &scalar.name()[..1], scalar.size),
        Item::Record(description) => description.clone(),
    };
    let shape: String = array.shape.iter().map(|size| format!("{size},")).collect();
    let header = format!("{{'descr': {description}, 'fortran_order': False, 'shape': ({shape})}}");
    let before = PREFIX.len() + size_of::<u32>();
    let length = (before + header.len() + 1).next_multiple_of(64) - before;
    let header = format!("{header:0$}\n", length - 1);
    [PREFIX, &(length as u32).to_le_bytes(), header.as_bytes(), &array.bytes].concat()
}
