//! The user's work, in IndexedDB.
//!
//! The store `work` has `{id, name, savedAt, file}`, where `file` is a blob of a saved file, which carries a version of
//! its own. Version 2 of the database adds the store `since`, with what changes more often than a large file can be
//! written: `{id, name, savedAt, ownership, amendment, journal, build}`. Later versions must keep reading both:
//! `e2e/fixtures/storage-v*` are browsers' storage as each version left it.

use idb::{
    Database, DatabaseEvent, Error, Factory, KeyPath, ObjectStore, ObjectStoreParams, Transaction, TransactionMode,
};
use js_sys::{Object, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wavestep_core::view::{Ownership, Request, SetText};
use web_sys::Blob;

use crate::envelope::Envelope;
use crate::kit::dom::property;

const VERSION: u32 = 2;
const STORES: [&str; 2] = ["work", "since"];
const OWNERSHIPS: [(Ownership, &str); 3] =
    [(Ownership::Borrowed, "borrowed"), (Ownership::Opened, "opened"), (Ownership::Own, "own")];
/// How many records are kept of what was only looked at. The user's own work stays until they delete it.
pub const OPENED_KEPT: usize = 40;
const BORROWED_KEPT: usize = 4;

#[derive(Clone)]
pub struct Record {
    pub id: String,
    pub name: String,
    /// In milliseconds since 1970.
    pub saved_at: f64,
    pub ownership: Ownership,
    pub file: Blob,
    pub amendment: Vec<u8>,
    /// Changes that the worker had yet to answer.
    pub journal: Vec<Envelope>,
}

pub fn fresh_id() -> String {
    format!("{}-{}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e15) as u64)
}

/// Tells this build's encoding of requests from any other's. `boot.ts` sets it.
fn build() -> JsValue {
    property(&property(&js_sys::global(), "Wavestep"), "build")
}

impl Record {
    fn to_object(&self, more: &[(&str, JsValue)]) -> Object {
        let object = Object::new();
        let common = [("id", (&self.id).into()), ("name", (&self.name).into()), ("savedAt", self.saved_at.into())];
        common.iter().chain(more).for_each(|(key, value)| _ = Reflect::set(&object, &(*key).into(), value));
        object
    }

    fn since(&self) -> Object {
        let ownership = OWNERSHIPS.iter().find(|it| it.0 == self.ownership).map(|it| it.1);
        self.to_object(&[
            ("standing", ownership.into()),
            ("amendment", Uint8Array::from(&self.amendment[..]).into()),
            ("journal", Envelope::pack(&self.journal)),
            ("build", build()),
        ])
    }

    fn from_objects(work: &JsValue, since: Option<&JsValue>) -> Option<Self> {
        let latest = |key| property(since.unwrap_or(work), key);
        let ownership = OWNERSHIPS.iter().find(|it| latest("standing") == it.1);
        let mut journal = Envelope::unpack(latest("journal")).unwrap_or_default();
        // Of another build's requests, only a text is sure to mean the same here.
        if latest("build") != build() {
            journal = journal.into_iter().take_while(|it| !it.message.may_leave_work()).collect();
            journal.retain(|it| it.message.name == SetText::NAME);
        }
        Some(Self {
            id: property(work, "id").as_string()?,
            name: latest("name").as_string()?,
            saved_at: latest("savedAt").as_f64()?,
            ownership: ownership.map_or(Ownership::Own, |it| it.0),
            file: property(work, "file").dyn_into().ok()?,
            amendment: latest("amendment").dyn_ref().map(Uint8Array::to_vec).unwrap_or_default(),
            journal,
        })
    }
}

/// The newest first.
pub async fn list() -> Result<Vec<Record>, Error> {
    let (_, [work, since]) = begin(TransactionMode::ReadOnly).await?;
    let (work, since) = (work.get_all(None, None)?.await?, since.get_all(None, None)?.await?);
    let record = |work| Record::from_objects(work, since.iter().find(|it| property(it, "id") == property(work, "id")));
    let mut records: Vec<_> = work.iter().filter_map(record).collect();
    records.sort_unstable_by(|a, b| b.saved_at.total_cmp(&a.saved_at));
    Ok(records)
}

/// Whether the record was stored. It is not when storage is full or forbidden.
pub async fn put(record: &Record, has_new_file: bool) -> bool {
    let stored = async {
        let (transaction, [work, since]) = begin(TransactionMode::ReadWrite).await?;
        // Another tab may have deleted it.
        if has_new_file || work.get_key(JsValue::from(&record.id))?.await?.is_none() {
            work.put(&record.to_object(&[("file", record.file.clone().into())]), None)?.await?;
        }
        since.put(&record.since(), None)?.await?;
        transaction.await
    };
    stored.await.is_ok_and(|outcome| outcome.is_committed())
}

pub async fn delete(id: &str) -> Result<(), Error> {
    for store in begin(TransactionMode::ReadWrite).await?.1 {
        store.delete(JsValue::from(id))?.await?;
    }
    Ok(())
}

/// Deletes the oldest of what was only looked at, unless a tab has it open.
pub async fn prune(open: &[String]) -> Result<(), Error> {
    let records = list().await?;
    for (ownership, kept) in [(Ownership::Borrowed, BORROWED_KEPT), (Ownership::Opened, OPENED_KEPT)] {
        for old in records.iter().filter(|it| it.ownership == ownership).skip(kept).filter(|it| !open.contains(&it.id))
        {
            delete(&old.id).await?;
        }
    }
    Ok(())
}

/// Each transaction has a connection of its own, so that an old tab never blocks a newer release's upgrade.
async fn begin(mode: TransactionMode) -> Result<(Transaction, [ObjectStore; 2]), Error> {
    let database = open().await?;
    let transaction = database.transaction(&STORES, mode)?;
    database.close();
    let [work, since] = STORES.map(|name| transaction.object_store(name));
    Ok((transaction, [work?, since?]))
}

async fn open() -> Result<Database, Error> {
    let mut request = Factory::new()?.open("wavestep", Some(VERSION))?;
    request.on_upgrade_needed(|event| {
        for name in STORES.iter().skip(event.old_version().unwrap_or(0) as usize) {
            let mut parameters = ObjectStoreParams::new();
            parameters.key_path(Some(KeyPath::new_single("id")));
            // A failure here shows as a failure of the first transaction.
            _ = event.database().and_then(|database| database.create_object_store(name, parameters));
        }
    });
    request.await
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;
    use crate::envelope::blob_of;

    #[wasm_bindgen_test]
    async fn only_old_things_that_were_just_looked_at_are_pruned() {
        for number in 0..OPENED_KEPT + 3 {
            let record = Record {
                id: number.to_string(),
                name: "k".into(),
                saved_at: number as f64,
                ownership: if number == 0 { Ownership::Own } else { Ownership::Opened },
                file: blob_of(&"x".repeat(number).into()),
                amendment: Vec::new(),
                journal: Vec::new(),
            };
            assert!(put(&record, false).await);
        }
        prune(&["1".into()]).await.unwrap();
        let sizes: Vec<_> = list().await.unwrap().iter().map(|record| record.file.size() as usize).collect();
        assert_eq!(sizes, (3..OPENED_KEPT + 3).rev().chain([1, 0]).collect::<Vec<_>>());
    }
}
