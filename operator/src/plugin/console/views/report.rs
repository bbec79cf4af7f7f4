//! A run or a schedule as one file, which needs no script, no network and no cluster.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use maud::{DOCTYPE, PreEscaped, html};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::frame::{self, Page};
use super::paging::Filter;
use super::{View, parts};
use crate::api::{Resource, now};
use crate::cluster::{Cluster, Kind};
use crate::plugin::console::web::assets::STYLE;

pub async fn of(cluster: &Cluster, kind: Kind, found: Resource<Value>) -> anyhow::Result<String> {
    let view = View {
        now: now(),
        is_saved: true,
    };
    let page = super::page_of(cluster, kind, found, &Filter::default(), view).await?;
    Ok(document(page, view))
}

fn document(page: Page, view: View) -> String {
    let style = BASE64_STANDARD.encode(Sha256::digest(STYLE));
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy"
                    content={ "default-src 'none'; base-uri 'none'; style-src 'sha256-" (style) "'" };
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (page.title) " · faultd" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    (frame::brand())
                    span.soft { "A report, as it stood at " (parts::stamp(view.now)) ". It is not live." }
                }
                main { (page.body) }
            }
        }
    };
    document.into_string()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cluster::{EXPERIMENT, WORKFLOW};
    use crate::plugin::console::run::Run;

    const MARKUP: &str = "<script>\"'&\u{202e}\u{1b}";

    fn report(kind: Kind, spec: Value, status: Value) -> String {
        let resource = json!({"metadata": {"name": "drill"}, "spec": spec, "status": status});
        let run = Run::new(kind, serde_json::from_value(resource).unwrap());
        let view = View {
            now: now(),
            is_saved: true,
        };
        let page = super::super::run::page(&run, &[], &Filter::default(), view);
        document(page, view)
    }

    #[test]
    fn text_from_a_status_stays_text_and_the_file_refers_to_nothing() {
        let point = json!({"time": now(), "stage": "Before", "outcome": "Held", "reading": MARKUP});
        let status = json!({
            "message": MARKUP,
            "reasons": [MARKUP],
            "checks": [{"name": MARKUP, "reading": MARKUP, "series": [point]}],
            "victims": [{"name": MARKUP, "node": MARKUP, "evidence": MARKUP}],
            "steps": [{"template": MARKUP, "exitCode": 0, "stdout": MARKUP}],
        });
        for kind in [EXPERIMENT, WORKFLOW] {
            let text = report(
                kind,
                json!({"fault": {MARKUP: {MARKUP: MARKUP}}}),
                status.clone(),
            );
            assert!(text.matches("&lt;script&gt;").count() > 5, "{text}");
            for absent in [
                "<script", "\u{202e}", "\u{1b}", "href=", "src=", "<form", "url(",
            ] {
                assert!(!text.contains(absent), "{absent}");
            }
        }
    }

    #[test]
    fn a_file_has_every_victim_and_a_status_of_a_later_release_is_owned_up_to() {
        let victims =
            Vec::from_iter((0..120).map(|number| json!({"name": format!("web-{number}")})));
        let text = report(EXPERIMENT, json!({}), json!({"victims": victims}));
        assert!(text.contains("web-0<") && text.contains("web-119<"));
        let text = report(
            EXPERIMENT,
            json!({}),
            json!({"victims": [{"state": "Novel"}]}),
        );
        assert!(text.contains("its status cannot be read"));
    }
}
