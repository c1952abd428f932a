//! The vision tasks: reading pages ([`OCR`]), finding objects ([`DETECT`]) and answering questions
//! about pictures ([`VLM`]).
//!
//! This crate is internal to `bench` and carries no promise. Programs use `benchclaim-tasks`.
//!
//! Each task has a folder. There `task.rs` scores one clip of a run, and `files.rs` imports a corpus
//! and scores loose files. The other files each read one format or work out one metric. Start
//! reading at `ocr/task.rs`.

#![warn(unreachable_pub)]

mod detect;
mod ocr;
mod pictures;
mod vlm;

pub use detect::DETECT;
pub use ocr::OCR;
pub use vlm::VLM;
