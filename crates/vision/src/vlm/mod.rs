//! The task `vlm`: a picture and a prompt in, a reply out.

mod choice;
mod embedded;
mod files;
mod items;
mod metrics;
mod records;
mod settings;
mod task;
mod tokens;
mod vqa;

pub use task::VLM;
