//! Files in an object store, as bytes, since Safari's private windows refuse to store a blob.
//!
//! The page's thread copies what it stores, so a file is cut into pieces that each take little time. A piece's key is
//! `[the record's id, the file's number, the piece's number]`.

use idb::{Error, KeyRange, ObjectStore};
use js_sys::Array;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use crate::envelope::blob_of;

const PIECE_BYTES: usize = 4 << 20;

fn key(id: &str, file: u32, piece: u32) -> JsValue {
    Array::of3(&id.into(), &file.into(), &piece.into()).into()
}

/// Array buffers, of which even an empty file has one. `None` if the file cannot be read.
pub async fn cut(file: &Blob) -> Option<Vec<JsValue>> {
    let mut pieces = Vec::new();
    for start in (0..(file.size() as usize).max(1)).step_by(PIECE_BYTES) {
        let piece = file.slice_with_f64_and_f64(start as f64, (start + PIECE_BYTES) as f64).ok()?;
        pieces.push(JsFuture::from(piece.array_buffer()).await.ok()?);
    }
    Some(pieces)
}

pub async fn put(store: &ObjectStore, id: &str, file: u32, pieces: Vec<JsValue>) -> Result<(), Error> {
    for (piece, number) in pieces.into_iter().zip(0..) {
        store.put(&piece, Some(&key(id, file, number)))?.await?;
    }
    Ok(())
}

pub async fn get(store: &ObjectStore, id: &str, file: u32) -> Result<Option<Blob>, Error> {
    let pieces = Array::new();
    while let Some(piece) = store.get(key(id, file, pieces.length()))?.await? {
        pieces.push(&blob_of(&piece));
    }
    Ok(Blob::new_with_blob_sequence(&pieces).ok().filter(|_| pieces.length() > 0))
}

/// Deletes a record's files from this number on.
pub async fn delete_from(store: &ObjectStore, id: &str, file: u32) -> Result<(), Error> {
    store.delete(KeyRange::bound(&key(id, file, 0), &key(id, u32::MAX, 0), None, None)?)?.await
}
