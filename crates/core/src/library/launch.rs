//! Launches: from a launch file's JSON, or built from typed parts.

use std::collections::BTreeMap;

use super::buffer::Buffer;
use super::element::{self, Element, ElementType};
use super::error::{Error, ErrorKind};
use super::target::Stepping;
use crate::api::{self, Setup};
use crate::machine::launch::{self as inner, Handler, HandlerFile, Integer, Number, Pointer, RegisterValue};
use crate::object::Bytes;

/// The grid, buffers and arguments of a run. The default is made from the kernel's metadata.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// With their text as a launch file.
    settings: Option<(String, inner::Launch)>,
    files: BTreeMap<String, Bytes>,
}

impl Launch {
    /// Starts from an empty launch: one workgroup, no buffers, and arguments that are all 0.
    ///
    /// ```
    /// use wavestep_core::{Argument, Buffer, Launch, Options, Program};
    ///
    /// let source = "
    ///     s_load_dwordx2 s[8:9], s[0:1], 0
    ///     s_load_dword s10, s[0:1], 8
    ///     v_lshlrev_b32 v1, 2, v0
    ///     s_waitcnt lgkmcnt(0)
    ///     global_load_dword v2, v1, s[8:9]
    ///     s_waitcnt vmcnt(0)
    ///     v_mul_f32 v2, s10, v2
    ///     global_store_dword v1, v2, s[8:9]
    ///     s_endpgm";
    /// let launch = Launch::builder()
    ///     .workgroup([3])
    ///     .buffer(Buffer::new("x", &[1.0_f32, 2.0, 3.0]))
    ///     .argument(Argument::pointer("x", 0))
    ///     .argument(0.5_f32)
    ///     .build()?;
    /// let run = Program::read(source, &Options::new().target("gfx942".parse()?))?.run(&launch)?;
    /// assert_eq!(run.elements::<f32>("x").unwrap(), [0.5, 1.0, 1.5]);
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    pub fn builder() -> LaunchBuilder {
        LaunchBuilder::default()
    }

    /// From the text of a launch file, or of Triton's metadata JSON, as `wavestep run --launch` takes it.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        let settings = api::parse_launch("", json.as_bytes()).map_err(|error| ErrorKind::Launch.wrap(error))?;
        Ok(Self { settings: Some(settings), ..Self::default() })
    }

    /// Supplies a `file` that the launch names: a buffer's contents or expected values, Triton's metadata, or the trap
    /// handler.
    ///
    /// ```
    /// use wavestep_core::{Launch, Options, Program};
    ///
    /// let launch = Launch::from_json(r#"{"buffers": [{"name": "x", "type": "u8", "file": "x.bin"}]}"#)?;
    /// let program = Program::read("s_endpgm", &Options::new().target("gfx942".parse()?))?;
    /// assert!(program.run(&launch).is_err());
    /// assert_eq!(program.run(&launch.with_file("x.bin", [1, 2, 3]))?.buffer("x").unwrap(), [1, 2, 3]);
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    #[must_use]
    pub fn with_file(mut self, name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.insert(name.into(), bytes.into().into());
        self
    }

    pub(super) fn apply_to(&self, setup: &mut Setup) -> Result<(), api::Error> {
        let Some((text, launch)) = self.settings.clone() else { return Ok(()) };
        let missing = |name: &str| api::Error::new(format!("the launch names `{name}`: add it with `with_file`"));
        setup.set_launch(launch, text, &mut |name| self.files.get(name).cloned().ok_or_else(|| missing(name)))
    }
}

/// Makes a [`Launch`] with no JSON. Each method sets the key of a launch file that has its name.
#[derive(Clone, Debug, Default)]
pub struct LaunchBuilder {
    launch: inner::Launch,
    files: BTreeMap<String, Bytes>,
}

fn sizes(axes: impl IntoIterator<Item = u32>) -> Vec<Integer> {
    axes.into_iter().map(|size| Integer(size.into())).collect()
}

impl LaunchBuilder {
    /// The kernel, label or array to start at.
    #[must_use]
    pub fn entry(mut self, name: impl Into<String>) -> Self {
        self.launch.entry = Some(name.into());
        self
    }

    /// Work-items, not workgroups, in x, y and z. Missing axes are 1.
    #[must_use]
    pub fn grid(mut self, axes: impl IntoIterator<Item = u32>) -> Self {
        self.launch.grid = sizes(axes);
        self
    }

    /// The grid in workgroups, as HIP and Triton give it, in place of [`grid`](Self::grid).
    #[must_use]
    pub fn workgroups(mut self, axes: impl IntoIterator<Item = u32>) -> Self {
        self.launch.workgroups = sizes(axes);
        self
    }

    /// The work-items of a workgroup in x, y and z. Missing axes are 1.
    #[must_use]
    pub fn workgroup(mut self, axes: impl IntoIterator<Item = u32>) -> Self {
        self.launch.workgroup = sizes(axes);
        self
    }

    /// The workgroups of a gfx1250 cluster in x, y and z, in place of the kernel's `.cluster_dims`. Missing axes are 1.
    #[must_use]
    pub fn cluster(mut self, axes: impl IntoIterator<Item = u32>) -> Self {
        self.launch.cluster = sizes(axes);
        self
    }

    /// LDS added to what the kernel descriptor asks for.
    #[must_use]
    pub fn lds_bytes(mut self, bytes: u32) -> Self {
        self.launch.lds_bytes = Integer(bytes.into());
        self
    }

    /// Adds a buffer to global memory.
    #[must_use]
    pub fn buffer(mut self, buffer: Buffer) -> Self {
        self.files.extend(buffer.files);
        self.launch.buffers.push(buffer.settings);
        self
    }

