//! The server's side of an HTTP/1 connection.

use std::io;
use std::pin::pin;
use std::time::Duration;

use faultd_proto::http::status_has_body;
use tokio::sync::mpsc::Receiver;

use super::body::Body;
use super::flow::{Change, Flow, Stop};
use super::head::{self, Head, Response};
use super::{Asked, Due};
use crate::faults::http::rule::Rule;
use crate::intercept::{Hit, Session};

/// Once the fault has ended, a busy client's next response tells it to connect anew. Closing at
/// once could cross that request.
const LAST_REQUEST: Duration = Duration::from_millis(200);

const SWITCHING_PROTOCOLS: u16 = 101;

/// Returns `Ok` once the fault has ended, and the connection can be closed with nothing lost.
pub async fn follow(
    flow: &mut Flow<'_>,
    mut due: Receiver<Box<Due<'_>>>,
    rule: &Rule,
    session: &Session,
) -> Result<(), Stop> {
    let mut is_over = pin!(async {
        session.ended().await;
        tokio::time::sleep(LAST_REQUEST).await;
    });
    loop {
        let next = tokio::select! {
            biased;
            next = due.recv() => next.ok_or(Stop::NotHttp)?,
            arrived = flow.wait() => {
                arrived?;
                // Nobody has asked, so it is a farewell or another protocol.
                return Err(Stop::NotHttp);
            }
            () = &mut is_over => return Ok(()),
        };
        match *next {
            Due::Response(asked) => {
                let is_last = || session.has_ended() && due.is_empty();
                if pass_response(flow, asked, rule, session, is_last).await? {
                    return Ok(());
                }
            }
            Due::Reply { hit, bytes, closes } => {
                flow.send(&bytes).await?;
                hit.count();
                if closes {
                    return Err(Stop::Refused);
                }
            }
            Due::Abort(hit) => {
                hit.count();
                return Err(Stop::Failed(io::ErrorKind::ConnectionAborted.into()));
            }
        }
    }
}

/// Returns whether it has told the client to close.
async fn pass_response(
    flow: &mut Flow<'_>,
    asked: Asked<'_>,
    rule: &Rule,
    session: &Session,
    is_last: impl Fn() -> bool,
) -> Result<bool, Stop> {
    let mut head = flow.head(head::parse_response).await?;
    while head.message.status < 200 && head.message.status != SWITCHING_PROTOCOLS {
        flow.pass(head.length, Body::NONE).await?;
        head = flow.head(head::parse_response).await?;
    }
    let Response { status, fields } = &head.message;
    if *status == SWITCHING_PROTOCOLS || (asked.is_connect && *status < 300) {
        session.note(|tally| tally.upgraded += 1);
        return Err(Stop::NotHttp);
    }
    if let Some(declined) = asked.declined {
        // Nobody listens if the client has gone.
        let _ = declined.send(());
    }
    let body = if asked.is_head || !status_has_body((*status).into()) {
        Body::NONE
    } else {
        Body::announced(fields, Body::UntilClose).ok_or(Stop::NotHttp)?
    };

    let is_last = is_last();
    let change = match &asked.hit {
        _ if is_last => {
            let Response { status, fields } = &mut head.message;
            fields.set("Connection", "close");
            Change::Head(head::encode_response(*status, fields, head.minor_version))
        }
        // Boxed, so that the many connections that are not hit stay small.
        Some(hit) if !session.has_ended() => {
            Box::pin(patch(flow, &mut head, body, asked.is_head, hit, rule)).await
        }
        _ => Change::None,
    };
    flow.pass_changed(change, head.length, body).await?;
    Ok(is_last)
}

async fn patch(
    flow: &mut Flow<'_>,
    head: &mut Head<Response>,
    body: Body,
    is_head: bool,
    hit: &Hit<'_>,
    rule: &Rule,
) -> Change {
    let Response { status, fields } = &mut head.message;
    let had_body = status_has_body((*status).into());
    let mut new_body = None;
    if !is_head && (had_body || rule.response_status.is_some()) {
        new_body = rule
            .response
            .new_body(fields, flow.gather(head.length, body))
            .await;
        // Under its new status the client would wait for one.
        if !had_body {
            new_body.get_or_insert_default();
        }
    }
    if let Some(new_body) = &new_body {
        fields.describe_body(new_body.len());
    }
    if !rule.edit_response(status, fields) && new_body.is_none() {
        return Change::None;
    }
    hit.count();
    let new_head = head::encode_response(*status, fields, head.minor_version);
    match new_body {
        Some(new_body) => Change::Whole([new_head, new_body].concat()),
        None => Change::Head(new_head),
    }
}
