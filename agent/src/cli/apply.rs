//! `apply`: the experiments of some files, all of them or none.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use faultd_proto::v1::{
    Experiment, InjectRequest, InjectResponse, Outcome, RehearseRequest, State,
};
use faultd_proto::{Invalid, digest, human, validate};
use tonic::Code;

use super::inject::{goes_last, with_uid};
use super::{Session, Success};

struct Document {
    /// Where it stands, for messages.
    place: String,
    request: InjectRequest,
}

fn parse(document: &serde_json::Value) -> Result<InjectRequest, Invalid> {
    let request = with_uid(human::parse(document)?);
    human::refuse_blanks::<InjectRequest>(document)?;
    validate::inject(&request)?;
    Ok(request)
}

fn read(file: &Path) -> anyhow::Result<Vec<Document>> {
    let (name, values) = if file == Path::new("-") {
        ("standard input".into(), human::documents(std::io::stdin()))
    } else {
        let name = file.display().to_string();
        let opened = std::fs::File::open(file).with_context(|| format!("cannot open {name}"))?;
        (name, human::documents(opened))
    };
    let values = values.with_context(|| name.clone())?;
    ensure!(
        !values.is_empty(),
        "{name} holds no experiment; see `faultctl apply --help`"
    );
    let mut documents = Vec::new();
    for (number, value) in (1..).zip(&values) {
        let place = match values.len() {
            1 => name.clone(),
            _ => format!("{name}, document {number}"),
        };
        let request = parse(value).with_context(|| place.clone())?;
        documents.push(Document { place, request });
    }
    Ok(documents)
}

fn check_uids(documents: &[Document]) -> anyhow::Result<()> {
    let mut digests = HashMap::new();
    for Document { place, request } in documents {
        let digest = digest::digest(request);
        ensure!(
            *digests.entry(&request.uid).or_insert(digest) == digest,
            "{place}: another document has the UID {}; give each its own",
            request.uid
        );
    }
    Ok(())
}

/// Whether the very caller that started it recovered it, as a command does that cannot go on.
fn was_taken_back(record: &Experiment) -> bool {
    let mut endings = record
        .events
        .iter()
        .filter(|event| event.state() == State::Recovering);
    record.outcome() == Outcome::Recovered && endings.any(|event| event.caller == record.caller)
}

/// A UID that was taken back does not act again, so sending the file again would run only the rest.
fn refuse_the_other_half(answers: &[InjectResponse]) -> anyhow::Result<()> {
    let has_new = answers.iter().any(|answer| !answer.already_known);
    let known = answers.iter().filter(|answer| answer.already_known);
    for record in known.filter_map(|answer| answer.experiment.as_ref()) {
        ensure!(
            !has_new || !(record.miscarried() || was_taken_back(record)),
            "{} failed or was taken back, so the other documents would run without it; \
             give it a new UID",
            record.uid
        );
    }
    Ok(())
}

impl Session {
    pub async fn apply(&self, files: &[PathBuf], dry_run: bool, wait: bool) -> Success {
        let mut documents = Vec::new();
        for file in files {
            documents.extend(read(file)?);
        }
        check_uids(&documents)?;
        if documents.len() > 1 {
            refuse_the_other_half(&self.rehearse(&documents).await?)?;
        }
        let requests = documents
            .into_iter()
            .map(|Document { request, .. }| InjectRequest {
                dry_run: dry_run || request.dry_run,
                ..request
            });
        self.inject(requests.collect(), wait).await
    }

    /// Fails unless the agent would take every document after those before it.
    async fn rehearse(&self, documents: &[Document]) -> anyhow::Result<Vec<InjectResponse>> {
        let mut seen = HashSet::new();
        let mut documents: Vec<_> = documents
            .iter()
            .filter(|document| seen.insert(&document.request.uid))
            .collect();
        documents.sort_by_key(|document| goes_last(&document.request));
        let requests: Vec<_> = documents
            .iter()
            .map(|document| RehearseRequest {
                inject: Some(document.request.clone()),
            })
            .collect();
        let mut rehearsals = self.client.rehearsals();
        let mut replies = match self
            .client
            .call(rehearsals.rehearse(tokio_stream::iter(requests)))
            .await
        {
            Err(failure) if failure.code == Code::Unimplemented => {
                return self.try_each_alone(&documents).await;
            }
            replies => replies?,
        };
        let mut answers = Vec::new();
        for Document { place, .. } in documents {
            let reply = replies
                .message()
                .await
                .map_err(|status| self.client.explain(&status));
            let answer = reply
                .with_context(|| place.clone())?
                .and_then(|reply| reply.inject);
            answers.push(answer.context("the agent ended the rehearsal early")?);
        }
        Ok(answers)
    }

    /// All that an agent of release 0.1.0 can do. A conflict between documents is then rolled back.
    async fn try_each_alone(&self, documents: &[&Document]) -> anyhow::Result<Vec<InjectResponse>> {
        let mut answers = Vec::new();
        for Document { place, request } in documents {
            let trial = InjectRequest {
                dry_run: true,
                ..request.clone()
            };
            let reply = self.client.call(self.client.api().inject(trial)).await;
            answers.push(reply.with_context(|| place.clone())?);
        }
        Ok(answers)
    }
}
