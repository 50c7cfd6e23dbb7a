//! Filters: the part of regular expressions that people use to choose benchmarks.

/// Whether `pattern` matches a part of `name`. It may use `|`, `^`, `$`, `.`, `.*` and `\`.
pub(crate) fn matches(pattern: &str, name: &str) -> Result<bool, String> {
    let name: Vec<char> = name.chars().collect();
    // For each place in the name, whether the alternative so far can end there.
    let mut ends = vec![true; name.len() + 1];
    let mut found = false;
    let mut rest = pattern.chars().peekable();
    while let Some(symbol) = rest.next() {
        match symbol {
            '|' => {
                found |= ends.contains(&true);
                ends.fill(true);
            }
            '^' => ends[1..].fill(false),
            '$' => ends[..name.len()].fill(false),
            '.' if rest.next_if_eq(&'*').is_some() => {
                let first = ends.iter().position(|&end| end).unwrap_or(ends.len());
                ends[first..].fill(true);
            }
            '.' => step(&mut ends, &name, None),
            '\\' if rest.peek().map_or(false, char::is_ascii_punctuation) => {
                step(&mut ends, &name, rest.next());
            }
            _ if "\\*+?()[]{}".contains(symbol) => {
                let remedy = "use only | ^ $ . and .*, or --exact";
                return Err(format!(
                    "{} in a filter is not supported: {}",
                    symbol, remedy
                ));
            }
            _ => step(&mut ends, &name, Some(symbol)),
        }
    }
    Ok(found || ends.contains(&true))
}

/// Go on by one character, which is `wanted` unless that is `None`.
fn step(ends: &mut [bool], name: &[char], wanted: Option<char>) {
    for (i, &character) in name.iter().enumerate().rev() {
        ends[i + 1] = ends[i] && wanted.unwrap_or(character) == character;
    }
    ends[0] = false;
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn filters_match_as_regular_expressions_do() {
        for pattern in ["", "rt/1", "^sort", "1.5$", r"1\.5", "x|sort", "^s.*5$"] {
            assert_eq!(matches(pattern, "sort/1.5"), Ok(true), "{}", pattern);
        }
        for pattern in ["^ort", "sort$", r"s\.rt", "x|y", "5.*s", "1.5."] {
            assert_eq!(matches(pattern, "sort/1.5"), Ok(false), "{}", pattern);
        }
    }

    #[test]
    fn other_syntax_is_refused() {
        for pattern in ["[a-z]", "a+", "(a|b)", r"\d", "a\\"] {
            assert!(matches(pattern, "a").is_err(), "{}", pattern);
        }
    }
}
