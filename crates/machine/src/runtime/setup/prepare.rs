//! Checks a launch against its program, and builds the device and its dispatches from the two.

use std::rc::Rc;

use wavestep_code::isa::{Isa, Stepping};
use wavestep_code::object::{Program, SectionKind};

use super::request::{DispatchRequest, Inputs};
use super::settings::{isa_at, settings};
use super::{arguments, buffers, registers};
use crate::runtime::device::{Device, LoadedCode};
use crate::runtime::dispatch::{Dispatch, Settings};
use crate::runtime::host::Host;
use crate::runtime::host::structures::{dispatch_packet, map_queue};
use crate::runtime::launch::{Handler, Launch};
use crate::state::address::{CODE_BASE, HANDLER_BASE, SCRATCH};
use crate::state::memory::{Memory, Region, RegionKind};

const MAX_DOORBELL: u64 = 1023;
const MAX_PROGRAM_BYTES: u64 = 1 << 30;
const MAX_DISPATCHES: usize = 1024;

/// Every dispatch is checked, and has its packet and its arguments in memory, before the first starts.
pub fn prepare(
    program: &Program,
    launch: &Launch,
    requests: &[DispatchRequest<'_>],
    inputs: Inputs<'_>,
) -> Result<(Device, Vec<Dispatch>), String> {
    if !(1..=MAX_DISPATCHES).contains(&requests.len()) {
        return Err(format!("the launch has {} dispatches, and must have from 1 to {MAX_DISPATCHES}", requests.len()));
    }
    let about =
        |index: usize| move |error| if requests.len() > 1 { format!("dispatch {index}: {error}") } else { error };
    check(isa_at(program, requests[0].entry).map_err(about(0))?, launch)?;
    for (index, request) in requests.iter().enumerate() {
        check_entry(program, request.entry).map_err(about(index))?;
    }
    let mut device = load_device(program, launch, inputs)?;
    let has_handler = device.code.trap_handler.is_some();
    let all = requests
        .iter()
        .enumerate()
        .map(|(index, it)| settings(program, it, index, launch.stepping, has_handler).map_err(about(index)));
    let all: Vec<_> = all.collect::<Result<_, _>>()?;
    buffers::map(&mut device.memory, program.target.family(), &launch.buffers, inputs)?;
    let dispatches = all.into_iter().zip(requests).enumerate();
    let dispatches =
        dispatches.map(|(index, (settings, it))| enqueue(program, it, settings, &mut device).map_err(about(index)));
    let dispatches = dispatches.collect::<Result<_, _>>()?;
    Ok((device, dispatches))
}

/// All of a device but its buffers.
fn load_device(program: &Program, launch: &Launch, inputs: Inputs<'_>) -> Result<Device, String> {
    let mut memory = Memory::default();
    let mut code = LoadedCode::default();
    load(program, CODE_BASE, &mut memory, &mut code)?;
    code.trap_handler = match (&launch.trap.handler, inputs.handler) {
        (Handler::None, _) => None,
        (Handler::Builtin, _) => {
            code.builtin_handler = Some(Default::default());
            Some(HANDLER_BASE)
        }
        (Handler::Code(file), None) => return Err(format!("the trap handler `{}` was not supplied", file.file)),
        (Handler::Code(_), Some((handler, entry))) => {
            let loaded = check_entry(handler, entry).and_then(|()| load(handler, HANDLER_BASE, &mut memory, &mut code));
            loaded.map_err(|error| format!("trap handler: {error}"))?;
            Some(HANDLER_BASE + entry)
        }
    };
    let host = Host::new(program, launch.trap.doorbell.0 as u32, launch.trap.debugger);
    map_queue(&mut memory, host.doorbell);
    memory.map(Region::new("scratch", RegionKind::Scratch, SCRATCH, 0));
    Ok(Device { memory, code: Rc::new(code), host })
}

fn enqueue(
    program: &Program,
    request: &DispatchRequest<'_>,
    mut settings: Settings,
    Device { memory, host, .. }: &mut Device,
) -> Result<Dispatch, String> {
    let kernel = program.kernel_at(request.entry);
    let arguments = arguments::lay_out(request, kernel, &settings, memory, host)?;
    memory.map(dispatch_packet(&settings, kernel));
    let name = settings.region_name("arguments");
    memory.map(Region::holding(&name, RegionKind::Arguments, settings.arguments_address(), &arguments));
    registers::add_all(&mut settings, request.registers, memory)?;
    Ok(Dispatch::new(settings, &arguments))
}

fn check(isa: Isa, launch: &Launch) -> Result<(), String> {
    if launch.trap.doorbell.0 > MAX_DOORBELL {
        return Err(format!("`trap.doorbell` is {}, but doorbell ids end at {MAX_DOORBELL}", launch.trap.doorbell.0));
    }
    if launch.stepping == Stepping::A0 && !isa.features().steppings {
        return Err(format!("`stepping` is for gfx1250 only: leave it out on {}", isa.target().name()));
    }
    Ok(())
}

fn check_entry(program: &Program, entry: u64) -> Result<(), String> {
    let section = program.section_at(entry).filter(|section| section.kind == SectionKind::Code);
    section.map(|_| ()).ok_or_else(|| "there is no code to run".into())
}

/// Maps a program's sections.
fn load(program: &Program, base: u64, memory: &mut Memory, code: &mut LoadedCode) -> Result<(), String> {
    if program.end() > MAX_PROGRAM_BYTES {
        return Err(format!("the program takes {} bytes of memory, and the limit is 1 GiB", program.end()));
    }
    let owner = if base == HANDLER_BASE { "trap handler " } else { "" };
    for section in program.loaded_sections(base).into_iter().filter(|section| section.size > 0) {
        let kind = match section.kind {
            SectionKind::Code => RegionKind::Code,
            SectionKind::ReadOnly => RegionKind::Constants,
            SectionKind::Writable => RegionKind::Variables,
        };
        let mut region = Region::new(&format!("{owner}{}", section.name), kind, base + section.address, section.size);
        region.write(0, &section.bytes[..section.bytes.len().min(section.size as usize)]);
        memory.map(region);
        if kind == RegionKind::Code {
            code.sections.push((base + section.address, section.bytes));
        }
    }
    Ok(())
}
