//! Ranks the targets that unmarked code may be for. A wrong one often decodes cleanly, so sense counts too.

use std::sync::PoisonError;

use rustc_hash::FxHashSet;

use super::choose::BY_USE;
use super::content::Content;
use super::open::Input;
use super::types::Candidate;
use crate::isa::info::{Class, Counter, Flags, Flow};
use crate::isa::{File, Format, Instruction, Registers, Role, Target, WaveSize, scalar};
use crate::order::sort_by_number;
use crate::sliced::{at_once, pause};
use crate::syntax::{Assembly, Listing};

/// How much of the input is tried, in bytes.
const SAMPLE: usize = 32 << 10;
/// One of each family. Words that fit several are for the oldest: code for a newer chip nearly always shows it.
const BY_AGE: &str =
    "gfx700 gfx803 gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1150 gfx1200 gfx1250";

/// What each kind of oddity counts against a target.
const INVALID: usize = 100;
const BROKEN_STRUCTURE: usize = 20;
const WRONG_MASK_WIDTH: usize = 5;
const UNUSUAL: usize = 2;

impl Input {
    /// One target of each family, the likeliest first. There are none if the input names its target.
    pub fn candidates(&self, entry: Option<&str>) -> Vec<Candidate> {
        at_once(self.rank(entry))
    }

    /// As [`Self::candidates`], in slices. The last answer is kept.
    pub async fn rank(&self, entry: Option<&str>) -> Vec<Candidate> {
        let last = || self.ranking.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = last().as_ref().filter(|last| last.0.as_deref() == entry) {
            return known.clone();
        }
        let candidates = if self.targets().is_empty() { self.try_each_family(entry).await } else { Vec::new() };
        *last() = Some((entry.map(str::to_owned), candidates.clone()));
        candidates
    }

    async fn try_each_family(&self, entry: Option<&str>) -> Vec<Candidate> {
        let has_words = match &self.found.content {
            Content::Binary(_) | Content::Nothing => return Vec::new(),
            Content::Listing(paste) => paste.has_words(),
            content => matches!(content, Content::Code(_)),
        };
        let stated = if let Content::Listing(paste) = &self.found.content { paste.wave } else { None };
        let mut scored = Vec::new();
        let order = if has_words { BY_AGE } else { BY_USE };
        for target in order.split(' ').filter_map(|name| name.parse::<Target>().ok()) {
            let waves = [WaveSize::Wave32, WaveSize::Wave64]
                .into_iter()
                .filter(|&wave| target.supports(wave) && stated.is_none_or(|it| it == wave));
            let mut built = Vec::new();
            for wave in waves {
                pause().await;
                built.extend(self.build(target, Some(wave), entry, SAMPLE).await);
            }
            scored.extend(built.iter().map(judge).min_by_key(|(score, _)| *score));
            // Macros can make a small source too much work to try on every target.
            if built.iter().any(|assembly| assembly.program.lines.len() > 4 * SAMPLE) {
                break;
            }
        }
        sort_by_number(&mut scored, |&(score, _)| score as u64);
        scored.into_iter().map(|(_, candidate)| candidate).collect()
    }
}

/// Lower is likelier.
fn judge(Assembly { program, diagnostics, .. }: &Assembly) -> (usize, Candidate) {
    let errors = diagnostics.iter().filter(|problem| problem.is_error()).count();
    let (mut invalid, mut oddity) = (errors, BROKEN_STRUCTURE * (diagnostics.len() - errors));
    let range = program.code_start()..program.code_start() + SAMPLE as u64;
    let listing = Listing::of_range(program, range);
    let mut reader = Reader { wave: program.wave, written: FxHashSet::default(), waiting: false, ends: false };
    for row in listing.rows() {
        match row.decoded {
            Ok(instruction) if instruction.flaw().is_none() => oddity += reader.oddity(&instruction),
            _ => invalid += 1,
        }
        let lands_inside = |target| listing.index_of(target).is_some() && !listing.starts_row(target);
        oddity += BROKEN_STRUCTURE * usize::from(row.branch_target().is_some_and(lands_inside));
    }
    oddity += BROKEN_STRUCTURE * (usize::from(!reader.ends) + usize::from(reader.waiting && reader.ends));
    (INVALID * invalid + oddity, Candidate { target: program.target, wave: program.wave })
}

/// Reads code from top to bottom, as a person would skim it.
struct Reader {
    wave: WaveSize,
    written: FxHashSet<Registers>,
    /// A load has had no wait after it.
    waiting: bool,
    ends: bool,
}

impl Reader {
    fn oddity(&mut self, instruction: &Instruction) -> usize {
        let info = instruction.info();
        let loads = info.counter == Some(Counter::Load) || matches!(info.class, Class::Load | Class::LoadToLds);
        self.waiting = (self.waiting || loads) && info.class != Class::Wait;
        self.ends |= info.class == Class::Branch && matches!(info.flow, Flow::End | Flow::JumpTo | Flow::TrapReturn);
        let is_graphics =
            matches!(instruction.format(), Format::Export | Format::Image | Format::Mtbuf | Format::LdsDirect);
        let is_unusual = is_graphics || info.is(Flags::RARE);
        // A trap handler returns to the PC that it was given, and the codes of those registers moved with gfx9.
        let source = instruction.operand(Role::Src0).and_then(|operand| operand.registers());
        let returns_astray = info.flow == Flow::TrapReturn && source.is_some_and(|pair| pair.first != scalar::TTMP0);
        UNUSUAL * (usize::from(is_unusual) + self.unwritten_reads(instruction))
            + WRONG_MASK_WIDTH * usize::from(self.has_wrong_mask_width(instruction))
            + BROKEN_STRUCTURE * usize::from(returns_astray)
    }

    /// How many operands read a register that neither the launch nor an earlier instruction has set.
    fn unwritten_reads(&mut self, instruction: &Instruction) -> usize {
        let is_given = |register: Registers| match register.file {
            File::Scalar => register.first < 16 || register.first >= scalar::VCC,
            File::Vector => register.first < 3,
            File::Accumulator => false,
        };
        let read = instruction.accesses(0).filter(|access| access.reads);
        let count = read
            .filter(|access| access.registers.each().any(|it| !is_given(it) && !self.written.contains(&it)))
            .count();
        self.written.extend(instruction.accesses(0).flat_map(|access| access.registers.each()));
        count
    }

    /// Whether scalar code treats EXEC or VCC as having the other wave size.
    fn has_wrong_mask_width(&self, instruction: &Instruction) -> bool {
        let is_wide = self.wave == WaveSize::Wave64;
        if instruction.is(Flags::MASKS_EXEC) {
            return instruction.operands().any(|it| it.dwords == 2) != is_wide;
        }
        let masks = instruction.operands().filter_map(|operand| operand.registers());
        let mut masks = masks.filter(|it| it.file == File::Scalar && [scalar::EXEC, scalar::VCC].contains(&it.first));
        instruction.info().unit.is_scalar() && masks.any(|mask| (mask.count == 2) != is_wide)
    }
}
