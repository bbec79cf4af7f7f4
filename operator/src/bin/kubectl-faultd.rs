fn main() -> std::process::ExitCode {
    faultd_operator::plugin::main()
}
