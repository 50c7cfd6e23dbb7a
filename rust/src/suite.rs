//! Benchmarks, their groups and their names.

use crate::arguments::{self, Arguments, Mode};
use crate::measurement::{Measurement, WallTime};
use crate::{black_box, Bencher, Throughput};
use std::fmt::{Debug, Display};
use std::marker::PhantomData;
use std::sync::Mutex;

/// Runs benchmarks as they are declared.
pub struct Criterion<M: Measurement = WallTime> {
    arguments: Arguments,
    measurement: PhantomData<M>,
}

impl Default for Criterion {
    fn default() -> Self {
        Criterion {
            arguments: Arguments::default(),
            measurement: PhantomData,
        }
    }
}

/// Spans of one name would add up, so a name that comes again gets a number.
fn unique(name: &str) -> String {
    static NAMES: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut names = NAMES.lock().unwrap_or_else(|error| error.into_inner());
    names.push(name.to_owned());
    match names.iter().filter(|other| *other == name).count() {
        1 => name.to_owned(),
        number => format!("{} #{}", name, number),
    }
}

impl<M: Measurement> Criterion<M> {
    /// Take a filter and options from the command line. Exits with status 2 if they are wrong.
    pub fn configure_from_args(mut self) -> Self {
        let words = std::env::args_os().skip(1);
        let words = words.map(|word| word.to_string_lossy().into_owned());
        self.arguments.read(words).unwrap_or_else(arguments::refuse);
        self
    }

    /// Run only the benchmarks whose names match `pattern`.
    pub fn with_filter<S: Into<String>>(mut self, pattern: S) -> Self {
        self.arguments.pattern = pattern.into();
        self
    }

    fn run(
        &self,
        name: &str,
        throughput: Option<&Throughput>,
        benchmark: &mut dyn FnMut(&mut Bencher<'_, M>),
    ) {
        if !self
            .arguments
            .selects(name)
            .unwrap_or_else(arguments::refuse)
        {
            return;
        }
        if self.arguments.mode == Mode::List {
            return println!("{}: benchmark", name);
        }
        let mut bencher = Bencher {
            name: &unique(name),
            mode: self.arguments.mode,
            throughput,
            has_run: false,
            measurement: PhantomData,
        };
        benchmark(&mut bencher);
        assert!(bencher.has_run, "{} called no `iter` method", name);
    }

    /// Run one benchmark.
    pub fn bench_function<F>(&mut self, name: &str, mut benchmark: F) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>),
    {
        self.run(name, None, &mut benchmark);
        self
    }

    /// Run one benchmark on `input`.
    pub fn bench_with_input<F, I>(
        &mut self,
        id: BenchmarkId,
        input: &I,
        mut benchmark: F,
    ) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>, &I),
    {
        self.bench_function(&id.0, |bencher| benchmark(bencher, black_box(input)))
    }

    /// Run a benchmark on each of `inputs`, as Criterion 0.3 does. It is called `NAME/INPUT`, or
    /// just `NAME` if there is one input.
    pub fn bench_function_over_inputs<I, F>(
        &mut self,
        name: &str,
        mut benchmark: F,
        inputs: I,
    ) -> &mut Self
    where
        I: IntoIterator,
        I::Item: Debug,
        F: FnMut(&mut Bencher<'_, M>, &I::Item),
    {
        let inputs: Vec<_> = inputs.into_iter().collect();
        for input in &inputs {
            let id = match inputs.len() {
                1 => name.into_benchmark_id(),
                _ => BenchmarkId::new(name, format!("{:?}", input)),
            };
            self.bench_with_input(id, input, &mut benchmark);
        }
        self
    }

    /// Begin a group, whose benchmarks are called `GROUP/NAME`.
    pub fn benchmark_group<S: Into<String>>(&mut self, name: S) -> BenchmarkGroup<'_, M> {
        BenchmarkGroup {
            suite: self,
            name: name.into(),
            throughput: None,
        }
    }
}

/// Benchmarks whose names start alike.
pub struct BenchmarkGroup<'a, M: Measurement> {
    suite: &'a mut Criterion<M>,
    name: String,
    throughput: Option<Throughput>,
}

impl<M: Measurement> BenchmarkGroup<'_, M> {
    /// Say how much an iteration of the next benchmarks handles.
    pub fn throughput(&mut self, throughput: Throughput) -> &mut Self {
        self.throughput = Some(throughput);
        self
    }

    /// Run one benchmark.
    pub fn bench_function<ID: IntoBenchmarkId, F>(&mut self, id: ID, mut benchmark: F) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>),
    {
        let name = format!("{}/{}", self.name, id.into_benchmark_id().0);
        self.suite
            .run(&name, self.throughput.as_ref(), &mut benchmark);
        self
    }

    /// Run one benchmark on `input`.
    pub fn bench_with_input<ID: IntoBenchmarkId, F, I: ?Sized>(
        &mut self,
        id: ID,
        input: &I,
        mut benchmark: F,
    ) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>, &I),
    {
        self.bench_function(id, |bencher| benchmark(bencher, black_box(input)))
    }

    /// End the group.
    pub fn finish(self) {}
}

/// A benchmark's name within its group.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct BenchmarkId(String);

impl BenchmarkId {
    /// The name `FUNCTION/PARAMETER`.
    pub fn new<S: Into<String>, P: Display>(function: S, parameter: P) -> Self {
        BenchmarkId(format!("{}/{}", function.into(), parameter))
    }

    /// The name `PARAMETER`.
    pub fn from_parameter<P: Display>(parameter: P) -> Self {
        BenchmarkId(parameter.to_string())
    }
}

/// What can name a benchmark: text, or a [`BenchmarkId`].
pub trait IntoBenchmarkId {
    /// Make the name.
    fn into_benchmark_id(self) -> BenchmarkId;
}

impl IntoBenchmarkId for BenchmarkId {
    fn into_benchmark_id(self) -> BenchmarkId {
        self
    }
}

impl<S: Into<String>> IntoBenchmarkId for S {
    fn into_benchmark_id(self) -> BenchmarkId {
        BenchmarkId(self.into())
    }
}
