//! What a tool gives: outputs in each mode of comparison, vectors, final answers and pictures.
//!
//! A line of `--` parts two outputs. They are also tried as the header and the data of NumPy's format.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let at = bytes.windows(4).position(|it| it == b"\n--\n");
    let (a, b) = at.map_or((bytes, bytes), |at| (&bytes[..at], &bytes[at + 4..]));
    benchclaim_tasks::check_comparison(a, b);
    if let Ok(length) = u8::try_from(a.len()) {
        let array = [b"\x93NUMPY\x01\0", &[length, 0][..], a, b].concat();
        benchclaim_tasks::check_comparison(&array, b"1 2");
    }
    benchclaim_tasks::check_answer(&String::from_utf8_lossy(a));
    benchclaim_tasks::check_picture(a);
});
