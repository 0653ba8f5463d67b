//! The files are laid out by hand, as numpy's `numpy.lib.format` describes.

use proptest::prelude::*;

use super::*;

pub fn file(descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [MAGIC, &[1, 0], &(header.len() as u16).to_le_bytes(), header.as_bytes(), data].concat()
}

fn parts(file: Vec<u8>) -> (Option<ElementType>, Vec<u64>, Vec<u8>) {
    let array = read(&file.into()).unwrap();
    (array.element, array.shape.0, array.bytes.into())
}

#[test]
fn any_order_of_axes_and_bytes_gives_the_same_elements() {
    // x[i, j, k] is 100 i + 10 j + k.
    let fortran = [0_u16, 100, 10, 110, 20, 120, 1, 101, 11, 111, 21, 121].map(u16::to_be_bytes);
    let c = [0_u16, 1, 10, 11, 20, 21, 100, 101, 110, 111, 120, 121].map(u16::to_le_bytes);
    let read = parts(file("'>u2'", true, "(2, 3, 2)", fortran.as_flattened()));
    assert_eq!(read, (Some(ElementType::U16), vec![2, 3, 2], c.concat()));
}

#[test]
fn the_types_of_numpy_and_ml_dtypes_are_known() {
    use ElementType::*;
    for (descr, element) in
        [("'|b1'", Some(U8)), ("'<f2'", Some(F16)), ("'<V2'", Some(Bf16)), ("'<f1'", Some(E5m2)), ("'<V1'", None)]
    {
        let data = &[1, 1][..element.map_or(1, ElementType::size)];
        assert_eq!(parts(file(descr, false, "()", data)), (element, vec![], data.into()));
    }
    assert_eq!(parts(file("'<f8'", true, "(3, 0)", &[])), (Some(F64), vec![3, 0], vec![]));
}

#[test]
fn what_is_no_array_of_numbers_is_refused_with_its_cause() {
    let nested = format!("{}{}", "(".repeat(4000), ")".repeat(4000));
    let archive = [&b"PK\x03\x04"[..], &[0; 22], &[5, 0, 0, 0], b"x.npy"].concat();
    let cases = [
        (file("'|O'", false, "(1,)", &[0; 8]), "Python objects"),
        (file("'<c8'", false, "(1,)", &[0; 8]), "complex"),
        (file("'<U2'", false, "(1,)", &[0; 8]), "`<U2`"),
        (file("[('a', '<f4')]", false, "(1,)", &[0; 4]), "structured"),
        (file("'<f4'", false, &nested, &[]), "structured"),
        (file("'<f4'", false, "(2,)", &[0; 7]), "cut short"),
        (file("'<f4'", false, "(2,)", &[0; 9]), "follows"),
        (file("'<f4'", false, "(4294967296, 4294967296)", &[]), "no array can have"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".into(), "the limit is"),
        (archive, ".npz"),
    ];
    for (bytes, cause) in cases {
        assert!(is_array_file(&bytes));
        let error = read(&bytes.into()).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn what_is_written_reads_back() {
    for (element, shape) in
        ElementType::ALL.into_iter().zip([vec![], vec![3], vec![2, 0], vec![2, 3]].into_iter().cycle())
    {
        let shape = Shape(shape);
        let bytes: Vec<_> = (0..shape.count() as u8 * element.size() as u8).collect();
        let array = read(&write(element, &shape, &bytes).into()).unwrap();
        assert_eq!((array.holds(element), array.shape, &array.bytes[..]), (true, shape, &bytes[..]));
    }
}

proptest! {
    #![proptest_config(crate::debugger::tests::seeded(300))]

    #[test]
    fn no_damage_panics(at in 0..80_usize, byte: u8, length in 0..100_usize) {
        let mut bytes = file("'>u2'", true, "(2, 3, 2)", &[0; 24]);
        bytes[at] = byte;
        bytes.truncate(length);
        if let Ok(array) = read(&bytes.into()) {
            prop_assert_eq!(array.bytes.len() as u64, array.shape.count() * array.element.map_or(1, ElementType::size) as u64);
        }
    }
}
