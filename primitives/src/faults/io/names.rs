//! Patterns for file names, as an automaton that the kernel runs with one step for each byte.
//!
//! Each bit of a word is a state: that so much of one pattern has matched. A pattern has a first
//! state, and one more for each of its bytes but `*`.

use faultd_proto::calls::NAME_STATES;

pub struct Names {
    pub first_states: u64,
    pub last_states: u64,
    /// By byte: the states that it leads into, from the state before.
    pub enters: [u64; 256],
    /// By byte: the states that it leaves as they are.
    pub stays: [u64; 256],
}

fn continues_character(byte: u8) -> bool {
    byte & 0b1100_0000 == 0b1000_0000
}

fn add(table: &mut [u64; 256], state: u64, applies: impl Fn(u8) -> bool) {
    for byte in (0..=u8::MAX).filter(|byte| applies(*byte)) {
        table[usize::from(byte)] |= state;
    }
}

impl Names {
    /// `None` if they take too many states.
    pub fn compile(patterns: &[String]) -> Option<Self> {
        let mut names = Self {
            first_states: 0,
            last_states: 0,
            enters: [0; 256],
            stays: [0; 256],
        };
        let mut unused = (0..NAME_STATES).map(|bit| 1 << bit);
        for pattern in patterns {
            let mut state = unused.next()?;
            names.first_states |= state;
            for wanted in pattern.bytes() {
                match wanted {
                    b'*' => add(&mut names.stays, state, |_| true),
                    b'?' => {
                        state = unused.next()?;
                        add(&mut names.enters, state, |byte| !continues_character(byte));
                        add(&mut names.stays, state, continues_character);
                    }
                    _ => {
                        state = unused.next()?;
                        add(&mut names.enters, state, |byte| byte == wanted);
                    }
                }
            }
            names.last_states |= state;
        }
        Some(names)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use wildmatch::WildMatch;

    use super::*;

    /// As `has_name` does in the kernel.
    fn matches(names: &Names, name: &str) -> bool {
        let step = |states: u64, byte: u8| {
            let byte = usize::from(byte);
            ((states << 1) & names.enters[byte]) | (states & names.stays[byte])
        };
        name.bytes().fold(names.first_states, step) & names.last_states != 0
    }

    fn text(letters: &'static [char]) -> impl Strategy<Value = String> {
        vec(select(letters), 1..6).prop_map(String::from_iter)
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn it_matches_as_a_glob_does(
            patterns in vec(text(&['a', '.', 'é', '*', '?']), 1..4),
            name in text(&['a', 'b', '.', 'é', '語']),
        ) {
            let expected = patterns.iter().any(|pattern| WildMatch::new(pattern).matches(&name));
            prop_assert_eq!(matches(&Names::compile(&patterns).unwrap(), &name), expected);
        }
    }

    #[test]
    fn the_longest_name_that_the_api_takes_fits() {
        let longest = ["x".repeat(NAME_STATES - 1)];
        assert!(matches(&Names::compile(&longest).unwrap(), &longest[0]));
        assert!(Names::compile(&["x".repeat(NAME_STATES)]).is_none());
    }
}
