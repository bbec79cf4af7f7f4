//! Preview: a question to the operator, from someone who may not read pods or the halt themselves.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::census::Census;
use super::schema::Opaque;
use super::service::Backends;
use super::{spec, status};

spec! {
    /// Asks whom a run would hit, and whether anything would stop it. It runs nothing, and is
    /// deleted after five minutes. `kubectl faultd preview` and `status` make these.
    pub struct Spec {
        /// The kind of the run. Without one, only halts and freezes are looked at.
        #[schemars(extend("enum" = ["Experiment", "Workflow", "Schedule"]))]
        pub kind: Option<String>,
        /// The spec of the run.
        #[schemars(with = "Opaque")]
        pub spec: Value,
    }
}

status! {
    pub struct Status {
        pub answered: bool,
        /// Why the run would be refused.
        pub refusal: String,
        /// The halt or the freeze that would stop it.
        pub barrier: String,
        pub experiments: Vec<Outlook>,
        pub census: Option<Census>,
    }
}

/// What one experiment would get.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Outlook {
    /// The resource and the step.
    pub resource: String,
    pub fault: String,
    pub victims: usize,
    /// How many can be drawn. The operator lists only the first of them.
    pub matching: usize,
    #[serde(skip_serializing_if = "super::is_default")]
    pub in_order: bool,
    pub opted_out: usize,
    pub candidates: Vec<Place>,
    pub peers: Vec<String>,
    pub services: Option<Vec<Backends>>,
}

impl Outlook {
    /// How many match, and which of them are hit.
    pub fn odds(&self) -> String {
        let Self {
            victims, matching, ..
        } = self;
        let how = if victims == matching {
            "all are hit".into()
        } else if self.in_order {
            format!("the first {victims} of them are hit")
        } else {
            format!("up to {victims} of them are drawn at random")
        };
        format!("{matching} match, and {how}")
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub name: String,
    pub node: String,
    pub zone: Option<String>,
}
