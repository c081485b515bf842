//! How values pass between the processes of one build. Nothing is stored in this form.

use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("postcard encodes every type that is sent between processes")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    postcard::from_bytes(bytes)
        .map_err(|cause| format!("another Strata process sent a garbled answer ({cause})"))
}
