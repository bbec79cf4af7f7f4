use super::*;

fn translate(line: &str) -> Result<String, u32> {
    let mut words = line.split(' ');
    let target = words.next().unwrap();
    let action = words.next().unwrap();
    let flags = words
        .map(|flag| flag.split_once('=').unwrap_or((flag, "true")))
        .map(|(name, value)| (name.to_owned(), value.to_owned()));
    fault(target, action, Flags(flags.collect()))
        .map(|fault| human::describe(&fault))
        .map_err(|mistake| mistake.code)
}

#[test]
fn units_defaults_and_precedence_are_chaosblades() {
    for (line, expected) in [
        ("cpu fl", "cpu percent=100%"),
        (
            "cpu load cpu-percent=60 cpu-count=4 cpu-list=1,3 climb-time=90",
            "cpu percent=60% cpus=1,3 ramp=1m30s",
        ),
        ("mem load reserve=200", "memory leave=200Mi rate=100Mi"),
        (
            "disk fill size=1024 reserve=10",
            "diskFill path=/ leave=10Mi",
        ),
        ("cpu load cpu-count=2", "cpu percent=100% threads=2"),
        (
            "mem load mode=cache rate=5",
            "memory percent=100% mode=cache rate=5Mi",
        ),
        (
            "disk fill size=1024 retain-handle",
            "diskFill path=/ size=1Gi upTo unlinked",
        ),
        (
            "network dns_down allow_domain=a.com",
            "dns names=* drop exceptNames=a.com",
        ),
        ("disk burn read", "diskBurn path=/ read block=10Mi"),
        (
            "process k process=java pid=7 count=0",
            "processKill processes commandLines=java",
        ),
        (
            "network loss interface=eth0 percent=5 local-port=80 remote-port=443 \
                 destination-ip=10.0.0.5/24",
            "network loss=5% interfaces=eth0 peers=10.0.0.0/24 localPorts=80 or \
                 peers=10.0.0.0/24 peerPorts=443 includeNodeTraffic",
        ),
    ] {
        assert_eq!(translate(line).as_deref(), Ok(expected));
    }
}

#[test]
fn a_line_as_people_type_it_means_the_same_as_a_clean_one() {
    let delay = "network delay interface=eth0 time=100";
    for (typed, clean) in [
        ("network delay interface=eth0@if12: time=100ms", delay),
        ("network delay interface=eth0 time=0.1s", delay),
        (
            &format!("{delay} image-repo=x blade-tar-file=y blade-override channel=local"),
            delay,
        ),
        (
            &format!("{delay} offset=9000"),
            &format!("{delay} offset=2000"),
        ),
        (
            &format!("{delay} local-port=80/TCP,81/tcp"),
            &format!("{delay} local-port=80,81 protocol=tcp"),
        ),
        (
            "network drop source-port=1 network-traffic=both",
            "network drop source-port=1",
        ),
        (
            "cpu load cpu-percent=50% cpu-list=0,1, cpu-count=-1",
            "cpu load cpu-percent=50 cpu-list=0,1",
        ),
        ("mem load reserve=1.5G rate=0", "mem load reserve=1536"),
        ("disk burn read=True size=1024", "disk burn read size=16"),
        ("process kill pid=7\n8\n count=-1", "process kill pid=7,8"),
        (
            "process stop local-port=80/tcp signal=9",
            "process stop local-port=80",
        ),
        ("file delete filepath=/a force", "file delete filepath=/a"),
    ] {
        assert!(translate(clean).is_ok(), "{clean}");
        assert_eq!(translate(typed), translate(clean), "{typed}");
    }
}

