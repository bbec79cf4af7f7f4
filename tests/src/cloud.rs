//! An account at the emulator in `tests/cloud/emulator`, which serves AWS and Aliyun on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};

use crate::command::finish;
use crate::text;

/// What the emulator accepts.
pub const KEY: &str = "LABKEY";
pub const SECRET: &str = "lab/secret+1";
pub const WEB_TOKEN: &str = "the.web.token";

pub const BACKSTOP_ROLE: &str = "arn:aws:iam::123456789012:role/faultd-backstop";

/// The port, and the process. That exits with this one, when its input closes.
static EMULATOR: LazyLock<(u16, Child)> = LazyLock::new(|| {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/cloud");
    let programs = finish(&mut Command::new(format!("{folder}/prepare"))).success();
    let mut child = Command::new(format!("{}/python", programs.trim()))
        .args(["-B", "-m", "emulator"])
        .current_dir(folder)
        .env_clear()
        .env("AWS_EC2_METADATA_DISABLED", "true")
        .env("MOTO_EC2_LOAD_DEFAULT_AMIS", "false")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("the emulator starts");
    let mut port = String::new();
    let output = child.stdout.take().expect("its output");
    BufReader::new(output).read_line(&mut port).expect("a line");
    (port.trim().parse().expect("the emulator's port"), child)
});

pub struct Account {
    number: u64,
}

impl Account {
    /// One that no other test has.
    pub fn open() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(100_000_000_000);
        Self {
            number: NEXT.fetch_add(1, Ordering::Relaxed),
        }
    }

    /// For both providers.
    pub fn endpoint(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", EMULATOR.0, self.number)
    }

    /// `Account.control` in the emulator reads the order.
    #[track_caller]
    pub fn control(&self, order: Value) -> Value {
        let body = order.to_string();
        let request = format!(
            "POST /{}/control HTTP/1.0\r\ncontent-length: {}\r\n\r\n{body}",
            self.number,
            body.len()
        );
        let mut answer = String::new();
        let mut stream = TcpStream::connect(("127.0.0.1", EMULATOR.0)).expect("the emulator");
        stream
            .write_all(request.as_bytes())
            .and_then(|()| stream.read_to_string(&mut answer))
            .expect("an answer");
        let Some((_, body)) = answer.split_once("\r\n\r\n") else {
            panic!("the emulator has refused {order}");
        };
        body.parse().expect("JSON")
    }

    /// Straight to moto, with AWS's own SDK.
    #[track_caller]
    pub fn ec2(&self, action: &str, input: Value) -> Value {
        self.control(json!({"aws": format!("ec2.{action}"), "input": input}))
    }

    /// How often faultd has sent this action, other than as a dry run.
    pub fn calls(&self, action: &str) -> usize {
        let calls = self.control(json!({"calls": true}));
        let calls = calls.as_array().into_iter().flatten();
        calls.filter(|call| *call == action).count()
    }

    pub fn schedules(&self) -> usize {
        let listed = self.control(json!({"aws": "scheduler.ListSchedules", "input": {}}));
        listed["Schedules"].as_array().map_or(0, Vec::len)
    }

    pub fn tag(&self, id: &str, key: &str, value: &str) {
        let input = json!({"Resources": [id], "Tags": [{"Key": key, "Value": value}]});
        self.ec2("CreateTags", input);
    }

    /// A running instance that opts in, with no public address. Returns its ID.
    pub fn launch(&self) -> String {
        self.launch_with(json!({}))
    }

    pub fn launch_with(&self, settings: Value) -> String {
        let tags = json!([{"Key": "faultd:allow", "Value": "true"}]);
        let mut input = json!({
            "ImageId": "ami-12c6146b",
            "InstanceType": "t3.micro",
            "MinCount": 1,
            "MaxCount": 1,
            "TagSpecifications": [{"ResourceType": "instance", "Tags": tags}],
            "SubnetId": self.subnet(),
        });
        for (name, value) in settings.as_object().into_iter().flatten() {
            input[name] = value.clone();
        }
        text(&self.ec2("RunInstances", input)["Instances"][0]["InstanceId"]).to_owned()
    }

    /// The account's private subnet, in us-east-1a.
    pub fn subnet(&self) -> String {
        const BLOCK: &str = "172.31.200.0/24";
        let filter = json!({"Filters": [{"Name": "cidr-block", "Values": [BLOCK]}]});
        let mut subnet = self.ec2("DescribeSubnets", filter)["Subnets"][0].clone();
        if subnet.is_null() {
            let network = self.ec2("DescribeVpcs", json!({}))["Vpcs"][0]["VpcId"].take();
            let input =
                json!({"VpcId": network, "CidrBlock": BLOCK, "AvailabilityZone": "us-east-1a"});
            subnet = self.ec2("CreateSubnet", input)["Subnet"].take();
        }
        text(&subnet["SubnetId"]).to_owned()
    }

    pub fn instance(&self, id: &str) -> Value {
        let mut described = self.ec2("DescribeInstances", json!({"InstanceIds": [id]}));
        described["Reservations"][0]["Instances"][0].take()
    }

    pub fn state(&self, id: &str) -> String {
        text(&self.instance(id)["State"]["Name"]).to_owned()
    }

    /// A data disk on this instance. Returns its ID.
    pub fn attach_disk(&self, instance: &str) -> String {
        let input = json!({"AvailabilityZone": "us-east-1a", "Size": 1});
        let disk = text(&self.ec2("CreateVolume", input)["VolumeId"]).to_owned();
        let input = json!({"VolumeId": disk, "InstanceId": instance, "Device": "/dev/sdf"});
        self.ec2("AttachVolume", input);
        disk
    }

    /// Null if the disk is free.
    pub fn attachment(&self, disk: &str) -> Value {
        let described = self.ec2("DescribeVolumes", json!({"VolumeIds": [disk]}));
        described["Volumes"][0]["Attachments"][0].clone()
    }

    /// Whether any AWS resource has a fault's tags, or a schedule waits.
    pub fn has_leftovers(&self) -> bool {
        let tags = self.ec2("DescribeTags", json!({})).to_string();
        let keys = ["faultd:uid", "faultd:deadline", "faultd:undo"];
        keys.iter().any(|key| tags.contains(key)) || self.schedules() > 0
    }
}
