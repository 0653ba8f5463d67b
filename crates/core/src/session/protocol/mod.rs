//! What the page may ask of a [`Session`](super::Session), and what they get back.
//!
//! Each request is a struct whose [`Request::Reply`] is ready to display. Requests named `Get…` or `Find…` change
//! nothing. To add a panel, write its types and its `requests!` in a file here, list that file in [`dispatch`], and
//! write its `Handle` impls in a file of the same name under `panels/`.

mod buffers;
mod controls;
mod includes;
mod instruction;
mod keeping;
mod launch;
mod listing;
mod memory;
mod message;
mod origin;
mod problems;
mod registers;
mod rewrite;
mod share;
mod source;
mod traps;
mod waves;

pub use self::buffers::*;
pub use self::controls::*;
pub use self::includes::*;
pub use self::instruction::*;
pub use self::keeping::*;
pub use self::launch::*;
pub use self::listing::*;
pub use self::memory::*;
pub use self::message::*;
pub use self::origin::*;
pub use self::problems::*;
pub use self::registers::*;
pub use self::rewrite::*;
pub use self::share::*;
pub use self::source::*;
pub use self::traps::*;
pub use self::waves::*;

/// Gives each item the traits that it needs to travel and to be compared.
macro_rules! messages {
    ($($item:item)*) => {
        $(#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)] $item)*
    };
}
pub(crate) use messages;

/// Each line reads `Request => Reply`. Large bytes travel beside the body: `[sends field]` names the request's field
/// that holds them, and `[gets field]` the reply's.
macro_rules! requests {
    ($($request:ident => $reply:ty $(, [$(sends $sent:ident)? $(gets $got:ident)?])?;)*) => {
        $(impl super::Request for $request {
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

        pub(super) fn server_of(name: &str) -> Option<super::Server> {
            match name {
                $(stringify!($request) => Some(crate::session::serve::<$request>),)*
                _ => None,
            }
        }
    };
}
pub(crate) use requests;

type Server = fn(&mut super::Session, Message) -> Message;

pub(super) fn dispatch(session: &mut super::Session, message: Message) -> Message {
    let panels = [
        buffers::server_of,
        controls::server_of,
        includes::server_of,
        instruction::server_of,
        keeping::server_of,
        launch::server_of,
        listing::server_of,
        memory::server_of,
        origin::server_of,
        problems::server_of,
        registers::server_of,
        rewrite::server_of,
        share::server_of,
        source::server_of,
        traps::server_of,
        waves::server_of,
    ];
    match panels.into_iter().find_map(|find| find(&message.name)) {
        Some(serve) => serve(session, message),
        None => Message::failure(&Failure::new(format!("unknown request `{}`: reload the page", message.name))),
    }
}

messages! {
    /// One option of a menu: `id` goes back in a request, and `label` is shown.
    #[derive(Default)]
    pub struct Choice {
        pub id: String,
        pub label: String,
    }

    pub struct Fact {
        pub label: String,
        pub value: String,
        /// In the listing, if the value is an address there.
        pub row: Option<usize>,
    }

    /// A file for the user.
    #[derive(Default)]
    pub struct Download {
        pub name: String,
        #[serde(skip)]
        pub bytes: Vec<u8>,
    }

    /// A value in the machine, as views hand it out and as edits, watchpoints and "who wrote this?" take it.
    pub enum Place {
        /// `name` is as in assembly: `v2`, `s[4:5]`, `exec`. A scalar register has no lane.
        Register { wave: u64, name: String, lane: Option<u32> },
        /// `region` is a [`RegionView::id`]. LDS and scratch are those of the followed wave.
        Memory { region: String, offset: u64, bytes: u32 },
    }
}
