//! `network occupy --force`, which first kills whoever holds the port.

use faultd_proto::chaosblade::{Flags, Mistake, UNSUPPORTED, mistake};
use faultd_proto::phrases::PORT_IN_USE;
use faultd_proto::v1::{InjectRequest, Protocol, fault};

use super::line::Subject;
use super::record::Invocation;
use super::{Blade, container};

impl Blade {
    /// The kill has a UID of its own, so it too is done only once.
    pub async fn free_port(
        &self,
        hold: &InjectRequest,
        subject: &Subject,
        made: &Invocation,
    ) -> Result<(), Mistake> {
        let Some(fault::Kind::PortHold(ports)) = hold.fault.clone().and_then(|fault| fault.kind)
        else {
            return Ok(());
        };
        if ports.protocols().any(|protocol| protocol != Protocol::Tcp) {
            return mistake(UNSUPPORTED, "`force` is supported only for a TCP port");
        }
        // Nothing is killed for a hold that would be refused anyway, or that needs no kill.
        let trial = InjectRequest {
            dry_run: true,
            ..hold.clone()
        };
        match self.client.call(self.client.api().inject(trial)).await {
            Ok(_) => return Ok(()),
            Err(failure) if failure.message.contains(PORT_IN_USE) => {}
            Err(failure) => return Err(failure.into()),
        }
        let mut flags = Flags(made.flags.clone());
        flags
            .0
            .retain(|name, _| container::FLAGS.contains(&name.as_str()));
        let own = [
            ("uid", format!("{}-force", hold.uid)),
            ("local-port", ports.ports.join(",")),
            ("signal", "9".into()),
        ];
        flags
            .0
            .extend(own.map(|(name, value)| (name.to_owned(), value)));
        let kill = Subject {
            runtime: subject.runtime.clone(),
            target: "process".into(),
            action: "kill",
        };
        Box::pin(self.create(kill, flags)).await?;
        Ok(())
    }
}
