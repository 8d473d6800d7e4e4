use serde_json::json;

use crate::{assert_refused, csv, read};

#[test]
fn a_table_is_found_however_it_is_laid_out() {
    let expected = Ok(json!([{ "id": 1, "name": "#fff" }, { "id": 2, "name": "b" }]));
    for text in [
        "id,name\nint,string\n1,#fff\n2,b",
        "\u{feff}id,name\r\nint,string\r\n1,#fff\r\n2,b\r\n",
        "id,name\rint,string\r1,#fff\r2,b\r",
        "All the items; draft 3\n\n,\n id , name \n INT , String \n\n1,#fff\n,\n2,b\n\n",
        "Items,draft 3\nid,name\nint,string\n1,#fff\n2,b",
        "Items, as of today\nid;name\nint;string\n1;#fff\n2;b",
        "sep=|\nid|name\nint|string\n1|#fff\n2|b",
        "id\tname\nint\tstring\n1\t#fff\n2\tb",
        ",id,,name\n,int,,string\n,1,,#fff\n,2,,b,# later",
        "id,name,#why\n# the key,what it is called\nint,string\n1,#fff,because\n#3,gone\n,,only a note\n2,b",
        "#,id,name\n,int,string\nfirst,1,#fff\n#,3,gone\n,2,b",
    ] {
        assert_eq!(csv(text), expected, "{text:?}");
    }
    let wide =
        "\u{feff}id\tname\nint\tstring\n1\t#fff\n2\tb".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(read(&[("items.CSV", &wide.collect::<Vec<_>>())]), expected);
}

#[test]
fn fields_and_values_may_have_the_names_of_types() {
    let table = csv("Title,v2\ndate,kind\ndate,string\n2026-01-01,int");
    assert_eq!(table, Ok(json!([{ "date": "2026-01-01", "kind": "int" }])));
    assert_eq!(csv("a,b\nstring,string\nint,bool"), Ok(json!([{ "a": "int", "b": "bool" }])));
}

#[test]
fn every_mistake_is_named_at_once_by_its_cell() {
    let items = "Title\n\nid,text,tier,drops\nint,string,intt,ref(loot)[]\n\n1,\"two\nlines\",1,gem\n\n1,,2,gem|ore\nx,c,3,,stray\n";
    let problems = read(&[("items.csv", items.as_bytes()), ("loot.csv", b"id\nstring\ngem\n#N/A")])
        .unwrap_err();
    let places: Vec<_> = problems.lines().map(|line| line.split(": ").next().unwrap()).collect();
    let cells =
        ["C4", "B8", "A8", "A9", "E9"].map(|cell| format!("items.csv, sheet items, cell {cell}"));
    let rest = ["loot.csv, sheet loot, cell A4".into(), "items.csv, sheet items, cell D8".into()];
    assert_eq!(places, [&cells[..], &rest].concat(), "{problems}");
    assert!(
        problems.contains("the key 1 is also in A6")
            && problems.contains("\"ore\" is not a key of loot")
    );
}

#[test]
fn a_bad_header_or_file_says_what_is_wrong() {
    for (text, why) in [
        ("", "it is empty"),
        ("id,name\n1,a", "no row of field names with a row of types"),
        ("id,a,b\nint,integer,text\n1,2,c", "cell B2: \"integer\" is not a type"),
        ("id,id\nint,int", "cell B1: the field \"id\" is also in A1"),
        ("id,a,b\nint,int", "cell C2: \"b\" has no type"),
        ("id,hp\n编号,血量\nint,int", "cell A2: the row above looks more like"),
        ("id\nstring\na\nid\nstring", "cell A5: the header is repeated"),
        ("id\nint?", "the first field is the key"),
        ("id,a\nint,ref(nothing)", "there is no table \"nothing\""),
        ("id\nref(items)", "keys that refer to each other"),
        ("id,a\nint,string\n1,\"open\n2,b", "the quote that opens cell B3 is never closed"),
    ] {
        assert_refused(csv(text), why);
    }
    assert_refused(read(&[("items.csv", b"id\nstring\ncaf\xe9")]), "it is not UTF-8");
    assert_refused(read(&[("items.xlsx", b"id\nint")]), "not a whole .xlsx workbook");
    assert_refused(read(&[("items.xls", b"")]), "save it as one of those");
    assert_refused(
        read(&[("a/items.csv", b"id\nint"), ("b/Items.csv", b"id\nint")]),
        "same name as a/items.csv",
    );
    assert_refused(read(&[("aux.csv", b"id\nint")]), "cannot be a file's");
}

#[test]
fn a_reference_takes_the_type_of_its_tables_key() {
    let files: [(_, &[u8]); 3] = [
        ("items.csv", b"id,to\nint,ref(Extra)?\n1,7\n2,"),
        ("extra.csv", b"id\nref(zones)\n7"),
        ("zones.csv", b"id\nint\n7"),
    ];
    assert_eq!(read(&files), Ok(json!([{ "id": 1, "to": 7 }, { "id": 2, "to": null }])));
}

#[test]
fn the_list_of_problems_has_an_end() {
    let problems = csv(&format!("id\nint\n{}", "x\n".repeat(1500))).unwrap_err();
    assert_eq!((problems.lines().count(), problems.lines().last()), (1001, Some("and 500 more")));
}
