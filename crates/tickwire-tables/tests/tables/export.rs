use std::fs;
use std::process::Command;

use serde::Deserialize;
use tickwire_tables::{Audience, Tables};

const ITEMS: &str = "id,odds,type,Max HP,max_hp,2nd,名前,self,\"a\"\"*/b\"\n\
    string,server float,enum(melee|Self|2h|\"q\")[],int?,bool,date,string,ref(secrets)?,float[]?\n\
    sword,0.5,melee,,yes,2026-01-02,\"</script>\"\"\",,\n";

fn tables(secret_key: &str) -> Tables {
    let secrets = format!("id\n{secret_key}\n1");
    Tables::from_files(&[("items.csv", ITEMS.as_bytes()), ("secrets.csv", secrets.as_bytes())])
        .unwrap()
}

#[test]
fn what_is_for_the_server_is_in_no_file_for_clients() {
    let out = tempfile::tempdir().unwrap();
    let all = || {
        fs::read_dir(&out)
            .unwrap()
            .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
            .collect::<String>()
    };
    tables("server int").export(&out, Audience::Server).unwrap();
    assert!(
        all().contains("odds")
            && all().contains("SecretsRow")
            && out.path().join("secrets.json").exists()
    );
    tables("server int").export(&out, Audience::Client).unwrap();
    assert!(
        !all().contains("odds")
            && !all().contains("SecretsRow")
            && !out.path().join("secrets.json").exists()
    );
    let row = r#"{"id":"sword","type":["melee"],"Max HP":null,"max_hp":true,"2nd":"2026-01-02","名前":"</script>\"","self":null,"a\"*/b":null}"#;
    assert_eq!(
        fs::read_to_string(out.path().join("items.json")).unwrap(),
        format!("[\n  {row}\n]\n")
    );
}

#[test]
fn an_export_that_fails_leaves_the_earlier_one_whole() {
    let out = tempfile::tempdir().unwrap();
    fs::write(out.path().join("items.json"), "earlier").unwrap();
    fs::create_dir(out.path().join("tables.ts")).unwrap();
    assert!(
        tables("int").export(&out, Audience::Client).unwrap_err().to_string().contains("tables.ts")
    );
    assert_eq!(fs::read_to_string(out.path().join("items.json")).unwrap(), "earlier");
    assert_eq!(fs::read_dir(&out).unwrap().count(), 2);
}

#[test]
fn the_rust_types_compile_whatever_the_fields_are_called() {
    let out = tempfile::tempdir().unwrap();
    tables("int").export(&out, Audience::Server).unwrap();
    let source = fs::read_to_string(out.path().join("tables.rs")).unwrap();
    assert!(
        source.contains("#[serde(rename = \"Max HP\")]\n    pub max_hp: Option<i64>,"),
        "{source}"
    );
    // The quest's types go through serde itself.
    let bare = source.lines().filter(|line| !line.contains("serde")).collect::<Vec<_>>().join("\n");
    fs::write(out.path().join("bare.rs"), bare).unwrap();
    let mut rustc = Command::new("rustc");
    let compiled = rustc
        .args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "bare.rs"])
        .current_dir(&out)
        .output();
    assert_eq!(String::from_utf8(compiled.unwrap().stderr).unwrap(), "");
}

#[test]
fn a_folder_is_read_but_for_lock_files_and_notes() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.csv", "deep/b.csv", "~$a.xlsx", ".~lock.a.csv#", "#old/a.csv", "readme.txt"] {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), "id\nint\n1").unwrap();
    }
    let names =
        |tables: Tables| tables.iter().map(|table| table.name().to_string()).collect::<Vec<_>>();
    assert_eq!(Tables::read(&folder).map(names).unwrap(), ["a", "b"]);
    assert!(
        Tables::read(folder.path().join("nowhere")).unwrap_err().to_string().contains("nowhere")
    );
}

#[test]
fn a_value_that_a_games_type_does_not_take_is_named_by_its_cell() {
    #[derive(Debug, Deserialize, PartialEq)]
    struct Row {
        level: u8,
    }
    let rows = |text: &str| {
        Tables::from_files(&[("a.csv", text.as_bytes())]).unwrap().get("a").unwrap().rows::<Row>()
    };
    assert_eq!(rows("id,level\nint,int\n1,200"), Ok(vec![Row { level: 200 }]));
    assert!(
        rows("id,level\nint,int\n1,300")
            .unwrap_err()
            .to_string()
            .starts_with("a.csv, sheet a, cell B3: level")
    );
    assert!(rows("id\nint\n1\n2").unwrap_err().to_string().ends_with("missing field `level`"));
}
