fn main() -> std::process::ExitCode {
    faultd::daemon::main()
}
