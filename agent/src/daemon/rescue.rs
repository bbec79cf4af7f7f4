//! In the watchdog: lifts the faults that a living agent reports as overdue.
//!
//! The agent still owns their records, and undoes them in full when it can.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread::JoinHandle;

use faultd_primitives::{Neighbour, Node, NodeSettings, Plan};

use crate::engine::Overdue;

pub struct Rescue {
    settings: NodeSettings,
    /// By UID, so that a lift that hangs holds up no other, and is not begun again.
    under_way: HashMap<String, JoinHandle<anyhow::Result<()>>>,
}

impl Rescue {
    pub fn new(settings: NodeSettings) -> Self {
        Self {
            settings,
            under_way: HashMap::new(),
        }
    }

    /// Does not wait. What fails is tried again at the next heartbeat that reports it.
    pub fn lift(&mut self, overdue: Overdue<Plan>) {
        self.under_way.retain(|_, thread| !thread.is_finished());
        let active = overdue.neighbours.into_iter();
        let neighbours: Arc<[_]> = active
            .map(|plan| Neighbour { plan, active: true })
            .collect();
        for plan in overdue.plans {
            let uid = plan.uid.clone();
            if self.under_way.contains_key(&uid) {
                continue;
            }
            let settings = self.settings.clone();
            let neighbours = neighbours.clone();
            let spawned =
                std::thread::Builder::new().spawn(move || lift(&plan, settings, &neighbours));
            if let Ok(thread) = spawned {
                self.under_way.insert(uid, thread);
            }
        }
    }
}

fn lift(plan: &Plan, settings: NodeSettings, neighbours: &[Neighbour]) -> anyhow::Result<()> {
    // A node needs one, though no lift calls the container runtime. This one takes no descriptor.
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let _entered = runtime.enter();
    Ok(plan.lift(&Node::new(settings)?, neighbours)?)
}
