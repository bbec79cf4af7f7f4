//! One HTTP/2 request, and its response.

use std::future::poll_fn;

use bytes::Bytes;
use faultd_proto::http::status_has_body;
use h2::client::{ResponseFuture, SendRequest};
use h2::server::SendResponse;
use h2::{Reason, RecvStream};
use http::request::Parts;
use http::{Response, Uri, Version};

use super::body::{Body, reason_of};
use crate::faults::http::fields::Fields;
use crate::faults::http::rule::{Action, Fate, Reply, Request, Rule};
use crate::intercept::{Hit, Session};

struct Exchange<'a> {
    respond: SendResponse<Bytes>,
    rule: &'a Rule,
    session: &'a Session,
    hit: Option<Hit<'a>>,
}

/// What a patch has made of a message is no longer one.
fn malformed(_: impl Into<http::Error>) -> h2::Error {
    Reason::INTERNAL_ERROR.into()
}

/// Fails only if a whole connection has, which its other end must then feel too.
pub async fn run(
    request: http::Request<RecvStream>,
    respond: SendResponse<Bytes>,
    onward: SendRequest<Bytes>,
    rule: &Rule,
    session: &Session,
) -> Result<(), h2::Error> {
    let (parts, stream) = request.into_parts();
    let request = Request {
        method: parts.method.to_string(),
        target: parts.uri.to_string(),
        fields: Fields::from_map(&parts.headers),
    };
    let mut exchange = Exchange {
        respond,
        rule,
        session,
        hit: rule.judge(&request, session),
    };
    match exchange
        .handle(request, parts, Body::new(stream), onward)
        .await
    {
        Err(error) if error.is_io() => return Err(error),
        Err(error) => exchange.respond.send_reset(reason_of(&error)),
        Ok(()) => {}
    }
    Ok(())
}

/// Fails as soon as the client cancels.
async fn unless_cancelled<T>(
    respond: &mut SendResponse<Bytes>,
    work: impl Future<Output = T>,
) -> Result<T, h2::Error> {
    tokio::select! {
        biased;
        done = work => Ok(done),
        reason = poll_fn(|context| respond.poll_reset(context)) => Err(reason?.into()),
    }
}

impl Exchange<'_> {
    async fn handle(
        &mut self,
        request: Request,
        mut parts: Parts,
        mut body: Body,
        onward: SendRequest<Bytes>,
    ) -> Result<(), h2::Error> {
        let is_head = request.method == "HEAD";
        if let Some(hit) = &self.hit {
            unless_cancelled(&mut self.respond, hit.hold(self.rule.delay)).await?;
            match &self.rule.action {
                _ if self.session.has_ended() => {}
                Action::Abort => {
                    hit.count();
                    return Err(Reason::INTERNAL_ERROR.into());
                }
                Action::Answer(answer) => {
                    hit.count();
                    return self.answer(&self.rule.reply(answer, &request));
                }
                Action::Forward => {
                    patch_request(request, &mut parts, &mut body, hit, self.rule).await?
                }
            }
        }

        // The library forwards a request that has a Host header in place of an authority only so.
        if parts.uri.authority().is_none() {
            parts.version = Version::HTTP_11;
        }
        let ready = unless_cancelled(&mut self.respond, onward.ready()).await?;
        let mut onward = ready.map_err(|_| Reason::REFUSED_STREAM)?;
        let has_no_body = body.is_over();
        let (response, to_server) =
            onward.send_request(http::Request::from_parts(parts, ()), has_no_body)?;
        let upload = async {
            if !has_no_body {
                // A server that has answered may reset the rest, and its answer still stands.
                let _ = body.pass(to_server).await;
            }
            Ok(())
        };
        tokio::try_join!(upload, self.pass_response(response, is_head))?;
        Ok(())
    }

    fn answer(&mut self, reply: &Reply) -> Result<(), h2::Error> {
        let mut response = Response::builder()
            .status(reply.status)
            .body(())
            .map_err(malformed)?;
        *response.headers_mut() = reply.fields.to_map().map_err(malformed)?;
        let mut to_client = self
            .respond
            .send_response(response, reply.body.is_empty())?;
        if !reply.body.is_empty() {
            to_client.send_data(Bytes::copy_from_slice(reply.body), true)?;
        }
        Ok(())
    }

    async fn pass_response(
        &mut self,
        mut response: ResponseFuture,
        is_head: bool,
    ) -> Result<(), h2::Error> {
        loop {
            let next = poll_fn(|context| response.poll_informational(context));
            match unless_cancelled(&mut self.respond, next).await? {
                Some(informational) => self.respond.send_informational(informational?)?,
                None => break,
            }
        }
        let (mut parts, stream) = response.await?.into_parts();
        let mut body = Body::new(stream);
        let mut fate = Fate::Pass;
        if let Some(hit) = &self.hit {
            let fields = Fields::from_map(&parts.headers);
            let status = parts.status.as_u16();
            let held = self.rule.await_fate(hit, status, &fields, self.session);
            fate = unless_cancelled(&mut self.respond, held).await?;
        }
        if fate == Fate::Abort {
            return Err(Reason::INTERNAL_ERROR.into());
        }
        if let Some(hit) = self.hit.as_ref().filter(|_| fate == Fate::Patch) {
            let mut status = parts.status.as_u16();
            let mut fields = Fields::from_map(&parts.headers);
            if !is_head
                && status_has_body(self.rule.response_status.unwrap_or(status).into())
                && let Some(content) = self.rule.response.new_body(&fields, body.gather()).await
            {
                fields.describe_body(content.len());
                body.replace(content);
                hit.count();
            }
            // A 304 may give the length of what it stands for, which under another status is owed.
            if !is_head && body.is_over() && self.rule.response_status.is_some() {
                fields.remove("content-length");
            }
            if self.rule.edit_response(&mut status, &mut fields) {
                hit.count();
            }
            parts.status = status.try_into().map_err(malformed)?;
            parts.headers = fields.to_map().map_err(malformed)?;
        }

        let has_no_body = body.is_over();
        let to_client = self
            .respond
            .send_response(Response::from_parts(parts, ()), has_no_body)?;
        if !has_no_body {
            body.pass(to_client).await?;
        }
        Ok(())
    }
}

async fn patch_request(
    mut request: Request,
    parts: &mut Parts,
    body: &mut Body,
    hit: &Hit<'_>,
    rule: &Rule,
) -> Result<(), h2::Error> {
    if let Some(content) = rule
        .request
        .patch
        .new_body(&request.fields, body.gather())
        .await
    {
        request.fields.describe_body(content.len());
        body.replace(content);
        hit.count();
    }
    if rule.edit_request(&mut request) {
        hit.count();
    }
    let mut uri = request
        .target
        .parse::<Uri>()
        .map_err(malformed)?
        .into_parts();
    // Here the host is no header.
    if uri.authority.is_some() && request.fields.has("host") {
        uri.authority = Some(request.fields.text("host").parse().map_err(malformed)?);
        request.fields.remove("host");
    }
    parts.uri = Uri::from_parts(uri).map_err(malformed)?;
    parts.method = request.method.parse().map_err(malformed)?;
    parts.headers = request.fields.to_map().map_err(malformed)?;
    Ok(())
}
