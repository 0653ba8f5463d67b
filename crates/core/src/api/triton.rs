//! Triton's metadata JSON, as a launch or as a part of one.

use serde_json::{Map, Value, json};

use super::arguments::suggest_launch;
use super::code::Code;
use super::{launch_file, launch_text};
use crate::input::{decode_text, locate};
use crate::machine::argument_labels;
use crate::machine::launch::{
    Argument, Buffer, DispatchKeys, ElementType, Integer, Launch, Pointer, Triton, TritonMetadata,
};
use crate::object::Program;

type Keys = Map<String, Value>;

/// Triton's metadata, with any keys of a launch that were added to it. `None` if the text is something else.
pub fn split(text: &str) -> Option<Result<(TritonMetadata, Keys), String>> {
    let mut keys: Keys =
        text.contains("\"num_warps\"").then(|| serde_json::from_str(&launch_text::strict(text)).ok())??;
    // Without `shared` it is more likely a launch with a mistake in it.
    keys.get("num_warps").and(keys.get("shared"))?;
    let metadata = serde_json::from_value(keys.clone().into()).map_err(|error| format!("Triton's metadata: {error}"));
    keys.retain(|key, _| launch_text::LAUNCH_KEYS.contains(&key.as_str()));
    Some(metadata.map(|metadata| (metadata, keys)))
}

/// The text of a launch file that says what Triton's metadata does. Any other text stays as it is.
pub fn as_launch(text: String) -> Result<String, String> {
    let Some((metadata, mut keys)) = split(&text).transpose()? else { return Ok(text) };
    // `keys` has only the last of the two, so the error must come from the text.
    if launch_file::repeats_a_key(&text) {
        return Ok(text);
    }
    keys.insert("triton".into(), json!(metadata));
    Ok(launch_text::pretty(&keys))
}

/// The files of metadata that a launch names.
pub fn files(launch: &Launch) -> impl Iterator<Item = &str> {
    let all = launch.dispatches.iter().flatten().map(|dispatch| &dispatch.triton).chain([&launch.triton]);
    all.filter_map(|triton| if let Some(Triton::File(name)) = triton { Some(name.as_str()) } else { None })
}

/// Puts a file's metadata in the place of its name. The file itself stays out of links: it has paths of the user's.
pub fn inline(launch: &mut Launch, name: &str, bytes: &[u8]) -> Result<(), String> {
    let metadata = split(&decode_text(bytes)).ok_or_else(|| format!("`{name}` is not Triton's metadata JSON"))??.0;
    let all = launch.dispatches.iter_mut().flatten().map(|dispatch| &mut dispatch.triton).chain([&mut launch.triton]);
    for triton in all.flatten().filter(|triton| matches!(triton, Triton::File(own) if own == name)) {
        *triton = Triton::Metadata(metadata.clone());
    }
    Ok(())
}

/// Turns each `triton` into the keys that it stands for.
pub fn resolve(launch: &mut Launch, code: &Code) -> Result<(), String> {
    let (program, entry) = (code.program(), code.loaded.entry);
    if launch.dispatches.is_none() && launch.triton.is_some() {
        guess_arguments(launch, code);
        let mut keys = launch.take_dispatch();
        apply(&mut keys, "", &mut launch.buffers, program, entry)?;
        launch.put_dispatch(keys);
    }
    for (index, keys) in launch.dispatches.iter_mut().flatten().enumerate() {
        let Some(triton) = &keys.triton else { continue };
        if let (None, Triton::Metadata(metadata)) = (&keys.entry, triton) {
            keys.entry.clone_from(&metadata.name);
        }
        let named = keys.entry.as_deref().and_then(|name| locate(program, Some(name)).ok());
        apply(keys, &index.to_string(), &mut launch.buffers, program, named.map_or(entry, |named| named.0))
            .map_err(|error| format!("dispatch {index}: {error}"))?;
    }
    Ok(())
}

/// Whether a launch is no more than the guess that metadata alone leads to.
pub fn keeps_guess(launch: &Launch, suggested: &Launch) -> bool {
    let is_one_program = launch.grid.is_empty() && launch.workgroups.iter().all(|count| count.0 == 1);
    let has_its_data = suggested.args.starts_with(&launch.args) && suggested.buffers.starts_with(&launch.buffers);
    is_one_program && has_its_data && !launch.args.is_empty()
}

