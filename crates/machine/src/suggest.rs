//! Makes up a launch for a kernel that came without one.

use wavestep_code::isa::{Field, Format, Instruction};
use wavestep_code::object;
use wavestep_code::object::descriptor::GROUP_SEGMENT_FIXED_SIZE;
use wavestep_code::object::{Kernel, Program, demangle};
use wavestep_code::sliced::pause;
use wavestep_code::syntax::Listing;

use crate::engine::machine::Machine;
use crate::runtime::cluster::Cluster;
use crate::runtime::events::Status;
use crate::runtime::launch::{Argument, Buffer, Launch, Pattern, Pointer};
use crate::runtime::setup::arguments;
use crate::runtime::setup::request::Inputs;
use crate::runtime::setup::settings::MAX_WORKGROUP_ITEMS;
use crate::state::number::{ElementType, Integer, Number};

const WORK_ITEMS: u32 = 256;
/// Enough for a square matrix with a row for each work-item.
const ELEMENTS: u64 = 1 << 16;
const LDS_PER_POINTER: u64 = 8192;
/// How long a guess is tried for.
const TRIAL_INSTRUCTIONS: u64 = 50_000;
const INSTRUCTIONS_IN_A_PIECE: u64 = 1000;
/// What code without metadata is offered.
const BLIND_POINTERS: usize = 4;

/// A launch with a buffer for each pointer, from the kernel's metadata if it has any. Which integers suit a kernel
/// cannot be read from that, so a few guesses get a short trial, and the first that does not go wrong is taken.
pub async fn suggest_launch(program: &Program, entry: u64) -> Launch {
    let mut guesses = match program.kernel_at(entry).filter(|kernel| kernel.metadata.is_some()) {
        Some(kernel) => [WORK_ITEMS, 16, 1, 0].map(|integer| from_metadata(kernel, integer)).to_vec(),
        None => [BLIND_POINTERS, 0].map(|pointers| blind(program, pointers)).to_vec(),
    };
    if let Some(bytes) = program.kernel_at(entry).and_then(|kernel| dynamic_lds(program, kernel)) {
        guesses.iter_mut().for_each(|launch| launch.lds_bytes = Integer(bytes));
    }
    for launch in &guesses {
        if survives(program, entry, launch).await {
            return launch.clone();
        }
    }
    guesses.swap_remove(0)
}

async fn survives(program: &Program, entry: u64, launch: &Launch) -> bool {
    let Ok(mut machine) = Machine::new(program, launch, Inputs::at(entry)) else { return false };
    while machine.status() == Status::Running && machine.instructions() < TRIAL_INSTRUCTIONS {
        pause().await;
        machine.run(INSTRUCTIONS_IN_A_PIECE.min(TRIAL_INSTRUCTIONS - machine.instructions()), &[], None);
    }
    matches!(machine.status(), Status::Completed | Status::Running) && machine.events().is_empty()
}

/// All the LDS that is left, for a kernel that takes it from its launch, as Triton's and HIP's `extern __shared__` do.
/// With too little it would read zeros and give no sign of it.
pub fn dynamic_lds(program: &Program, kernel: &Kernel) -> Option<u64> {
    let fixed = u64::from(kernel.descriptor.get(GROUP_SEGMENT_FIXED_SIZE));
    let is_declared = arguments::declared(Some(kernel)).iter().any(|it| it.kind == "hidden_dynamic_lds_size");
    let is_used = || {
        let listing = Listing::of_range(program, program.function_range(kernel.entry));
        listing.rows().any(|row| row.decoded.is_ok_and(|instruction| uses_lds(&instruction)))
    };
    (is_declared || (fixed == 0 && is_used()))
        .then(|| u64::from(program.target.features().lds_bytes).saturating_sub(fixed))
}

fn uses_lds(instruction: &Instruction) -> bool {
    let is_access = instruction.format() == Format::Ds && !instruction.class().is_exchange();
    is_access || instruction.modifier(Field::Lds) == 1
}

fn sized(grid: [u32; 3], workgroup: [u32; 3]) -> Launch {
    let [grid, workgroup] = [grid, workgroup].map(|sizes| sizes.map(|size| Integer(size.into())).to_vec());
    Launch { grid, workgroup, ..Launch::default() }
}

