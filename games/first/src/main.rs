fn main() -> std::process::ExitCode {
    tickwire_cli::run(tickwire_cli::Server::new().game::<yard::Yard>().files("public"))
}
