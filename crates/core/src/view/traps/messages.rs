//! The Traps panel.

use crate::view::message::{messages, requests};
use crate::view::{DiagnosticView, Fact, FieldView, MenuOption};

requests! {
    GetTraps => TrapsView;
    InjectTrap => ();
    ResumeWave => ();
    SetDebuggerBit => ();
    GetHandler => HandlerView;
    SetHandler => ();
    AddHandler => (), [sends bytes];
}

messages! {
    /// Decodes `pasted` if there is any, else a crash dump in the source until its code is stepped, else the
    /// followed wave.
    pub struct GetTraps {
        pub pasted: Option<String>,
        /// An id of [`TrapsView::layouts`]. `None` takes the suggested one.
        pub layout: Option<String>,
    }

    #[derive(Default)]
    pub struct TrapsView {
        /// Whose registers these are: "wave 0", "crash dump, as gfx942".
        pub title: String,
        /// The latest trap in a sentence, and more about its cause.
        pub story: Option<String>,
        pub explanation: Option<String>,
        /// The instruction that the explanation is about.
        pub place: Option<crate::view::RowLink>,
        /// What to do, while there is no story.
        pub hint: Option<String>,
        pub facts: Vec<Fact>,
        pub damage: Option<Damage>,
        /// The records of a stop that handlers of this target write, if there is more than one.
        pub layouts: Vec<MenuOption>,
        pub layout: String,
        pub groups: Vec<RegisterGroup>,
        /// `None` unless the registers are a wave's.
        pub controls: Option<TrapControls>,
    }

    /// What a handler did to the kernel's registers.
    pub struct Damage {
        pub summary: String,
        pub has_returned: bool,
        pub changes: Vec<String>,
    }

    pub struct RegisterGroup {
        pub title: String,
        pub registers: Vec<DecodedRegister>,
    }

    pub struct DecodedRegister {
        pub name: String,
        pub word: u32,
        pub fields: Vec<FieldView>,
    }

    pub struct TrapControls {
        /// Seek here to be just before the trap of the story.
        pub trap_step: Option<u64>,
        pub causes: Vec<MenuOption>,
        pub can_inject: bool,
        pub can_resume: bool,
        pub debugger_bit: bool,
    }

    /// Traps the followed wave before its next instruction. `cause` is an id of [`TrapControls::causes`].
    pub struct InjectTrap {
        pub cause: String,
    }

    /// Lets the followed wave go on from a halt or a fault.
    pub struct ResumeWave;

    /// From this step on.
    pub struct SetDebuggerBit {
        pub on: bool,
    }

    pub struct GetHandler;

    #[derive(Default)]
    pub struct HandlerView {
        /// An id of `kinds`.
        pub kind: String,
        pub kinds: Vec<MenuOption>,
        /// The source of the built-in handler or of the user's. `None` for a binary, or with no handler.
        pub text: Option<String>,
        /// The text is the built-in one, so a paste should take its place.
        pub is_untouched: bool,
        /// The arrays or functions in it, if there are several, and the chosen one.
        pub entries: Vec<String>,
        pub entry: Option<String>,
        pub error: Option<String>,
        pub diagnostics: Vec<DiagnosticView>,
        /// Where the followed wave is in the text.
        pub pc_line: Option<u32>,
        pub doorbell: String,
    }

    /// Changes the launch's `trap`, so the run starts again.
    pub struct SetHandler {
        pub change: HandlerChange,
    }

    /// Makes a file a new handler of the user's own, and the launch's.
    pub struct AddHandler {
        pub name: String,
        #[serde(skip)]
        pub bytes: Vec<u8>,
    }

    pub enum HandlerChange {
        Kind(String),
        /// In any input form. That of the built-in handler becomes a new one of the user's own.
        Text(String),
        Entry(String),
        Doorbell(String),
    }
}