/// If the metadata is all that a launch has: as without a launch, but for the arguments that Triton appends.
pub fn guess_arguments(launch: &mut Launch, code: &Code) {
    let is_bare = launch.buffers.is_empty() && launch.args.is_empty() && launch.registers.is_empty();
    let (Some(Triton::Metadata(metadata)), true) = (&launch.triton, is_bare) else { return };
    let Launch { mut args, mut buffers, .. } = suggest_launch(code.program(), code.loaded.entry, true);
    args.truncate(args.len().saturating_sub(appended(metadata).count()));
    buffers.retain(|buffer| args.iter().any(|it| matches!(it, Argument::Pointer(own) if own.buffer == buffer.name)));
    (launch.args, launch.buffers) = (args, buffers);
}

/// The pointer arguments that follow the kernel's own, each with the bytes that a workgroup needs behind it.
fn appended(metadata: &TritonMetadata) -> impl Iterator<Item = (&'static str, u32)> {
    // Triton 3.6 appends both, though its metadata has only the second.
    let global = metadata.global_scratch_size.or(metadata.profile_scratch_size.map(|_| 0));
    let all = [("global_scratch", global), ("profile_scratch", metadata.profile_scratch_size)];
    all.into_iter().filter_map(|(name, size)| Some((name, size?)))
}

/// What the launch says itself stands. `suffix` tells this dispatch's scratch buffers from those of others.
fn apply(
    keys: &mut DispatchKeys,
    suffix: &str,
    buffers: &mut Vec<Buffer>,
    program: &Program,
    entry: u64,
) -> Result<(), String> {
    let metadata = match keys.triton.take() {
        Some(Triton::Metadata(metadata)) => metadata,
        Some(Triton::File(name)) => return Err(format!("Triton's metadata `{name}` was not supplied")),
        None => return Ok(()),
    };
    check(&metadata, program, entry)?;
    let wave = program.kernel_at(entry).map_or(program.wave, |kernel| kernel.descriptor.wave(program.target));
    let items = u64::from(metadata.num_warps) * wave.lanes() as u64;
    require(&mut keys.workgroup, "workgroup", items)?;
    if let Some(count) = metadata.num_ctas.filter(|&count| count > 1) {
        require(&mut keys.cluster, "cluster", count.into())?;
    }
    keys.lds_bytes.0 = keys.lds_bytes.0.max(metadata.shared.into());

    let declared = argument_labels(program, entry).len().checked_sub(appended(&metadata).count());
    for (index, (name, size)) in (declared.unwrap_or(keys.args.len())..).zip(appended(&metadata)) {
        if size > 0 && keys.args.len() <= index {
            let (name, count) =
                (format!("{name}{suffix}"), workgroup_count(keys, &metadata).saturating_mul(size.into()));
            keys.args.resize(index, Argument::Bytes(Vec::new()));
            keys.args.push(Argument::Pointer(Pointer { buffer: name.clone(), offset: Integer(0) }));
            buffers.push(Buffer {
                name,
                element: Some(ElementType::U8),
                count: Some(Integer(count)),
                ..Buffer::default()
            });
        }
    }
    Ok(())
}

/// Gives a key its only right size, which lies along x.
fn require(sizes: &mut Vec<Integer>, key: &str, size: u64) -> Result<(), String> {
    if sizes.is_empty() {
        sizes.push(Integer(size));
    } else if sizes[0].0 != size || sizes[1..].iter().any(|side| side.0 != 1) {
        return Err(format!("Triton compiled this kernel for a `{key}` of [{size}] only: leave that key out"));
    }
    Ok(())
}

/// Metadata of another build would give a wrong size of LDS, and nothing else would show that.
fn check(metadata: &TritonMetadata, program: &Program, entry: u64) -> Result<(), String> {
    let (target, kernel) = (program.target.name(), program.kernel_at(entry).map(|kernel| &kernel.name));
    match (&metadata.arch, metadata.name.as_ref().zip(kernel)) {
        (Some(arch), _) if arch.split(':').next() != Some(target) => {
            Err(format!("Triton's metadata is for {arch}, and the program is for {target}"))
        }
        (_, Some((name, kernel))) if name != kernel => {
            Err(format!("Triton's metadata is for the kernel `{name}`, and this is `{kernel}`"))
        }
        _ => Ok(()),
    }
}

fn workgroup_count(keys: &DispatchKeys, metadata: &TritonMetadata) -> u64 {
    if keys.grid.is_empty() && keys.workgroups.is_empty() {
        return metadata.num_ctas.unwrap_or(1).into();
    }
    let side = |axis: usize| keys.workgroup.get(axis).map_or(1, |size| size.0.max(1));
    let of_grid = keys.grid.iter().enumerate().map(|(axis, size)| size.0.div_ceil(side(axis)));
    of_grid.chain(keys.workgroups.iter().map(|count| count.0)).fold(1, u64::saturating_mul)
}
