//! `tickwire serve`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use tickwire_server::{ServeError, Server};

#[derive(clap::Args)]
pub struct Options {
    /// The address to listen on; 0.0.0.0 lets other machines in
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// The port to listen on; 0 takes any free one
    #[arg(long, default_value_t = 9000)]
    port: u16,
    /// The folder for what the server stores
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// A folder of static files to serve
    #[arg(long, value_name = "DIR")]
    files: Option<PathBuf>,
    /// An origin whose pages may connect, such as https://example.com, or * for any
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',')]
    allow_origin: Vec<String>,
    /// A PEM file with the certificate chain for HTTPS, secure WebSockets and WebTransport
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// A PEM file with that certificate's private key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Open no UDP port, so that every client uses a WebSocket
    #[arg(long)]
    no_webtransport: bool,
}

pub fn run(server: Server, options: Options) -> Result<()> {
    // If the program has set up logging of its own, that stands.
    let _ = tracing_subscriber::fmt().with_target(false).with_writer(std::io::stderr).try_init();
    crate::network::allow_many_sockets();
    let Options { host, port, data, files, allow_origin, tls_cert, tls_key, no_webtransport } =
        options;
    let server = tls_cert
        .into_iter()
        .zip(tls_key)
        .fold(server, |server, (chain, key)| server.tls(chain, key));
    let server = if no_webtransport { server.webtransport(false) } else { server };
    let server = data.into_iter().fold(server, Server::data);
    let server = files.into_iter().fold(server, Server::files);
    let server = allow_origin.iter().map(String::as_str).fold(server, Server::allow_origin);
    let running =
        server.start((host.trim_matches(['[', ']']), port)).map_err(|error| match error {
            ServeError::PortBusy(_) => anyhow!("{error}; choose another with --port"),
            ServeError::Listen(cause) => {
                anyhow!("cannot listen on --host {host} --port {port}: {cause}")
            }
            _ => error.into(),
        })?;
    let url = running.url();
    // A server goes on serving though nobody reads what it prints.
    running.stop_on_signal_after(|| {
        drop(writeln!(std::io::stdout(), "Tickwire is listening on {url}"))
    });
    Ok(())
}
