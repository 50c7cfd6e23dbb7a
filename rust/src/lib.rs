//! A harness for `cargo bench` with Criterion's interface. Under `steadycount check`, each benchmark
//! is a span with an exact cost per iteration. Run natively, it prints a time for each.
//!
//! To move a Criterion suite over, rename the dependency in `Cargo.toml`:
//!
//! ```toml
//! criterion = { package = "steadycount", git = "URL" }
//! ```
#![warn(missing_docs)]

mod arguments;
mod bencher;
mod filter;
mod marker;
mod meter;
mod settings;
mod suite;

pub use bencher::{BatchSize, Bencher};
pub use marker::{black_box, span};
pub use settings::{AxisScale, PlotConfiguration, SamplingMode, Throughput};
pub use suite::{BenchmarkGroup, BenchmarkId, Criterion, IntoBenchmarkId};

/// The type parameter that Criterion's types take. Here it chooses nothing.
pub mod measurement {
    /// What [`WallTime`] implements, for functions that are generic over it.
    pub trait Measurement {}

    /// The only measurement.
    pub struct WallTime;

    impl Measurement for WallTime {}
}

/// Define a function that runs the given benchmark functions.
#[macro_export]
macro_rules! criterion_group {
    (name = $name:ident; config = $config:expr; targets = $($target:path),+ $(,)*) => {
        #[doc(hidden)]
        pub fn $name() {
            let configured: $crate::Criterion<_> = $config;
            let suite = &mut configured.configure_from_args();
            $($target(suite);)+
        }
    };
    ($name:ident, $($target:path),+ $(,)*) => {
        $crate::criterion_group!(
            name = $name; config = $crate::Criterion::default(); targets = $($target),+
        );
    };
}

/// Define a `main` that runs the given groups.
#[macro_export]
macro_rules! criterion_main {
    ($($group:path),+ $(,)*) => {
        fn main() {
            $($group();)+
        }
    };
}
