//! Filters and pages. Both live in the address, so that any view can be linked to.

use maud::{Markup, html};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Filter {
    pub namespace: String,
    pub verdict: String,
    pub fault: String,
    pub state: String,
    pub find: String,
    /// From 1.
    pub page: usize,
}

const PAGE_SIZE: usize = 50;

impl Filter {
    /// Whether any of the texts has what is looked for.
    pub fn finds(&self, texts: &[&str]) -> bool {
        let wanted = self.find.trim().to_lowercase();
        wanted.is_empty()
            || texts
                .iter()
                .any(|text| text.to_lowercase().contains(&wanted))
    }

    fn address_of_page(&self, page: usize) -> String {
        let given = [
            ("namespace", &self.namespace),
            ("verdict", &self.verdict),
            ("fault", &self.fault),
            ("state", &self.state),
            ("find", &self.find),
        ];
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(given.iter().filter(|(_, value)| !value.is_empty()));
        format!("?{}", query.append_pair("page", &page.to_string()).finish())
    }

    /// The items of the page that is asked for, and the links to its neighbours.
    pub fn page_of<'a, T>(&self, items: &'a [T]) -> (&'a [T], Markup) {
        let pages = items.len().div_ceil(PAGE_SIZE).max(1);
        let page = self.page.clamp(1, pages);
        let start = (page - 1) * PAGE_SIZE;
        let end = items.len().min(start + PAGE_SIZE);
        let links = html! {
            @if pages > 1 {
                nav.pager aria-label="Pages" {
                    span { (start + 1) " to " (end) " of " (items.len()) }
                    @if page > 1 { a.button href=(self.address_of_page(page - 1)) { "Previous" } }
                    @if page < pages { a.button href=(self.address_of_page(page + 1)) { "Next" } }
                }
            }
        };
        (&items[start..end], links)
    }

    pub fn search_box(&self, label: &str) -> Markup {
        html! { label { (label) input type="search" name="find" value=(self.find); } }
    }
}

pub fn allows(wanted: &str, value: &str) -> bool {
    wanted.is_empty() || wanted == value
}

/// The one that is chosen stays among the options, even if nothing has it any more.
pub fn choice(label: &str, name: &str, chosen: &str, options: &[&str]) -> Markup {
    html! {
        label {
            (label)
            select name=(name) {
                option value="" { "Any" }
                @for option in options {
                    option value=(option) selected[*option == chosen] { (option) }
                }
                @if !chosen.is_empty() && !options.contains(&chosen) {
                    option value=(chosen) selected { (chosen) }
                }
            }
        }
    }
}

/// Sorted, and each once.
pub fn distinct<'a>(values: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    Vec::from_iter(std::collections::BTreeSet::from_iter(values))
}
