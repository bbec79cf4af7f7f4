//! The server's side of an HTTP/1 connection.

use std::pin::pin;
use std::time::Duration;

use faultd_proto::http::status_has_body;
use futures_util::FutureExt;
use tokio::sync::mpsc::Receiver;

use super::body::Body;
use super::flow::{Change, Flow, Stop, aborted};
use super::head::{self, Head, Response};
use super::{Asked, Closing, Connection, Due};
use crate::faults::http::rule::{Fate, Rule};
use crate::intercept::Hit;

/// Once the fault has ended, a busy client's next response tells it to connect anew. Closing at
/// once could cross that request.
const LAST_REQUEST: Duration = Duration::from_millis(200);

const SWITCHING_PROTOCOLS: u16 = 101;

pub async fn follow<'a>(
    flow: &mut Flow<'_>,
    mut due: Receiver<Box<Due<'a>>>,
    connection: &Connection<'a>,
) -> Result<Closing<'a>, Stop> {
    let session = connection.session;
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
                // Some servers end a body with one line break too many.
                if flow.pending().trim_ascii().is_empty() {
                    flow.pass(flow.pending().len(), Body::NONE).await?;
                    continue;
                }
                // Nobody has asked, so it is a farewell or another protocol.
                return Err(connection.give_up());
            }
            () = &mut is_over => return Ok(Closing::Now),
        };
        let closes = match *next {
            Due::Response(asked) => {
                let is_last = || session.has_ended() && due.is_empty();
                pass_response(flow, asked, connection, is_last).await?
            }
            Due::Reply { hit, bytes, closes } => {
                flow.send(&bytes).await?;
                hit.count();
                closes
            }
            Due::Abort(hit) => {
                hit.count();
                return Err(aborted());
            }
            Due::Delay(hit, release) => {
                hit.hold(connection.rule.delay).await;
                if flow.wait().now_or_never().is_some() {
                    return Ok(Closing::Redial(hit));
                }
                release.send(hit).is_err()
            }
        };
        if closes {
            return Ok(Closing::Now);
        }
    }
}

async fn next_head(
    flow: &mut Flow<'_>,
    connection: &Connection<'_>,
) -> Result<Head<Response>, Stop> {
    match flow.head(head::parse_response).await {
        Err(Stop::NotHttp) => Err(connection.give_up()),
        head => head,
    }
}

/// Returns whether it has told the client to close.
async fn pass_response(
    flow: &mut Flow<'_>,
    asked: Asked<'_>,
    connection: &Connection<'_>,
    is_last: impl Fn() -> bool,
) -> Result<bool, Stop> {
    let Connection { rule, session, .. } = connection;
    let mut head = next_head(flow, connection).await?;
    while head.message.status < 200 && head.message.status != SWITCHING_PROTOCOLS {
        flow.pass(head.length, Body::NONE).await?;
        head = next_head(flow, connection).await?;
    }
    let Response { status, fields } = &head.message;
    let fate = match &asked.hit {
        Some(hit) => Box::pin(rule.await_fate(hit, *status, fields, session)).await,
        None => Fate::Pass,
    };
    if fate == Fate::Abort {
        return Err(aborted());
    }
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
        Body::announced(fields, Body::UntilClose).ok_or_else(|| connection.give_up())?
    };

    let mut closes = is_last();
    let change = match &asked.hit {
        _ if closes => {
            let Response { status, fields } = &mut head.message;
            fields.set("Connection", "close");
            Change::Head(head::encode_response(*status, fields, head.minor_version))
        }
        Some(hit) if fate == Fate::Patch => {
            // Boxed, so that the many connections that are not hit stay small.
            let change = Box::pin(patch(flow, &mut head, body, asked.is_head, hit, rule)).await;
            closes = matches!(change, Change::Whole(_)) && may_never_end(flow, head.length, body);
            change
        }
        _ => Change::None,
    };
    let rest = if closes && matches!(change, Change::Whole(_)) {
        Body::NONE
    } else {
        body
    };
    flow.pass_changed(change, head.length, rest).await?;
    Ok(closes)
}

/// No later response could get past such a body, if it were read only to be thrown away.
fn may_never_end(flow: &Flow, head_length: usize, mut body: Body) -> bool {
    body.advance(&flow.pending()[head_length..], |_| {});
    !matches!(body, Body::Length(_))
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
        if may_never_end(flow, head.length, body) {
            fields.set("Connection", "close");
        }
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
