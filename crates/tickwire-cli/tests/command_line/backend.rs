use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tickwire_client::Endpoint;

use crate::support::{failure, json, serve, tickwire};

#[test]
fn an_operator_acts_on_the_accounts_of_a_running_server() {
    let server = serve("");
    let call =
        |arguments: &str| format!("call {arguments} --data {}", server.data.path().display());
    let mut ann = Endpoint::new(&server.url).unwrap().services();
    ann.call::<Value>("auth.guest", ()).unwrap();
    for _ in 0..2 {
        assert_eq!(
            json(&mut tickwire(&call(r#"303 {"gold":7} --uid 1 --key refund"#))),
            json!({ "gold": 7 })
        );
    }
    assert_eq!(ann.call::<Value>(300, ()).unwrap()["gold"], 7);
    json(&mut tickwire(&call(r#"account.ban {"reason":"spam"} --uid 1"#)));
    assert_eq!(ann.call::<Value>(300, ()).unwrap_err().message(), "the account is banned: spam");

    assert!(failure(&call("wallet.get")).contains("--uid"));
    assert!(failure(&call("wallet.get --uid 2")).contains("there is no account 2"));
    assert!(failure("call wallet.get --data nowhere").contains("nowhere has no database"));
}

#[test]
fn a_bad_setting_of_the_backend_is_named_without_its_password() {
    let refusing = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let error =
        failure(&format!("serve --port 0 --database postgres://ann:hunter2@{refusing}/game"));
    assert!(
        error.contains(&format!("cannot use the database {refusing}/game"))
            && !error.contains("hunter2")
    );
    assert!(
        failure("serve --port 0 --database mysql://localhost").contains("begins with postgres://")
    );
    assert!(failure("serve --port 0 --files . --data .").contains("anyone can fetch"));
    assert!(failure("serve --port 0 --tables nowhere").contains("nowhere: No such file"));
    assert!(
        failure("serve --port 0 --token-secret nowhere").contains("cannot use nowhere for tokens")
    );
}

#[test]
fn tables_are_exported_only_if_all_are_sound() {
    let folder = tempfile::tempdir().unwrap();
    let (sheet, out) = (folder.path().join("items.csv"), folder.path().join("out"));
    let export = format!("tables export {} --out {}", sheet.display(), out.display());
    fs::write(&sheet, "id\nint\n1\n#2").unwrap();
    assert_eq!(tickwire(&export).output().unwrap().stdout, b"items: 1 row, and 1 note skipped\n");
    fs::write(&sheet, "id\nint\n2\nx").unwrap();
    for command in [export, format!("tables check {}", folder.path().display())] {
        assert!(
            failure(&command)
                .contains("items.csv, sheet items, cell A4: id: \"x\" is not a number")
        );
    }
    assert_eq!(fs::read_to_string(out.join("items.json")).unwrap(), "[\n  {\"id\":1}\n]\n");
}

#[test]
fn each_samples_types_are_those_of_its_workbook() {
    for game in ["../../games/quest", "../../games/towers"] {
        let (game, out) =
            (Path::new(env!("CARGO_MANIFEST_DIR")).join(game), tempfile::tempdir().unwrap());
        let mut export = tickwire("tables export --server --out");
        assert!(export.arg(out.path()).arg(game.join("tables")).output().unwrap().status.success());
        let read = |file| fs::read_to_string(file).unwrap();
        assert_eq!(read(game.join("src/tables.rs")), read(out.path().join("tables.rs")));
    }
}

#[test]
fn the_wallet_benchmark_counts_changes_both_ways() {
    let line = json(&mut tickwire("bench wallet --seconds 1"));
    assert_eq!(line["players"], 200);
    assert!(
        ["changes_per_second", "changes_per_second_singly"]
            .iter()
            .all(|rate| line[rate].as_f64() > Some(0.0))
    );
}
