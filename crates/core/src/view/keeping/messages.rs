//! Keeping the user's work: the undo history, and what the page puts in the browser's storage.

use crate::view::message::{messages, requests};

requests! {
    GetHistory => HistoryView;
    Travel => Option<Travelled>;
    RequestFlag => ();
    NoteDeletion => ();
    Keep => Kept, [gets file];
    Reopen => (), [sends file];
}

messages! {
    pub struct GetHistory;

    /// Each names a step, such as "the change to the launch".
    #[derive(Default)]
    pub struct HistoryView {
        pub undo: Option<String>,
        pub redo: Option<String>,
        pub undo_is_deletion: bool,
    }

    /// One step through the history. It holds every request that has changed the work, and every opening of other work.
    #[derive(Copy)]
    pub enum Travel {
        Undo,
        Redo,
    }

    pub struct Travelled {
        pub step: String,
        pub is_other_work: bool,
        /// The step was a [`NoteDeletion`] of this record, which the page must put back or delete again.
        pub record: Option<String>,
    }

    /// Says something of the request that follows.
    #[derive(Copy, Eq)]
    pub enum RequestFlag {
        /// It joins the last step if that changed the same thing, as the next few letters of a word do.
        GoesOnTyping,
        /// The user has said yes to its [`Failure`](crate::view::Failure)'s question.
        IsConfirmed,
    }

    /// Makes the page's deletion of a stored record a step of the history.
    pub struct NoteDeletion {
        pub id: String,
        pub title: String,
    }

    /// How much a stored record matters.
    #[derive(Copy, Default, Eq)]
    pub enum Ownership {
        /// An example, or another tab's work, that was only looked at.
        #[default]
        Borrowed,
        /// A file or a link that was only looked at.
        Opened,
        /// It was pasted or changed, so it may exist nowhere else.
        Own,
    }

    /// The work as it is now. It takes `fresh_id` if it has no record yet.
    pub struct Keep {
        pub fresh_id: String,
    }

    #[derive(Default)]
    pub struct Kept {
        /// Empty if nothing has been opened or written yet.
        pub id: String,
        pub title: String,
        pub ownership: Ownership,
        /// A saved file. It is empty if there is an amendment.
        #[serde(skip)]
        pub file: Vec<u8>,
        /// For large work whose inputs are those of its last file: all the rest, to be laid over that file.
        pub amendment: Vec<u8>,
    }

    /// Opens what [`Keep`] gave.
    pub struct Reopen {
        pub id: String,
        pub ownership: Ownership,
        #[serde(skip)]
        pub file: Vec<u8>,
        pub amendment: Vec<u8>,
    }
}
