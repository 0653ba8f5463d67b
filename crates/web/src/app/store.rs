//! The user's recent work, in IndexedDB.
//!
//! Version 1 of the database has one store of `{id, name, savedAt, file}`, where `file` is a blob of a saved file,
//! which carries a version of its own. A later version may add to this, and must keep reading it:
//! `e2e/fixtures/storage-v1.json` is a browser's storage as the first release left it.

use idb::{
    Database, DatabaseEvent, Error, Factory, KeyPath, ObjectStore, ObjectStoreParams, Transaction, TransactionMode,
};
use js_sys::{Object, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

use crate::kit::dom::property;

const VERSION: u32 = 1;
const STORE: &str = "work";
/// Older records than these are deleted.
pub const KEPT: usize = 40;

#[derive(Clone)]
pub struct Record {
    pub id: String,
    pub name: String,
    /// In milliseconds since 1970.
    pub saved_at: f64,
    pub file: Blob,
}

impl Record {
    fn to_object(&self) -> Object {
        let object = Object::new();
        let set = |key: &str, value: JsValue| _ = Reflect::set(&object, &key.into(), &value);
        set("id", self.id.as_str().into());
        set("name", self.name.as_str().into());
        set("savedAt", self.saved_at.into());
        set("file", self.file.clone().into());
        object
    }

    fn from_object(object: &JsValue) -> Option<Self> {
        Some(Self {
            id: property(object, "id").as_string()?,
            name: property(object, "name").as_string()?,
            saved_at: property(object, "savedAt").as_f64()?,
            file: property(object, "file").dyn_into().ok()?,
        })
    }
}

/// The newest first.
pub async fn list() -> Result<Vec<Record>, Error> {
    records_in(&begin(TransactionMode::ReadOnly).await?.1).await
}

/// Whether the record was stored. It is not when storage is full or forbidden.
pub async fn put(record: &Record) -> bool {
    let stored = async {
        let (transaction, store) = begin(TransactionMode::ReadWrite).await?;
        store.put(&record.to_object(), None)?.await?;
        if store.count(None)?.await? as usize > KEPT {
            for old in records_in(&store).await?.iter().skip(KEPT) {
                store.delete(JsValue::from(&old.id))?.await?;
            }
        }
        transaction.await
    };
    stored.await.is_ok_and(|outcome| outcome.is_committed())
}

pub async fn delete(id: &str) -> Result<(), Error> {
    begin(TransactionMode::ReadWrite).await?.1.delete(JsValue::from(id))?.await
}

async fn records_in(store: &ObjectStore) -> Result<Vec<Record>, Error> {
    let mut records: Vec<_> = store.get_all(None, None)?.await?.iter().filter_map(Record::from_object).collect();
    records.sort_unstable_by(|a, b| b.saved_at.total_cmp(&a.saved_at));
    Ok(records)
}

/// Each transaction has a connection of its own, so that an old tab never blocks a newer release's upgrade.
async fn begin(mode: TransactionMode) -> Result<(Transaction, ObjectStore), Error> {
    let database = open().await?;
    let transaction = database.transaction(&[STORE], mode)?;
    database.close();
    let store = transaction.object_store(STORE)?;
    Ok((transaction, store))
}

async fn open() -> Result<Database, Error> {
    let mut request = Factory::new()?.open("wavestep", Some(VERSION))?;
    request.on_upgrade_needed(|event| {
        let mut parameters = ObjectStoreParams::new();
        parameters.key_path(Some(KeyPath::new_single("id")));
        // A failure here shows as a failure of the first transaction.
        _ = event.database().and_then(|database| database.create_object_store(STORE, parameters));
    });
    request.await
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;
    use crate::parcel::blob_of;

    #[wasm_bindgen_test]
    async fn the_newest_records_are_kept_and_listed_first() {
        for number in 0..KEPT + 2 {
            let file = blob_of(&"x".repeat(number).into());
            assert!(put(&Record { id: number.to_string(), name: "k".into(), saved_at: number as f64, file }).await);
        }
        delete(&KEPT.to_string()).await.unwrap();
        let sizes: Vec<_> = list().await.unwrap().iter().map(|record| record.file.size() as usize).collect();
        assert_eq!(sizes, [KEPT + 1].into_iter().chain((2..KEPT).rev()).collect::<Vec<_>>());
    }
}
