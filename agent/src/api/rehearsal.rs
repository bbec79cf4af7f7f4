//! `faultd.v1.RehearsalService`.

use std::sync::Arc;

use faultd_primitives::Plan;
use faultd_proto::human;
use faultd_proto::v1::rehearsal_service_server::RehearsalService;
use faultd_proto::v1::{RehearseRequest, RehearseResponse};
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, stream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::{Request, Response, Status, Streaming};

use super::access::Caller;
use crate::engine::{Rehearsed, Sender};
use crate::log;
use crate::node::NodeEngine;
use crate::refusal::refusal;

/// Each holds its plans in memory.
const MAX_REHEARSALS: usize = 32;

const METHOD: &str = "Rehearse";

pub struct Rehearsals {
    engine: Arc<NodeEngine>,
    seats: Arc<Semaphore>,
}

impl Rehearsals {
    pub fn new(engine: Arc<NodeEngine>) -> Self {
        Self {
            engine,
            seats: Arc::new(Semaphore::new(MAX_REHEARSALS)),
        }
    }
}

struct Rehearsal {
    engine: Arc<NodeEngine>,
    sender: Sender,
    requests: Streaming<RehearseRequest>,
    earlier: Rehearsed<Plan>,
    _seat: OwnedSemaphorePermit,
}

impl Rehearsal {
    async fn next(mut self) -> Result<Option<(RehearseResponse, Self)>, Status> {
        let Some(RehearseRequest { inject }) = self.requests.message().await? else {
            return Ok(None);
        };
        let request = inject.unwrap_or_default();
        let uid = request.uid.clone();
        let asked = human::describe(&request);
        let reply = self
            .engine
            .rehearse(request, &self.sender, &mut self.earlier)
            .await;
        let result = match &reply {
            Ok(_) => "dry run".to_owned(),
            Err(refusal) => format!("refused: {refusal}"),
        };
        log::audit(METHOD, &self.sender.name, &uid, &asked, &result);
        Ok(Some((
            RehearseResponse {
                inject: Some(reply?),
            },
            self,
        )))
    }
}

#[tonic::async_trait]
impl RehearsalService for Rehearsals {
    type RehearseStream = BoxStream<'static, Result<RehearseResponse, Status>>;

    async fn rehearse(
        &self,
        request: Request<Streaming<RehearseRequest>>,
    ) -> Result<Response<Self::RehearseStream>, Status> {
        let caller = Caller::of(&request);
        if let Err(refusal) = caller.permit(METHOD) {
            log::audit(
                METHOD,
                &caller.sender.name,
                "",
                "",
                &format!("refused: {refusal}"),
            );
            return Err(refusal.into());
        }
        let seat = self.seats.clone().try_acquire_owned().map_err(|_| {
            refusal!(
                Limit,
                "{MAX_REHEARSALS} rehearsals are open, which is the limit; try again"
            )
        })?;
        let rehearsal = Rehearsal {
            engine: self.engine.clone(),
            sender: caller.sender,
            requests: request.into_inner(),
            earlier: Rehearsed::new(),
            _seat: seat,
        };
        Ok(Response::new(
            stream::try_unfold(rehearsal, Rehearsal::next).boxed(),
        ))
    }
}
