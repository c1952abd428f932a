//! The task `ocr`: character and word error rates, in which case, digits and punctuation count.

mod alto;
mod files;
mod layout;
mod markup;
mod page_xml;
mod tally;
mod task;

pub use task::OCR;
