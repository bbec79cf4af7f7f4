//! A trial of what the kernel can do, which is too dear to repeat for every plan.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::Result;

pub struct Probe {
    trial: fn() -> Result<()>,
    has_passed: AtomicBool,
}

impl Probe {
    pub const fn new(trial: fn() -> Result<()>) -> Self {
        Self {
            trial,
            has_passed: AtomicBool::new(false),
        }
    }

    /// One that failed is tried again, because someone may have installed the module since.
    pub fn check(&self) -> Result<()> {
        if !self.has_passed.load(Ordering::Relaxed) {
            (self.trial)()?;
            self.has_passed.store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}
