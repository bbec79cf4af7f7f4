//! Finds the functions of a shell script.

use faultd_proto::calls::{near_names, suggestion};
use faultd_proto::text::quoted;

use crate::Result;
use crate::error::error;

const SHELLS: [&str; 8] = ["sh", "bash", "dash", "ash", "ksh", "mksh", "zsh", "busybox"];

/// Each gets a copy of the prelude.
const MAX_DEFINITIONS: usize = 64;

/// What can come before a definition on its line.
const OPENERS: [&[u8]; 3] = [b"then ", b"else ", b"do "];

/// The place just inside a function's opening brace or parenthesis.
#[derive(Debug, PartialEq)]
pub struct Body {
    pub offset: usize,
    pub line: u32,
}

/// A function may be defined more than once, as in the branches of an `if`.
pub fn bodies(script: &[u8], function: &str) -> Result<Vec<Body>> {
    refuse_other_languages(script)?;
    let (named, others): (Vec<_>, Vec<_>) = definitions(script)
        .into_iter()
        .partition(|(name, _)| *name == function.as_bytes());
    if named.is_empty() {
        let names = others
            .iter()
            .map(|(name, _)| String::from_utf8_lossy(name).into_owned());
        return Err(error!(
            NotFound,
            "the script defines no function {}{}",
            quoted(function),
            suggestion(
                &near_names(function, names),
                "name the file that defines it"
            )
        ));
    }
    if named.len() > MAX_DEFINITIONS {
        return Err(error!(
            Refused,
            "the script defines it more than {MAX_DEFINITIONS} times; choose another function"
        ));
    }
    let body = |(_, offset): (&[u8], usize)| Body {
        offset,
        line: memchr::memchr_iter(b'\n', &script[..offset]).fold(1, |line, _| line + 1),
    };
    Ok(named.into_iter().map(body).collect())
}

/// A file that is only ever sourced has no `#!`.
fn refuse_other_languages(script: &[u8]) -> Result<()> {
    let first_line = script.split(|byte| *byte == b'\n').next();
    let first_line = String::from_utf8_lossy(first_line.unwrap_or_default());
    let is_for_a_shell = first_line.strip_prefix("#!").is_none_or(|command| {
        let mut words = command.split([' ', '\t', '\r', '/']);
        words.any(|word| SHELLS.contains(&word))
    });
    if !is_for_a_shell || first_line.contains('\0') {
        return Err(error!(
            Refused,
            "the file is not a shell script; give one for {}",
            SHELLS.join(", ")
        ));
    }
    Ok(())
}

/// The name of each, and the offset of its body.
fn definitions(script: &[u8]) -> Vec<(&[u8], usize)> {
    let mut found = Vec::new();
    let mut offset = 0;
    let mut nesting = Vec::new();
    let mut here_document: Option<&[u8]> = None;
    for line in script.split_inclusive(|byte| *byte == b'\n') {
        let start = offset;
        offset += line.len();
        if let Some(delimiter) = here_document {
            here_document = Some(delimiter).filter(|_| line.trim_ascii() != delimiter);
            continue;
        }
        let (commands, delimiter) = read_line(line, &mut nesting);
        here_document = delimiter;
        for command in commands {
            if let Some((name, rest)) = definition(&script[start + command..]) {
                found.push((name, script.len() - rest.len()));
            }
        }
    }
    found
}

/// What is open at some place in a script. It may span lines.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    SingleQuotes,
    /// `$'…'`, in which a backslash escapes.
    DollarQuotes,
    DoubleQuotes,
    /// `$(…)` within double quotes, and any parentheses in there.
    Commands,
}

