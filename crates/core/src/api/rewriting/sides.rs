//! The two programs of a comparison as they were loaded, which a run and a quote of their source need.

use super::second::pair_kernels;
use crate::api::CodeAddress;
use crate::api::code::Code;
use crate::api::includes::Files;
use crate::api::source::Place;
use crate::machine::Launch;
use crate::object::Program;
use crate::rewrite::BEFORE;

pub struct Sides {
    pub codes: [Code; 2],
    /// The side that the launch is for.
    pub own: usize,
    /// Only the kernels at the entries are compared.
    pub is_one_kernel: bool,
    files: [Files; 2],
    is_derived: bool,
}

impl Sides {
    /// `entry` is where the output starts, unless it is patched and has the input's addresses.
    pub fn of_rewrite(code: &Code, output: &Program, entry: Option<u64>, files: &Files) -> Self {
        let mut after = code.clone();
        let name = code.program().kernel_at(code.loaded.entry).map(|kernel| &kernel.name);
        let moved = output.kernels.iter().find(|kernel| Some(&kernel.name) == name).map(|kernel| kernel.entry);
        (after.loaded.program, after.loaded.entry) = (output.clone(), entry.or(moved).unwrap_or(code.loaded.entry));
        let (codes, files) = ([code.clone(), after], [files.clone(), files.clone()]);
        Self { codes, own: BEFORE, is_one_kernel: code.choice.entry.is_some(), files, is_derived: true }
    }

    /// The one that the launch is for comes first, each with its document's files.
    pub fn of_programs(programs: [(Code, &Files); 2], own: usize, launch: Option<&Launch>) -> Self {
        let mut files = programs.each_ref().map(|(_, files)| (*files).clone());
        let [(mut first, _), (mut second, _)] = programs;
        let is_one_kernel = pair_kernels(&mut first, &mut second);
        if let Some(launch) = launch.filter(|launch| is_one_kernel && launch.dispatches.is_some()) {
            first.cover(launch);
            second.cover(launch);
        }
        let mut codes = [first, second];
        codes.rotate_left(own);
        files.rotate_left(own);
        Self { codes, own, is_one_kernel, files, is_derived: false }
    }

    pub fn entries(&self) -> [u64; 2] {
        self.codes.each_ref().map(|code| code.loaded.entry)
    }

    /// The line of source that an instruction of one side stands for.
    pub fn place(&self, side: usize, pc: u64) -> Option<Place> {
        let mut place = self.codes[side].sources(&self.files[side]).place(CodeAddress::of_pc(pc))?;
        // Two versions of a kernel name the same path, and only a checksum can say whose the file there is.
        let file = &place.frame.file;
        if !self.is_derived && file.text.is_none() && file.md5.is_none() {
            let is_shared =
                self.codes[1 - side].program().debug.files(0..u64::MAX).iter().any(|it| it.path == file.path);
            place.quote.take_if(|_| is_shared);
        }
        Some(place)
    }
}
