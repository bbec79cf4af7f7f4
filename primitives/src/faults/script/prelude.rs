//! The commands that are put at the start of a function.
//!
//! They are POSIX, and stay on one line so that the script's line numbers hold. They act only
//! before the deadline and while the counter exists, so a shell that runs on is freed too. They
//! have no quote, and none of the user's characters.

use std::time::Duration;

pub const UPTIME: &str = "/proc/uptime";

#[derive(Debug, Clone)]
pub enum Effect {
    Delay(Duration),
    /// With this status, after this line if it is not empty.
    Exit(u32, String),
}

/// The unit of /proc/uptime.
fn hundredths(time: Duration) -> u128 {
    time.as_millis() / 10
}

/// `deadline` is a time since boot.
pub fn text(effect: &Effect, counter: &str, deadline: Duration) -> String {
    let deadline = hundredths(deadline);
    // It leaves the time in $_s$_c.
    let is_on = format!(
        "IFS=\\ . read -r _s _c _r <{UPTIME} && [ $_s$_c -lt {deadline} ] && [ -f {counter} ]"
    );
    let is_hit = format!("{is_on} && echo >>{counter}");
    // A subshell keeps the script's variables and options as they are.
    let quietly = |commands: &str| format!("( set +eux; IFS=; {commands} ) 2>/dev/null");
    let act = match effect {
        Effect::Delay(delay) => {
            let length = hundredths(*delay);
            let hold = format!(
                "{is_hit} && _e=$(($_s$_c+{length})) && while {is_on} && [ $_s$_c -lt $_e ]; do \
                 _r=$(($_e-$_s$_c)); [ $_r -lt 50 ] || _r=50; \
                 command sleep 0.$(($_r/10))$(($_r%10)) || command sleep 1; done"
            );
            format!("{} || :", quietly(&hold))
        }
        Effect::Exit(code, message) => {
            format!(
                "if {}; then {}exit {code}; fi",
                quietly(&is_hit),
                print(message)
            )
        }
    };
    // The function may go on to read the $? of its caller.
    format!(" _faultd=$?; {act}; (IFS=; exit $_faultd) && :; ")
}

fn print(message: &str) -> String {
    if message.is_empty() {
        return String::new();
    }
    let bytes = message.bytes().chain(*b"\n");
    let escapes: String = bytes.map(|byte| format!("\\\\{byte:03o}")).collect();
    format!("printf {escapes} || :; ")
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;
    use crate::clock;

    const HOSTILE: &str = "it's $(id) `id` \"%s\" \\n; exit 9 é";

    /// The status, the output and the hits of a strict script that calls a patched function.
    fn run(shell: &str, effect: &Effect, deadline: Duration) -> (Option<i32>, String, u64) {
        let counter = tempfile::NamedTempFile::new().unwrap();
        let prelude = text(effect, counter.path().to_str().unwrap(), deadline);
        let script = format!(
            "set -euC; IFS=1; _s=mine\nwork() {{{prelude}echo \"$? $1 $_s\"; }}\nfalse || work a\nwork b"
        );
        let output = Command::new(shell).args(["-c", &script]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        let hits = counter.as_file().metadata().unwrap().len();
        let printed = String::from_utf8(output.stdout).unwrap();
        (output.status.code(), printed, hits)
    }

    #[test]
    fn it_acts_until_the_deadline_and_leaves_the_function_as_it_was() {
        let later = clock::since_boot() + Duration::from_secs(600);
        let exit = Effect::Exit(3, HOSTILE.into());
        let delay = Effect::Delay(Duration::from_millis(20));
        let untouched = "1 a mine\n0 b mine\n".to_owned();
        for shell in ["sh", "bash"] {
            assert_eq!(
                run(shell, &exit, later),
                (Some(3), format!("{HOSTILE}\n"), 1)
            );
            assert_eq!(run(shell, &delay, later), (Some(0), untouched.clone(), 2));
            for effect in [&exit, &delay] {
                let expired = run(shell, effect, Duration::ZERO);
                assert_eq!(expired, (Some(0), untouched.clone(), 0));
            }
        }
    }
}
