//! numpy's `.npy` files, to and from little-endian elements in C order.

#[cfg(test)]
pub(crate) mod tests;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr, WriteOptions, WriterBuilder};

use crate::machine::launch::{ElementType, Shape};
use crate::object::Bytes;

const MAGIC: &[u8] = b"\x93NUMPY";
/// numpy's own limit.
const MAX_HEADER_BYTES: usize = 10_000;
/// How ml_dtypes describes its `float8_e5m2`, which not even numpy reads back.
const E5M2: &str = "'<f1'";
const STRUCTURED: &str = "it has a structured type: save one field, or all the bytes with `x.view(numpy.uint8)`";

#[derive(Clone, Debug)]
pub struct Array {
    /// `None` for single bytes of a type that numpy lacks. ml_dtypes' 8-bit floats are saved so.
    pub element: Option<ElementType>,
    pub shape: Shape,
    pub bytes: Bytes,
}

impl Array {
    /// Whether its bits are elements of this type. numpy has no bf16 or 8-bit floats, so people save those as integers.
    pub fn holds(&self, wanted: ElementType) -> bool {
        use ElementType::*;
        let is_foreign = matches!(wanted, Bf16 | E4m3 | E5m2 | E4m3Fnuz | E5m2Fnuz);
        match self.element {
            None => wanted.size() == 1,
            Some(own) => own == wanted || is_foreign && own.float_format().is_none() && own.size() == wanted.size(),
        }
    }
}

/// Whether this is an array or an archive of them, which must not pass for plain bytes.
pub fn is_array_file(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || archive_advice(bytes).is_some()
}

/// What to do about a ZIP file of numpy's or PyTorch's, which the name of its first member gives away.
fn archive_advice(bytes: &[u8]) -> Option<&'static str> {
    let length = u16::from_le_bytes(*bytes.strip_prefix(b"PK\x03\x04")?.get(22..)?.first_chunk()?);
    match bytes.get(30..30 + usize::from(length))? {
        [.., b'.', b'n', b'p', b'y'] => Some("it is a .npz archive: unzip it, and use one of the .npy files inside"),
        [.., b'.', b'p', b'k', b'l'] => Some("it is a PyTorch archive: use `numpy.save(name, tensor.numpy())`"),
        _ => None,
    }
}

/// An array in C order and little-endian, as most are, is not copied.
pub fn read(file: &Bytes) -> Result<Array, String> {
    if let Some(advice) = archive_advice(file) {
        return Err(advice.into());
    }
    let (text_start, data_start) = header_bounds(file)?;
    let text = String::from_utf8_lossy(&file[text_start..data_start]);
    check_header(&text)?;
    let known = [&file[..text_start], text.replace(E5M2, "'|V1'").as_bytes()].concat();
    let header = NpyHeader::from_reader(&known[..]).map_err(|error| {
        format!("its .npy header cannot be read: {}", error.to_string().lines().next().unwrap_or_default())
    })?;
    let DType::Plain(ty) = header.dtype() else { return Err(STRUCTURED.into()) };
    let element = if text.contains(E5M2) { Some(ElementType::E5m2) } else { element_of(&ty)? };
    let (shape, size) = (Shape(header.shape().into()), element.map_or(1, ElementType::size));
    let mut bytes = file.slice(data_start..);
    let (have, need) = (bytes.len() as u64, shape.count().saturating_mul(size as u64));
    if have != need {
        let what = if have < need { "it is cut short" } else { "something follows its array" };
        return Err(format!("{what}: the shape {shape} takes {need} bytes, and it has {have} after its header"));
    }
    if ty.endianness() == Endianness::Big && size > 1 {
        let mut swapped = bytes.to_vec();
        swapped.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        bytes = swapped.into();
    }
    if header.order() == Order::Fortran {
        bytes = in_c_order(&bytes, size, &header).into();
    }
    Ok(Array { element, shape, bytes })
}

/// Where the header's text starts and ends.
fn header_bounds(file: &[u8]) -> Result<(usize, usize), String> {
    let (start, length) = match *file.strip_prefix(MAGIC).ok_or("it is no .npy file")? {
        [1, _, a, b, ..] => (10, u16::from_le_bytes([a, b]).into()),
        [_, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => (12, 0),
    };
    match length {
        0..=MAX_HEADER_BYTES if start + length <= file.len() => Ok((start, start + length)),
        0..=MAX_HEADER_BYTES => Err("it is cut short inside its header".into()),
        _ => Err(format!("its .npy header has {length} bytes, and the limit is {MAX_HEADER_BYTES}")),
    }
}

/// Refuses what npyz would hang or overflow on: it backtracks over nested brackets, and multiplies the axes unchecked.
fn check_header(text: &str) -> Result<(), String> {
    if text.matches(['{', '[', '(']).count() > 2 {
        return Err(STRUCTURED.into());
    }
    let numbers = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    let mut numbers = numbers.filter(|word| word.starts_with(|it: char| it.is_ascii_digit()));
    let product = numbers.try_fold(1_u64, |product, number| product.checked_mul(number.parse::<u64>().ok()?.max(1)));
    product.map(drop).ok_or_else(|| "its .npy header has a shape that no array can have".into())
}

fn element_of(ty: &TypeStr) -> Result<Option<ElementType>, String> {
    let letter = match (ty.type_char(), ty.size_field()) {
        (TypeChar::RawData, 1) => return Ok(None),
        (TypeChar::RawData, 2) => "bf",
        (TypeChar::Bool | TypeChar::Uint, _) => "u",
        (TypeChar::Int, _) => "i",
        (TypeChar::Float, _) => "f",
        (TypeChar::Object, _) => return Err("it holds Python objects: convert them, as with `x.astype('f4')`".into()),
        (TypeChar::Complex, _) => return Err("it holds complex numbers: save `x.view(x.real.dtype)`".into()),
        _ => "",
    };
    let name = format!("{letter}{}", ty.size_field().saturating_mul(8));
    let element = ElementType::ALL.into_iter().find(|element| element.name() == name);
    element.map(Some).ok_or_else(|| format!("no buffer has its type, `{ty}`: convert it to integers or floats"))
}

fn in_c_order(bytes: &[u8], size: usize, header: &NpyHeader) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len());
    let (mut place, mut from) = (vec![0; header.shape().len()], 0);
    while out.len() < bytes.len() {
        out.extend_from_slice(&bytes[from as usize * size..][..size]);
        for ((place, &axis), &stride) in place.iter_mut().zip(header.shape()).zip(header.strides()).rev() {
            (*place, from) = (*place + 1, from + stride);
            if *place < axis {
                break;
            }
            (*place, from) = (0, from - axis * stride);
        }
    }
    out
}

/// The types that numpy lacks are written as plain bytes of their size, as ml_dtypes writes them.
pub fn write(element: ElementType, shape: &Shape, bytes: &[u8]) -> Vec<u8> {
    let letter = element.name().chars().next().filter(|letter| "uif".contains(*letter)).unwrap_or('V');
    let ty = format!("<{letter}{}", element.size()).parse().expect("numpy has integers and floats of these sizes");
    let header = WriteOptions::new_header_only().dtype(DType::Plain(ty)).shape(&shape.0).writer(Vec::new());
    let mut file = header.write_header_only().expect("a vector takes any bytes");
    file.extend_from_slice(bytes);
    file
}