#[test]
fn what_is_wrong_or_would_be_ignored_gets_its_code() {
    for (line, code) in [
        ("network dns domain=a ip=b", ILLEGAL),
        ("file append filepath=/a content=b delete-file", UNSUPPORTED),
        ("file add filepath=/a content=! enable-base64", ILLEGAL),
        ("file chmod filepath=/a mark=4755", ILLEGAL),
        ("script delay file=/a function-name=b", MISSING),
        ("nginx response regex=/[ab]", UNSUPPORTED),
        ("nginx response path=/a regex=/b", ILLEGAL),
        (
            "nginx config mode=cmd block=global set-config=user=root",
            ILLEGAL,
        ),
        (
            "strace error syscall-name=read return-value=EIO first=3 end=2",
            ILLEGAL,
        ),
        ("network drop string-pattern=x", UNSUPPORTED),
        ("network occupy port=80 force", UNSUPPORTED),
        (
            "strace error syscall-name=%file return-value=EIO",
            UNSUPPORTED,
        ),
        ("cpu load channel=ssh ssh-host=db", UNSUPPORTED),
        ("disk fill size=1Q", ILLEGAL),
        (
            "network loss interface=eth0 percent=5 local-port=80/tcp,53/udp",
            ILLEGAL,
        ),
        ("network delay time=100", MISSING),
        ("cpu fullload cpu-percent=101", ILLEGAL),
    ] {
        assert_eq!(translate(line), Err(code), "{line}");
    }
}

#[test]
fn the_targets_in_a_jvm_keep_their_meaning() {
    for (line, expected) in [
        (
            "jvm delay classname=a.B methodname=c time=300 offset=100 after effect-count=2 effect-percent=5 process=shop javaHome=/x",
            "jvmMethod class=a.B method=c action delay=300ms jitter=100ms after choice count=2 jvm commandLine=shop",
        ),
        (
            "jvm tce classname=a.B methodname=c exception=java.lang.Exception effect-percent=5",
            "jvmMethod class=a.B method=c action throw=java.lang.Exception message=chaosblade-mock-exception allowUndeclared choice percent=5%",
        ),
        (
            "jvm return classname=a.B methodname=c value=NULL",
            "jvmMethod class=a.B method=c action return=null",
        ),
        (
            "jvm oom area=offheap wild-mode pid=7",
            "jvmPressure directMemory=100% allowOom jvm processId=7",
        ),
        (
            "jvm tfl wait thread-count=50",
            "jvmPressure threads=50 allowOom",
        ),
        ("jvm fgc effect-count=0", "jvmPressure fullGc=1ms"),
        (
            "mysql delay time=1 select=orders sqltype=insert port=3307",
            "jvmCall library=jdbc matchers driver=mysql port=3307 statement=insert table=orders action delay=1ms",
        ),
        (
            "http delay time=1 uri=http://a/* rest okhttp3",
            "jvmCall library=http matchers client=okhttp|resttemplate regexMatchers url=(?i)\\Qhttp://a/*\\E action delay=1ms",
        ),
        (
            "servlet delay time=1 querystring=a=1&b=2",
            "jvmCall library=servlet regexMatchers query=(?s)(?=(.*&)?\\Qa=1\\E(&|$))(?=(.*&)?\\Qb=2\\E(&|$)).* action delay=1ms",
        ),
        (
            "rocketmq delay time=1 topic=a consumerGroup=b",
            "jvmCall library=rocketmq matchers group=b side=consumer topic=a action delay=1ms",
        ),
        (
            "mongodb delay time=1 sqltype=count",
            "jvmCall library=mongodb matchers operation=count*|estimatedDocumentCount action delay=1ms",
        ),
        (
            "psql delay time=1 sqltype=select_for_update",
            r"jvmCall library=jdbc matchers driver=postgresql statement=select regexMatchers sql=(?is).*\bfor\s+update\b.* action delay=1ms",
        ),
        (
            "druid cpf",
            "jvmCall library=pool matchers class=com.alibaba.druid.* exhaust",
        ),
    ] {
        assert_eq!(translate(line).as_deref(), Ok(expected));
    }
}

