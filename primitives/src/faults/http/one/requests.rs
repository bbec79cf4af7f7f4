//! The client's side of an HTTP/1 connection.

use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::body::Body;
use super::flow::{Change, Flow, Stop};
use super::head::{self, Head};
use super::{Asked, Due};
use crate::faults::http::rule::{Action, Answer, Request, Rule};
use crate::intercept::{Hit, Session};

/// Another protocol may open with a word that could be a method, and then wait for an answer.
const FIRST_LINE_TIMEOUT: Duration = Duration::from_millis(500);

struct Requests<'a, 'f> {
    flow: &'f mut Flow<'a>,
    due: mpsc::Sender<Box<Due<'a>>>,
    rule: &'a Rule,
    session: &'a Session,
}

/// Returns once no further request can be followed.
pub async fn follow<'a>(
    flow: &mut Flow<'a>,
    due: mpsc::Sender<Box<Due<'a>>>,
    rule: &'a Rule,
    session: &'a Session,
) -> Stop {
    let mut requests = Requests {
        flow,
        due,
        rule,
        session,
    };
    let mut next = requests.first_head().await;
    loop {
        let head = match next {
            Ok(head) => head,
            Err(Stop::NotHttp) => return requests.give_up(),
            Err(stop) => return stop,
        };
        if let Err(stop) = requests.handle(head).await {
            return stop;
        }
        next = requests.flow.head(head::parse_request).await;
    }
}

impl<'a> Requests<'a, '_> {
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

    fn give_up(&self) -> Stop {
        self.session.note(|tally| tally.unknown += 1);
        Stop::NotHttp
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
            return Err(self.give_up());
        };
        let Some(hit) = self.rule.judge(&head.message, self.session) else {
            return self.forward(head, body, None).await;
        };
        hit.hold(self.rule.delay).await;
        match &self.rule.action {
            _ if self.session.has_ended() => self.forward(head, body, None).await,
            Action::Forward => self.forward(head, body, Some(hit)).await,
            Action::Answer(answer) => self.answer(&head, body, hit, answer).await,
            Action::Abort => {
                self.announce(Due::Abort(hit)).await?;
                std::future::pending().await
            }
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
        let unwanted = if closes { Body::UntilClose } else { body };
        self.flow.discard(head.length, unwanted).await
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
