fn main() -> std::process::ExitCode {
    faultd_cloud::cli::main()
}
