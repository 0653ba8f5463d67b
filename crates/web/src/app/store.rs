//! The user's work, in IndexedDB.
//!
//! | store | since version | holds |
//! | --- | --- | --- |
//! | `work` | 1 | `{id, name, savedAt}`. Up to version 2 also `file`, a blob of a saved file. |
//! | `since` | 2 | What changes more often than a large file can be written: `{id, name, savedAt, standing, amendment, journal, build}`. Version 2 has the journal's files in it, as blobs. |
//! | `pieces` | 3 | The saved file and the journal's files, as [`pieces`]. |
//!
//! A saved file carries a version of its own. Later versions must keep reading all of this: `e2e/fixtures/storage-v*`
//! are browsers' storage as each version left it.

use idb::{
    Database, DatabaseEvent, Error, Factory, KeyPath, ObjectStore, ObjectStoreParams, Transaction, TransactionMode,
};
use js_sys::{Object, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wavestep_core::view::{Ownership, Request, SetText};
use web_sys::Blob;

use super::pieces;
use crate::envelope::Envelope;
use crate::kit::dom::property;

const VERSION: u32 = 3;
const STORES: [&str; 3] = ["work", "since", PIECES];
const PIECES: &str = "pieces";
/// The numbers of a record's files among the pieces.
const SAVED_FILE: u32 = 0;
const FIRST_OF_JOURNAL: u32 = 1;
const OWNERSHIPS: [(Ownership, &str); 3] =
    [(Ownership::Borrowed, "borrowed"), (Ownership::Opened, "opened"), (Ownership::Own, "own")];
/// How many records are kept of what was only looked at. The user's own work stays until they delete it.
pub const OPENED_KEPT: usize = 40;
const BORROWED_KEPT: usize = 4;

/// What a list shows of a record, which can be read without its files.
#[derive(Clone)]
pub struct Summary {
    pub id: String,
    pub name: String,
    pub saved_at: f64,
    pub ownership: Ownership,
}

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

impl Summary {
    fn from_objects(work: &JsValue, since: Option<&JsValue>) -> Option<Self> {
        let latest = |key| property(since.unwrap_or(work), key);
        let ownership = OWNERSHIPS.iter().find(|it| latest("standing") == it.1);
        Some(Self {
            id: property(work, "id").as_string()?,
            name: latest("name").as_string()?,
            saved_at: latest("savedAt").as_f64()?,
            ownership: ownership.map_or(Ownership::Own, |it| it.0),
        })
    }
}

impl Record {
    pub fn summary(&self) -> Summary {
        Summary { id: self.id.clone(), name: self.name.clone(), saved_at: self.saved_at, ownership: self.ownership }
    }

    fn to_object(&self, more: &[(&str, JsValue)]) -> Object {
        let object = Object::new();
        let common = [("id", (&self.id).into()), ("name", (&self.name).into()), ("savedAt", self.saved_at.into())];
        common.iter().chain(more).for_each(|(key, value)| _ = Reflect::set(&object, &(*key).into(), value));
        object
    }

    fn since(&self, journal: &[Envelope]) -> Object {
        let ownership = OWNERSHIPS.iter().find(|it| it.0 == self.ownership).map(|it| it.1);
        self.to_object(&[
            ("standing", ownership.into()),
            ("amendment", Uint8Array::from(&self.amendment[..]).into()),
            ("journal", Envelope::pack(journal)),
            ("build", build()),
        ])
    }
}

/// The newest first.
pub async fn list() -> Result<Vec<Summary>, Error> {
    let (_, [work, since, _]) = begin(TransactionMode::ReadOnly).await?;
    let (work, since) = (work.get_all(None, None)?.await?, since.get_all(None, None)?.await?);
    let summary =
        |work| Summary::from_objects(work, since.iter().find(|it| property(it, "id") == property(work, "id")));
    let mut summaries: Vec<_> = work.iter().filter_map(summary).collect();
    summaries.sort_unstable_by(|a, b| b.saved_at.total_cmp(&a.saved_at));
    Ok(summaries)
}

pub async fn get(id: &str) -> Result<Option<Record>, Error> {
    let (_, [work, since, files]) = begin(TransactionMode::ReadOnly).await?;
    let Some(work) = work.get(JsValue::from(id))?.await? else { return Ok(None) };
    let since = since.get(JsValue::from(id))?.await?;
    let latest = |key| property(since.as_ref().unwrap_or(&work), key);
    let mut journal = Envelope::unpack(latest("journal")).unwrap_or_default();
    for (request, number) in journal.iter_mut().zip(FIRST_OF_JOURNAL..) {
        request.file = pieces::get(&files, id, number).await?.or(request.file.take());
    }
    // Of another build's requests, only a text is sure to mean the same here.
    if latest("build") != build() {
        journal = journal.into_iter().take_while(|it| !it.message.may_leave_work()).collect();
        journal.retain(|it| it.message.name == SetText::NAME);
    }
    let file = pieces::get(&files, id, SAVED_FILE).await?.or(property(&work, "file").dyn_into().ok());
    let amendment = latest("amendment").dyn_ref().map(Uint8Array::to_vec).unwrap_or_default();
    let record = |(Summary { id, name, saved_at, ownership }, file)| Record {
        id,
        name,
        saved_at,
        ownership,
        file,
        amendment,
        journal,
    };
    Ok(Summary::from_objects(&work, since.as_ref()).zip(file).map(record))
}

/// Whether the record was stored. It is not when storage is full or forbidden.
pub async fn put(record: &Record, has_new_file: bool) -> bool {
    // Another tab may have deleted the file that it had.
    !has_new_file && write(record, false).await == Some(true) || write(record, true).await == Some(true)
}

/// Writes all or nothing. The files are read first, since a transaction ends once it waits for anything else.
async fn write(record: &Record, with_file: bool) -> Option<bool> {
    let (mut journal, mut contents) = (Vec::new(), Vec::new());
    if with_file {
        contents.push((SAVED_FILE, pieces::cut(&record.file).await?));
    }
    for Envelope { message, file } in &record.journal {
        if let Some(file) = file {
            // The worker too will refuse a dropped file that cannot be read.
            let Some(pieces) = pieces::cut(file).await else { continue };
            contents.push((FIRST_OF_JOURNAL + journal.len() as u32, pieces));
        }
        journal.push(Envelope { message: message.clone(), file: None });
    }
    let (transaction, [work, since, files]) = begin(TransactionMode::ReadWrite).await.ok()?;
    let written = async {
        if with_file {
            work.put(&record.to_object(&[]), None)?.await?;
        } else if work.get_key(JsValue::from(&record.id))?.await?.is_none() {
            return Ok(false);
        }
        pieces::delete_from(&files, &record.id, if with_file { SAVED_FILE } else { FIRST_OF_JOURNAL }).await?;
        for (number, pieces) in contents {
            pieces::put(&files, &record.id, number, pieces).await?;
        }
        since.put(&record.since(&journal), None)?.await.map(|_| true)
    };
    match written.await {
        Ok(true) => Some(transaction.await.ok()?.is_committed()),
        // A request that throws, unlike one that fails, would leave the others to be committed.
        Ok(false) | Err::<_, Error>(_) => transaction.abort().map(|_| false).ok(),
    }
}

pub async fn delete(id: &str) -> Result<(), Error> {
    let (_, [work, since, files]) = begin(TransactionMode::ReadWrite).await?;
    for store in [work, since] {
        store.delete(JsValue::from(id))?.await?;
    }
    pieces::delete_from(&files, id, SAVED_FILE).await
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
async fn begin(mode: TransactionMode) -> Result<(Transaction, [ObjectStore; 3]), Error> {
    let database = open().await?;
    let transaction = database.transaction(&STORES, mode)?;
    database.close();
    let [work, since, files] = STORES.map(|name| transaction.object_store(name));
    Ok((transaction, [work?, since?, files?]))
}

async fn open() -> Result<Database, Error> {
    let mut request = Factory::new()?.open("wavestep", Some(VERSION))?;
    request.on_upgrade_needed(|event| {
        for name in STORES.iter().skip(event.old_version().unwrap_or(0) as usize) {
            let mut parameters = ObjectStoreParams::new();
            parameters.key_path((*name != PIECES).then(|| KeyPath::new_single("id")));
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
        let mut sizes = Vec::new();
        for summary in list().await.unwrap() {
            sizes.push(get(&summary.id).await.unwrap().unwrap().file.size() as usize);
        }
        assert_eq!(sizes, (3..OPENED_KEPT + 3).rev().chain([1, 0]).collect::<Vec<_>>());
    }
}
