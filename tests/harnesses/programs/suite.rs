//! A Criterion suite whose benchmarks run known numbers of no-ops.
use criterion::measurement::WallTime;
use criterion::{black_box, criterion_group, criterion_main};
use criterion::{BatchSize, Bencher, BenchmarkGroup, BenchmarkId, Criterion};
use criterion::{PlotConfiguration, SamplingMode, Throughput};
use std::time::Duration;

macro_rules! nops {
    ($count:literal) => {
        unsafe { std::arch::asm!(concat!(".rept ", $count), "nop", ".endr") }
    };
}

struct SlowToDrop;

impl Drop for SlowToDrop {
    fn drop(&mut self) {
        nops!(3000)
    }
}

fn slow_to_make() -> SlowToDrop {
    nops!(7000);
    SlowToDrop
}

#[inline(never)]
fn planted() {
    nops!(2000)
}

fn first_call_is_slow(bencher: &mut Bencher) {
    let mut is_first = true;
    bencher.iter(|| {
        if std::mem::take(&mut is_first) {
            (0..100).for_each(|_| planted());
        }
        nops!(500)
    });
}

fn functions(suite: &mut Criterion) {
    assert!(std::path::Path::new("benches/suite.rs").exists());
    assert_eq!(std::env::var("CARGO_PKG_NAME").unwrap(), "user");
    suite
        .bench_function("plain", |b| b.iter(|| nops!(1000)))
        .bench_function("plain", |b| b.iter(|| nops!(100)))
        .bench_function("it's warm", first_call_is_slow)
        .bench_function_over_inputs("each", |b, _| b.iter(|| nops!(200)), ["a", "b"])
        .bench_function_over_inputs("sole", |b, _| b.iter(|| nops!(600)), [1])
        .bench_with_input(BenchmarkId::new("input", 7), &7, |b, &input| {
            b.iter(|| {
                nops!(2000);
                if option_env!("SLOW").is_some() {
                    planted();
                }
                black_box(input)
            })
        });
}

fn batches(group: &mut BenchmarkGroup<'_, WallTime>) {
    let by_value = |input| {
        nops!(300);
        input
    };
    group.bench_function("batched", |b| {
        b.iter_batched(slow_to_make, by_value, BatchSize::SmallInput)
    });
    group.bench_function(format!("by {}", "reference"), |b| {
        b.iter_batched_ref(slow_to_make, |_| nops!(400), BatchSize::NumIterations(7))
    });
}

fn groups(suite: &mut Criterion) {
    let mut group = suite.benchmark_group("group");
    group
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat)
        .plot_config(PlotConfiguration::default())
        .throughput(Throughput::Bytes(4));
    group.bench_with_input(BenchmarkId::from_parameter(4), "text", |b, _| {
        b.iter(|| SlowToDrop)
    });
    batches(&mut group);
    group.finish();
}

/// The first leaves free chunks of many sizes, which would change what the second costs.
fn heap(suite: &mut Criterion) {
    let texts = |count: usize| {
        (0..count)
            .map(|i| vec![1u8; i * 37 % 3000])
            .collect::<Vec<_>>()
    };
    suite.bench_function("heap litter", |b| {
        texts(2000)
            .into_iter()
            .step_by(2)
            .for_each(|text| std::mem::forget(black_box(text)));
        b.iter(|| nops!(100))
    });
    suite.bench_function("heap use", |b| b.iter(|| texts(black_box(200))));
}

criterion_group!(short, functions, heap);
criterion_group! {
    name = long;
    config = Criterion::default().warm_up_time(Duration::from_millis(1));
    targets = groups
}
criterion_main!(short, long);
