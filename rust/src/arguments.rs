//! The command line, as `cargo bench`, `cargo test` and Criterion's users write it.

use crate::{filter, marker};

/// Options of Criterion and of the standard test harness that mean nothing here.
const IGNORED: &str = "--verbose -v --quiet -q --noplot -n --quick --nocapture --show-output \
    --discard-baseline --include-ignored";
const IGNORED_WITH_VALUE: &str = "--color --colour -c --save-baseline -s --baseline -b \
    --baseline-lenient --load-baseline --format --profile-time --sample-size --warm-up-time \
    --measurement-time --nresamples --noise-threshold --confidence-level --significance-level \
    --plotting-backend --output-format --test-threads";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Count,
    Time,
    Test,
    List,
}

pub(crate) struct Arguments {
    pub(crate) mode: Mode,
    pub(crate) pattern: String,
    exact: bool,
    only_ignored: bool,
}

impl Default for Arguments {
    fn default() -> Self {
        let translated = marker::is_translated();
        Arguments {
            mode: if translated { Mode::Count } else { Mode::Time },
            pattern: String::new(),
            exact: false,
            only_ignored: false,
        }
    }
}

fn is_among(options: &str, word: &str) -> bool {
    options.split(' ').any(|option| option == word)
}

impl Arguments {
    pub(crate) fn read(&mut self, mut words: impl Iterator<Item = String>) -> Result<(), String> {
        let mut benchmarking = false;
        while let Some(word) = words.next() {
            match word.split('=').next().unwrap_or_default() {
                "--bench" => benchmarking = true,
                "--test" => self.mode = Mode::Test,
                "--list" => self.mode = Mode::List,
                "--exact" => self.exact = true,
                "--ignored" => self.only_ignored = true,
                option if is_among(IGNORED, option) => {}
                option if is_among(IGNORED_WITH_VALUE, option) => {
                    if option == word {
                        words.next().ok_or(format!("{} needs a value", option))?;
                    }
                }
                option if option.starts_with('-') => {
                    let usage = "the arguments are [--exact] [--list] [--test] [FILTER]";
                    return Err(format!("unknown option {}: {}", option, usage));
                }
                _ => self.pattern = word,
            }
        }
        // `cargo test` runs a benchmark's program too, and leaves out `--bench`.
        if self.mode == Mode::Time && !benchmarking {
            self.mode = Mode::Test;
        }
        Ok(())
    }

    pub(crate) fn selects(&self, name: &str) -> Result<bool, String> {
        if self.only_ignored {
            Ok(false)
        } else if self.exact && !self.pattern.is_empty() {
            Ok(name == self.pattern)
        } else {
            filter::matches(&self.pattern, name)
        }
    }
}

pub(crate) fn refuse<T>(message: String) -> T {
    eprintln!("error: {}", message);
    std::process::exit(2)
}
