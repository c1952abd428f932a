//! The time of each layer, and of each mode by length, beam width and edit distance.

use std::hint::black_box;
use std::time::Duration;

use benchclaim_pipeline::{Layer, Mode, Repairer, Settings, parses};
use criterion::{BenchmarkId, Criterion};

const SAMPLE: &str = include_str!("../tests/bank.rho");

/// A mistake for each layer.
const MISTAKES: [(&str, &str); 5] = [
    ("balances!(table)", "balnces!(table)"),
    ("reply!(true)", "reply!(true"),
    ("*paid", "paid"),
    ("bundle+", "bundle-"),
    ("<<-", "<-"),
];

fn broken(layer: Layer) -> String {
    let (right, wrong) = MISTAKES[layer as usize];
    SAMPLE.replacen(right, wrong, 1)
}

fn repairer(mode: Mode, change: impl FnOnce(&mut Settings)) -> Repairer {
    let mut settings = Settings::new(mode);
    settings.cache = 0;
    change(&mut settings);
    Repairer::new(settings)
}

/// The time spent inside each layer while a mistake of that layer is repaired.
fn layers(criterion: &mut Criterion) {
    for layer in Layer::ALL {
        let (program, mut repairer) = (broken(layer), repairer(Mode::Accurate, |_| {}));
        criterion.bench_function(&format!("layer/{}", layer.name()), |bencher| {
            bencher.iter_custom(|runs| {
                let before = repairer.stats().time(layer);
                (0..runs).for_each(|_| drop(black_box(repairer.repair(&program))));
                repairer.stats().time(layer) - before
            });
        });
    }
    criterion.bench_function("parse", |bencher| {
        bencher.iter(|| parses(black_box(SAMPLE)))
    });
}

fn searches(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("repair");
    let mut run = |name: &str, value: usize, mut repairer: Repairer, program: &str| {
        group.bench_function(BenchmarkId::new(name, value), |bencher| {
            bencher.iter(|| repairer.repair(black_box(program)))
        });
    };
    let program = broken(Layer::Syntax);
    for (mode, copies) in Mode::ALL
        .into_iter()
        .flat_map(|mode| [0, 3, 19].map(|copies| (mode, copies)))
    {
        let long = format!("{SAMPLE}|\n").repeat(copies) + &program;
        run(
            &format!("{}/lines", mode.name()),
            SAMPLE.lines().count() * (copies + 1),
            repairer(mode, |_| {}),
            &long,
        );
    }
    for beam in [1, 10, 100] {
        run(
            "beam",
            beam,
            repairer(Mode::Balanced, |settings| settings.beam = beam),
            &program,
        );
    }
    for distance in 1..=Settings::MAX_DISTANCE {
        run(
            "distance",
            distance,
            repairer(Mode::Fast, |settings| settings.distance = distance),
            &broken(Layer::Spelling),
        );
    }
    run(
        "cached",
        1,
        repairer(Mode::Balanced, |settings| settings.cache = 1),
        &program,
    );
}

fn main() {
    let quick = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1));
    let mut criterion = quick.sample_size(20).configure_from_args();
    layers(&mut criterion);
    searches(&mut criterion);
    criterion.final_summary();
}