fn add_buffer(launch: &mut Launch, name: Option<&str>, element: ElementType, count: u64) -> Argument {
    let free = name.filter(|name| launch.buffers.iter().all(|buffer| buffer.name != *name));
    let name = free.map_or_else(|| format!("arg{}", launch.args.len()), str::to_owned);
    let (count, init) = (Some(Integer(count)), Some(Pattern::Iota));
    launch.buffers.push(Buffer { name: name.clone(), element: Some(element), count, init, ..Buffer::default() });
    Argument::Pointer(Pointer { buffer: name, offset: Integer(0) })
}

fn blind(program: &Program, pointers: usize) -> Launch {
    let one_wave = [program.wave.lanes() as u32, 1, 1];
    let mut launch = sized(one_wave, one_wave);
    for _ in 0..pointers {
        let argument = add_buffer(&mut launch, None, ElementType::U32, 4096);
        launch.args.push(argument);
    }
    launch
}

fn from_metadata(kernel: &Kernel, integer: u32) -> Launch {
    let metadata = kernel.metadata.clone().unwrap_or_default();
    // The largest bound is only HIP's default. Any other was chosen, and Triton's kernels are right at no other size.
    let bound = metadata.max_flat_workgroup_size.filter(|&most| (1..MAX_WORKGROUP_ITEMS).contains(&most.into()));
    let workgroup = metadata.reqd_workgroup_size.unwrap_or([bound.unwrap_or(WORK_ITEMS), 1, 1]);
    let mut launch = sized(Cluster::of(Some(kernel)).items(workgroup), workgroup);
    let fixed_lds = u64::from(kernel.descriptor.get(GROUP_SEGMENT_FIXED_SIZE));
    // HIP's metadata has no types, but its mangled names do.
    let signature = demangle(&kernel.name);
    let parameters = parameter_types(&signature);
    let typed = parameters.len() == arguments::explicit(Some(kernel)).count();
    for (index, declared) in arguments::explicit(Some(kernel)).enumerate() {
        let element = declared.type_name.as_deref().or(typed.then(|| parameters[index])).and_then(element_type);
        let argument = match declared.kind.as_str() {
            "global_buffer" => add_buffer(&mut launch, declared.name.as_deref(), element.unwrap_or_default(), ELEMENTS),
            "dynamic_shared_pointer" => {
                let offset = (fixed_lds + launch.lds_bytes.0).next_multiple_of(16);
                launch.lds_bytes = Integer(offset + LDS_PER_POINTER - fixed_lds);
                Argument::Scalar(ElementType::U32, Number::Integer(offset.into()))
            }
            _ => by_value(declared, element, integer),
        };
        launch.args.push(argument);
    }
    launch
}

/// Of a demangled name. Each is cut at its template arguments, which do not say what the type itself is.
pub fn parameter_types(signature: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |character| {
        depth += i32::from(character == '<') - i32::from(character == '>');
        character == ',' && depth == 0
    };
    let list = signature.rsplit_once('(').map(|(_, list)| list.split(is_separator));
    list.into_iter().flatten().filter_map(|parameter| parameter.split('<').next()).collect()
}

fn by_value(declared: &object::Argument, element: Option<ElementType>, integer: u32) -> Argument {
    use ElementType::*;
    let fits = |element: &ElementType| element.size() == declared.size as usize;
    match element.filter(fits).or([U8, U16, U32, U64].into_iter().find(fits)) {
        Some(float @ (F16 | Bf16 | F32 | F64)) => Argument::Scalar(float, Number::Float(2.0)),
        Some(small @ (U8 | I8)) => Argument::Scalar(small, Number::Integer(integer.min(1).into())),
        Some(element) => Argument::Scalar(element, Number::Integer(integer.into())),
        None => Argument::Bytes(vec![0; declared.size.min(4096) as usize]),
    }
}

/// The element type of a C or OpenCL type, or of what it points to.
fn element_type(type_name: &str) -> Option<ElementType> {
    use ElementType::*;
    let unsigned = ["unsigned", "uchar", "ushort", "uint", "ulong", "size_t"].iter().any(|it| type_name.contains(it));
    let names = [
        ("bf16", Bf16, Bf16),
        ("bfloat16", Bf16, Bf16),
        ("half", F16, F16),
        ("Float16", F16, F16),
        ("float", F32, F32),
        ("double", F64, F64),
        ("char", I8, U8),
        ("short", I16, U16),
        ("long", I64, U64),
        ("size_t", I64, U64),
        ("int", I32, U32),
    ];
    let &(_, signed_type, unsigned_type) = names.iter().find(|row| type_name.contains(row.0))?;
    Some(if unsigned { unsigned_type } else { signed_type })
}
