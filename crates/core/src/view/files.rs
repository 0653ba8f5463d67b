//! Files that were dropped or chosen together: a program, its source, a launch file, the files that they name,
//! arrays, and Triton's metadata.
//!
//! They come in one request, so that they make one step of the history, and so that whatever the user does next finds
//! them open.

use super::message::{messages, requests};
use crate::api::includes::{base_name, describe, dropped_file_key};
use crate::api::source_text::has_source_extension;
use crate::api::triton;
use crate::input::decode_text;
use crate::machine::launch::TritonMetadata;
use crate::npy::is_array_file;
use crate::object::Bytes;
use crate::order::sort_by_number;
use crate::view::*;

/// Larger files are not searched for the names of others.
const LARGEST_SOURCE: usize = 32 << 20;

requests! {
    OpenFiles => OpenedFiles, [sends bytes];
}

messages! {
    /// Without a program among them, they join the open work.
    pub struct OpenFiles {
        /// Each one's name and size.
        pub files: Vec<(String, usize)>,
        /// Their contents, one after another.
        #[serde(skip)]
        pub bytes: Vec<u8>,
    }

    pub struct OpenedFiles {
        pub is_other_work: bool,
        /// Why one of the files was left out.
        pub refusal: Option<String>,
        /// What became of arrays and metadata that no launch names.
        pub notes: Vec<String>,
    }
}

struct File {
    name: String,
    bytes: Bytes,
}

impl OpenFiles {
    fn split(self) -> Result<Vec<File>, Failure> {
        let mut rest = Bytes::from(self.bytes);
        let take = |(name, size)| match size <= rest.len() {
            true => Ok(File { name, bytes: rest.split_to(size) }),
            false => Err(format!("The browser could not read {name}.").into()),
        };
        self.files.into_iter().map(take).collect()
    }
}

impl File {
    /// Those that its `.include` and `.incbin` lines name, without folders.
    fn included_names(&self) -> Vec<String> {
        let text = if self.bytes.len() <= LARGEST_SOURCE { decode_text(&self.bytes) } else { String::new() };
        let lines = text.lines().filter(|line| line.contains(".include") || line.contains(".incbin"));
        let named = lines.filter_map(|line| line.split('"').nth(1)).map(base_name);
        named.filter(|&name| name != self.name).map(String::from).collect()
    }
}

/// Metadata that has keys of a launch as well is left to be taken as one.
fn take_metadata(files: &mut Vec<File>) -> Vec<TritonMetadata> {
    const LARGEST: usize = 1 << 20;
    let mut all = Vec::new();
    files.retain(|file| {
        let parts = (file.bytes.len() <= LARGEST).then(|| triton::split(&decode_text(&file.bytes))).flatten();
        let metadata = parts.and_then(Result::ok).filter(|(_, others)| others.is_empty());
        metadata.map(|(metadata, _)| all.push(metadata)).is_none()
    });
    all
}

fn take_launch(files: &mut Vec<File>) -> Option<String> {
    let is_json = |file: &File| file.name.to_ascii_lowercase().ends_with(".json") && !is_array_file(&file.bytes);
    let index = files.iter().position(is_json)?;
    // rocprofv3's listing is JSON too.
    let json = Some(decode_text(&files[index].bytes)).filter(|json| !json.contains("\"code\":"))?;
    files.remove(index);
    Some(json)
}

/// Whether a launch has a path to this file. It need not be valid yet.
fn names(launch: &str, file: &str) -> bool {
    ['"', '/', '\\'].iter().any(|before| launch.contains(&format!("{before}{file}\"")))
}

impl Session {
    /// The names, without folders, of the files that the source includes or would under some condition.
    fn included_names(&self) -> Vec<String> {
        let named = self.opened.input.iter().flat_map(|input| input.named_files());
        let asked = self.code.iter().flat_map(|code| code.loaded.included.clone());
        named.chain(asked).map(|name| base_name(&name).into()).collect()
    }

    /// Supplies the included file of this name, in whichever folder, in place of any earlier one.
    fn include(&mut self, file: File) {
        let files = &mut self.document.files;
        files.retain(|key, _| describe(key).is_none_or(|(_, name)| base_name(name) != file.name));
        files.insert(dropped_file_key(&file.name), file.bytes);
        self.source_changed();
    }
}

/// All that came with a program, or without one.
struct Companions {
    launch: Option<String>,
    metadata: Vec<TritonMetadata>,
    /// Those that the launch names.
    attachments: Vec<File>,
    arrays: Vec<File>,
    includes: Vec<File>,
    sources: Vec<File>,
}

