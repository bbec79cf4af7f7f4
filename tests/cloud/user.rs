//! Someone with a terminal, an account and a state folder of their own, and no agent.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use faultd_tests::cloud::{Account, BACKSTOP_ROLE, KEY, SECRET};
use faultd_tests::command::{Finished, finish, read, signal};
use faultd_tests::{eventually, text};
use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;

pub struct User {
    pub account: Account,
    pub home: TempDir,
    pub environment: BTreeMap<&'static str, String>,
}

/// The build's folder is above that of its tests.
fn program(name: &str) -> PathBuf {
    let test = std::env::current_exe().unwrap();
    test.ancestors().nth(2).unwrap().join(name)
}

fn is_keeper(pid: u64, uid: &str) -> bool {
    let line = std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    line.ends_with(format!("faultd-cloud\0keep\0{uid}\0").as_bytes())
}

impl User {
    pub fn new() -> Self {
        let account = Account::open();
        let home = TempDir::new().unwrap();
        let path = home.path().display();
        let environment = BTreeMap::from([
            ("HOME", path.to_string()),
            ("FAULTD_SOCKET", format!("{path}/no-agent.sock")),
            ("AWS_ENDPOINT_URL", account.endpoint()),
            ("AWS_ACCESS_KEY_ID", KEY.into()),
            ("AWS_SECRET_ACCESS_KEY", SECRET.into()),
            ("FAULTD_BACKSTOP_ROLE_ARN", BACKSTOP_ROLE.into()),
            ("ALIBABA_CLOUD_ENDPOINT_URL", account.endpoint()),
            ("ALIBABA_CLOUD_ACCESS_KEY_ID", KEY.into()),
            ("ALIBABA_CLOUD_ACCESS_KEY_SECRET", SECRET.into()),
        ]);
        Self {
            account,
            home,
            environment,
        }
    }

    /// With a short timeout for states, which shortens the waits for a lagging provider too.
    pub fn impatient() -> Self {
        let mut user = Self::new();
        user.set("FAULTD_CLOUD_STATE_TIMEOUT", "2s");
        user
    }

    pub fn set(&mut self, name: &'static str, value: &str) {
        self.environment.insert(name, value.to_owned());
    }

    pub fn command(&self, name: &str, line: &str) -> Command {
        let mut command = Command::new(program(name));
        command.args(line.split_whitespace());
        command.env_clear().envs(&self.environment);
        command
    }

    pub fn blade(&self, line: &str) -> Finished {
        finish(&mut self.command("faultctl", &format!("blade {line}")))
    }

    pub fn faultd_cloud(&self, line: &str) -> Finished {
        finish(&mut self.command("faultd-cloud", line))
    }

    pub fn try_aws(&self, line: &str) -> Finished {
        self.blade(&format!("create aws {line} --regionId us-east-1"))
    }

    /// Returns the UID.
    #[track_caller]
    pub fn aws(&self, line: &str) -> String {
        text(&result(self.try_aws(line))).to_owned()
    }

    pub fn try_aliyun(&self, line: &str) -> Finished {
        self.blade(&format!(
            "create aliyun {line} --regionId cn-hangzhou --without-backstop"
        ))
    }

    #[track_caller]
    pub fn aliyun(&self, line: &str) -> String {
        text(&result(self.try_aliyun(line))).to_owned()
    }

    #[track_caller]
    pub fn destroy(&self, uid: &str) {
        self.blade(&format!("destroy {uid}")).success();
    }

    #[track_caller]
    pub fn status(&self, uid: &str) -> Value {
        result(self.blade(&format!("status {uid}")))
    }

    pub fn state_folder(&self) -> PathBuf {
        self.home.path().join(".local/state/faultd/cloud")
    }

    /// The process that this fault's `create` has left behind, if it lives.
    pub fn keeper(&self, uid: &str) -> Option<u32> {
        let record: Value = read(self.state_folder().join(format!("{uid}.json")))
            .parse()
            .unwrap();
        let pid = record["keeper"].as_u64().filter(|pid| is_keeper(*pid, uid));
        pid.map(|pid| pid.try_into().unwrap())
    }

    #[track_caller]
    pub fn kill_keeper(&self, uid: &str) {
        signal(self.keeper(uid).unwrap(), Signal::KILL);
        eventually(10, "the keeper is dead", || self.keeper(uid).is_none());
    }
}

#[track_caller]
pub fn result(finished: Finished) -> Value {
    assert_eq!(finished.code, 0, "{finished:#?}");
    finished.json()["result"].take()
}

impl Drop for User {
    fn drop(&mut self) {
        let entries = std::fs::read_dir(self.state_folder()).into_iter().flatten();
        for name in entries.map(|entry| entry.unwrap().file_name()) {
            let uid = name.to_str().unwrap().strip_suffix(".json");
            let keeper = uid.and_then(|uid| self.keeper(uid));
            let pid = keeper.and_then(|pid| rustix::process::Pid::from_raw(pid.cast_signed()));
            // It may be exiting by itself.
            let _ = pid.map(|pid| rustix::process::kill_process(pid, Signal::KILL));
        }
    }
}
