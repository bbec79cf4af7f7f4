//! What runs in the lab besides the tests. The Makefile and the lab's scripts call it.

mod bench;
mod demo;
mod fixture;
mod power_cut;
mod remote;
mod soak;
mod stand_ins;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["bench"] => bench::in_lab(""),
        ["bench", part] => bench::in_lab(part),
        ["bench-native"] => bench::native::run(),
        #[cfg(feature = "lab")]
        ["bench-jvm"] => bench::jvm::run(),
        [
            "bench-fleet",
            folder,
            api_port,
            agent_port,
            nodes,
            state @ ("healthy" | "troubled"),
        ] => {
            bench::fleet::run(&bench::fleet::Settings {
                folder: folder.as_ref(),
                api_port: api_port.parse().expect("a port"),
                agent_port: agent_port.parse().expect("a port"),
                nodes: nodes.parse().expect("a number of nodes"),
                is_troubled: state == "troubled",
            });
        }
        ["demo"] => demo::demo(),
        ["shell"] => demo::shell(),
        ["remote", address] => remote::serve(address),
        ["balance", service, endpoint] => {
            let parse = |address: &str| address.parse().expect("an address and a port");
            println!(
                "{}",
                faultd_tests::bpf::balance(parse(service), parse(endpoint))
            );
        }
        ["stand-ins", folder, agent_port, shop_port] => {
            let port = |text: &str| text.parse().expect("a port");
            stand_ins::serve(folder.as_ref(), port(agent_port), port(shop_port));
        }
        ["fixture"] => fixture::print(),
        ["before-power-cut"] => power_cut::before(),
        ["after-power-cut"] => power_cut::after(),
        ["soak", kills] => soak::run(kills.parse().expect("a number of kills")),
        ["soak-workers", kills, ref faults @ ..] => {
            soak::workers(kills.parse().expect("a number of kills"), faults);
        }
        _ => panic!("unknown command {arguments:?}"),
    }
}
