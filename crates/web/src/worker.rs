//! The worker: it holds the session and answers the page's requests in the order of their arrival.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use wavestep_core::view::{Failure, Message, Session};
use web_sys::{Blob, DedicatedWorkerGlobalScope, FileReaderSync, MessageEvent};

use crate::envelope::Envelope;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

pub fn start() {
    std::panic::set_hook(Box::new(|panic| post(&panic.to_string().into())));
    let mut session = Session::with_clock(now);
    let listener = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        let answer = |envelope| match request_in(envelope) {
            Ok(request) => session.answer(request),
            Err(failure) => Message::failure(&failure),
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

fn request_in(Envelope { message, file }: Envelope) -> Result<Message, Failure> {
    let unreadable = |_| Failure::new("the browser could not read the file: is it a folder, or has it changed?");
    let bytes = file.as_ref().map(read).transpose().map_err(unreadable)?;
    Ok(Message { bytes: bytes.unwrap_or_default(), ..message })
}

fn read(file: &Blob) -> Result<Vec<u8>, JsValue> {
    Ok(Uint8Array::new(FileReaderSync::new()?.read_as_array_buffer(file)?.as_ref()).to_vec())
}

fn post(data: &JsValue) {
    scope().post_message(data).unwrap_throw();
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
