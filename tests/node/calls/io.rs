//! Real programs on a failing or slow disk.

use faultd_tests::agent::Agent;
use faultd_tests::command::read;
use faultd_tests::pod::Pod;
use faultd_tests::programs::timed;

use super::counts;

const REDIS: u16 = 6379;

fn redis(pod: &Pod, command: &str) -> String {
    pod.ask_at(REDIS, &format!("{command}\r\nQUIT\r\n"))
}

fn start_redis(pod: &Pod, flags: &str) {
    pod.order(&format!(
        "run /usr/bin/redis-server --dir /scratch --logfile /memory/log --protected-mode no \
         --appendonly yes {flags}"
    ));
    pod.await_port(REDIS);
    faultd_tests::eventually(30, "Redis takes a write", || {
        redis(pod, "SET a 1").starts_with("+OK")
    });
}

#[test]
fn sqlite_and_redis_say_that_the_disk_is_full_or_slow() {
    let agent = Agent::start();
    let pod = Pod::with_programs("database");
    let io = |flags: &str| agent.inject(&format!("io --pod {} --path /scratch {flags}", pod.name));
    let sql = |statement: &str| pod.shell(&format!("sqlite3 /scratch/shop.db '{statement}'"));
    sql("create table t(n); insert into t values(1)").success();

    let uid = io("--name shop.db* --operation write --error ENOSPC");
    sql("insert into t values(2)").fails_saying("database or disk is full");
    agent.recover(&uid);
    let uid = io("--operation fsync --error EIO");
    sql("insert into t values(3)").fails_saying("disk I/O error");
    assert!(counts(&agent.recover(&uid))[2] >= 1.0);
    assert_eq!(
        sql("pragma integrity_check; select n from t").success(),
        "ok\n1\n"
    );

    // Its log is open before the fault starts.
    start_redis(&pod, "--appendfsync always --latency-monitor-threshold 400");
    let uid = io("--operation fsync --delay 500ms");
    let (answer, seconds) = timed(|| redis(&pod, "SET a 2"));
    assert!(
        answer.starts_with("+OK") && seconds >= 0.5,
        "{answer} in {seconds} s"
    );
    let diagnosis = redis(&pod, "LATENCY DOCTOR");
    assert!(diagnosis.contains("aof-fsync-always"), "{diagnosis}");
    assert_eq!(counts(&agent.recover(&uid)), [1.0; 3]);

    redis(&pod, "CONFIG SET appendfsync no");
    let uid = io("--operation write --error ENOSPC");
    redis(&pod, "SET a 3");
    let refusal = redis(&pod, "SET a 4");
    assert!(
        refusal.contains("Errors writing to the AOF file: No space left"),
        "{refusal}"
    );
    agent.recover(&uid);
    faultd_tests::eventually(10, "Redis recovers", || {
        redis(&pod, "SET a 5").starts_with("+OK")
    });
    assert!(read(pod.on_node("/memory").join("log")).contains("error looks solved"));
}

mod slow {
    use faultd_tests::command::{shell, write};
    use faultd_tests::{assert_near, number};

    use super::*;

    /// Each operation, and Python that does it and nothing else that can be chosen.
    const OPERATIONS: [(&str, &str); 14] = [
        ("read", "os.read(f, 1)"),
        ("write", "os.write(f, b'')+os.pwrite(f, b'k', 0)"),
        ("open", "os.open('kept', os.O_WRONLY | os.O_APPEND)"),
        ("create", "os.mknod('made')"),
        ("fsync", "os.fdatasync(f)"),
        ("unlink", "os.unlink('spare')"),
        ("rename", "os.rename('old', 'new')"),
        ("mkdir", "os.mkdir('folder')"),
        ("rmdir", "os.rmdir('empty')"),
        ("stat", "os.fstat(f)"),
        ("setattr", "os.fchmod(f, 0o600)"),
        ("link", "os.link('kept', 'hard')"),
        ("symlink", "os.symlink('kept', 'soft')"),
        ("readlink", "os.readlink('pointer')"),
    ];

    fn lay_out(pod: &Pod) {
        shell(&format!(
            "cd {}; rm -rf ./*; echo kept >kept; touch spare old; mkdir empty; ln -s kept pointer",
            pod.on_node("/scratch").display()
        ));
    }

