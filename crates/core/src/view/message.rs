//! How requests and replies travel between the page and its worker. Both come from one build, so the encoding needs no
//! names or versions: postcard is quicker than JSON, and takes less code to download.

use serde::Serialize;
use serde::de::DeserializeOwned;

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
    pub kind: FailureKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    Refusal,
    /// It would be done if the user said so: see [`RequestFlag::IsConfirmed`](super::RequestFlag::IsConfirmed).
    Question,
    /// No answer came. The page gives this itself, when the worker has died or was stopped.
    WorkerStopped,
}

/// What a reply is named if it is a failure.
const FAILURE_NAMES: [(FailureKind, &str); 3] = [
    (FailureKind::Refusal, "Failure"),
    (FailureKind::Question, "Question"),
    (FailureKind::WorkerStopped, "WorkerStopped"),
];

const UNFINISHED: &str = "Unfinished";

impl Failure {
    pub fn new(message: impl ToString) -> Self {
        message.to_string().into()
    }

    pub fn question(message: String) -> Self {
        Self { message, kind: FailureKind::Question }
    }

    pub fn worker_stopped() -> Self {
        Self { message: "the worker stopped".into(), kind: FailureKind::WorkerStopped }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { message, kind: FailureKind::Refusal }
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

    pub(super) fn into_request<R: Request>(self) -> Result<R, Failure> {
        let mut request: R = postcard::from_bytes(&self.body).map_err(Failure::new)?;
        if let Some(bytes) = request.attachment() {
            *bytes = self.bytes;
        }
        Ok(request)
    }

    pub(super) fn reply<R: Request>(mut reply: R::Reply) -> Self {
        let bytes = R::reply_attachment(&mut reply).map(std::mem::take).unwrap_or_default();
        Self::new("", postcard::to_allocvec(&reply), bytes)
    }

    pub fn failure(failure: &Failure) -> Self {
        let name = FAILURE_NAMES.iter().find(|(kind, _)| *kind == failure.kind).map_or("", |(_, name)| name);
        Self { name: name.into(), body: failure.message.clone().into(), bytes: Vec::new() }
    }

    pub fn as_failure(&self) -> Option<Failure> {
        let &(kind, _) = FAILURE_NAMES.iter().find(|(_, name)| *name == self.name)?;
        Some(Failure { message: String::from_utf8_lossy(&self.body).into(), kind })
    }

    pub(super) fn unfinished() -> Self {
        Self { name: UNFINISHED.into(), ..Self::default() }
    }

    /// Whether this reply says that its request needs another slice, which it gets when the reply is sent back. Until it
    /// has finished, views show the session as it was before. Any other request gets this reply too, and is not carried out.
    pub fn is_unfinished(&self) -> bool {
        self.name == UNFINISHED
    }

    /// Whether this request asks for something to show.
    pub fn asks_for_view(&self) -> bool {
        self.name.starts_with("Get")
    }

    fn new(name: &str, body: postcard::Result<Vec<u8>>, bytes: Vec<u8>) -> Self {
        match body {
            Ok(body) => Self { name: name.into(), body, bytes },
            Err(error) => Self::failure(&Failure::new(error)),
        }
    }
}

/// Gives each item the traits that it needs to travel and to be compared.
macro_rules! messages {
    ($($item:item)*) => {
        $(#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)] $item)*
    };
}
pub(super) use messages;

/// Each line reads `Request => Reply`. Large bytes travel beside the body: `[sends field]` names the request's field
/// that holds them, and `[gets field]` the reply's.
macro_rules! requests {
    ($($request:ident => $reply:ty $(, [$(sends $sent:ident)? $(gets $got:ident)?])?;)*) => {
        $(impl $crate::view::Request for $request {
            const NAME: &'static str = stringify!($request);
            type Reply = $reply;
            $(
                $(fn attachment(&mut self) -> Option<&mut Vec<u8>> {
                    Some(&mut self.$sent)
                })?
                $(fn reply_attachment(reply: &mut $reply) -> Option<&mut Vec<u8>> {
                    Some(&mut reply.$got)
                })?
            )?
        })*

        pub(in crate::view) fn server_of(name: &str) -> Option<$crate::view::Server> {
            match name {
                $(stringify!($request) => Some(<$request as $crate::view::Handle>::SERVER),)*
                _ => None,
            }
        }
    };
}
pub(super) use requests;
