//! What the engine has counted, as a record shows it.

use faultd_proto::quantity::about_bytes;
use faultd_proto::v1::{Evidence, JvmEvidence, evidence};
use serde::{Deserialize, Serialize};

use super::{Phase, Status};

/// What a fault's figures are figures of. Journals store it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    #[default]
    Nothing,
    Calls,
    Connections,
    /// By the name of its flag.
    Memory(String),
    Threads,
    Collections,
}

impl Measure {
    pub fn evidence(&self, pid: u32, status: &Status) -> Evidence {
        let held_if = |is_it: bool| if is_it { status.held } else { 0 };
        let is_memory = matches!(self, Self::Memory(_));
        let figures = JvmEvidence {
            pid,
            rewritten_methods: status.methods,
            places: status.lines("place"),
            skipped: status.lines("skipped"),
            seen: status.seen,
            matched: status.matched,
            // A call that only shows a pool to the engine is not harmed by that.
            faulted: if *self == Self::Calls {
                status.faulted
            } else {
                0
            },
            unreadable: status.unreadable,
            held_bytes: held_if(is_memory),
            used_bytes: status.used,
            limit_bytes: if is_memory { status.limit } else { 0 },
            threads: held_if(*self == Self::Threads),
            collections: held_if(*self == Self::Collections),
            connections: held_if(*self == Self::Connections),
            restored: status.phase == Phase::Restored,
        };
        let mut parts = vec![self.summary(&figures)];
        if figures.unreadable > 0 {
            let count = figures.unreadable;
            parts.push(format!("the matchers of {count} calls could not be read"));
        }
        parts.extend(
            figures
                .skipped
                .first()
                .map(|first| format!("left alone: {first}")),
        );
        parts.extend(
            status
                .lines("short")
                .pop()
                .map(|why| format!("it stops short: {why}")),
        );
        parts.extend(status.lines("lasting"));
        Evidence {
            summary: parts.join("; "),
            kind: Some(evidence::Kind::Jvm(figures)),
        }
    }

    fn summary(&self, figures: &JvmEvidence) -> String {
        let calls = format!(
            "{} methods rewritten; {} calls seen, {} matched",
            figures.rewritten_methods, figures.seen, figures.matched
        );
        match self {
            Self::Nothing => format!("attached to PID {}", figures.pid),
            Self::Calls if figures.faulted == 0 => format!("{calls}, none faulted"),
            Self::Calls => format!("{calls}, {} faulted", figures.faulted),
            Self::Connections => format!("{calls}; {} connections borrowed", figures.connections),
            Self::Memory(name) => {
                let limit = match figures.limit_bytes {
                    0 => "no limit".to_owned(),
                    bytes => about_bytes(bytes),
                };
                let held = about_bytes(figures.held_bytes);
                let used = about_bytes(figures.used_bytes);
                format!("{held} of {name} held; {used} in use, of {limit}")
            }
            Self::Threads => format!("{} threads added", figures.threads),
            Self::Collections => format!("{} collections", figures.collections),
        }
    }
}