    /// The operations that fail, or take a second. The file is opened through another mount.
    fn struck(pod: &Pod) -> Vec<String> {
        lay_out(pod);
        let mut script = "import os, time\nos.chdir('/scratch')\n".to_owned();
        script += "try: f = os.open('kept', os.O_RDWR)\nexcept OSError: print('open'); raise SystemExit\n";
        for (name, code) in OPERATIONS {
            script += &format!(
                "t = time.monotonic()\ntry: {code}\nexcept OSError as e: t -= e.errno == 5\n\
                 if time.monotonic() - t >= 1: print('{name}')\n"
            );
        }
        let printed = pod
            .app
            .exec(&["/usr/bin/python3", "-ISc", &script])
            .success();
        printed.lines().map(str::to_owned).collect()
    }

    #[test]
    fn each_operation_is_struck_alone() {
        let agent = Agent::start();
        let pod = Pod::with_programs("operations");
        let io = |flags: &str| {
            agent.inject(&format!(
                "io --pod {} --path /scratch --for 5m {flags}",
                pod.name
            ))
        };
        for (name, _) in OPERATIONS {
            let uid = io(&format!("--operation {name} --error EIO"));
            assert_eq!(struck(&pod), [name]);
            agent.recover(&uid);
        }
        let uid = io("--delay 1s");
        assert_eq!(struck(&pod), OPERATIONS.map(|(name, _)| name));
        agent.recover(&uid);

        lay_out(&pod);
        let uid = io("--operation open --error EACCES");
        pod.shell("echo lost >/scratch/kept")
            .fails_saying("Permission denied");
        pod.shell("echo new >/scratch/new")
            .fails_saying("Permission denied");
        agent.recover(&uid);
        assert_eq!(read(pod.on_node("/scratch").join("kept")), "kept");
        assert!(!pod.on_node("/scratch").join("new").exists());
    }

    #[test]
    fn an_open_that_empties_a_file_does_not_fail_afterwards() {
        let agent = Agent::start();
        let pod = Pod::with_programs("layered");
        pod.shell("echo kept >/file").success();
        agent.inject(&format!(
            "io --pod {} --path / --operation setattr --error EIO",
            pod.name
        ));
        pod.shell("truncate --size 0 /file")
            .fails_saying("Input/output error");
        assert_eq!(read(pod.app.path("/file")), "kept");
        pod.shell("echo new >/file").success();
    }

    #[test]
    fn io_uring_fails_and_is_held_and_a_share_is_kept() {
        let agent = Agent::start();
        let pod = Pod::with_programs("rings");
        write(pod.on_node("/scratch").join("file"), vec![1; 4096]);
        let io = |flags: &str| {
            agent.inject(&format!(
                "io --pod {} --path /scratch --operation read {flags}",
                pod.name
            ))
        };
        let fio = |engine: &str| {
            pod.shell(&format!(
                "fio --name=test --filename=/scratch/file --ioengine={engine} --rw=read \
                 --invalidate=0 --output-format=json"
            ))
        };
        let uid = io("--error EIO");
        for engine in ["io_uring", "libaio"] {
            let finished = fio(engine);
            let said = finished.stdout + &finished.stderr;
            assert!(said.contains("Input/output error"), "{engine}: {said}");
        }
        agent.recover(&uid);
        let uid = io("--delay 1s");
        let nanos = number(&fio("io_uring").json()["jobs"][0]["read"]["lat_ns"]["max"]);
        assert!(nanos >= 1e9, "{nanos}");
        agent.recover(&uid);

        let uid = io("--error EIO --percent 25%");
        let script = "import os\nf = os.open('/scratch/file', 0)\nn = 0\nfor _ in range(4000):\n \
                      try: os.pread(f, 1, 0)\n except OSError: n += 1\nprint(n)";
        let failed = pod
            .app
            .exec(&["/usr/bin/python3", "-ISc", script])
            .success();
        let failed = number(&failed.trim().into());
        assert_near("failed reads", failed, 1000.0, 150.0);
        assert_eq!(counts(&agent.recover(&uid)), [4000.0, 4000.0, failed]);
    }

    #[test]
    fn a_sync_in_a_thread_of_its_own_is_held() {
        let agent = Agent::start();
        let pod = Pod::with_programs("background");
        start_redis(&pod, "--appendfsync everysec");
        agent.inject(&format!(
            "io --pod {} --path /scratch --operation fsync --delay 8s",
            pod.name
        ));
        faultd_tests::eventually(30, "Redis says that the disk is slow", || {
            redis(&pod, "SET a 1");
            read(pod.on_node("/memory").join("log"))
                .contains("fsync is taking too long (disk is busy?)")
        });
    }
}
