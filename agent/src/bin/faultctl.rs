fn main() -> std::process::ExitCode {
    faultd::cli::main()
}
