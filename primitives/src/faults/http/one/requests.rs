//! The client's side of an HTTP/1 connection.

use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::{sleep, timeout};

use super::body::Body;
use super::flow::{Change, Flow, Stop, aborted};
use super::head::{self, Head};
use super::{Asked, Connection, Due};
use crate::faults::http::rule::{Action, Answer, Request, Rule};
use crate::intercept::Hit;

/// Another protocol may open with a word that could be a method, and then wait for an answer.
const FIRST_LINE_TIMEOUT: Duration = Duration::from_millis(500);

/// A client that has closed its end may still be listening, but more likely it has given up. Its
/// request is dropped if the delay lasts this much longer.
const HALF_CLOSED_TIMEOUT: Duration = Duration::from_secs(10);

struct Requests<'a, 'f, 's> {
    flow: &'f mut Flow<'s>,
    due: mpsc::Sender<Box<Due<'a>>>,
    /// For the next request, which has had its delay.
    held: Option<Hit<'a>>,
    connection: &'f Connection<'a>,
    rule: &'a Rule,
}

/// Returns once no further request can be followed.
pub async fn follow<'a>(
    flow: &mut Flow<'_>,
    due: mpsc::Sender<Box<Due<'a>>>,
    held: Option<Hit<'a>>,
    connection: &Connection<'a>,
) -> Stop {
    let mut requests = Requests {
        flow,
        due,
        held,
        connection,
        rule: connection.rule,
    };
    let mut next = requests.first_head().await;
    loop {
        let head = match next {
            Ok(head) => head,
            Err(Stop::NotHttp) => return connection.give_up(),
            Err(stop) => return stop,
        };
        if let Err(stop) = requests.handle(head).await {
            return stop;
        }
        next = requests.flow.head(head::parse_request).await;
    }
}

impl<'a> Requests<'a, '_, '_> {
    async fn first_head(&mut self) -> Result<Head<Request>, Stop> {
        self.flow.wait().await?;
        match timeout(FIRST_LINE_TIMEOUT, self.flow.head(head::parse_request)).await {
            Ok(head) => head,
            Err(_) if self.flow.pending().trim_ascii_start().contains(&b'\n') => {
                self.flow.head(head::parse_request).await
            }
            Err(_) => Err(Stop::NotHttp),
        }
    }

    /// It fails once the responses are no longer followed, and then neither are the requests.
    async fn announce(&self, due: Due<'a>) -> Result<(), Stop> {
        self.due
            .send(Box::new(due))
            .await
            .map_err(|_| Stop::NotHttp)
    }

    async fn handle(&mut self, head: Head<Request>) -> Result<(), Stop> {
        // It is the server's to refuse, and to guess would let a request be smuggled.
        let Some(body) = Body::announced(&head.message.fields, Body::NONE) else {
            return Err(self.connection.give_up());
        };
        let session = self.connection.session;
        let hit = match self.held.take() {
            Some(hit) => hit,
            None => match self.rule.judge(&head.message, session) {
                None => return self.forward(head, body, None).await,
                Some(hit) if self.rule.delay.is_zero() => hit,
                Some(hit) => Box::pin(self.hold(hit)).await?,
            },
        };
        match &self.rule.action {
            _ if session.has_ended() => self.forward(head, body, None).await,
            Action::Forward => self.forward(head, body, Some(hit)).await,
            Action::Answer(answer) => self.answer(&head, body, hit, answer).await,
            Action::Abort => {
                self.announce(Due::Abort(hit)).await?;
                self.due.closed().await;
                Err(aborted())
            }
        }
    }

    /// The other direction keeps the time, because it sees whether the server has waited.
    async fn hold(&mut self, hit: Hit<'a>) -> Result<Hit<'a>, Stop> {
        let (release, released) = oneshot::channel();
        self.announce(Due::Delay(hit, release)).await?;
        let abandoned = async {
            if let Stop::Closed = self.flow.wait_for_close().await {
                sleep(HALF_CLOSED_TIMEOUT).await;
            }
        };
        tokio::select! {
            hit = released => hit.map_err(|_| aborted()),
            () = abandoned => Err(aborted()),
        }
    }

    async fn answer(
        &mut self,
        head: &Head<Request>,
        body: Body,
        hit: Hit<'a>,
        answer: &Answer,
    ) -> Result<(), Stop> {
        let asked = &head.message.fields;
        let mut reply = self.rule.reply(answer, &head.message);
        if matches!(answer, Answer::Grpc { .. }) {
            reply.fields.describe_body(0);
        }
        let wants_close = match head.minor_version {
            0 => !asked.lists("connection", "keep-alive"),
            _ => asked.lists("connection", "close"),
        };
        // Such a client holds its body back, and may or may not send it after the answer.
        let closes = wants_close || (body != Body::NONE && asked.has("expect"));
        reply
            .fields
            .add("Connection", if closes { "close" } else { "keep-alive" });
        let bytes = [
            &head::encode_response(reply.status, &reply.fields, 1),
            reply.body,
        ]
        .concat();
        self.announce(Due::Reply { hit, bytes, closes }).await?;
        self.flow.discard(head.length, body).await
    }

    async fn forward(
        &mut self,
        mut head: Head<Request>,
        body: Body,
        hit: Option<Hit<'a>>,
    ) -> Result<(), Stop> {
        let is_connect = head.message.method == "CONNECT";
        let (declined, is_declined) = if is_connect || head.message.fields.has("upgrade") {
            let (sender, receiver) = oneshot::channel();
            (Some(sender), Some(receiver))
        } else {
            (None, None)
        };
        let mut change = Change::None;
        if let Some(hit) = &hit {
            // Boxed, so that the many connections that are not hit stay small.
            change = Box::pin(self.patch(&mut head, body, hit)).await;
        }
        let asked = Asked {
            hit,
            is_head: head.message.method == "HEAD",
            is_connect,
            declined,
        };
        self.announce(Due::Response(asked)).await?;
        self.flow.pass_changed(change, head.length, body).await?;

        if let Some(is_declined) = is_declined
            && is_declined.await.is_err()
        {
            return Err(Stop::NotHttp);
        }
        Ok(())
    }

    async fn patch(&mut self, head: &mut Head<Request>, body: Body, hit: &Hit<'_>) -> Change {
        let request = &mut head.message;
        let original = request.clone();
        let gather = self.flow.gather(head.length, body);
        let new_body = self
            .rule
            .request
            .patch
            .new_body(&original.fields, gather)
            .await;
        if let Some(new_body) = &new_body {
            request.fields.describe_body(new_body.len());
        }
        if self.rule.edit_request(request) || new_body.is_some() {
            hit.count();
        }
        let new_head = head::encode_request(request, head.minor_version);
        match new_body {
            Some(new_body) => Change::Whole([new_head, new_body].concat()),
            None if *request == original => Change::None,
            None => Change::Head(new_head),
        }
    }
}
