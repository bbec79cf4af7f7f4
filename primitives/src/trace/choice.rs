//! Which of the matching calls a fault acts on.

use faultd_proto::v1::CallChoice;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Choice {
    skip: u64,
    step: u64,
    percent: f64,
    /// How many more it may take; `None` for no limit.
    left: Option<u32>,
    matched: u64,
}

impl Choice {
    pub fn new(asked: Option<CallChoice>) -> Self {
        let asked = asked.unwrap_or_default();
        Self {
            skip: asked.skip.into(),
            step: asked.step.unwrap_or(1).into(),
            percent: asked.percent.unwrap_or(100.0),
            left: asked.count,
            matched: 0,
        }
    }

    /// Counts a matching call, and says whether it is to be acted on.
    pub fn takes_next(&mut self) -> bool {
        let position = self.matched.checked_sub(self.skip);
        self.matched += 1;
        let is_taken = position.is_some_and(|position| position.is_multiple_of(self.step))
            && fastrand::f64() * 100.0 < self.percent
            && !self.is_spent();
        if let (true, Some(left)) = (is_taken, &mut self.left) {
            *left -= 1;
        }
        is_taken
    }

    pub fn is_spent(&self) -> bool {
        self.left == Some(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn taken(asked: CallChoice, calls: u32) -> Vec<u32> {
        let mut choice = Choice::new(Some(asked));
        (1..=calls).filter(|_| choice.takes_next()).collect()
    }

    #[test]
    fn calls_are_skipped_stepped_and_counted() {
        assert_eq!(taken(CallChoice::default(), 3), [1, 2, 3]);
        let asked = CallChoice {
            skip: 2,
            step: Some(3),
            count: Some(2),
            percent: None,
        };
        assert_eq!(taken(asked, 20), [3, 6]);
    }

    #[test]
    fn a_count_is_of_the_calls_that_a_share_has_taken() {
        fastrand::seed(1);
        let share = CallChoice {
            percent: Some(10.0),
            ..CallChoice::default()
        };
        assert!((900..1100).contains(&taken(share, 10_000).len()));
        let count = Some(50);
        assert_eq!(taken(CallChoice { count, ..share }, 10_000).len(), 50);
    }
}
