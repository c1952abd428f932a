//! The same functions under criterion, on the same text.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};

const TEXT: &[u8] = include_bytes!("../../clips/text.txt");

fn both(criterion: &mut Criterion) {
    criterion.bench_function("deferred", |bencher| {
        bencher.iter(|| checksums::deferred(black_box(TEXT)))
    });
    criterion.bench_function("each-byte", |bencher| {
        bencher.iter(|| checksums::each_byte(black_box(TEXT)))
    });
}

criterion_group!(benches, both);
criterion_main!(benches);
