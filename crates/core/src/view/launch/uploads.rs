//! Files that join a launch: those that it names, and a buffer's new contents or expected values.

use crate::api::arrays::Arrays;
use crate::api::includes::base_name;
use crate::api::launch_file;
use crate::machine::launch::{Buffer, ElementType};
use crate::npy;
use crate::object::Bytes;
use crate::text::as_sentence;
use crate::view::common::launch_form::{self, buffer};
use crate::view::*;

/// Before or after a buffer's name in that of a file, they mean its expected values.
const EXPECTED_WORDS: [&str; 5] = ["expected", "expect", "want", "ref", "reference"];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Contents,
    Expected,
}

impl Session {
    /// The path under which the launch names a file, in whichever folder.
    pub(in crate::view) fn path_in_launch(&self, name: &str) -> Option<String> {
        let launch = launch_file::parse(&self.launch_text()).ok()?;
        launch_file::files(&launch).find(|path| base_name(path) == name).map(String::from)
    }

    pub(in crate::view) fn attach_file(&mut self, name: &str, bytes: Bytes) -> Result<(), Failure> {
        launch_file::parse(&self.launch_text()).map_err(|problem| problem.message)?;
        let path = self.path_in_launch(name).ok_or_else(|| format!("The launch names no file `{name}`."))?;
        self.add_data_file(path, bytes);
        self.launch_changed();
        Ok(())
    }

    fn add_data_file(&mut self, path: String, bytes: Bytes) {
        self.document.has_raw_arrays &= !npy::is_array_file(&bytes);
        self.document.files.insert(path, bytes);
    }

    /// Gives an array that the launch does not name to the buffer that its file is named after, and says so.
    pub(in crate::view) fn take_array(&mut self, file_name: &str, bytes: Bytes) -> Result<String, Failure> {
        self.code()?;
        let form = launch_form::from_json(&self.launch_keys()?.into());
        let known = |name: &str| {
            let alike = form.buffers.iter().filter(|it| it.name.eq_ignore_ascii_case(name));
            alike.min_by_key(|it| it.name != name).map(|it| it.name.clone())
        };
        let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
        let (name, role) = if known(stem).is_some() { (stem, Role::Contents) } else { meaning_of(stem) };
        if name.is_empty() {
            return Err(format!(
                "{file_name} does not say which buffer it is for. Name it like out_expected.npy, or use Expect under Memory."
            )
            .into());
        }
        let buffer = known(name).unwrap_or_else(|| name.replace(|it: char| !it.is_alphanumeric(), "_"));
        self.upload(&buffer, role, file_name, bytes)?;
        Ok(match (known(name), role) {
            (None, _) => format!("{file_name} made the new buffer `{buffer}`: point an argument at it under Launch."),
            (_, Role::Contents) => format!("{file_name} is the contents of `{buffer}`."),
            (_, Role::Expected) => format!("{file_name} is what `{buffer}` should hold."),
        })
    }

    /// Whether Wavestep made this buffer up, so that its size means nothing.
    fn is_made_up(&self, row: &BufferForm) -> bool {
        let Ok(code) = &self.code else { return false };
        serde_json::from_value(buffer::to_json(row)).is_ok_and(|own| self.guess(code).buffers.contains(&own))
    }

