//! Reading and editing registers, memory and variables.

use super::{Debugger, refused};
use crate::debugger::{self as inner, Scope};
use crate::library::error::Error;
use crate::library::frames::{StackFrame, Variable};
use crate::library::location::Location;

impl Debugger {
    /// The followed wave's calls, inlined ones too, innermost first. After a fault they are those of the instruction that
    /// faulted. Empty once the wave has ended.
    pub fn stack(&self) -> Vec<StackFrame> {
        self.inner.stack().iter().map(|frame| StackFrame::new(&self.locator, frame)).collect()
    }

    /// The parameters and locals of one frame of the [`stack`](Self::stack). A function that has made a call which was
    /// not inlined has none, since that call may have reused its registers.
    pub fn variables(&self, frame: usize) -> Vec<Variable> {
        let (machine, debug) = (self.machine(), self.inner.debug_info());
        let frame = self.inner.stack().into_iter().nth(frame).filter(|frame| !frame.is_caller);
        let Some((frame, wave)) = frame.zip(machine.wave(self.followed_wave())) else { return Vec::new() };
        Variable::all(&Scope { machine, debug, wave: &wave, frame: frame.index_at_pc })
    }

    /// The bits of a scalar register, of one lane of a vector register, or of up to 8 bytes of memory.
    ///
    /// In a large launch, an ended wave's registers, LDS and scratch are gone until you step back.
    pub fn read(&self, location: &Location) -> Result<u64, Error> {
        location.read(self.machine()).map_err(refused)
    }

    /// The bits of each lane of a vector register or a pair, active or not.
    pub fn read_lanes(&self, wave: u64, name: &str) -> Result<Vec<u64>, Error> {
        (0..self.machine().isa().wave().lanes() as u32)
            .map(|lane| self.read(&Location::lane(wave, name, lane)))
            .collect()
    }

    /// Any number of bytes of memory.
    pub fn read_bytes(&self, location: &Location) -> Result<Vec<u8>, Error> {
        location.read_bytes(self.machine()).map_err(refused)
    }

    /// The present bytes of one of the launch's buffers.
    pub fn buffer(&self, name: &str) -> Option<Vec<u8>> {
        self.machine().buffer(name)
    }

    /// Sets a register, or up to 8 bytes of memory. A value that does not fit is refused.
    ///
    /// The edit becomes part of the run: going back before it undoes it, and going forward makes it again. Edits that
    /// were made at later steps are forgotten.
    ///
    /// ```
    /// use wavestep_core::{Buffer, ElementType, Launch, Location, Options, Program};
    ///
    /// let source = "v_add_u32 v1, 1, v0\nglobal_store_byte v0, v1, s[8:9]\ns_endpgm";
    /// let program = Program::read(source, &Options::new().target("gfx942".parse()?))?;
    /// let out = Buffer::zeros("out", ElementType::U8, 4);
    /// let launch = Launch::builder().workgroup([4]).buffer(out).register_pointer("s[8:9]", "out", 0).build()?;
    /// let mut debugger = program.debug(&launch)?;
    /// debugger.step();
    /// assert_eq!(debugger.read_lanes(0, "v1")?[..4], [1, 2, 3, 4]);
    ///
    /// debugger.write(&Location::lane(0, "v1", 2), 9)?;
    /// debugger.run();
    /// debugger.write(&Location::buffer("out", 0, 1), 7)?;
    /// assert_eq!(debugger.read_bytes(&Location::buffer("out", 0, 4))?, [7, 2, 9, 4]);
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    pub fn write(&mut self, location: &Location, bits: u64) -> Result<(), Error> {
        let edit = location.edit(self.machine(), bits).map_err(refused)?;
        self.inner.edit(edit).map_err(refused)
    }

    /// Lets a halted or faulted wave go on. It is an edit, as a [`write`](Self::write) is.
    pub fn resume_wave(&mut self, wave: u64) -> Result<(), Error> {
        self.inner.edit(inner::Edit::Resume { wave }).map_err(refused)
    }
}