impl Begin for OpenFiles {
    fn begin(self, session: &Session) -> Result<Later<OpenedFiles>, Failure> {
        let mut files = self.split()?;
        let has_several = files.len() > 1;
        let (metadata, launch) = (take_metadata(&mut files), take_launch(&mut files));
        let are_all_awaited = files.iter().all(|file| session.path_in_launch(&file.name).is_some());
        let is_named = |file: &File| launch.as_ref().map_or(are_all_awaited, |json| names(json, &file.name));
        let (attachments, others): (Vec<_>, Vec<_>) = files.into_iter().partition(is_named);
        let mut included = session.included_names();
        included.extend(others.iter().filter(|_| others.len() > 1).flat_map(File::included_names));
        let (includes, others): (Vec<_>, Vec<_>) = others.into_iter().partition(|it| included.contains(&it.name));
        let (arrays, others): (Vec<_>, Vec<_>) = others.into_iter().partition(|it| is_array_file(&it.bytes));
        let is_alone = others.len() == 1;
        let is_source =
            |it: &File| !is_alone && has_source_extension(&it.name) || session.takes_as_source(&it.name, &it.bytes);
        let (sources, mut programs): (Vec<_>, Vec<_>) = others.into_iter().partition(is_source);
        if programs.len() > 1 {
            return Err(Failure::new(
                "Open one program at a time, with its launch file and the files that the two name.",
            ));
        }
        let companions = Companions { launch, metadata, attachments, arrays, includes, sources };
        let Some(File { name, bytes }) = programs.pop() else {
            return Ok(Later::only(|session| {
                if companions.launch.is_some() || !companions.metadata.is_empty() {
                    session.ask(SetView { key: "tab".into(), value: Some("launch".into()) })?;
                }
                Ok(companions.join(session, false))
            }));
        };
        Ok(OpenFile { name, bytes: bytes.into() }.begin(session)?.and_then(move |session, ()| {
            // Unlike one file, the set may exist nowhere else.
            if has_several {
                session.records.make_own();
            }
            Ok(companions.join(session, true))
        }))
    }
}