    fn upload(&mut self, name: &str, role: Role, file_name: &str, bytes: Bytes) -> Result<(), Failure> {
        let mut form = launch_form::from_json(&self.launch_keys()?.into());
        let is_array = npy::is_array_file(&bytes);
        let index = form.buffers.iter().position(|row| row.name == name).unwrap_or_else(|| {
            let ty = if is_array { buffer::AUTO } else { "u8" }.into();
            form.buffers.push(BufferForm { name: name.into(), ty, ..BufferForm::default() });
            form.buffers.len() - 1
        });
        let mut row = form.buffers[index].clone();
        let replaced = if role == Role::Contents { row.value.clone() } else { row.expect.value.clone() };
        // Other buffers, kernels and handlers may have other files of this name.
        let uses = |path: &String| {
            form.buffers.iter().flat_map(|it| [&it.value, &it.expect.value]).filter(|it| *it == path).count()
        };
        let is_free = |path: &String| !self.document.files.contains_key(path) || *path == replaced && uses(path) == 1;
        let others = (2..).map(|number| format!("{number}-{file_name}"));
        let path = [file_name.into()].into_iter().chain(others).find(is_free).unwrap_or_default();

        let (has_data, is_made_up) = (["file", "values"].contains(&&*row.contents), self.is_made_up(&row));
        // u32 is what a buffer gets when nothing is known of it.
        if is_array && row.ty == "u32" && !has_data && (role == Role::Contents || is_made_up) {
            row.ty = buffer::AUTO.into();
        }
        if role == Role::Contents || is_made_up {
            (row.count, row.shape) = Default::default();
        }
        match role {
            Role::Contents => (row.contents, row.value, row.is_raw) = ("file".into(), path.clone(), false),
            Role::Expected => {
                row.expect = ExpectForm { kind: "file".into(), value: path.clone(), is_raw: false, ..row.expect }
            }
        }
        let element = self.check_upload(&row, role, &path, &bytes)?;
        element.into_iter().for_each(|element| row.ty = element.name().into());
        form.buffers[index] = row;
        self.add_data_file(path, bytes);
        self.edit_launch(|keys| launch_form::merge(&form, keys))?;
        if !self.document.uses_file(&replaced) {
            self.document.files.remove(&replaced);
        }
        Ok(())
    }

    /// Refuses a file that does not suit its buffer, and gives the buffer's type. What else is wrong with the launch stays to be mended.
    fn check_upload(
        &self,
        row: &BufferForm,
        role: Role,
        path: &str,
        bytes: &Bytes,
    ) -> Result<Option<ElementType>, String> {
        let Ok(mut own) = serde_json::from_value::<Buffer>(buffer::to_json(row)) else { return Ok(None) };
        let (size, ty) = (bytes.len(), own.element());
        if role == Role::Contents && !npy::is_array_file(bytes) && !size.is_multiple_of(ty.size()) {
            let advice = "Change the buffer's type under Launch first.";
            return Err(format!(
                "The file has {size} bytes, which is no whole number of {} elements. {advice}",
                ty.name()
            ));
        }
        let mut document = self.document.clone();
        document.files.insert(path.into(), bytes.clone());
        document.has_raw_arrays = false;
        own.expect.take_if(|_| role == Role::Contents);
        if own.file.as_ref().is_some_and(|file| !document.files.contains_key(file)) {
            return Ok(None);
        }
        Arrays::read(std::slice::from_mut(&mut own), &document).map_err(|error| as_sentence(&error))?;
        Ok(own.element)
    }
}

/// The buffer that a file's name, without its extension, stands for.
fn meaning_of(stem: &str) -> (&str, Role) {
    const SEPARATORS: [char; 4] = ['_', '-', '.', ' '];
    let is_word = |word: &str| EXPECTED_WORDS.iter().any(|it| it.eq_ignore_ascii_case(word));
    match (stem.rsplit_once(SEPARATORS), stem.split_once(SEPARATORS)) {
        (Some((name, word)), _) | (_, Some((word, name))) if is_word(word) => (name, Role::Expected),
        _ if is_word(stem) => ("", Role::Expected),
        _ => (stem, Role::Contents),
    }
}

impl Handle for AttachFile {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.attach_file(&self.name, self.bytes.into())
    }
}

impl Handle for UploadBuffer {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.upload(&self.buffer, Role::Contents, &self.file_name, self.bytes.into())
    }
}

impl Handle for UploadExpected {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.upload(&self.buffer, Role::Expected, &self.file_name, self.bytes.into())
    }
}