    /// Adds the next explicit kernel argument: a number, or an [`Argument`].
    #[must_use]
    pub fn argument(mut self, argument: impl Into<Argument>) -> Self {
        self.launch.args.push(argument.into().0);
        self
    }

    /// Sets a register or a pair in every wave and lane. The name is as in assembly: `s4`, `v[2:3]`, `m0`.
    #[must_use]
    pub fn register(mut self, name: impl Into<String>, bits: u64) -> Self {
        self.launch.registers.insert(name.into(), RegisterValue::Uniform(Number::Bits(bits)));
        self
    }

    /// Sets a vector register in every wave, lane by lane. The remaining lanes get 0.
    #[must_use]
    pub fn register_lanes(mut self, name: impl Into<String>, bits: impl IntoIterator<Item = u64>) -> Self {
        self.launch.registers.insert(name.into(), RegisterValue::Lanes(bits.into_iter().map(Number::Bits).collect()));
        self
    }

    /// Sets a pair of registers in every wave to the address of a byte in a buffer.
    #[must_use]
    pub fn register_pointer(mut self, name: impl Into<String>, buffer: impl Into<String>, offset: u64) -> Self {
        let pointer = Pointer { buffer: buffer.into(), offset: Integer(offset) };
        self.launch.registers.insert(name.into(), RegisterValue::Pointer(pointer));
        self
    }

    /// Queues the dispatch described so far, and starts on another that runs after it, on the same buffers. The entry,
    /// the grid, the workgroup, the LDS, the arguments and the registers are set anew for each.
    ///
    /// ```
    /// use wavestep_core::{Buffer, Launch, Options, Program};
    ///
    /// let source = "
    ///     v_mov_b32 v1, s4
    ///     global_atomic_add v0, v1, s[8:9]
    ///     s_endpgm";
    /// let add = |launch: wavestep_core::LaunchBuilder, amount| {
    ///     launch.workgroup([1]).register("s4", amount).register_pointer("s[8:9]", "sum", 0)
    /// };
    /// let first = add(Launch::builder().buffer(Buffer::new("sum", &[0_u32])), 40);
    /// let launch = add(first.next_dispatch(), 2).build()?;
    /// let run = Program::read(source, &Options::new().target("gfx942".parse()?))?.run(&launch)?;
    /// assert_eq!(run.elements::<u32>("sum").unwrap(), [42]);
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    #[must_use]
    pub fn next_dispatch(mut self) -> Self {
        let dispatch = self.launch.take_dispatch();
        self.launch.dispatches.get_or_insert_default().push(dispatch);
        self
    }

    /// Replaces the built-in trap handler by code in any input form.
    #[must_use]
    pub fn trap_handler(mut self, input: impl Into<Vec<u8>>) -> Self {
        let file = "handler".to_owned();
        self.files.insert(file.clone(), input.into().into());
        self.launch.trap.handler = Handler::Code(HandlerFile { file, entry: None });
        self
    }

    /// Removes the trap handler, so that a trap leaves its wave faulted.
    #[must_use]
    pub fn no_trap_handler(mut self) -> Self {
        self.launch.trap.handler = Handler::None;
        self
    }

    /// Whether the trap handler is told that a debugger is attached.
    #[must_use]
    pub fn debugger_attached(mut self, is_attached: bool) -> Self {
        self.launch.trap.debugger = is_attached;
        self
    }

    /// The queue's doorbell id, 0 to 1023.
    #[must_use]
    pub fn doorbell(mut self, id: u32) -> Self {
        self.launch.trap.doorbell = Integer(id.into());
        self
    }

    /// The silicon revision of gfx1250. The default is B0.
    #[must_use]
    pub fn stepping(mut self, stepping: Stepping) -> Self {
        self.launch.stepping = match stepping {
            Stepping::A0 => inner::Stepping::A0,
            Stepping::B0 => inner::Stepping::B0,
        };
        self
    }

    /// The run stops after this many wave instructions. The default is 1,000,000,000.
    #[must_use]
    pub fn max_instructions(mut self, count: u64) -> Self {
        self.launch.max_instructions = Some(Integer(count));
        self
    }

    /// Fails if the buffers are past the limits. Whether the launch fits a kernel shows when it is started.
    pub fn build(mut self) -> Result<Launch, Error> {
        if self.launch.dispatches.is_some() {
            self = self.next_dispatch();
        }
        let file_size = |name: &str| self.files.get(name).map_or(0, |bytes| bytes.len() as u64);
        inner::total_size(&self.launch.buffers, &file_size).map_err(|why| ErrorKind::Launch.with(why))?;
        Ok(Launch { settings: Some((serde_json::json!(self.launch).to_string(), self.launch)), files: self.files })
    }
}

/// A kernel argument. A Rust number converts into one of its own type, with the same bits.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument(inner::Argument);

impl Argument {
    /// The address of the byte at `offset` in one of the launch's buffers.
    pub fn pointer(buffer: impl Into<String>, offset: u64) -> Self {
        Self(inner::Argument::Pointer(Pointer { buffer: buffer.into(), offset: Integer(offset) }))
    }

    /// A scalar of any type, those that Rust lacks included, by its bits.
    pub fn scalar(element: ElementType, bits: u64) -> Self {
        Self(inner::Argument::Scalar(element.inner(), Number::Bits(bits)))
    }

    /// A structure that is passed by value.
    pub fn bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self(inner::Argument::Bytes(bytes.into()))
    }
}

impl<T: Element> From<T> for Argument {
    fn from(value: T) -> Self {
        Self::scalar(
            T::TYPE,
            element::to_bytes(&[value]).iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte)),
        )
    }
}
