//! How many times a benchmark runs, and what measures it: a span if translated, or else the clock.

use crate::marker;
use std::ffi::CStr;
use std::time::{Duration, Instant};

const SAMPLES: usize = 11;
const SHORTEST_SAMPLE: Duration = Duration::from_millis(20);
const MOST_ITERATIONS: u64 = 1 << 32;

/// Measures the parts of a pass that count.
pub(crate) struct Meter<'a> {
    span: Option<&'a CStr>,
    pub(crate) elapsed: Option<Duration>,
}

/// Runs a benchmark's routine so many times.
pub(crate) type Pass<'a> = &'a mut dyn FnMut(&mut Meter, u64);

impl Meter<'_> {
    /// `work` has one call site, so that the code which is warmed up is the code which is counted.
    #[inline(always)]
    pub(crate) fn measure<T>(&mut self, iterations: u64, work: impl FnOnce() -> T) -> T {
        let start = self.elapsed.map(|_| Instant::now());
        if let Some(name) = self.span {
            marker::begin(name);
        }
        let result = work();
        if self.span.is_some() {
            marker::end(iterations);
        }
        if let (Some(elapsed), Some(start)) = (&mut self.elapsed, start) {
            *elapsed += start.elapsed();
        }
        result
    }
}

pub(crate) fn run_once(pass: Pass) {
    let (span, elapsed) = (None, None);
    pass(&mut Meter { span, elapsed }, 1);
}

/// The first run pays for what happens only once. The second is counted, and shows if more must be.
/// No clock is read, since a gate repeats a run that reads one. Returns the iterations counted.
pub(crate) fn count(name: &str, pass: Pass) -> u64 {
    let name = marker::span_name(name);
    let (span, elapsed) = (Some(name.as_c_str()), None);
    marker::settle_heap();
    marker::reset_models();
    run_once(pass);
    marker::choose_iterations();
    pass(&mut Meter { span, elapsed }, 1);
    let iterations = marker::choose_iterations();
    if iterations > 1 {
        pass(&mut Meter { span, elapsed }, iterations - 1);
    }
    iterations
}

/// Returns the median of the samples, in seconds per iteration.
pub(crate) fn time(pass: Pass) -> f64 {
    let mut sample = |iterations: u64| {
        let (span, elapsed) = (None, Some(Duration::ZERO));
        let mut meter = Meter { span, elapsed };
        let start = Instant::now();
        pass(&mut meter, iterations);
        (start.elapsed(), meter.elapsed.unwrap_or_default())
    };
    let mut iterations = 1;
    sample(iterations);
    while iterations < MOST_ITERATIONS && sample(iterations).0 < SHORTEST_SAMPLE {
        iterations *= 2;
    }
    let mut times = [(); SAMPLES].map(|()| sample(iterations).1);
    times.sort();
    times[SAMPLES / 2].as_secs_f64() / iterations as f64
}
