//! `blade`'s `strace`, `time` and `cplus`, by their effect.

mod slow {
    use std::time::SystemTime;

    use faultd_tests::agent::Agent;
    use faultd_tests::pod::Pod;
    use faultd_tests::programs::timed;
    use faultd_tests::{assert_near, number, text};

    use crate::blade::{code_of, on_host, result, under};
    use crate::calls::native::line_with;

    fn place(text: &str) -> String {
        line_with(text).replace("--line ", "")
    }

    #[test]
    fn strace_counts_its_calls_from_one_and_holds_one_before_or_after_it() {
        let agent = Agent::start();
        let pod = Pod::with_programs("traced");
        let shop = pod.open_shop("shop");
        let error = format!("strace error --pid {shop} --syscall-name getsid --return-value EIO");
        for (choice, expected) in [
            ("", "5 5 5 5 5"),
            ("--first 2", "0 5 0 0 0"),
            ("--first 2 --end 3", "0 5 5 0 0"),
            ("--first 1 --step 2 --end 4", "5 0 5 0 0"),
        ] {
            let results = on_host(&agent, &format!("{error} {choice}"), || pod.ask("calls 5"));
            assert_eq!(results, expected, "{choice}");
        }

        let file = pod.app.path("/scratch/file");
        for (place, is_done_first) in [("enter", false), ("exit", true)] {
            let delay = format!(
                "strace delay --pid {} --syscall-name unlink,unlinkat --time 3s --delay-loc {place}",
                pod.app.pid
            );
            on_host(&agent, &delay, || {
                std::thread::scope(|scope| {
                    let held = scope.spawn(|| timed(|| pod.order("write /scratch/file 0")));
                    faultd_tests::pause(1.5);
                    assert_eq!(!file.exists(), is_done_first, "{place}");
                    assert!(held.join().unwrap().1 >= 3.0, "{place}");
                });
            });
        }
    }

    #[test]
    fn time_travels_in_a_container_and_on_the_host() {
        let agent = Agent::with("--allow-node-faults");
        let pod = Pod::with_programs("travelling");
        let now = || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
        let inside = || number(&pod.shell("date +%s").success().trim().into());
        let shifted = under(&agent, &pod, "time travel --offset -5m30s", inside);
        assert_near("in the container", shifted - now(), -330.0, 20.0);
        let shifted = on_host(&agent, "time travel --offset 2m --disableNtp true", now);
        assert_near("on the host", shifted - now(), 120.0, 20.0);
    }

    #[test]
    fn cplus_acts_on_a_running_program_and_its_preparation_only_records() {
        let agent = Agent::start();
        let pod = Pod::with_programs("compiled");
        let shop = pod.open_shop("shop");
        let prepared = result(&agent, "prepare cplus -p 8703");
        assert_eq!(result(&agent, "prepare cplus --port 8703"), prepared);
        let listed = &result(&agent, "status --type prepare --target cplus")[0];
        let fields = ["Uid", "ProgramType", "Port", "Status"].map(|key| text(&listed[key]));
        assert_eq!(fields, [text(&prepared), "cplus", "8703", "Running"]);

        let common =
            "--fileLocateAndName /job/bin/shop --processName shop --forkMode child --port 8703";
        let total = || timed(|| pod.ask("total 2"));
        let delay = format!(
            "cplus delay --breakLine {} --delayDuration 2 {common}",
            place("LAST_STEP")
        );
        let (answer, seconds) = on_host(&agent, &delay, total);
        assert!(answer == "20" && seconds >= 2.0, "{answer} {seconds}");
        let entry = place("int Cart::total");
        let returned = format!("cplus return --breakLine {entry} --returnValue -1 {common}");
        assert_eq!(on_host(&agent, &returned, total).0, "-1");
        let modified = format!(
            "cplus modify --breakLine {} --variableName sum --variableValue 7 {common}",
            place("LAST_STEP")
        );
        assert_eq!(under(&agent, &pod, &modified, total).0, "7");
        let absent = format!("create {}", delay.replace("Name shop", "Name absent"));
        assert_eq!(code_of(&agent, &absent), 47001);

        result(&agent, &format!("revoke {}", text(&prepared)));
        assert_eq!(
            result(&agent, &format!("status {}", text(&prepared)))["Status"],
            "Revoked"
        );
        assert!(faultd_tests::command::is_alive(shop) && total().0 == "20");
    }
}
