//! Queries over UDP. The kernel shows the worker each one as it leaves, and one that is to be
//! answered goes no further. Unlike a redirect to a server of ours, that leaves no conntrack entry
//! to outlive the fault.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::PORT;
use super::answerer::{ANSWER_MARK, Answerer};
use super::datagram::Datagram;
use super::rule::{Action, Rule, Treatment};
use crate::Result;
use crate::error::Doing;
use crate::intercept::{Hit, Session};
use crate::linux::netfilter::queue::{Packet, Queue, Verdict};
use crate::linux::netfilter::{self, End, Expression, Hook, OwnedTable, Table};

/// More are not delayed.
const MAX_HELD: usize = 4096;

/// With room for queries that do not match, beside those that are held.
pub const QUEUE_LENGTH: u32 = 8192;

/// All come before conntrack, at -200. Of several faults, delays act first and answers last, in
/// whichever order they were injected.
const DELAY_PRIORITY: i32 = -330;
const DROP_PRIORITY: i32 = -320;
const REPLY_PRIORITY: i32 = -310;
const ANSWER_PRIORITY: i32 = -305;

const QUERIES: &str = "queries";
const ANSWERS: &str = "answers";

pub fn install(
    name: &str,
    queue: &Queue,
    action: &Action,
    spared_users: &BTreeSet<u32>,
    time_left: Duration,
) -> Result<OwnedTable> {
    let mut table = Table::new(name);
    let priority = match action {
        Action::Delay(_) => DELAY_PRIORITY,
        Action::Drop => DROP_PRIORITY,
        Action::Reply { .. } => REPLY_PRIORITY,
    };
    table.chain(QUERIES, Hook::Output, priority);
    // The port first, because that test is the cheapest.
    let mut rule = vec![
        Expression::port_is(End::Destination, PORT),
        table.protocol_for(netfilter::UDP, time_left),
    ];
    rule.extend(
        spared_users
            .iter()
            .map(|user| Expression::sender_is_not(*user)),
    );
    rule.push(Expression::queue(queue.number));
    table.rule(QUERIES, rule);

    if matches!(action, Action::Reply { .. }) {
        table.chain(ANSWERS, Hook::Output, ANSWER_PRIORITY);
        let unmark = [
            Expression::mark_is(ANSWER_MARK),
            Expression::untrack(),
            Expression::set_mark(0),
        ];
        table.rule(ANSWERS, unmark);
    }
    table.install(&["nft_queue", "nft_ct"])
}

/// Returns once the fault has ended, and no query is left in the queue.
pub async fn serve(
    mut queue: Queue,
    mut table: OwnedTable,
    answerer: &Answerer,
    rule: &Rule,
    session: &Session,
) -> Result<()> {
    let readiness = queue.readiness()?;
    let mut held = FuturesUnordered::new();
    let mut is_on = true;
    while is_on || !held.is_empty() {
        tokio::select! {
            ready = readiness.readable() => {
                let mut ready = ready.doing("wait for queries")?;
                let Some(packet) = queue.next_packet()? else {
                    ready.clear_ready();
                    continue;
                };
                match judge(&packet, answerer, rule, session) {
                    Fate::Now(verdict) => queue.decide(packet.id, verdict)?,
                    Fate::Later(..) if held.len() >= MAX_HELD => {
                        session.note(|tally| tally.was_full = true);
                        queue.decide(packet.id, Verdict::Accept)?;
                    }
                    Fate::Later(hit, delay) => held.push(async move {
                        hit.hold(delay).await;
                        packet.id
                    }),
                }
                // Under a flood the socket is always ready, and the agent must still be answered.
                tokio::task::coop::consume_budget().await;
            }
            Some(id) = held.next() => queue.decide(id, Verdict::Accept)?,
            () = session.ended(), if is_on => {
                table.expire()?;
                is_on = false;
            }
        }
    }
    // The kernel drops what is queued when the table goes.
    while let Some(packet) = queue.next_packet()? {
        queue.decide(packet.id, Verdict::Accept)?;
    }
    Ok(())
}

enum Fate<'a> {
    Now(Verdict),
    Later(Hit<'a>, Duration),
}

fn judge<'a>(packet: &Packet, answerer: &Answerer, rule: &Rule, session: &'a Session) -> Fate<'a> {
    let Some(datagram) = Datagram::parse(&packet.bytes) else {
        return Fate::Now(Verdict::Accept);
    };
    Fate::Now(match rule.treat(datagram.payload(), session) {
        Treatment::Pass => Verdict::Accept,
        Treatment::Hold(hit, delay) => return Fate::Later(hit, delay),
        Treatment::Drop(hit) => {
            hit.count();
            Verdict::Drop
        }
        Treatment::Reply(hit, reply) => match datagram.answered_with(&reply) {
            Some((answer, client)) if answerer.send(&answer, client) => {
                hit.count();
                Verdict::Drop
            }
            _ => Verdict::Accept,
        },
    })
}
