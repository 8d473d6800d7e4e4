//! What it says behind routers is tested in `tests/nat`.

use crate::support::{failure, serve, tickwire};

fn diagnosis(url: &str) -> String {
    let output = tickwire(&format!("doctor --url {url}")).output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn doctor_finds_no_nat_on_loopback_and_fails_once_the_server_is_gone() {
    let server = serve("--hosted yard,shed");
    let (said, url) = (diagnosis(&server.url), server.url.clone());
    for line in [
        "WebTransport  opens in",
        "UDP           passes\n",
        "NAT           none",
        "Path          direct",
    ] {
        assert!(said.contains(line), "{said}");
    }
    drop(server);
    assert!(failure(&format!("doctor --url {url}")).contains(url.trim_start_matches("http://")));
}
