//! A branch's expression, from the language expr to CEL.

use std::sync::LazyLock;

use regex::Regex;

/// A string, a word or a number, an operator of two characters, or any other character.
static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\d+\.\d+|\w+|\.\.|[=!<>]=|&&|\|\||\S"#).ok()
});

/// Operators in expr, and methods in CEL.
const ON_TEXT: [&str; 4] = ["contains", "startsWith", "endsWith", "matches"];

/// It moves single operands only. Around a longer one, the result fails CEL's check of types.
pub fn to_cel(source: &str) -> String {
    let found = TOKEN.iter().flat_map(|token| token.find_iter(source));
    let tokens = without_trim(&Vec::from_iter(found.map(|token| token.as_str())));
    let mut words = Vec::new();
    let mut rest = &tokens[..];
    while let Some((word, used)) = next_word(rest) {
        words.push(word);
        rest = &rest[used..];
    }
    let mut result = String::new();
    for word in words {
        let is_call = word == "(" && result.ends_with(char::is_alphabetic);
        let is_tight = is_call || word == ")" || result.ends_with(['(', '!']);
        if !result.is_empty() && !is_tight {
            result.push(' ');
        }
        result += &word;
    }
    result
}

/// The output is trimmed already.
fn without_trim<'a>(mut rest: &[&'a str]) -> Vec<&'a str> {
    let mut tokens = Vec::new();
    while let ["trim", "(", token @ "stdout", ")", after @ ..] | [token, after @ ..] = rest {
        tokens.push(*token);
        rest = after;
    }
    tokens
}

/// With the number of tokens that it stands for.
fn next_word(tokens: &[&str]) -> Option<(String, usize)> {
    if let [left, "not", rest @ ..] = tokens
        && let Some((test, used)) = comparison(left, rest)
    {
        return Some((format!("!({test})"), used + 2));
    }
    let (first, rest) = tokens.split_first()?;
    if let Some((test, used)) = comparison(first, rest) {
        return Some((format!("({test})"), used + 1));
    }
    let word = match *first {
        "len" => "size",
        "and" => "&&",
        "or" => "||",
        "not" => "!",
        other => other,
    };
    Some((word.to_owned(), 1))
}

/// With the number of tokens that it takes from `rest`.
fn comparison(left: &str, rest: &[&str]) -> Option<(String, usize)> {
    match rest {
        _ if left == "." || left == "not" => None,
        [test, right, ..] if ON_TEXT.contains(test) => Some((format!("{left}.{test}({right})"), 2)),
        ["in", low, "..", high, ..] => Some((format!("{left} >= {low} && {left} <= {high}"), 4)),
        ["in", "[", ..] => {
            let end = rest.iter().position(|token| *token == "]")?;
            Some((format!("{left} in {}", rest[1..=end].concat()), end + 1))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::workflow::Branch;

    #[test]
    fn a_branch_is_taken_when_chaos_mesh_would_take_it() {
        for (source, expected) in [
            ("len(stdout) > 0", true),
            ("len(trim(stdout)) == 0 or exitCode == 0", false),
            ("stdout contains 'len (a) or' and not (exitCode == 0)", true),
            ("stdout not contains 'or'", false),
            (
                "trim(stdout) startsWith \"len\" && stdout endsWith 'b'",
                true,
            ),
            ("stdout matches '^[0-9]+$'", false),
            ("exitCode in 1..3", true),
            ("exitCode not in 1..3", false),
            ("exitCode not in [0, 1]", true),
        ] {
            let branch = Branch {
                target: String::new(),
                expression: to_cel(source),
            };
            let taken = branch.is_taken("len (a) or b\n", 3);
            assert_eq!(taken, Ok(expected), "{source}: {}", branch.expression);
        }
        assert_eq!(to_cel("len( stdout )>0"), "size(stdout) > 0");
    }
}
