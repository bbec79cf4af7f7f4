//! nginx's configuration as a tree that knows the place of each directive, so that bytes can be
//! spliced and all else left as it is.

use std::ops::Range;

use faultd_proto::nginx::Choice;
use faultd_proto::text::quoted;

use crate::Result;
use crate::error::error;

#[derive(Debug, Default)]
pub struct Directive {
    pub name: String,
    pub arguments: Vec<String>,
    pub span: Range<usize>,
    /// For a block, what lies between its braces.
    pub body: Option<Range<usize>>,
    pub children: Vec<Self>,
    /// It comes from another file than the main one.
    pub is_included: bool,
}

/// Text to put in place of a range.
pub type Splice = (Range<usize>, Vec<u8>);

/// The ranges must not overlap.
pub fn spliced(text: &[u8], mut splices: Vec<Splice>) -> Vec<u8> {
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let mut result = Vec::with_capacity(text.len());
    let mut copied = 0;
    for (range, new) in splices {
        result.extend(&text[copied..range.start]);
        result.extend(new);
        copied = range.end;
    }
    result.extend(&text[copied..]);
    result
}

/// One word for nginx. Some directives still take a `$` in it for a variable.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Those with these names in the innermost of `lineage` that has any.
pub fn inherited<'a>(
    lineage: &[&'a Directive],
    names: &'a [&str],
) -> impl Iterator<Item = &'a Directive> + use<'a> {
    let owner = lineage
        .iter()
        .copied()
        .rfind(|block| block.among(names).next().is_some());
    owner.into_iter().flat_map(|owner| owner.among(names))
}

impl Directive {
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn among<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a Self> {
        self.children
            .iter()
            .filter(|child| names.contains(&child.name.as_str()))
    }

    /// Those of the main file come first, as `nginx -T` shows them and ChaosBlade counts them.
    fn blocks<'a>(&'a self, name: &'a str) -> Vec<&'a Self> {
        let mut blocks: Vec<_> = self
            .named(name)
            .filter(|child| child.body.is_some())
            .collect();
        blocks.sort_by_key(|block| block.is_included);
        blocks
    }

    pub fn mark_included(&mut self, included: &[Range<usize>]) {
        let next = included.partition_point(|range| range.end <= self.span.start);
        self.is_included = included
            .get(next)
            .is_some_and(|range| range.contains(&self.span.start));
        for child in &mut self.children {
            child.mark_included(included);
        }
    }

    fn is_called(&self, name: &str) -> bool {
        let of_server = self.named("server_name").flat_map(|found| &found.arguments);
        let mut names = self.arguments.last().into_iter().chain(of_server);
        self.arguments.join(" ") == name || names.any(|own| own == name)
    }

    /// The blocks of this name that `choice` means, or all of them. There is at least one.
    pub fn choose<'a>(&'a self, name: &'a str, choice: Option<&Choice>) -> Result<Vec<&'a Self>> {
        let mut chosen = Vec::new();
        for (number, block) in self.blocks(name).into_iter().enumerate() {
            let is_meant = match choice {
                Some(Choice::Number(wanted)) => number == *wanted,
                Some(Choice::Named(wanted)) => block.is_called(wanted),
                None => true,
            };
            chosen.extend(is_meant.then_some(block));
        }
        if chosen.is_empty() {
            let which = match choice {
                Some(Choice::Number(number)) => format!(" number {number}"),
                Some(Choice::Named(wanted)) => format!(" {}", quoted(wanted)),
                None => String::new(),
            };
            return Err(error!(
                NotFound,
                "the configuration has no {name} block{which} there, among {}; see `nginx -T`",
                self.blocks(name).len()
            ));
        }
        Ok(chosen)
    }

    /// An empty range just inside its opening brace.
    pub fn start(&self) -> Range<usize> {
        let at = self
            .body
            .as_ref()
            .map_or(self.span.start, |body| body.start);
        at..at
    }

    /// An empty range just inside its closing brace.
    pub fn end(&self) -> Range<usize> {
        let at = self.body.as_ref().map_or(self.span.end, |body| body.end);
        at..at
    }
}
