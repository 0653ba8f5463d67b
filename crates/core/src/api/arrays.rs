//! The data that a launch's buffers name: their contents and their expected values, from `.npy` files or plain bytes.

use std::collections::BTreeMap;

use super::expectation::Expectation;
use crate::analysis::differences::Tolerance;
use crate::document::Document;
use crate::machine::launch::{Buffer, ElementType, Expect, Integer, Shape};
use crate::npy::{self, Array};
use crate::object::Bytes;

/// A launch's data, as the machine and the comparisons need it.
#[derive(Clone, Debug, Default)]
pub struct Arrays {
    /// The elements in each buffer's file, by the file's name.
    contents: BTreeMap<String, Bytes>,
    pub expectations: Vec<Expectation>,
}

enum Data {
    Plain(Bytes),
    Array(Array),
}

impl Arrays {
    /// Gives each buffer the type, the count and the shape that its files bring.
    pub fn read(buffers: &mut [Buffer], document: &Document) -> Result<Self, String> {
        let mut arrays = Self::default();
        for buffer in buffers {
            arrays.add(buffer, document).map_err(|error| format!("buffer `{}`: {error}", buffer.name))?;
        }
        Ok(arrays)
    }

    pub fn contents(&self, file: &str) -> Option<&Bytes> {
        self.contents.get(file)
    }

    fn add(&mut self, buffer: &mut Buffer, document: &Document) -> Result<(), String> {
        let mut size = None;
        if let Some(name) = buffer.file.clone() {
            let bytes = match open(document, &name, buffer.raw || document.has_raw_arrays)? {
                Data::Plain(bytes) => bytes,
                Data::Array(array) => adopt(buffer, array).map_err(|error| format!("`{name}` {error}"))?,
            };
            size = Some(bytes.len() as u64);
            if self.contents.insert(name.clone(), bytes).is_some_and(|other| Some(other.len() as u64) != size) {
                return Err(format!("another buffer reads `{name}` too, and only one of the two has `raw`"));
            }
        }
        if let Some(expect) = buffer.expect.clone() {
            let expectation = expectation(buffer, size, &expect, document);
            self.expectations.push(expectation.map_err(|error| format!("`expect`: {error}"))?);
        }
        buffer.element = Some(buffer.element());
        Ok(())
    }
}

fn open(document: &Document, name: &str, is_raw: bool) -> Result<Data, String> {
    let bytes = document.files.get(name).ok_or_else(|| format!("its file `{name}` was not supplied"))?;
    if is_raw || !npy::is_array_file(bytes) {
        return Ok(Data::Plain(bytes.clone()));
    }
    npy::read(bytes).map(Data::Array).map_err(|error| format!("cannot use `{name}`: {error}"))
}

/// The type of an array's elements, for a buffer that has this type or none. An error goes on from the file's name.
fn element_of(array: &Array, stated: Option<ElementType>) -> Result<ElementType, String> {
    const UNTYPED: &str = "holds bytes of a type that .npy cannot name: \
                           give the buffer its `type`, one of e4m3, e5m2, e4m3fnuz and e5m2fnuz";
    stated.filter(|&stated| array.holds(stated)).or(array.element).ok_or_else(|| UNTYPED.into())
}

/// Takes an array as a buffer's contents.
fn adopt(buffer: &mut Buffer, array: Array) -> Result<Bytes, String> {
    let element = element_of(&array, buffer.element)?;
    if let Some(stated) = buffer.element.replace(element).filter(|&stated| stated != element) {
        let (own, stated) = (element.name(), stated.name());
        return Err(format!("holds {own}, but the buffer's `type` is {stated}: change that, or convert the array"));
    }
    // A larger `count` pads it, which leaves it no shape.
    let count = buffer.stated_count().unwrap_or(array.shape.count());
    let shape = if count == array.shape.count() { array.shape } else { Shape(vec![count]) };
    buffer.shape.get_or_insert(shape.axes());
    Ok(array.bytes)
}