#[test]
fn every_library_target_can_be_translated() {
    let needed = |name: &str| match name {
        "http" => "uri=http://a/",
        "dubbo" | "kafka" | "rabbitmq" => "consumer",
        "rocketmq" => "topic=a",
        "log" => "logback",
        _ => "effect-count=1",
    };
    for (target, _) in jvm::ACTIONS
        .iter()
        .filter(|(name, _)| !["jvm", "druid"].contains(name))
    {
        for action in ["delay time=1", "tce exception=a.B"] {
            let line = format!("{target} {action} {}", needed(target));
            assert!(translate(&line).is_ok(), "{line}");
        }
    }
}

#[test]
fn what_would_widen_or_change_a_fault_in_a_jvm_is_refused() {
    for (line, code) in [
        ("jvm script script-content=eA==", UNSUPPORTED),
        (
            "jvm return classname=a.B methodname=c value=expr:r+1",
            UNSUPPORTED,
        ),
        ("jvm delay classname=a.B time=1", MISSING),
        ("jvm oom area=STACK", ILLEGAL),
        ("jvm cfl pid=0", ILLEGAL),
        ("servlet delay time=1", MISSING),
        ("mysql delay time=1", MISSING),
        ("servlet delay time=1 method=get b-params=x", UNSUPPORTED),
        ("dubbo delay time=1 service=a", MISSING),
        ("kafka delay time=1 producer groupId=a", ILLEGAL),
        (
            "rocketmq delay time=1 topic=a producerGroup=b consumerGroup=c",
            ILLEGAL,
        ),
    ] {
        assert_eq!(translate(line), Err(code), "{line}");
    }
}

#[test]
fn files_services_and_calls_keep_their_meaning() {
    let cplus = "fileLocateAndName=/opt/shop processName=shop forkMode=child port=8703";
    for (line, expected) in [
        (
            "file add filepath=/a content=aGk= enable-base64 auto-create-dir",
            "file path=/a add content=hi\n makeParents",
        ),
        (
            r"file append filepath=/a content=x\ty\\n escape count=2 interval=3",
            "file path=/a append=x\ty\\n\n count=2 every=3s expand",
        ),
        ("file move filepath=/a target=/b", "file path=/a moveTo=/b"),
        (
            "script exit file=/a function-name=b",
            "script path=/a function=b exit=1",
        ),
        (
            "network dns domain=a.com,b.com ip=10.0.0.1",
            "hosts names=a.com,b.com answers=10.0.0.1",
        ),
        ("systemd s service=cron", "systemdStop unit=cron"),
        (
            "nginx response regex=/t.*%.js$ type=txt header=A=b;",
            "nginxResponse paths=*/t*.js status=200 headers=(hidden) server=0",
        ),
        (
            "nginx config mode=cmd block=http.server[0] set-config=listen=81;gzip=on",
            "nginxConfig block=http.server[0] directives gzip=on listen=81",
        ),
        (
            "nginx crash nginx-path=/usr/sbin/nginx",
            "nginxCrash nginx program=/usr/sbin/nginx",
        ),
        (
            "strace delay syscall-name=read time=500 delay-loc=exit first=2",
            "syscall calls=read delay=500us choice skip=1 count=1 after",
        ),
        (
            "strace error syscall-name=read return-value=EIO first=2 end=8 step=3",
            "syscall calls=read error=EIO choice skip=1 step=3 count=3",
        ),
        (
            "strace error syscall-name=%ipc return-value=EIO",
            "syscall calls=(12 values) error=EIO choice",
        ),
        (
            "time travel offset=-5m30s disableNtp=true",
            "clock offset=-5m30s",
        ),
        (
            &format!("cplus delay breakLine=a.cc:3 delayDuration=2 {cplus}"),
            "native line=a.cc:3 delay=2s processes=shop binary=shop",
        ),
        (
            &format!("cplus return breakLine=total returnValue=-1 {cplus}"),
            "native function=total return=-1 processes=shop binary=shop",
        ),
    ] {
        assert_eq!(translate(line).as_deref(), Ok(expected));
    }
}
