//! What must be known about a source before its first instruction is read: the target and the wave sizes.

use memchr::memmem;

use super::statements::Statements;
use crate::isa::{Target, WaveSize};
use crate::object::{target_of_triple, target_of_version};

/// The offset and the operand of each line that starts with `directive`, outside block comments.
pub fn lines_with<'a>(source: &'a str, directive: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    let (mut statements, mut has_comments) = (Statements::new(source), None);
    let mut is_commented = move |start: usize| {
        *has_comments.get_or_insert_with(|| memmem::find(source.as_bytes(), b"/*").is_some()) && {
            while statements.position < start && statements.next().is_some() {}
            statements.position > start
        }
    };
    memmem::find_iter(source.as_bytes(), directive).filter_map(move |at| {
        let before = source[..at].trim_end_matches([' ', '\t']);
        let after = &source[at + directive.len()..];
        let stands_alone = (before.is_empty() || before.ends_with('\n')) && after.starts_with([' ', '\t', '"', '=']);
        let operand = || after.split(['\n', ';', '/']).next().unwrap_or_default();
        (stands_alone && !is_commented(before.len())).then(|| (at, operand().trim_matches([' ', '\t', '\r', '"', '='])))
    })
}

/// The target that the source's `.amdgcn_target`, or an older directive, names.
pub fn named_target(source: &str) -> Option<Target> {
    let directives = [".amdgcn_target", ".amd_amdgpu_isa", "amdhsa.target:"];
    let by_version = || {
        let mut numbers =
            lines_with(source, ".hsa_code_object_isa").next()?.1.split(',').map(|it| it.trim().parse().ok());
        target_of_version([numbers.next()??, numbers.next()??, numbers.next()??])
    };
    directives
        .iter()
        .find_map(|directive| target_of_triple(lines_with(source, directive).next()?.1))
        .or_else(by_version)
}

/// Each kernel whose descriptor gives a wave size as a plain number. Exported bare code says it with a symbol.
pub fn kernel_waves(source: &str, target: Target) -> Vec<(String, WaveSize)> {
    let markers =
        [(".amdhsa_wavefront_size32", "1"), ("enable_wavefront_size32", "1"), (".set .Lwavefront_size,", "32")];
    let sizes = markers.map(|(directive, narrow)| lines_with(source, directive).map(move |line| (line, narrow)));
    let mut kernels = None;
    let mut wave_of = |((at, operand), narrow): ((usize, &str), &str)| {
        let wave =
            operand.parse::<u8>().ok().map(|_| if operand == narrow { WaveSize::Wave32 } else { WaveSize::Wave64 })?;
        let kernels: &Vec<_> = kernels.get_or_insert_with(|| lines_with(source, ".amdhsa_kernel").collect());
        let name = kernels[..kernels.partition_point(|kernel| kernel.0 < at)].last().map_or("", |kernel| kernel.1);
        target.supports(wave).then(|| (name.to_owned(), wave))
    };
    sizes.into_iter().flatten().filter_map(&mut wave_of).collect()
}
