//! The settings that Criterion suites make. All but throughput tune its statistics and plots, of
//! which an exact count has no need, so they are accepted and have no effect.

use crate::measurement::Measurement;
use crate::{BenchmarkGroup, Criterion};
use std::path::Path;
use std::time::Duration;

/// How much one iteration handles. A native run prints it as a rate.
#[allow(missing_docs)]
#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Throughput {
    Bits(u64),
    Bytes(u64),
    BytesDecimal(u64),
    Elements(u64),
    ElementsAndBytes { elements: u64, bytes: u64 },
}

impl Throughput {
    pub(crate) fn rate(&self, seconds: f64) -> String {
        let (amount, unit) = match *self {
            Throughput::Bits(bits) => (bits, "Mbit"),
            Throughput::Elements(elements) => (elements, "Melem"),
            Throughput::Bytes(bytes)
            | Throughput::BytesDecimal(bytes)
            | Throughput::ElementsAndBytes { bytes, .. } => (bytes, "MB"),
        };
        format!(" {:>12.2} {}/s", amount as f64 / seconds / 1e6, unit)
    }
}

/// Has no effect.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug)]
pub enum SamplingMode {
    Auto,
    Linear,
    Flat,
}

/// Has no effect.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug)]
pub enum AxisScale {
    Linear,
    Logarithmic,
}

/// Has no effect.
#[derive(Clone, Debug, Default)]
pub struct PlotConfiguration {}

macro_rules! without_effect {
    ($receiver:ty: $($name:ident($($argument:ty)?)),+ $(,)?) => {
        $(
            /// Has no effect.
            pub fn $name(self: $receiver $(, _: $argument)?) -> $receiver {
                self
            }
        )+
    };
}

impl PlotConfiguration {
    without_effect!(Self: summary_scale(AxisScale));
}

impl<M: Measurement> Criterion<M> {
    without_effect!(Self:
        sample_size(usize), warm_up_time(Duration), measurement_time(Duration), nresamples(usize),
        noise_threshold(f64), confidence_level(f64), significance_level(f64), with_plots(),
        without_plots(), with_output_color(bool), output_directory(&Path), save_baseline(String),
        profile_time(Option<Duration>),
    );

    /// Has no effect.
    pub fn final_summary(&self) {}
}

impl<M: Measurement> BenchmarkGroup<'_, M> {
    without_effect!(&mut Self:
        sample_size(usize), warm_up_time(Duration), measurement_time(Duration), nresamples(usize),
        noise_threshold(f64), confidence_level(f64), significance_level(f64),
        sampling_mode(SamplingMode), plot_config(PlotConfiguration),
    );
}
