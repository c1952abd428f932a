//! Gives `bench` the function that the argument names.

use std::{env, fs, io};

fn main() -> io::Result<()> {
    let function = match env::args().nth(1).as_deref() {
        Some("deferred") => checksums::deferred,
        _ => checksums::each_byte,
    };
    benchclaim_adapter::serve(|path| fs::read(path), |data| function(data), u32::to_string)
}
