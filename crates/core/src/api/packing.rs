//! What goes into a link. Whoever has the link has all of it, so it holds no more than the work needs.

use super::code::Code;
use super::{includes, launch_file, rewriting, source_text, start};
use crate::document::{Document, Source};
use crate::input::MAX_BYTES;
use crate::machine::launch::Handler;
use crate::sliced::pause;
use crate::text::{clipped, counted, grouped, printable};

const MAX_NAME: usize = 80;
/// Of embedded source files, so many are named.
const MAX_EMBEDDED: usize = 12;

/// Without what is nobody else's business: folders' names, files that nothing names any more, and all of a host
/// program, library or bundle but the chosen code object. Addresses stay as they are, and so do breakpoints and the
/// run. `code` is what the document's source loaded as, if it did.
pub async fn narrow(mut document: Document, code: Option<&Code>) -> Document {
    // These are about other versions and other kernels, and may quote code that the user has deleted.
    (document.lost, document.kernels, document.handlers, document.suspended) = Default::default();
    // So may the source as it was opened, which goes along only if Compare shows it.
    if document.is_in_mode("compare") {
        document.settle_second_program();
    }
    document.opened = None;
    let launch = document.launch.as_deref().map_or(Ok(Default::default()), launch_file::parse);
    if let Ok(launch) = &launch {
        document
            .files
            .retain(|name, _| includes::is_for_source(name) || launch_file::files(launch).any(|file| file == name));
    }
    let used = code.map(|code| used_sources(&document, code)).unwrap_or_default();
    // An error may have kept the assembler from the line that asks for an included file.
    let is_included =
        |key: &str| code.is_none_or(|code| code.has_errors() || includes::is_used(key, &code.input, &code.loaded));
    document.files.retain(|key, _| match source_text::path_in_key(key) {
        Some(_) => used.contains(key),
        None => !includes::is_for_source(key) || is_included(key),
    });
    if let (Ok(launch), Some(code)) = (&launch, code)
        && let Handler::Code(file) = &launch.trap.handler
        && let Some(object) = start::load_handler(&document, file, code.program()).ok().and_then(|it| it.embedded())
    {
        document.files.insert(file.file.clone(), object);
    }
    if let Some(other) = &mut document.other {
        let loaded = match code {
            Some(code) => rewriting::second::load_other(other, code, &Default::default()).await.ok(),
            None => None,
        };
        narrow_source(other, loaded.as_ref());
    }
    narrow_source(&mut document.source, code);
    document
}

/// The keys of the source files that some of the code was compiled from.
fn used_sources(document: &Document, code: &Code) -> Vec<String> {
    let sources = code.sources(&document.files);
    let supplied =
        sources.named().iter().filter_map(|file| Some((file, source_text::supplied(&document.files, file)?.0)));
    supplied.filter(|(file, _)| file.text.is_none() && sources.has_code(file)).map(|(_, key)| key.clone()).collect()
}

/// The name and the size of each file whose text is in a program's debug information.
async fn embedded_sources(source: &Source, files: &includes::Files) -> Vec<(String, usize)> {
    pause().await;
    let Ok(mut input) = Code::open(source, MAX_BYTES) else { return Vec::new() };
    includes::supply(&mut input, files);
    let named =
        Code::guess(input, source).await.map(|code| code.program().debug.files(0..u64::MAX)).unwrap_or_default();
    named.iter().filter_map(|file| Some((file.name().into(), file.text.as_ref()?.len()))).collect()
}

fn narrow_source(source: &mut Source, code: Option<&Code>) {
    source.name = includes::base_name(&source.name).into();
    if let Some((code, object)) = code.and_then(|code| Some((code, code.embedded()?))) {
        // A guess among all that was inside could not be made again.
        (source.target, source.entry) = (code.choice.target, code.choice.entry.clone());
        (source.bytes, source.reading) = (object, None);
    }
}

