//! How messages cross between the page and the worker.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wavestep_core::view::Message;
use web_sys::Blob;

/// A message whose bytes travel as a blob, so that a large file is never copied on the page's thread.
#[derive(Clone)]
pub struct Envelope {
    pub message: Message,
    pub file: Option<Blob>,
}

impl From<Message> for Envelope {
    fn from(mut message: Message) -> Self {
        let bytes = std::mem::take(&mut message.bytes);
        Self { message, file: (!bytes.is_empty()).then(|| blob_of(&Uint8Array::from(bytes.as_slice()))) }
    }
}

impl Envelope {
    pub fn pack(envelopes: &[Self]) -> JsValue {
        let parts = |Self { message, file }: &Self| {
            Array::of3(&message.name.as_str().into(), &Uint8Array::from(message.body.as_slice()), &file.clone().into())
        };
        envelopes.iter().map(parts).collect::<Array>().into()
    }

    /// Anything but packed envelopes is the worker's last words.
    pub fn unpack(data: JsValue) -> Result<Vec<Self>, String> {
        let envelope = |parts: Array| {
            let (name, body) = (parts.get(0).as_string().unwrap_or_default(), Uint8Array::from(parts.get(1)).to_vec());
            Self { message: Message { name, body, bytes: Vec::new() }, file: parts.get(2).dyn_into().ok() }
        };
        let envelopes: Array = data.dyn_into().map_err(|words| words.as_string().unwrap_or_default())?;
        Ok(envelopes.iter().map(JsCast::unchecked_into).map(envelope).collect())
    }
}

/// A blob of a string or of an array of bytes.
pub fn blob_of(contents: &JsValue) -> Blob {
    Blob::new_with_blob_sequence(&Array::of1(contents)).expect("a blob can hold anything")
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn a_message_arrives_whole_with_its_bytes_as_a_file() {
        let sent = Message { name: "OpenFile".into(), body: vec![0, 255], bytes: vec![1, 2, 3] };
        let arrived = Envelope::unpack(Envelope::pack(&[sent.clone().into()])).unwrap().remove(0);
        assert_eq!((arrived.message.name, arrived.message.body), (sent.name, sent.body));
        assert_eq!(arrived.file.unwrap().size(), 3.0);
    }

    #[wasm_bindgen_test]
    fn plain_text_is_the_reason_why_the_worker_died() {
        assert_eq!(Envelope::unpack("out of memory".into()).err().unwrap(), "out of memory");
    }
}
