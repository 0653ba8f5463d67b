//! What the page and the command line may ask of a [`Session`](super::Session), and what they get back.
//!
//! Each request is a struct whose [`Request::Reply`] is ready to display. Requests named `Get…` or `Find…` change
//! nothing. To add a panel, write its types in a file here, its `Handle` impls in a file of the same name under
//! `panels/`, and list its requests below.

mod buffers;
mod controls;
mod instruction;
mod launch;
mod listing;
mod memory;
mod problems;
mod registers;
mod rewrite;
mod share;
mod source;
mod traps;
mod waves;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::buffers::*;
pub use self::controls::*;
pub use self::instruction::*;
pub use self::launch::*;
pub use self::listing::*;
pub use self::memory::*;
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

/// Each line reads `Request => Reply`. Large bytes travel beside the JSON: `[sends field]` names the request's field
/// that holds them, and `[gets field]` the reply's.
macro_rules! requests {
    ($($request:ident => $reply:ty $(, [$(sends $sent:ident)? $(gets $got:ident)?])?;)*) => {
        $(impl Request for $request {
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

        #[inline]
        pub(super) fn dispatch(session: &mut super::Session, message: Message) -> Message {
            match message.name.as_str() {
                $(stringify!($request) => super::serve::<$request>(session, message),)*
                name => Message::failure(&Failure::new(format!("unknown request `{name}`: reload the page"))),
            }
        }
    };
}

requests! {
    SetText => ();
    OpenFile => Opened, [sends bytes];
    OpenExample => ();
    SetTarget => ();
    SetWave => ();
    SetReading => ();
    PickEntry => ();
    EditAsAssembly => ();
    GetSource => SourceView;
    GetText => Option<String>;
    GetEntries => EntriesView;
    GetMnemonics => Vec<String>;
    Export => Download, [gets bytes];

    GetListing => ListingView;
    FindInListing => Option<Found>;
    FindLine => Option<usize>;
    GetHover => Option<Hover>;

    GetStatus => Status;
    Go => Progress;
    Advance => Progress;
    Pause => ();
    ToggleBreakpoint => ();
    ToggleWatchpoint => ();
    GetStops => StopsView;
    ClearStops => ();
    GetTimeline => Vec<Mark>;
    GetEvents => EventsView;
    GetOrigin => Option<Origin>;

    Check => CheckProgress;
    CheckToEnd => ();
    GetProblems => ProblemsView;

    GetWaves => WavesView;
    FollowWave => ();

    GetRegisters => RegistersView;
    SetValue => ();

    GetTraps => TrapsView;
    InjectTrap => ();
    ResumeWave => ();
    SetDebuggerBit => ();
    GetHandler => HandlerView;
    SetHandler => ();

    GetBufferAccess => BufferAccessView;
    GetDescriptor => DescriptorView;
    ChangeDescriptor => String;

    GetInstruction => InstructionView;
    GetSpellings => Vec<Spelling>;
    GetReference => ReferenceView;

    GetRegions => Vec<RegionView>;
    GetMemory => MemoryView;
    GetHeatMap => HeatMap;
    DownloadRegion => Download, [gets bytes];
    UploadBuffer => (), [sends bytes];

    GetLaunch => LaunchView;
    SetLaunchForm => ();
    SetLaunchJson => ();

    GetRewrite => RewriteView;
    SetPasses => ();
    SetOther => (), [sends bytes];
    Verify => ();
    AdvanceRewrite => bool;
    StopRewrite => ();
    DownloadRewritten => Download, [gets bytes];
    GetComparison => ComparisonView;
    FindChange => Option<Found>;
    StepPair => ();
    GetPair => Option<PairView>;

    GetLink => Link;
    OpenLink => Opened;
    Save => Download, [gets bytes];
    GetView => ViewState;
    SetView => ();
}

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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub message: String,
}

impl Failure {
    pub fn new(message: impl ToString) -> Self {
        Self { message: message.to_string() }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { message }
    }
}

/// A request or a reply on its way between threads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    /// The request's name; for a reply, whether it is a failure.
    pub name: String,
    pub json: String,
    pub bytes: Vec<u8>,
}

const FAILURE: &str = "Failure";

impl Message {
    pub fn request<R: Request>(mut request: R) -> Self {
        let bytes = request.attachment().map(std::mem::take).unwrap_or_default();
        Self::new(R::NAME, serde_json::to_string(&request), bytes)
    }

    /// Reads the answer to a request of type `R`.
    pub fn into_reply<R: Request>(self) -> Result<R::Reply, Failure> {
        if self.name == FAILURE {
            return Err(Failure::from(self.json));
        }
        let mut reply = serde_json::from_str(&self.json).map_err(Failure::new)?;
        if let Some(bytes) = R::reply_attachment(&mut reply) {
            *bytes = self.bytes;
        }
        Ok(reply)
    }

    pub(super) fn into_request<R: Request>(self) -> Result<R, Failure> {
        let mut request: R = serde_json::from_str(&self.json).map_err(Failure::new)?;
        if let Some(bytes) = request.attachment() {
            *bytes = self.bytes;
        }
        Ok(request)
    }

    pub(super) fn reply<R: Request>(mut reply: R::Reply) -> Self {
        let bytes = R::reply_attachment(&mut reply).map(std::mem::take).unwrap_or_default();
        Self::new("", serde_json::to_string(&reply), bytes)
    }

    pub fn failure(failure: &Failure) -> Self {
        Self { name: FAILURE.into(), json: failure.message.clone(), bytes: Vec::new() }
    }

    fn new(name: &str, json: serde_json::Result<String>, bytes: Vec<u8>) -> Self {
        match json {
            Ok(json) => Self { name: name.into(), json, bytes },
            Err(error) => Self::failure(&Failure::new(error)),
        }
    }
}

messages! {
    /// One option of a menu: `id` goes back in a request, and `label` is shown.
    #[derive(Default)]
    pub struct Choice {
        pub id: String,
        pub label: String,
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