/// One short line for each thing that the document holds, such as `launch: 112 bytes`.
pub async fn contents(document: &Document) -> Vec<String> {
    let sized = |what: &str, name: &str, size: usize| {
        let title = format!("{what} {}", printable(&clipped(name, MAX_NAME)));
        format!("{}: {}", title.trim_end(), counted(size as u64, "byte"))
    };
    let source = |what: &str, source: &Source| sized(what, &source.name, source.bytes.len());
    let is_object = crate::object::is_code_object(&document.source.bytes);
    let mut lines = vec![source(if is_object { "code object of" } else { "source" }, &document.source)];
    lines.extend(document.launch.iter().map(|text| sized("launch", "", text.len())));
    lines.extend(document.files.iter().map(|(key, bytes)| {
        let compiled = source_text::path_in_key(key).map(|path| ("source file", includes::base_name(path)));
        let (what, name) = compiled.or(includes::describe(key)).unwrap_or(("file", key));
        sized(what, name, bytes.len())
    }));
    lines.extend(document.other.iter().map(|other| source("second program", other)));
    let tolerance = Some(&document.compare.tolerance).filter(|text| !text.is_empty());
    lines.extend(tolerance.map(|text| format!("tolerance: {}", printable(&clipped(text, MAX_NAME)))));
    let mut embedded = Vec::new();
    for program in [&document.source].into_iter().chain(&document.other) {
        embedded.extend(embedded_sources(program, &document.files).await);
    }
    lines.extend(embedded.iter().take(MAX_EMBEDDED).map(|(name, size)| sized("embedded source", name, *size)));
    let counts = [
        (embedded.len().saturating_sub(MAX_EMBEDDED), "more embedded source file"),
        (document.passes.as_ref().map_or(0, Vec::len), "rewrite setting"),
        (document.breakpoints.len() + document.line_breakpoints.len(), "breakpoint"),
        (document.watchpoints.len(), "watchpoint"),
        (document.run.edits.len(), "edit"),
    ];
    lines.extend(counts.into_iter().filter(|it| it.0 > 0).map(|(number, noun)| counted(number as u64, noun)));
    lines.extend((document.run.step > 0).then(|| format!("the run up to step {}", grouped(document.run.step))));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::debugger::{Edit, Location, Recording};
    use crate::document::{Breakpoint, link};
    use crate::object::write_elf;
    use crate::sliced::at_once;
    use crate::syntax::assemble;

    const SECRET: &[u8] = b"the host program's secret";

    fn object(target: &str, name: &str) -> Vec<u8> {
        let source = format!(".globl {name}\n.type {name},@function\n{name}: s_nop 1\ns_endpgm");
        write_elf(&assemble(&source, target.parse().unwrap(), None).program).unwrap()
    }

    fn library(objects: &[&[u8]]) -> Source {
        let bytes = [b"!<arch>\n", SECRET, &objects.concat(), SECRET].concat().into();
        Source { name: "/home/me/lib.a".into(), bytes, ..Source::default() }
    }

    fn load(source: &Source) -> Code {
        at_once(Code::guess(Code::open(source, 1 << 20).unwrap(), source)).unwrap()
    }

    #[test]
    fn only_the_chosen_code_objects_go_with_the_work() {
        let [first, second, foreign] =
            [("gfx900", "a"), ("gfx900", "b"), ("gfx1100", "b")].map(|it| object(it.0, it.1));
        let mut relocatable = second.clone();
        relocatable[16] = 1;
        let location = Location::Global { address: 0x7000_0000_0000, size: 4 };
        for chosen in [second, relocatable] {
            let whole = library(&[&first, &chosen, &foreign]);
            let document = Document {
                source: Source { entry: Some("b".into()), ..whole.clone() },
                launch: Some(r#"{"trap": {"handler": {"file": "h", "entry": "a"}}}"#.into()),
                files: [("h".into(), whole.bytes.clone()), ("unused".into(), SECRET.into())].into(),
                other: Some(whole),
                breakpoints: vec![Breakpoint::Program(4).into()],
                watchpoints: vec![location.into()],
                run: Recording { step: 1, edits: vec![(1, Edit::Set { location, value: 7 })], ..Recording::default() },
                ..Document::default()
            };
            let code = load(&document.source);
            let arrived =
                link::read(&link::write(&at_once(narrow(document.clone(), Some(&code))), "").unwrap()).unwrap();
            assert_eq!([&arrived.source.bytes, &arrived.other.as_ref().unwrap().bytes], [&chosen, &chosen]);
            assert_eq!(arrived.files, [("h".into(), first.clone().into())].into());
            assert!(code.runs_like(&load(&arrived.source)));
            assert_eq!(
                (&arrived.breakpoints, &arrived.watchpoints, &arrived.run),
                (&document.breakpoints, &document.watchpoints, &document.run)
            );
            let size = grouped(chosen.len() as u64);
            let expected = [
                format!("code object of lib.a: {size} bytes"),
                "launch: 50 bytes".into(),
                format!("file h: {} bytes", grouped(first.len() as u64)),
                format!("second program lib.a: {size} bytes"),
                "1 breakpoint".into(),
                "1 watchpoint".into(),
                "1 edit".into(),
                "the run up to step 1".into(),
            ];
            assert_eq!(at_once(contents(&arrived)), expected);
        }
    }
}
