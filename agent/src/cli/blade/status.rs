//! `blade status`.

use faultd_proto::chaosblade::{Flags, ILLEGAL, MISSING, Mistake, UNSUPPORTED, mistake};
use faultd_proto::text::quoted;
use faultd_proto::v1::Experiment;
use serde_json::Value;

use super::record::{self, Invocation};
use super::{Blade, prepare};

fn shown(record: &Experiment) -> Value {
    if prepare::is_preparation(record) {
        prepare::status(record)
    } else {
        record::status(record)
    }
}

impl Blade {
    pub async fn status(&self, uid: Option<&str>, mut flags: Flags) -> Result<Value, Mistake> {
        let kind = flags.take("type");
        if let Some(uid) = flags.take("uid").or(uid.map(str::to_owned)) {
            flags.finish("status")?;
            return Ok(shown(&self.get(&uid).await?));
        }
        let lists_preparations = match kind.as_deref() {
            Some("create" | "c" | "destroy" | "d") => false,
            Some("prepare" | "p" | "revoke" | "r") => true,
            Some(other) => {
                return mistake(
                    UNSUPPORTED,
                    format!(
                        "the type {} is not supported by faultd; use create or prepare",
                        quoted(other)
                    ),
                );
            }
            None => return mistake(MISSING, "less parameter: `type|uid`"),
        };
        let [target, action, word, flag, limit] =
            ["target", "action", "status", "flag-filter", "limit"].map(|name| flags.take(name));
        let ascending = flags.switch("asc")?;
        flags.finish("status")?;
        let window = limit.map_or(Some((0, usize::MAX)), |text| {
            let (offset, count) = text.split_once(',').unwrap_or(("0", &text));
            offset.trim().parse().ok().zip(count.trim().parse().ok())
        });
        let Some((offset, count)) = window else {
            return mistake(
                ILLEGAL,
                "illegal `limit` parameter value; give N, or OFFSET,N",
            );
        };

        let mut records = self.records().await?;
        records.retain(|record| {
            let made = Invocation::of(record);
            let command = prepare::program_type(record).unwrap_or(&made.command);
            prepare::is_preparation(record) == lists_preparations
                && target.as_ref().is_none_or(|target| target == command)
                && action
                    .as_ref()
                    .is_none_or(|action| *action == made.subcommand)
                && word.as_ref().is_none_or(|word| {
                    let own = &shown(record)["Status"];
                    word.eq_ignore_ascii_case(own.as_str().unwrap_or_default())
                })
                && flag
                    .as_ref()
                    .is_none_or(|flag| made.flag_line().contains(flag))
        });
        if ascending {
            records.reverse();
        }
        Ok(records.iter().skip(offset).take(count).map(shown).collect())
    }
}
