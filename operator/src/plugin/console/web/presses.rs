//! One press of a button starts one run, however often its request arrives.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use sha2::{Digest, Sha256};
use tokio::sync::OnceCell;

/// For each press that has been carried out, what came of it.
#[derive(Default)]
pub struct Presses(Mutex<HashMap<String, Arc<OnceCell<String>>>>);

/// The same for the same button on the same page, as long as it asks for the same thing.
pub fn identify(page: &str, subject: &str) -> String {
    hex::encode(Sha256::digest(format!("{page}\n{subject}")))
}

impl Presses {
    /// Runs `work`, unless it has succeeded for this press. A repeat waits for the first.
    pub async fn once(
        &self,
        press: &str,
        work: impl Future<Output = anyhow::Result<String>>,
    ) -> anyhow::Result<String> {
        let cell = {
            let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            all.entry(press.to_owned()).or_default().clone()
        };
        cell.get_or_try_init(|| work).await.cloned()
    }
}
