//! What the workload does to a file during its fault is never lost.

mod slow {
    use std::fs::File;

    use faultd_tests::agent::Agent;
    use faultd_tests::pod::Pod;

    use crate::files::{in_root, stayed};

    #[test]
    fn what_the_workload_wrote_stays_and_the_record_says_why() {
        let agent = Agent::start();
        let pod = Pod::start("busy");
        // The flags, what the workload does, what must hold afterwards, and the record's words.
        let cases = [
            (
                "new --add",
                "echo own >new",
                "grep own new",
                "has written to it",
            ),
            (
                "new --add --content abc",
                "printf xyz >new",
                "grep xyz new",
                "has written to it",
            ),
            (
                "new --add",
                "echo own >b; mv b new",
                "grep own new",
                "the workload's own",
            ),
            ("new --add", "mv new taken", "[ -e taken ]", "has moved it"),
            ("new --add", "rm new", "[ ! -e new ]", ""),
            (
                "new --add --directory",
                "touch new/own",
                "[ -e new/own ]",
                "is not empty",
            ),
            (
                "d/a --append x",
                "echo own >>d/a",
                "[ $(wc -l <d/a) = 3 ]",
                "has written to it",
            ),
            (
                "d/a --append x",
                "echo x >>d/a",
                "[ $(wc -l <d/a) = 3 ]",
                "has written to it",
            ),
            (
                "d/a --append x",
                "echo longer-own >d/a",
                "grep longer-own d/a",
                "has written",
            ),
            (
                "d/a --append x",
                "mv d/a d/a.1; echo own >d/a",
                "[ $(cat d/a.1) = old ]",
                "",
            ),
            (
                "d/a --chmod 600",
                "chmod 640 d/a",
                "[ $(stat -c %a d/a) = 640 ]",
                "has set that",
            ),
            (
                "d/a --chmod 600",
                "mv d/a d/b",
                "[ $(stat -c %a d/b) = 644 ]",
                "",
            ),
            (
                "d/a --delete",
                "echo own >d/a",
                "grep own d/a; grep old d/.a.before-*",
                "made a new",
            ),
            (
                "d/a --delete",
                "rm d/.faultd-*",
                "[ ! -e d/a ]",
                "is not back",
            ),
            (
                "d/a --move-to @",
                "echo own >d/a",
                "grep own d/a; grep old a",
                "made a new",
            ),
            (
                "d/a --move-to @",
                "echo own >>a",
                "grep own d/a; [ ! -e a ]",
                "",
            ),
        ];
        for top in ["scratch/top", "top"] {
            for (flags, deed, check, words) in cases {
                in_root(
                    &pod,
                    &format!("rm -rf {top}; mkdir -p {top}/d; echo old >{top}/d/a"),
                );
                let flags = flags.replace('@', &format!("/{top}"));
                let uid = agent.inject(&format!("file --pod {} --path /{top}/{flags}", pod.name));
                in_root(&pod, &format!("cd {top}; {deed}"));
                let stayed = stayed(&agent.ok(&format!("recover {uid}")));
                let is_told = stayed.contains(words) && stayed.is_empty() == words.is_empty();
                assert!(is_told, "{top}: {flags}, {deed}: {stayed:?}");
                in_root(&pod, &format!("cd {top}; {check}"));
            }
        }
        assert!(!faultd_tests::command::run("dmesg").contains("fs/overlayfs"));
    }

    #[test]
    fn a_file_that_is_open_for_writing_is_left_alone() {
        let agent = Agent::start();
        let pod = Pod::start("open");
        in_root(&pod, "echo old >scratch/log");
        for (name, flags) in [("log", "--append x"), ("new", "--add --content x")] {
            let path = format!("/scratch/{name}");
            let uid = agent.inject(&format!("file --pod {} --path {path} {flags}", pod.name));
            let _writer = File::options()
                .append(true)
                .open(pod.app.path(&path))
                .unwrap();
            let stayed = stayed(&agent.ok(&format!("recover {uid}")));
            assert!(stayed.contains("a process has it open"), "{stayed}");
            in_root(&pod, &format!("grep x .{path}"));
        }
    }

    #[test]
    fn a_folder_is_followed_and_a_symlink_in_its_place_is_not() {
        let agent = Agent::start();
        let pod = Pod::start("tricky");
        in_root(
            &pod,
            "mkdir scratch/from scratch/to; echo own >scratch/from/a",
        );
        let uid = agent.inject(&format!(
            "file --pod {} --path /scratch/from/a --move-to /scratch/to",
            pod.name
        ));
        // On the node, this link leads to the node's folder.
        in_root(
            &pod,
            "mv scratch/from scratch/moved; ln -s /srv/host scratch/from",
        );
        pod.app.stop();
        assert_eq!(stayed(&agent.ok(&format!("recover {uid}"))), "");
        assert!(pod.on_node("/scratch").join("moved/a").exists());
        assert!(!pod.on_node("/host").join("a").exists());
    }

    #[test]
    fn the_copy_of_a_moved_file_stays_if_the_original_is_lost() {
        let agent = Agent::start();
        let pod = Pod::start("cleaned");
        in_root(&pod, "echo rows >scratch/a");
        let uid = agent.inject(&format!(
            "file --pod {} --path /scratch/a --move-to /memory",
            pod.name
        ));
        in_root(&pod, "rm scratch/.faultd-*");
        let record = agent.ok(&format!("recover {uid}"));
        assert!(
            stayed(&record).contains("may be the only one")
                && !record.to_string().contains("verified clean"),
            "{record:#}"
        );
        in_root(&pod, "grep rows memory/a");
    }

    #[test]
    fn a_file_that_is_made_again_ends_the_fault_as_disturbed() {
        let agent = Agent::start();
        let pod = Pod::start("remade");
        in_root(&pod, "echo old >scratch/a");
        let uid = agent.inject(&format!(
            "file --pod {} --path /scratch/a --delete",
            pod.name
        ));
        in_root(&pod, "echo own >scratch/a");
        let record = agent.ends(&uid, "DISTURBED", 10);
        assert!(
            stayed(&record).contains("/scratch/.a.before-faultd-"),
            "{record:#}"
        );
    }
}
