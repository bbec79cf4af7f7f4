//! Functions of a running C++ server that misbehave.

use faultd_tests::agent::Agent;
use faultd_tests::command::run;
use faultd_tests::pod::Pod;
use faultd_tests::programs::{BIN, PORT, timed};
use faultd_tests::servers::serve;

use super::counts;

const TOTAL: &str = "--function shop::Cart::total";

pub fn line_with(text: &str) -> String {
    let mut lines = include_str!("../../lab/programs/shop.cc").lines();
    let index = lines.position(|line| line.contains(text)).unwrap();
    format!("--line shop.cc:{}", index + 1)
}

/// The line on which `total` has its sum, and takes the discount off.
fn last_step() -> String {
    line_with("LAST_STEP")
}

/// What the shop answers while the fault lasts.
#[track_caller]
fn under(agent: &Agent, pod: &Pod, flags: &str, order: &str) -> String {
    let uid = agent.inject(&format!("native --pod {} --process {}", pod.name, flags));
    let answer = pod.ask(order);
    assert_eq!(counts(&agent.recover(&uid)), [1.0; 3], "{flags}");
    answer
}

/// A process gets a page of its own for any code that is written.
fn written_code(pid: u32) -> String {
    let program = "/^[0-9a-f]+-/{code=($2~/x/)};code&&/^Anonymous:/{sum+=$2};END{print(sum)}";
    run(&format!("awk {program} /proc/{pid}/smaps"))
}

#[test]
fn a_threaded_server_gets_a_wrong_value_a_wrong_variable_or_a_delay() {
    let agent = Agent::start();
    let pod = Pod::with_programs("shop");
    let shop = pod.open_shop("shop");
    let neighbour = Pod::with_programs("other-shop");
    neighbour.open_shop("shop");
    let _on_node = serve(&pod, PORT + 1, &format!("shop {}", PORT + 1));

    let uid = agent.inject(&format!("native --pod {} {TOTAL} --return -1", pod.name));
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(pod.ask("total 3"), "-1"));
        }
    });
    assert_eq!(neighbour.ask("total 3"), "30");
    assert_eq!(pod.ask_at(PORT + 1, "total 3"), "30");
    assert_eq!(written_code(shop), "0\n");
    let evidence = agent.recover(&uid);
    assert_eq!(counts(&evidence), [8.0; 3]);
    assert_eq!(
        evidence["calls"]["places"][0],
        "shop::Cart::total(int) const in shop"
    );
    assert_eq!(pod.ask("total 3"), "30");

    let with = |flags: &str, order: &str| under(&agent, &pod, &format!("shop {flags}"), order);
    assert_eq!(
        with(&format!("{} --set sum=7", last_step()), "total 3"),
        "7"
    );
    assert_eq!(with("--function getpgrp --return 4242", "group"), "4242");

    let uid = agent.inject(&format!(
        "native --pod {} {} --delay 1s",
        pod.name,
        last_step()
    ));
    let (total, seconds) = timed(|| pod.ask("total 2"));
    assert!(total == "20" && seconds >= 1.0, "{total} in {seconds} s");
    agent.recover(&uid);

    let mistyped = format!(
        "inject native --pod {} --process shop --function Cart::totl --delay 1s",
        pod.name
    );
    agent.refuses(&mistyped, "NOT_FOUND", "did you mean shop::Cart::total");
}

mod slow {
    use faultd_tests::command::write;
    use faultd_tests::eventually;
    use object::{Object, ObjectSection};

    use super::*;

    #[test]
    fn parameters_and_globals_are_set_and_optimised_code_is_reached() {
        let agent = Agent::start();
        for build in ["shop", "shop-optimised"] {
            let pod = Pod::with_programs(build);
            pod.open_shop(build);
            let with = |flags: &str| under(&agent, &pod, &format!("{build} {flags}"), "total 3");
            assert_eq!(with(&format!("{TOTAL} --set items=-5")), "-50", "{build}");
            assert_eq!(
                with("--function _ZNK4shop4Cart5totalEi --return 0x10"),
                "16",
                "{build}"
            );
            assert_eq!(
                with(&format!("{} --set shop::discount=4", last_step())),
                "26",
                "{build}"
            );
            assert_eq!(pod.ask("total 3"), "26", "it is not undone");
        }
    }

    #[test]
    fn a_line_at_the_start_of_a_cold_part_cannot_return() {
        let agent = Agent::start();
        let pod = Pod::with_programs("cold");
        pod.open_shop("shop-optimised");
        let line = line_with("std::abort()");
        let inject = format!("inject native --pod {} {line} --return void", pod.name);
        agent.ctl(&inject).fails_saying("past its function's start");
    }

    #[test]
    fn a_rust_function_is_found_by_its_path() {
        let agent = Agent::start();
        let pod = Pod::start("rust");
        let uid = agent.inject(&format!(
            "native --pod {} --function workload::obey --delay 1s",
            pod.name
        ));
        assert!(timed(|| pod.order("hello")).1 >= 1.0);
        assert_eq!(counts(&agent.recover(&uid)), [1.0; 3]);
    }

