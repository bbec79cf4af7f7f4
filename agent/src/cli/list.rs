//! `list`. A node's history is far larger than the agent's pod has memory for, so it goes by pages.

use std::io::{BufWriter, Write};
use std::pin::pin;

use faultd_proto::json;
use faultd_proto::output::{self, Format};
use faultd_proto::text::printable_json;
use faultd_proto::v1::{Experiment, ExperimentFilter, ListExperimentsResponse};
use futures_util::TryStreamExt;

use super::{Session, Success, render};

impl Session {
    pub async fn list(&self, filter: ExperimentFilter, limit: Option<usize>) -> Success {
        let mut records = pin!(self.client.records(filter, limit));
        let Some(mut next) = records.try_next().await? else {
            self.show(&ListExperimentsResponse::default(), |_| {
                render::list(Vec::new())
            })?;
            return Ok(true);
        };
        if self.format == Format::Table {
            let mut rows = vec![render::list_row(&next)];
            while let Some(record) = records.try_next().await? {
                rows.push(render::list_row(&record));
            }
            output::print(&render::list(rows))?;
            return Ok(true);
        }

        let layout = Layout::of(self.format);
        let mut stdout = BufWriter::new(std::io::stdout());
        stdout.write_all(layout.head.as_bytes())?;
        loop {
            stdout.write_all(layout.item(next)?.as_bytes())?;
            let Some(record) = records.try_next().await? else {
                break;
            };
            stdout.write_all(layout.separator.as_bytes())?;
            next = record;
        }
        stdout.write_all(layout.tail.as_bytes())?;
        stdout.flush()?;
        Ok(true)
    }
}

/// The text around the records of a `ListExperimentsResponse`.
struct Layout {
    format: Format,
    head: &'static str,
    separator: &'static str,
    tail: &'static str,
}

impl Layout {
    fn of(format: Format) -> Self {
        match format {
            Format::Yaml => Self {
                format,
                head: "---\nexperiments:\n",
                separator: "\n",
                tail: "\nnextPageToken: \"\"\n",
            },
            _ => Self {
                format,
                head: "{\n  \"experiments\": [\n",
                separator: ",\n",
                tail: "\n  ],\n  \"nextPageToken\": \"\"\n}\n",
            },
        }
    }

    fn whole(&self, experiments: Vec<Experiment>) -> anyhow::Result<String> {
        let value = json::full(&ListExperimentsResponse {
            experiments,
            ..Default::default()
        })?;
        Ok(match self.format {
            Format::Yaml => output::yaml(&value)?,
            _ => printable_json(&format!("{value:#}\n")),
        })
    }

    /// Cut from a reply that holds only this record, so that it is indented as in a whole one.
    fn item(&self, record: Experiment) -> anyhow::Result<String> {
        let whole = self.whole(vec![record])?;
        let item = whole
            .strip_prefix(self.head)
            .and_then(|rest| rest.strip_suffix(self.tail));
        item.map(str::to_owned)
            .ok_or_else(|| anyhow::anyhow!("cannot lay out a record"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_that_is_written_in_pieces_equals_one_written_whole() {
        let record = |uid: &str| Experiment {
            uid: uid.into(),
            ..Default::default()
        };
        for format in [Format::Json, Format::Yaml] {
            let layout = Layout::of(format);
            let items = ["a", "b"].map(|uid| layout.item(record(uid)).unwrap());
            let pieces = [layout.head, &items.join(layout.separator), layout.tail].concat();
            assert_eq!(
                pieces,
                layout.whole(vec![record("a"), record("b")]).unwrap()
            );
        }
    }
}
