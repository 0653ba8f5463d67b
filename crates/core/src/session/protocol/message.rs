//! How requests and replies travel between the page and its worker. Both come from one build, so the encoding needs no
//! names or versions: postcard is quicker than JSON, and takes less code to download.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{EditAsAssembly, Keep, Preface, Reopen, Travel};

pub trait Request: Serialize + DeserializeOwned {
    const NAME: &'static str;
    type Reply: Serialize + DeserializeOwned;

    fn attachment(&mut self) -> Option<&mut Vec<u8>> {
        None
    }

    fn reply_attachment(_reply: &mut Self::Reply) -> Option<&mut Vec<u8>> {
        None
    }
}

/// Why a request was refused, as a sentence for the user. The session is then as it was before.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub message: String,
    /// It would be done if the user said so: see [`Preface::IsConfirmed`].
    pub is_question: bool,
}

impl Failure {
    pub fn new(message: impl ToString) -> Self {
        message.to_string().into()
    }

    pub fn question(message: String) -> Self {
        Self { message, is_question: true }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { message, is_question: false }
    }
}

/// A request or a reply on its way between threads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message {
    /// The request's name; for a reply, whether it is a failure.
    pub name: String,
    pub body: Vec<u8>,
    /// A file that comes with it.
    pub bytes: Vec<u8>,
}

const FAILURE: &str = "Failure";
const QUESTION: &str = "Question";

impl Message {
    pub fn request<R: Request>(mut request: R) -> Self {
        let bytes = request.attachment().map(std::mem::take).unwrap_or_default();
        Self::new(R::NAME, postcard::to_allocvec(&request), bytes)
    }

    /// Reads the answer to a request of type `R`.
    pub fn into_reply<R: Request>(self) -> Result<R::Reply, Failure> {
        if let Some(failure) = self.as_failure() {
            return Err(failure);
        }
        let mut reply = postcard::from_bytes(&self.body).map_err(Failure::new)?;
        if let Some(bytes) = R::reply_attachment(&mut reply) {
            *bytes = self.bytes;
        }
        Ok(reply)
    }

    pub(in crate::session) fn into_request<R: Request>(self) -> Result<R, Failure> {
        let mut request: R = postcard::from_bytes(&self.body).map_err(Failure::new)?;
        if let Some(bytes) = request.attachment() {
            *bytes = self.bytes;
        }
        Ok(request)
    }

    pub(in crate::session) fn reply<R: Request>(mut reply: R::Reply) -> Self {
        let bytes = R::reply_attachment(&mut reply).map(std::mem::take).unwrap_or_default();
        Self::new("", postcard::to_allocvec(&reply), bytes)
    }

    pub fn failure(failure: &Failure) -> Self {
        let name = if failure.is_question { QUESTION } else { FAILURE };
        Self { name: name.into(), body: failure.message.clone().into(), bytes: Vec::new() }
    }

    pub fn as_failure(&self) -> Option<Failure> {
        let message = || String::from_utf8_lossy(&self.body).into();
        [FAILURE, QUESTION]
            .contains(&&*self.name)
            .then(|| Failure { message: message(), is_question: self.name == QUESTION })
    }

    /// Whether this request asks for something to show.
    pub fn asks_for_view(&self) -> bool {
        self.name.starts_with("Get")
    }

    /// Whether the undo history must look at what this request does.
    pub(in crate::session) fn may_change_work(&self) -> bool {
        !self.asks_for_view() && ![Travel::NAME, Preface::NAME, Keep::NAME].contains(&&*self.name)
    }

    /// Whether other work may be open after this request.
    pub fn may_leave_work(&self) -> bool {
        self.name.starts_with("Open") || [Reopen::NAME, Travel::NAME, EditAsAssembly::NAME].contains(&&*self.name)
    }

    fn new(name: &str, body: postcard::Result<Vec<u8>>, bytes: Vec<u8>) -> Self {
        match body {
            Ok(body) => Self { name: name.into(), body, bytes },
            Err(error) => Self::failure(&Failure::new(error)),
        }
    }
}