/// Where each command of a line starts, and the delimiter of a here-document that follows it.
fn read_line<'a>(line: &'a [u8], nesting: &mut Vec<Open>) -> (Vec<usize>, Option<&'a [u8]>) {
    use Open::{Commands, DollarQuotes, DoubleQuotes, SingleQuotes};
    let mut commands = Vec::from_iter(nesting.is_empty().then_some(0));
    let mut delimiter = None;
    let mut in_arithmetic = false;
    let mut at = 0;
    while let Some(&byte) = line.get(at) {
        let before = at.checked_sub(1).map(|before| line[before]);
        at += 1;
        match (nesting.last().copied(), byte, &line[at..]) {
            (Some(SingleQuotes | DollarQuotes), b'\'', _) | (Some(DoubleQuotes), b'"', _) => {
                nesting.pop();
            }
            (Some(SingleQuotes), _, _) => {}
            (_, b'\\', _) => at += 1,
            (Some(DoubleQuotes), b'(', _) if before == Some(b'$') => nesting.push(Commands),
            (Some(DollarQuotes | DoubleQuotes), _, _) => {}
            (_, b'"', _) => nesting.push(DoubleQuotes),
            (_, b'\'', _) if before == Some(b'$') => nesting.push(DollarQuotes),
            (_, b'\'', _) => nesting.push(SingleQuotes),
            (_, b'#', _) if before.is_none_or(|before| b" \t;".contains(&before)) => break,
            (Some(Commands), b'(', _) => nesting.push(Commands),
            (Some(Commands), b')', _) => {
                nesting.pop();
            }
            (None, b';' | b'&' | b'|', _) => commands.push(at),
            (None, b'(', [b'(', ..]) => in_arithmetic = true,
            (None, b')', [b')', ..]) => in_arithmetic = false,
            // A here-string.
            (_, b'<', [b'<', b'<', ..]) => at += 2,
            (_, b'<', [b'<', rest @ ..])
                if !in_arithmetic && !nesting.ends_with(&[Commands; 2]) =>
            {
                let rest = skip(rest, |byte| b"- \t'\"\\".contains(byte));
                let word = rest.split(|byte| b" \t\r\n'\";|&<>)".contains(byte)).next();
                delimiter = word.filter(|word| !word.is_empty());
            }
            _ => {}
        }
    }
    (commands, delimiter)
}

fn skip(text: &[u8], is_skipped: impl Fn(&u8) -> bool) -> &[u8] {
    let length = text.iter().take_while(|byte| is_skipped(byte)).count();
    &text[length..]
}

fn skip_blanks(text: &[u8]) -> &[u8] {
    skip(text, |byte| b" \t".contains(byte))
}

/// If `text` starts with a definition: its name, and all that follows the opening of its body.
fn definition(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = skip_blanks(text);
    let after_opener = OPENERS.iter().find_map(|word| text.strip_prefix(*word));
    let text = skip_blanks(after_opener.unwrap_or(text));
    let after_keyword = text
        .strip_prefix(b"function")
        .filter(|rest| rest.first().is_some_and(u8::is_ascii_whitespace));
    let text = skip_blanks(after_keyword.unwrap_or(text));

    let after_name = skip(text, |byte| {
        byte.is_ascii_alphanumeric() || b"_-:.".contains(byte)
    });
    let name = &text[..text.len() - after_name.len()];
    let parentheses = skip_blanks(after_name).strip_prefix(b"(");
    let mut rest = match parentheses.and_then(|rest| skip_blanks(rest).strip_prefix(b")")) {
        Some(rest) => rest,
        // Those are another language's parameters.
        None if after_name.starts_with(b"(") => return None,
        None => after_keyword.and(Some(after_name))?,
    };
    loop {
        rest = rest.trim_ascii_start();
        match rest {
            [b'#', ..] => rest = skip(rest, |byte| *byte != b'\n'),
            // That is arithmetic, which has no place for a command.
            [b'(', b'(', ..] => return None,
            [b'{' | b'(', body @ ..] if !name.is_empty() => return Some((name, body)),
            _ => return None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(script: &[u8]) -> Vec<u32> {
        let bodies = bodies(script, "work").unwrap_or_default();
        for body in &bodies {
            assert!(b"{(".contains(&script[body.offset - 1]));
        }
        bodies.iter().map(|body| body.line).collect()
    }

    #[test]
    fn each_way_to_write_a_function_is_found() {
        for (script, line) in [
            (&b"work() { :; }"[..], 1),
            (b"#!/usr/bin/env bash\r\n\twork ( ) # caf\xe9\r\n{\r\n", 3),
            (b"function work {\n", 1),
            (b"function work() (\n", 1),
            (b"set -e; work(){ :; }", 1),
            (b"if x; then work() { :; }; fi", 1),
            (b"x=$((1<<2)); y=\"<<A\" # <<B\ncat <<<C\nwork() {\n", 3),
            (
                b"x=\"$(echo \"it's\" $((1<<2)))\" y=$'\\'' z='\n<<A\n'\nwork() {",
                4,
            ),
            (b"cat <<-'END'\nwork() {\n\tEND\nwork() {\n", 4),
        ] {
            assert_eq!(lines(script), [line], "{}", script.escape_ascii());
        }
    }

    #[test]
    fn what_only_looks_like_one_is_not() {
        for script in [
            &b"# work() {"[..],
            b"echo 'a; work() {'",
            b"awk '\nfunction work() {\n}'",
            b"function work(text) {",
            b"homework() {\nwork2() {\nwork\n{ :; }",
            b"#!/usr/bin/node\nfunction work() {",
            b"\x7fELF\0\nwork() {",
        ] {
            assert_eq!(lines(script), [0; 0], "{}", script.escape_ascii());
        }
        let error = bodies(b"works() { :; }", "work").unwrap_err();
        assert!(error.message.contains("did you mean works?"), "{error}");
    }
}
