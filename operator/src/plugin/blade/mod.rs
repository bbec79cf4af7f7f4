//! The cluster's side of `blade create k8s`, so that the agent's crate links no Kubernetes code.
//!
//! It reads `{"words": [VERB, …], "flags": {…}}`, and prints `{"result": …}`, or `{"code": …,
//! "error": …}` with ChaosBlade's code.

mod connect;
mod run;
mod standing;

use std::collections::BTreeMap;

use faultd_proto::chaosblade::{Flags, MISSING, Mistake, UNSUPPORTED, mistake};
use faultd_proto::output;
use serde::Deserialize;
use serde_json::{Value, json};

const K8S_FAILED: u32 = 63061;

#[derive(Deserialize)]
struct Request {
    words: Vec<String>,
    flags: BTreeMap<String, String>,
}

fn failed(error: anyhow::Error) -> Mistake {
    Mistake {
        code: K8S_FAILED,
        message: format!("{error:#}"),
    }
}

pub async fn serve() -> anyhow::Result<bool> {
    let request: Request = serde_json::from_reader(std::io::stdin())?;
    let words = Vec::from_iter(request.words.iter().map(String::as_str));
    let reply = match answer(&words, Flags(request.flags)).await {
        Ok(result) => json!({"result": result}),
        Err(Mistake { code, message }) => json!({"code": code, "error": message}),
    };
    output::print(&reply.to_string())?;
    Ok(true)
}

async fn answer(words: &[&str], mut flags: Flags) -> Result<Value, Mistake> {
    let Some(uid) = flags.take("uid") else {
        return mistake(MISSING, "less parameter: `uid`");
    };
    let (session, cluster) = connect::session(&mut flags).await?;
    match *words {
        // It changes nothing, so that the caller can note the place before anything is there.
        ["locate", subject, action] => {
            let (namespace, _) = session.manifest(&uid, subject, action, flags)?;
            Ok(json!({"cluster": cluster, "namespace": namespace}))
        }
        ["create", subject, action] => session.create_run(&uid, subject, action, flags).await,
        ["status"] => session.show_run(&uid, flags.take("namespace")).await,
        ["destroy"] => {
            let removes = flags.switch("force-remove")?;
            session
                .destroy_run(&uid, flags.take("namespace"), removes)
                .await
        }
        _ => mistake(
            UNSUPPORTED,
            "blade and kubectl-faultd are of different releases; install both from one",
        ),
    }
}
