//! The Launch panel: a launch file as a form and as JSON. Fields hold text as the user types it.

use crate::view::Shape;
use crate::view::message::{messages, requests};

requests! {
    GetLaunch => LaunchView;
    SetLaunchForm => ();
    EditDispatches => ();
    SetLaunchJson => ();
    ReplaceLaunch => ();
    AttachFile => (), [sends bytes];
    UploadBuffer => (), [sends bytes];
    UploadExpected => (), [sends bytes];
}

messages! {
    pub struct GetLaunch;

    #[derive(Default)]
    pub struct LaunchView {
        /// `None` while the JSON is too broken to show as a form.
        pub form: Option<LaunchForm>,
        pub json: String,
        /// There is no launch but the suggested one.
        pub is_default: bool,
        /// Its grid, buffers and arguments are those that Wavestep made up.
        pub is_guess: bool,
        /// What is wrong with it. A wrong launch is kept, so that it can be mended.
        pub error: Option<String>,
        /// The options of [`BufferForm::ty`], [`BufferForm::contents`], [`ExpectForm::kind`],
        /// [`ArgumentForm::kind`] and [`LaunchForm::stepping`]. There are no steppings on most targets.
        pub buffer_types: Vec<String>,
        pub buffer_contents: Vec<String>,
        pub expectations: Vec<String>,
        pub argument_kinds: Vec<String>,
        pub steppings: Vec<String>,
        /// Whether the target has clusters.
        pub has_clusters: bool,
        /// Each buffer's shape, with all that its files bring. Empty unless the launch can start.
        pub shapes: Vec<Shape>,
        /// The options of [`DispatchForm::entry`], each with its label.
        pub kernels: Vec<(String, String)>,
    }

    /// An empty field takes its default.
    #[derive(Default)]
    pub struct LaunchForm {
        /// At least one, unless the form is not filled in yet.
        pub dispatches: Vec<DispatchForm>,
        /// Whether the launch has them under `dispatches`. Otherwise its own keys describe the only one.
        pub is_list: bool,
        /// The one that the page shows.
        pub selected: usize,
        pub buffers: Vec<BufferForm>,
        pub stepping: String,
        pub max_instructions: String,
    }

    #[derive(Default)]
    pub struct DispatchForm {
        pub entry: String,
        /// Whether `grid` is in workgroups, and not in work-items.
        pub counts_workgroups: bool,
        pub grid: [String; 3],
        pub workgroup: [String; 3],
        #[serde(default)]
        pub cluster: [String; 3],
        pub lds_bytes: String,
        pub arguments: Vec<ArgumentForm>,
        pub registers: Vec<RegisterForm>,
        /// The JSON of Triton's metadata, which the form only keeps.
        pub triton: String,
    }

    pub struct EditDispatches {
        pub index: usize,
        pub edit: DispatchEdit,
    }

    pub enum DispatchEdit {
        /// Adds a copy after it.
        Repeat,
        Remove,
        MoveEarlier,
        SetKernel(String),
    }

    #[derive(Default)]
    pub struct BufferForm {
        pub name: String,
        /// `auto` leaves it to the files.
        pub ty: String,
        pub count: String,
        /// `96, 64`.
        pub shape: String,
        /// zero, iota, random, fill, values or file.
        pub contents: String,
        /// The value for fill, the values with commas between them, or the file's name.
        pub value: String,
        pub is_raw: bool,
        pub address: String,
        pub expect: ExpectForm,
    }

    #[derive(Default)]
    pub struct ExpectForm {
        /// nothing, values or file.
        pub kind: String,
        /// The values with commas between them, or the file's name.
        pub value: String,
        pub is_raw: bool,
        pub rtol: String,
        pub atol: String,
    }

    #[derive(Default)]
    pub struct ArgumentForm {
        /// Its name and type from the metadata, or its offset. Only for showing.
        pub label: String,
        /// buffer, bytes, or a buffer type.
        pub kind: String,
        /// For a buffer, `x` or `x + 16`.
        pub value: String,
    }

    #[derive(Default)]
    pub struct RegisterForm {
        pub name: String,
        /// A number, `x + 16`, or a number for each lane with commas between them.
        pub value: String,
    }

    pub struct SetLaunchForm {
        pub form: LaunchForm,
    }

    pub struct SetLaunchJson {
        pub json: String,
    }

    /// By a launch file or, for `None`, by the suggested launch. The user's trap handler stays unless that names one.
    pub struct ReplaceLaunch {
        pub json: Option<String>,
    }

    /// Supplies a file that the launch names, in whichever folder.
    pub struct AttachFile {
        pub name: String,
        #[serde(skip)]
        pub bytes: Vec<u8>,
    }

    /// Makes the file the first contents of the launch's buffer of this name, which is added if there is none.
    pub struct UploadBuffer {
        pub buffer: String,
        pub file_name: String,
        #[serde(skip)]
        pub bytes: Vec<u8>,
    }

    /// Likewise, its expected values.
    pub struct UploadExpected {
        pub buffer: String,
        pub file_name: String,
        #[serde(skip)]
        pub bytes: Vec<u8>,
    }
}

impl LaunchForm {
    /// The selected dispatch.
    pub fn dispatch(&self) -> Option<&DispatchForm> {
        self.dispatches.get(self.selected).or(self.dispatches.last())
    }

    pub fn dispatch_mut(&mut self) -> Option<&mut DispatchForm> {
        self.dispatches.iter_mut().take(self.selected.saturating_add(1)).next_back()
    }
}
