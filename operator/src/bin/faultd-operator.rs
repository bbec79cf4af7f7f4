fn main() -> std::process::ExitCode {
    faultd_operator::controller::main()
}
