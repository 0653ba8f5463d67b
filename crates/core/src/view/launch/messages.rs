//! The Launch panel: a launch file as a form and as JSON. Fields hold text as the user types it.

use crate::view::message::{messages, requests};

requests! {
    GetLaunch => LaunchView;
    SetLaunchForm => ();
    EditDispatches => ();
    SetLaunchJson => ();
    ReplaceLaunch => ();
    AttachFile => (), [sends bytes];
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
        /// The options of [`BufferForm::ty`], [`BufferForm::contents`], [`ArgumentForm::kind`] and
        /// [`LaunchForm::stepping`]. There are no steppings on most targets.
        pub buffer_types: Vec<String>,
        pub buffer_contents: Vec<String>,
        pub argument_kinds: Vec<String>,
        pub steppings: Vec<String>,
        /// Whether the target has clusters.
        pub has_clusters: bool,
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
        pub grid: [String; 3],
        pub workgroup: [String; 3],
        #[serde(default)]
        pub cluster: [String; 3],
        pub lds_bytes: String,
        pub arguments: Vec<ArgumentForm>,
        pub registers: Vec<RegisterForm>,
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
        pub ty: String,
        pub count: String,
        /// zero, iota, random, fill, values or file.
        pub contents: String,
        /// The value for fill, the values with commas between them, or the file's name.
        pub value: String,
        pub address: String,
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