impl Companions {
    /// The work may have changed by now, so nothing more may refuse the request as a whole.
    fn join(self, session: &mut Session, is_other_work: bool) -> OpenedFiles {
        let Self { launch, metadata, attachments, mut arrays, includes, sources } = self;
        let mut refusal = launch.and_then(|json| session.ask(ReplaceLaunch { json: Some(json) }).err());
        let named: Vec<_> = arrays.extract_if(.., |it| session.path_in_launch(&it.name).is_some()).collect();
        let mut outcomes: Vec<_> = metadata.into_iter().map(|it| session.take_triton_metadata(it)).collect();
        for File { name, bytes } in attachments.into_iter().chain(named) {
            refusal = refusal.or(session.attach_file(&name, bytes).err());
        }
        // A buffer's own name is shorter than that of its expected values, which are checked against its contents.
        sort_by_number(&mut arrays, |file| file.name.len() as u64);
        outcomes.extend(arrays.into_iter().map(|File { name, bytes }| session.take_array(&name, bytes)));
        refusal = refusal.or(outcomes.iter().find_map(|outcome| outcome.clone().err()));
        includes.into_iter().for_each(|file| session.include(file));
        let view = session.document.view.clone();
        for File { name, bytes } in sources {
            refusal = refusal.or(session.join_source(&name, bytes).err());
        }
        // New work opens at its kernel's own file, whichever came last.
        if is_other_work {
            session.document.view = view;
        }
        let notes = outcomes.into_iter().flatten().collect();
        OpenedFiles { is_other_work, refusal: refusal.map(|failure| failure.message), notes }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROGRAM: (&str, &str) =
        ("k.s", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n.include \"lib/a.inc\"\ns_endpgm");
    const LAUNCH: (&str, &str) = ("k.JSON", r#"{"buffers": [{"name": "x", "type": "u8", "file": "data/x.bin"}]}"#);

    fn request(files: &[(&str, &str)]) -> OpenFiles {
        let bytes = files.iter().flat_map(|file| file.1.bytes()).collect();
        OpenFiles { files: files.iter().map(|(name, text)| ((*name).into(), text.len())).collect(), bytes }
    }

    #[test]
    fn files_that_come_together_are_one_step_and_the_users_own_work() {
        let mut session = Session::with("s_nop 7", "gfx900", "{}");
        let opened = session.send(request(&[("x.bin", "abc"), ("a.inc", "s_nop 1"), LAUNCH, PROGRAM]));
        assert_eq!(opened, OpenedFiles { is_other_work: true, refusal: None, notes: Vec::new() });
        assert_eq!(session.go(RunCommand::Run).step, 2);
        assert_eq!(session.send(DownloadRegion { region: "x".into() }).bytes, b"abc");
        assert_eq!(session.send(Keep { fresh_id: "1".into() }).ownership, Ownership::Own);
        session.send(Travel::Undo);
        assert_eq!(session.send(GetText).bytes, b"s_nop 7");
    }

    #[test]
    fn an_included_file_or_a_launch_joins_the_open_work() {
        let mut session = Session::default();
        assert!(session.send(request(&[PROGRAM])).is_other_work && !session.send(GetStatus).can_run);
        assert!(!session.send(request(&[("a.inc", "")])).is_other_work && session.send(GetStatus).can_run);
        assert!(!session.send(request(&[LAUNCH, ("x.bin", "a")])).is_other_work);
        assert!(!session.send(request(&[("x.bin", "b")])).is_other_work);
        assert_eq!(session.send(DownloadRegion { region: "x".into() }).bytes, b"b");
        assert_eq!((&*session.send(GetView)["tab"], &*session.send(GetRegions)[0].id), ("launch", "x"));
    }

    fn drop_array(session: &mut Session, name: &str, descr: &str, shape: &str, size: usize) -> OpenedFiles {
        let bytes = crate::npy::tests::file(descr, false, shape, &vec![0; size]);
        session.send(OpenFiles { files: vec![(name.into(), bytes.len())], bytes })
    }

    #[test]
    fn an_array_goes_to_the_buffer_that_it_is_named_after() {
        let mut session = Session::with("s_endpgm", "gfx900", "");
        session.send(ReplaceLaunch { json: None });
        assert_eq!(
            drop_array(&mut session, "ARG0.npy", "'<f2'", "(2, 3)", 12).notes,
            ["ARG0.npy is the contents of `arg0`."]
        );
        assert_eq!(drop_array(&mut session, "ref_arg1.dat", "'<f4'", "(5,)", 20).refusal, None);
        assert!(drop_array(&mut session, "my x.npy", "'<V2'", "()", 2).notes[0].contains("new buffer `my_x`"));
        let regions = session.send(GetRegions);
        let layouts = [0, 1, 4].map(|index| format!("{} {}", regions[index].format.label(), regions[index].shape));
        assert_eq!(layouts, ["f16 [2, 3]", "f32 [5]", "bf16 []"]);

        let launch = session.send(GetLaunch).json;
        for (name, cause) in
            [("want.npy", "which buffer"), ("arg0_expected.npy", "it has 5 elements, and the buffer has 6")]
        {
            assert!(drop_array(&mut session, name, "'<f4'", "(5,)", 20).refusal.unwrap().contains(cause));
        }
        assert_eq!(session.send(GetLaunch).json, launch);
    }

    #[test]
    fn a_launch_does_not_name_a_file_by_the_end_of_another_name() {
        let launch = r#"{"buffers": [{"name": "a", "count": 2}, {"name": "b", "type": "u8", "file": "data.npy"}]}"#;
        let mut files = request(&[("k.json", launch), ("data.npy", "abc")]);
        let array = crate::npy::tests::file("'<u4'", false, "(2,)", &[7; 8]);
        files.files.push(("a.npy".into(), array.len()));
        files.bytes.extend(array);
        let mut session = Session::with("s_endpgm", "gfx900", "{}");
        assert_eq!(session.send(files).refusal, None);
        assert_eq!(session.send(DownloadRegion { region: "a".into() }).bytes, [7; 8]);
    }

    #[test]
    fn tritons_metadata_sets_the_workgroup_and_the_lds_of_the_open_launch() {
        let mut session =
            Session::with("s_endpgm", "gfx942", r#"{"workgroups": [3], "workgroup": [64], "args": [{"u32": 7}]}"#);
        let metadata = |arch| format!(r#"{{"arch": "{arch}", "num_warps": 2, "shared": 4096, "hash": "00"}}"#);
        assert!(session.send(request(&[("k.json", &metadata("gfx950"))])).refusal.unwrap().contains("is for gfx950"));
        assert_eq!(session.send(request(&[("k.txt", &metadata("gfx942"))])).refusal, None);
        let launch: serde_json::Value = serde_json::from_str(&session.send(GetLaunch).json).unwrap();
        assert_eq!(
            launch,
            serde_json::json!({"workgroups": [3], "workgroup": [128], "lds_bytes": 4096, "args": [{"u32": 7}]})
        );
    }

    #[test]
    fn two_programs_are_refused() {
        let mut session = Session::with("s_nop 7", "gfx900", "{}");
        assert!(session.try_send(request(&[PROGRAM, ("other.s", "s_endpgm")])).is_err());
        assert_eq!(session.send(GetText).bytes, b"s_nop 7");
    }
}
