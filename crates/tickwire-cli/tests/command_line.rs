//! The `tickwire` binary, as a person runs it.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use tickwire::Code;
use tickwire_client::{Endpoint, Join, Status};

fn tickwire(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickwire"));
    command.args(arguments.split(' ')).current_dir(env!("CARGO_TARGET_TMPDIR"));
    command
}

fn failure(arguments: &str) -> String {
    let output = tickwire(arguments).output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

/// Ends the server even if its test fails.
struct Serving(Child);

impl Drop for Serving {
    fn drop(&mut self) {
        let _ = self.0.kill();
    }
}

#[cfg(unix)]
#[test]
fn serve_prints_its_address_and_stops_cleanly_on_a_signal() {
    use nix::sys::signal::{Signal, kill};

    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let mut server = Serving(
            tickwire("serve --port 0")
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        let line = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let port = line.strip_prefix("Tickwire is listening on http://localhost:").unwrap();
        let mut client =
            Endpoint::new(&format!("localhost:{port}")).unwrap().join(Join::new("arena"));
        client.wait_until_joined().unwrap();

        kill(nix::unistd::Pid::from_raw(server.0.id() as i32), signal).unwrap();
        assert!(server.0.wait().unwrap().success());
        client.update();
        assert_eq!(*client.status(), Status::Closed(Code::ServerStopping.into()));
    }
}

#[test]
fn a_busy_port_names_itself_and_the_flag() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let expected =
        format!("error: port {port} is already in use on 127.0.0.1; choose another with --port\n");
    assert_eq!(failure(&format!("serve --port {port}")), expected);
}

#[test]
fn a_bad_setting_is_named() {
    let missing =
        std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).canonicalize().unwrap().join("nowhere");
    assert!(failure("serve --port 0 --files nowhere").contains(missing.to_str().unwrap()));
    assert!(
        failure("serve --port 0 --allow-origin example.com")
            .contains("`example.com` is not an origin")
    );
    assert!(failure("serve --port 70000").contains("--port"));
}

fn bytes_per_client_tick(arguments: &str) -> f64 {
    let output = tickwire(arguments).stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "a run fails unless its clients hold the server's state");
    let line: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    for key in ["cpu_us_per_client_tick", "ticks_per_second", "peak_rss_mb"] {
        assert!(line[key].as_f64().unwrap() > 0.0, "{line}");
    }
    line["bytes_per_client_tick"].as_f64().unwrap()
}

#[test]
fn each_workload_keeps_within_its_bytes() {
    for (workload, budget) in [("arena", 32.0), ("horde", 1400.0), ("swarm", 3200.0)] {
        let bytes = bytes_per_client_tick(&format!("bench {workload} --in-process --seconds 3"));
        assert!((budget / 2.0..=budget).contains(&bytes), "{workload}: {bytes}");
    }
}

#[test]
fn the_benchmark_runs_over_real_sockets() {
    assert!(bytes_per_client_tick("bench arena --seconds 1") > 16.0);
}
