//! `inject` and `apply`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use faultd_proto::v1::{Experiment, InjectRequest, State};
use faultd_proto::{Invalid, digest, human, time, validate};

use super::wait::Interrupt;
use super::{Session, Success};

fn with_uid(mut request: InjectRequest) -> InjectRequest {
    if request.uid.is_empty() {
        request.uid = format!(
            "{}-{:012x}",
            request.fault.as_ref().map_or("", |fault| fault.name()),
            fastrand::u64(..1 << 48)
        );
    }
    request
}

fn parse_document(document: &serde_json::Value) -> Result<InjectRequest, Invalid> {
    let request = with_uid(human::parse(document)?);
    human::refuse_blanks::<InjectRequest>(document)?;
    validate::inject(&request)?;
    Ok(request)
}

/// Each request, with where it stands in the file.
fn read(file: &Path) -> anyhow::Result<Vec<(String, InjectRequest)>> {
    let (name, documents) = if file == Path::new("-") {
        ("standard input".into(), human::documents(std::io::stdin()))
    } else {
        let opened =
            std::fs::File::open(file).with_context(|| format!("cannot open {}", file.display()))?;
        (file.display().to_string(), human::documents(opened))
    };
    let documents = documents.with_context(|| name.clone())?;
    ensure!(!documents.is_empty(), "{name} holds no experiment; see `faultctl apply --help`");
    let parse = |(number, document)| {
        let place =
            if documents.len() > 1 { format!("{name}, document {number}") } else { name.clone() };
        Ok((place.clone(), parse_document(document).context(place)?))
    };
    (1..).zip(&documents).map(parse).collect()
}

impl Session {
    pub async fn apply(&self, files: &[PathBuf], dry_run: bool, wait: bool) -> Success {
        let requests = files.iter().map(|file| read(file)).collect::<Result<Vec<_>, _>>()?.concat();
        let mut digests = HashMap::new();
        for (place, request) in &requests {
            let earlier = digests.insert(&request.uid, digest::digest(request));
            ensure!(
                earlier.is_none_or(|earlier| earlier == digests[&request.uid]),
                "{place}: another document has the UID {}; give each its own",
                request.uid
            );
        }
        for (place, request) in requests.iter().filter(|_| requests.len() > 1) {
            let trial = InjectRequest { dry_run: true, ..request.clone() };
            self.client
                .call(self.client.api().inject(trial))
                .await
                .with_context(|| place.clone())?;
        }
        let requests = requests
            .into_iter()
            .map(|(_, request)| InjectRequest { dry_run: dry_run || request.dry_run, ..request });
        self.inject(requests.collect(), wait).await
    }

    pub async fn inject(&self, requests: Vec<InjectRequest>, wait: bool) -> Success {
        let requests: Vec<_> = requests.into_iter().map(with_uid).collect();
        if !wait {
            let mut all_ran = true;
            for request in requests {
                let record = self.send(request).await?;
                self.show_record(&record)?;
                all_ran &= !record.miscarried();
            }
            return Ok(all_ran);
        }
        let mut interrupt = Interrupt::listen()?;
        let mut sent = Vec::new();
        let leases: Vec<_> = requests
            .iter()
            .filter(|request| request.lease.is_some())
            .map(|request| (request.uid.clone(), time::duration(request.lease)))
            .collect();
        let run = async {
            let mut records = Vec::new();
            for request in requests {
                sent.extend((!request.dry_run).then(|| request.uid.clone()));
                records.push(self.send(request).await?);
            }
            self.follow(records).await
        };
        let records = tokio::select! {
            records = run => records?,
            never = self.keep_alive(leases) => match never {},
            () = interrupt.arrives() => return self.recover_interrupted(sent, interrupt).await,
        };
        records.iter().try_for_each(|record| self.show_record(record))?;
        Ok(!records.iter().any(Experiment::miscarried))
    }

    async fn send(&self, request: InjectRequest) -> anyhow::Result<Experiment> {
        let uid = request.uid.clone();
        let reply =
            self.client.call(self.client.api().inject(request)).await.map_err(|mut failure| {
                if failure.is_unreachable() {
                    failure.message += &format!("; a retry is safe with --uid {uid}");
                }
                failure
            })?;
        let record = reply.experiment.unwrap_or_default();
        if reply.already_known {
            eprintln!("{uid} is already known, so nothing was done");
        } else if record.state() == State::Unspecified {
            eprintln!("dry run: nothing was done");
        }
        Ok(record)
    }
}
