//! The vision tasks, through their public interfaces.
#![allow(clippy::unwrap_used)]

mod detect;
mod ocr;
#[path = "../../../scoring/tests/support/mod.rs"]
mod support;
mod vlm;

fn find(task: &str) -> &'static benchclaim_scoring::Definition {
    use benchclaim_vision::{DETECT, OCR, VLM};
    let mut tasks = [&DETECT, &OCR, &VLM].into_iter();
    tasks.find(|known| known.name == task).unwrap()
}