    #[test]
    fn a_program_that_starts_later_and_a_thread_that_blocks_signals_are_reached() {
        let agent = Agent::start();
        let pod = Pod::with_programs("later");
        pod.open_shop("shop");
        let uid = agent.inject(&format!("native --pod {} {TOTAL} --return 1", pod.name));
        pod.launch_server(&format!("{BIN}/shop {}", PORT + 1), PORT + 1);
        assert_eq!(pod.ask_at(PORT + 1, "total 3"), "1");
        std::thread::scope(|scope| {
            let deaf = scope.spawn(|| pod.ask("deaf-total 12"));
            eventually(8, "it is reached", || {
                counts(&agent.get(&uid)["evidence"])[2] > 2.0
            });
            assert_ne!(agent.recover(&uid)["calls"]["missed"], "0");
            assert_eq!(deaf.join().unwrap(), "wrong blocked");
        });

        let uid = agent.inject(&format!(
            "native --pod {} --function getpgrp --return 5",
            pod.name
        ));
        pod.launch_server(&format!("{BIN}/shop {}", PORT + 2), PORT + 2);
        eventually(5, "its library is found", || {
            pod.ask_at(PORT + 2, "group") == "5"
        });
        agent.recover(&uid);
    }

    #[test]
    fn damaged_debug_information_gives_a_plan_or_one_line_of_refusal() {
        let agent = Agent::start();
        let pod = Pod::with_programs("damaged");
        pod.open_shop("shop-stripped");
        let whole = std::fs::read(format!("{BIN}/shop")).unwrap();
        let elf = object::File::parse(&whole[..]).unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let mut refusals = 0;
        for name in [".debug_info", ".debug_abbrev", ".debug_line"].repeat(6) {
            let (start, length) = elf.section_by_name(name).unwrap().file_range().unwrap();
            let mut damaged = whole.clone();
            for _ in 0..40 {
                let place = start + random.u64(..length);
                damaged[usize::try_from(place).unwrap()] = random.u8(..);
            }
            write(pod.on_node("/scratch").join("symbols"), damaged);
            let flags = format!(
                "--debug-file /scratch/symbols {} --set sum=1 --dry-run",
                last_step()
            );
            let finished = agent.ctl(&format!("inject native --pod {} {flags}", pod.name));
            assert!(
                finished.code == 0 || finished.stderr.lines().count() == 1,
                "{finished:?}"
            );
            assert!(!finished.stderr.contains("INTERNAL"), "{finished:?}");
            refusals += finished.code;
        }
        assert!(refusals > 0);
        assert_eq!(pod.ask("total 3"), "30");
    }

    #[test]
    fn what_cannot_work_is_refused_with_the_remedy() {
        let agent = Agent::start();
        let pod = Pod::with_programs("refused");
        pod.open_shop("shop");
        pod.launch_server(&format!("{BIN}/shop-stripped {}", PORT + 1), PORT + 1);
        let mut damaged = std::fs::read(format!("{BIN}/shop.debug")).unwrap();
        damaged.truncate(damaged.len() / 2);
        write(pod.on_node("/scratch").join("damaged"), damaged);
        run(&format!(
            "mkfifo {}/pipe",
            pod.on_node("/scratch").display()
        ));
        let step = last_step();
        for (flags, words) in [
            ("shop --function shop::tax --delay 1s", "has inlined"),
            (
                "shop --function shop::receipt --return 0",
                "returns a structure",
            ),
            ("shop --function strlen --delay 1s", "only chooses its code"),
            (
                &format!("shop {TOTAL} --return 3000000000"),
                "from -2147483648 to 2147483647",
            ),
            (
                &format!("shop {step} --return 1"),
                "past its function's start",
            ),
            (&format!("shop {step} --set summ=1"), "did you mean sum"),
            (
                "shop --line shop.cc:1 --delay 1s",
                "has no code; did you mean",
            ),
            ("shop --line shopp.cc:30 --delay 1s", "did you mean shop.cc"),
            (
                &format!("shop {TOTAL} --delay 1s --binary libnone"),
                "no binary named",
            ),
            (
                &format!("shop-stripped {TOTAL} --delay 1s"),
                "is stripped: give its symbols",
            ),
            (
                &format!("shop-stripped {step} --delay 1s"),
                "build it with -g",
            ),
            (
                &format!("shop {TOTAL} --delay 1s --debug-file /scratch/damaged"),
                "build ID",
            ),
            (
                &format!("shop {TOTAL} --delay 1s --debug-file /scratch/pipe"),
                "has no file",
            ),
        ] {
            let inject = format!(
                "inject native --pod {} --uid unused --process {flags}",
                pod.name
            );
            agent.ctl(&inject).fails_saying(words);
        }
        agent.refuses("get unused", "NOT_FOUND", "no experiment");

        let symbols = format!("--process shop-stripped --debug-file {BIN}/shop.debug");
        agent.inject(&format!(
            "native --pod {} {symbols} {step} --set sum=1",
            pod.name
        ));
        assert_eq!(
            [pod.ask_at(PORT + 1, "total 3"), pod.ask("total 3")],
            ["1", "30"]
        );
    }
}
