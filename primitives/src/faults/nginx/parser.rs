//! Reads nginx's syntax into a tree of directives.

use super::syntax::Directive;

const MAX_DEPTH: usize = 64;
const MAX_WORDS: usize = 1_000_000;

/// The body of such a block is Lua.
const LUA_BLOCK: &str = "_by_lua_block";

/// Returns a block with no name that holds all of `text`. The error completes "the file …".
pub fn parse(text: &[u8]) -> Result<Directive, &'static str> {
    let mut parser = Parser {
        text,
        at: 0,
        words: 0,
    };
    let children = parser.block(0)?;
    if parser.at < text.len() {
        return Err("has a } too many");
    }
    Ok(Directive {
        span: 0..text.len(),
        children,
        ..Directive::default()
    })
}

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    words: usize,
}

const UNFINISHED: &str = "ends in the middle of a directive";

impl Parser<'_> {
    fn rest(&self) -> &[u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// Goes past the next `ending`, or to the end.
    fn skip_past(&mut self, ending: &[u8]) {
        let found = memchr::memmem::find(self.rest(), ending);
        self.at = found.map_or(self.text.len(), |start| self.at + start + ending.len());
    }

    /// The next byte that is no blank and in no comment.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.rest().first()? {
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                b'#' => self.skip_past(b"\n"),
                byte => return Some(byte),
            }
        }
    }

    /// Stops before a closing brace, or at the end.
    fn block(&mut self, depth: usize) -> Result<Vec<Directive>, &'static str> {
        if depth > MAX_DEPTH {
            return Err("nests its blocks too deeply");
        }
        let mut directives = Vec::new();
        while self.peek().is_some_and(|byte| byte != b'}') {
            directives.push(self.directive(depth)?);
        }
        Ok(directives)
    }

    fn directive(&mut self, depth: usize) -> Result<Directive, &'static str> {
        let start = self.at;
        let mut directive = Directive {
            name: self.word()?,
            ..Directive::default()
        };
        while !matches!(self.peek().ok_or(UNFINISHED)?, b';' | b'{') {
            directive.arguments.push(self.word()?);
        }
        let opens_block = self.peek() == Some(b'{');
        self.at += 1;
        if opens_block {
            let body_start = self.at;
            if directive.name.ends_with(LUA_BLOCK) {
                self.skip_lua();
            } else {
                directive.children = self.block(depth + 1)?;
            }
            self.peek().ok_or("lacks a }")?;
            directive.body = Some(body_start..self.at);
            self.at += 1;
        }
        directive.span = start..self.at;
        Ok(directive)
    }

    fn word(&mut self) -> Result<String, &'static str> {
        self.words += 1;
        let quote = match *self.rest().first().ok_or(UNFINISHED)? {
            _ if self.words > MAX_WORDS => return Err("has too many words"),
            b';' | b'{' | b'}' => return Err("has a brace or a semicolon out of place"),
            quote @ (b'"' | b'\'') => Some(quote),
            _ => None,
        };
        self.at += usize::from(quote.is_some());
        let mut word = Vec::new();
        loop {
            let (length, kept) = match self.rest() {
                [] => return Err(UNFINISHED),
                [b'\\', escaped @ (b'"' | b'\'' | b'\\'), ..] => (2, std::slice::from_ref(escaped)),
                pair @ ([b'\\', _, ..] | [b'$', b'{', ..]) => (2, &pair[..2]),
                [byte, ..] if Some(*byte) == quote => break,
                [byte, ..] if quote.is_none() && b" \t\r\n;{".contains(byte) => break,
                [byte, ..] => (1, std::slice::from_ref(byte)),
            };
            word.extend(kept);
            self.at += length;
        }
        self.at += usize::from(quote.is_some());
        Ok(String::from_utf8_lossy(&word).into_owned())
    }

    /// Stops before the brace that closes the block. Those in strings and comments do not count.
    fn skip_lua(&mut self) {
        let mut depth = 0;
        while let Some(&byte) = self.rest().first() {
            if self.rest().starts_with(b"--") {
                self.at += 2;
                if !self.skip_long_bracket() {
                    self.skip_past(b"\n");
                }
                continue;
            }
            match byte {
                b'}' if depth == 0 => return,
                b'}' => depth -= 1,
                b'{' => depth += 1,
                b'[' if self.skip_long_bracket() => continue,
                b'"' | b'\'' if self.word().is_ok() => continue,
                _ => {}
            }
            self.at += 1;
        }
    }

    /// Lua's `[==[ … ]==]`. Returns false if none starts here.
    fn skip_long_bracket(&mut self) -> bool {
        let rest = self.rest().strip_prefix(b"[").unwrap_or_default();
        let level = rest.iter().take_while(|byte| **byte == b'=').count();
        let is_one = rest.get(level) == Some(&b'[');
        if is_one {
            self.skip_past(format!("]{}]", "=".repeat(level)).as_bytes());
        }
        is_one
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::faults::nginx::syntax::quote;

    #[test]
    fn braces_count_only_where_nginx_counts_them() {
        let text = br#"http { # }
            return 200 "a;\"}" b#c ${x}y 'd';
            init_by_lua_block { t = {"}", [=[ ]] } ]=]} -- it's }
            }
            if ($a = "b") { break; }
        }"#;
        let top = parse(text).unwrap();
        let [returned, lua, condition] = &top.children[0].children[..] else {
            panic!("{top:#?}");
        };
        assert_eq!(returned.arguments, ["200", "a;\"}", "b#c", "${x}y", "d"]);
        assert!(lua.children.is_empty());
        assert_eq!(
            &text[condition.span.clone()],
            br#"if ($a = "b") { break; }"#
        );
        for broken in [
            "a {",
            "a }",
            "}",
            "a",
            "a \"b;",
            ";",
            &"a {".repeat(100_000),
        ] {
            assert!(parse(broken.as_bytes()).is_err(), "{broken:.20}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn quoted_text_is_one_word(text in r#"[a\\"'#;{}$ \n]{0,12}"#) {
            let top = parse(format!("a {}; b;", quote(&text)).as_bytes()).unwrap();
            prop_assert_eq!(top.children.len(), 2);
            prop_assert_eq!(&top.children[0].arguments, &[text]);
        }

        #[test]
        fn no_text_makes_it_panic(text in r#"(a_by_lua_block |[a\\"'#;{}$\[\]=\- \n]){0,16}"#) {
            if let Ok(top) = parse(text.as_bytes()) {
                prop_assert!(top.children.iter().all(|child| child.span.end <= text.len()));
            }
        }
    }
}
