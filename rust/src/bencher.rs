//! The loops that run a benchmark's routine.

use crate::arguments::Mode;
use crate::black_box;
use crate::measurement::{Measurement, WallTime};
use crate::meter::{self, Pass};
use crate::Throughput;
use std::marker::PhantomData;
use std::time::Duration;

/// How many inputs [`Bencher::iter_batched`] holds at a time.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum BatchSize {
    /// A tenth of the iterations.
    SmallInput,
    /// A thousandth of them.
    LargeInput,
    /// One.
    PerIteration,
    /// As many as make this number of batches.
    NumBatches(u64),
    /// This many.
    NumIterations(u64),
}

impl BatchSize {
    /// The sizes of the batches that make up `iterations`.
    fn split(self, iterations: u64) -> impl Iterator<Item = u64> {
        let share = |batches: u64| iterations.saturating_sub(1) / batches.max(1) + 1;
        let size = match self {
            BatchSize::SmallInput => share(10),
            BatchSize::LargeInput => share(1000),
            BatchSize::PerIteration => 1,
            BatchSize::NumBatches(batches) => share(batches),
            BatchSize::NumIterations(size) => size.clamp(1, iterations),
        };
        let starts = (0..iterations).step_by(size as usize);
        starts.map(move |start| size.min(iterations - start))
    }
}

/// What a benchmark's function is given. It must call one of the `iter` methods.
pub struct Bencher<'a, M: Measurement = WallTime> {
    pub(crate) name: &'a str,
    pub(crate) mode: Mode,
    pub(crate) throughput: Option<&'a Throughput>,
    pub(crate) has_run: bool,
    pub(crate) measurement: PhantomData<M>,
}

impl<M: Measurement> Bencher<'_, M> {
    fn run(&mut self, pass: Pass) {
        self.has_run = true;
        let outcome = match self.mode {
            Mode::Count => format!("counted {}x", meter::count(self.name, pass)),
            Mode::Time => {
                let seconds = meter::time(pass);
                let rate = self.throughput.map(|amount| amount.rate(seconds));
                format!("{:>14.1} ns{}", seconds * 1e9, rate.unwrap_or_default())
            }
            Mode::Test | Mode::List => {
                meter::run_once(pass);
                "ok".to_owned()
            }
        };
        println!("{:<40} {}", self.name, outcome);
    }

    /// Measure `routine`, and the dropping of what it returns.
    pub fn iter<O, R: FnMut() -> O>(&mut self, mut routine: R) {
        self.run(&mut |meter, iterations| {
            meter.measure(iterations, || {
                for _ in 0..iterations {
                    black_box(routine());
                }
            });
        });
    }

    /// Measure `routine`, which runs its own loop. Natively its result is the time. A count takes
    /// in the whole call, since nothing shows which part the routine has timed.
    pub fn iter_custom<R: FnMut(u64) -> Duration>(&mut self, mut routine: R) {
        self.run(&mut |meter, iterations| {
            let elapsed = meter.measure(iterations, || routine(iterations));
            meter.elapsed = Some(elapsed);
        });
    }

    /// Measure `routine` on inputs from `setup`. Making them and dropping the outputs is left out.
    pub fn iter_batched<I, O, S, R>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> O,
    {
        self.run(&mut |meter, iterations| {
            for batch in size.split(iterations) {
                let mut inputs: Vec<I> = black_box((0..batch).map(|_| setup()).collect());
                let mut outputs = Vec::with_capacity(inputs.len());
                let each = inputs.drain(..).map(&mut routine);
                meter.measure(batch, || black_box(&mut outputs).extend(each));
                black_box(outputs);
            }
        });
    }

    /// As [`iter_batched`](Self::iter_batched), but dropping the inputs is left out too.
    pub fn iter_batched_ref<I, O, S, R>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(&mut I) -> O,
    {
        self.run(&mut |meter, iterations| {
            for batch in size.split(iterations) {
                let mut inputs: Vec<I> = black_box((0..batch).map(|_| setup()).collect());
                let mut outputs = Vec::with_capacity(inputs.len());
                let each = inputs.iter_mut().map(&mut routine);
                meter.measure(batch, || black_box(&mut outputs).extend(each));
                black_box(outputs);
            }
        });
    }

    /// As [`iter_batched`](Self::iter_batched), with one input at a time.
    pub fn iter_with_setup<I, O, S, R>(&mut self, setup: S, routine: R)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> O,
    {
        self.iter_batched(setup, routine, BatchSize::PerIteration);
    }

    /// As [`iter`](Self::iter), but dropping the outputs is left out.
    pub fn iter_with_large_drop<O, R: FnMut() -> O>(&mut self, mut routine: R) {
        self.iter_batched(|| (), |()| routine(), BatchSize::SmallInput);
    }
}

#[cfg(test)]
mod tests {
    use super::BatchSize::*;

    #[test]
    fn batches_add_up_to_the_iterations() {
        for iterations in 1..200 {
            for n in [0, 1, 3, 64, u64::MAX] {
                for size in [SmallInput, LargeInput, NumBatches(n), NumIterations(n)] {
                    assert_eq!(size.split(iterations).sum::<u64>(), iterations);
                }
            }
        }
    }
}
