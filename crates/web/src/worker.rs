//! The worker: it holds the session and answers the page's requests in the order of their arrival.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use wavestep_core::view::{Failure, Message, Session, pause};
use web_sys::{Blob, DedicatedWorkerGlobalScope, FileReaderSync, MessageEvent};

use crate::envelope::Envelope;

const BYTES_IN_A_PIECE: usize = 4 << 20;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

pub fn start() {
    std::panic::set_hook(Box::new(|panic| post(&panic.to_string().into())));
    let mut session = Session::with_clock(now);
    let listener = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        let answer = |Envelope { message, file }| match file {
            Some(file) => session.answer_once_read(async move { Ok(Message { bytes: read(&file).await?, ..message }) }),
            None => session.answer(message),
        };
        let requests = Envelope::unpack(event.data()).unwrap_throw();
        post(&Envelope::pack(&requests.into_iter().map(answer).map(Envelope::from).collect::<Vec<_>>()));
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
}

/// For the benchmark: runs a link's kernel as the command line does, without history, and gives the same `seconds`.
#[cfg(not(feature = "page"))]
#[wasm_bindgen]
pub fn seconds_to_run(link: String) -> Option<f64> {
    use wavestep_core::api::{RunOptions, Setup};

    let job = Setup::new("link", link.into()).ok()?.load().ok()?;
    let mut run = job.start(&job.prepare().ok()?, RunOptions::default()).ok()?;
    let started = now();
    while run.advance(1 << 20) {}
    run.is_completed().then(|| (now() - started) / 1000.0)
}

async fn read(file: &Blob) -> Result<Vec<u8>, Failure> {
    let unreadable = |_| Failure::new("the browser could not read the file: is it a folder, or has it changed?");
    let (reader, size) = (FileReaderSync::new().map_err(unreadable)?, file.size() as usize);
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(size)
        .map_err(|_| Failure::new("the page has no room for the file: use the command line"))?;
    // A folder has no bytes, and fails only when it is read.
    for start in (0..size.max(1)).step_by(BYTES_IN_A_PIECE) {
        let piece = file.slice_with_f64_and_f64(start as f64, start as f64 + BYTES_IN_A_PIECE as f64);
        let piece = Uint8Array::new(&piece.and_then(|it| reader.read_as_array_buffer(&it)).map_err(unreadable)?.into());
        bytes.resize(start + piece.length() as usize, 0);
        piece.copy_to(&mut bytes[start..]);
        pause().await;
    }
    Ok(bytes)
}

fn post(data: &JsValue) {
    scope().post_message(data).unwrap_throw();
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