/// `file_size` is that of the buffer's contents.
fn expectation(
    buffer: &mut Buffer,
    file_size: Option<u64>,
    expect: &Expect,
    document: &Document,
) -> Result<Expectation, String> {
    let tolerance = Tolerance { rtol: expect.rtol, atol: expect.atol };
    if ![expect.rtol, expect.atol].iter().all(|it| (0.0..f64::INFINITY).contains(it)) {
        return Err("`rtol` and `atol` must be finite, and 0 or more".into());
    }
    let (element, bytes, shape) = match (&expect.file, &expect.values) {
        (None, Some(values)) => {
            let (element, mut bytes) = (buffer.element(), Vec::new());
            for &value in values {
                bytes.extend(&element.encode(value)?.to_le_bytes()[..element.size()]);
            }
            (element, bytes.into(), None)
        }
        (Some(name), None) => match open(document, name, expect.raw)? {
            Data::Plain(bytes) => (buffer.element(), bytes, None),
            // A reference may well be more precise than the result.
            Data::Array(array) => {
                let element = element_of(&array, buffer.element).map_err(|error| format!("`{name}` {error}"))?;
                buffer.element.get_or_insert(element);
                (element, array.bytes, Some(array.shape))
            }
        },
        _ => return Err("give either `file` or `values`".into()),
    };
    if !bytes.len().is_multiple_of(element.size()) {
        return Err(format!(
            "its file has {} bytes, which is no whole number of {} elements",
            bytes.len(),
            element.name()
        ));
    }
    let count = (bytes.len() / element.size()) as u64;
    let given = buffer.values.as_ref().map(|values| values.len() as u64);
    match buffer.stated_count().or(given).or(file_size.map(|size| size / buffer.element().size() as u64)) {
        Some(own) if own != count => return Err(format!("it has {count} elements, and the buffer has {own}")),
        Some(_) => {}
        None => buffer.count = Some(Integer(count)),
    }
    if let Some(shape) = shape {
        share_shape(buffer, &shape)?;
    }
    Ok(Expectation { buffer: buffer.name.clone(), element, bytes, tolerance })
}

/// A flat buffer takes the shape of its expected values. Other shapes must agree, or a transposed array would pass.
fn share_shape(buffer: &mut Buffer, expected: &Shape) -> Result<(), String> {
    let long_axes = |shape: &Shape| shape.0.iter().copied().filter(|&axis| axis != 1).collect::<Vec<_>>();
    match buffer.shape.as_deref().map(Shape::of).filter(|own| own.0.len() > 1) {
        None => buffer.shape = Some(expected.axes()),
        Some(own) if expected.0.len() > 1 && long_axes(&own) != long_axes(expected) => {
            return Err(format!("its shape is {expected}, and the buffer's is {own}"));
        }
        Some(_) => {}
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::npy::tests::file;

    /// The buffer as the machine gets it, without its name and its files' names.
    fn resolve(mut keys: Value) -> Result<Value, String> {
        let files = [
            ("f32", file("'<f4'", false, "(2, 3)", &[0; 24])),
            ("f64", file("'<f8'", false, "(3, 2)", &[0; 48])),
            ("u16", file("'<u2'", false, "(6,)", &[0; 12])),
            ("void", file("'<V1'", false, "(6,)", &[0; 6])),
            ("plain.npy", vec![0; 24]),
        ];
        let document =
            Document { files: files.map(|(name, it)| (name.into(), it.into())).into(), ..Document::default() };
        keys["name"] = "x".into();
        let mut buffers = [serde_json::from_value(keys).unwrap()];
        Arrays::read(&mut buffers, &document)?;
        let keys = json!(buffers[0]);
        Ok(json!([keys["type"], keys["shape"], keys["count"]]))
    }

    #[test]
    fn files_bring_what_the_launch_leaves_out() {
        let cases = [
            (json!({"file": "f32"}), json!(["f32", [2, 3], null])),
            (json!({"file": "f32", "shape": [6, 1]}), json!(["f32", [6, 1], null])),
            (json!({"file": "f32", "count": 8}), json!(["f32", [8], 8])),
            (json!({"file": "f32", "raw": true}), json!(["u32", null, null])),
            (json!({"file": "plain.npy"}), json!(["u32", null, null])),
            (json!({"file": "u16", "type": "bf16"}), json!(["bf16", [6], null])),
            (json!({"file": "void", "type": "float8_e4m3fn"}), json!(["e4m3", [6], null])),
            (json!({"expect": {"file": "f32"}}), json!(["f32", [2, 3], 6])),
            (json!({"type": "f16", "count": 6, "expect": {"file": "f64"}}), json!(["f16", [3, 2], 6])),
        ];
        for (keys, resolved) in cases {
            assert_eq!(resolve(keys), Ok(resolved));
        }
    }

    #[test]
    fn a_contradiction_is_named() {
        let cases = [
            (json!({"file": "f64", "type": "f32"}), "`f64` holds f64, but the buffer's `type` is f32"),
            (json!({"file": "u16", "type": "f16"}), "holds u16"),
            (json!({"file": "void"}), "e4m3fnuz"),
            (json!({"file": "f32", "expect": {"file": "f64"}}), "its shape is [3, 2], and the buffer's is [2, 3]"),
            (json!({"count": 3, "expect": {"values": [1, 2]}}), "it has 2 elements, and the buffer has 3"),
            (json!({"count": 1, "expect": {"values": [1.5]}}), "1.5 does not fit in u32"),
            (json!({"count": 1, "expect": {"values": [1], "atol": -1}}), "0 or more"),
            (json!({"count": 1, "expect": {}}), "either `file` or `values`"),
        ];
        for (keys, cause) in cases {
            let error = resolve(keys).unwrap_err();
            assert!(error.starts_with("buffer `x`: ") && error.contains(cause), "{error}");
        }
    }
}
