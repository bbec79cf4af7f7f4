//! The console in a browser, with the real agent. The steps are in `tests/console/lab.spec.ts`.

use faultd_tests::command::{Finally, finish, run, words};

use crate::cluster::WEB_ADDRESSES;
use crate::operator::Operator;

#[test]
fn a_delay_from_the_form_is_felt_and_the_stop_button_ends_it() {
    let _operator = Operator::start();
    let _resume = Finally("kubectl-faultd resume".into());
    let mut browser = words("tests/console/run lab");
    browser
        .env("VICTIM", &WEB_ADDRESSES[0])
        .env("NEIGHBOUR", &WEB_ADDRESSES[1]);
    let finished = finish(&mut browser);
    // Past the test harness's capture, so that the figures are always shown.
    std::io::Write::write_all(&mut std::io::stderr(), finished.stdout.as_bytes()).unwrap();
    finished.success();
    run("kubectl-faultd verify");
}
