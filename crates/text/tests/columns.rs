//! Tables as corpora.
#![allow(clippy::unwrap_used)]

use std::path::Path;

use benchclaim_corpus::{Content, Draft};
use benchclaim_scoring::{Rows, TextPath};
use benchclaim_text::{Columns, import_rows};
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

fn columns(input: &str, truth: &str) -> Columns {
    let list = |names: &str| names.split_whitespace().map(String::from).collect();
    Columns {
        input: list(input),
        truth: list(truth),
        ..Columns::default()
    }
}

fn import(path: &Path, columns: &Columns) -> Result<Draft, String> {
    let encoding = Default::default();
    import_rows(TextPath { path, encoding }, columns, Rows::Any).map_err(|error| error.to_string())
}

/// Each clip's input and truth. A file is `@` and its name.
fn cells(draft: &Draft) -> Vec<[String; 2]> {
    let text = |content: &Content| match content {
        Content::Text(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        Content::File(path) => format!("@{}", path.strip_prefix(&draft.root).unwrap().display()),
    };
    let pairs = draft.clips.iter().map(|it| {
        [
            text(&it.input),
            it.truth.as_ref().map(text).unwrap_or_default(),
        ]
    });
    pairs.collect()
}

fn read_with(
    name: &str,
    bytes: impl AsRef<[u8]>,
    columns: &Columns,
) -> Result<Vec<[String; 2]>, String> {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().join("set");
    std::fs::create_dir_all(home.join("img")).unwrap();
    for file in ["img/a.png", "img/b.png", "cat", "../secret.txt"] {
        std::fs::write(home.join(file), file).unwrap();
    }
    std::fs::write(home.join(name), bytes).unwrap();
    let files = columns.files.as_ref().map(|it| home.join(it));
    import(
        &home.join(name),
        &Columns {
            files,
            ..columns.clone()
        },
    )
    .map(|draft| cells(&draft))
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<[String; 2]>, String> {
    read_with(name, bytes, &columns("text", "label"))
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = "text,label\n\"a, \"\"b\"\"\nc\",1\né,0\n";
    let utf16 = format!("\u{feff}{clean}");
    let utf16 = Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes));
    let wanted = [["a, \"b\"\nc", "1"], ["é", "0"]];
    assert_eq!(read("t.csv", utf16).unwrap(), wanted);
    for (name, text) in [
        ("t.csv", clean),
        ("t.csv", &format!("\u{feff}{}", clean.replace('\n', "\r\n"))),
        ("t.csv", &clean.replace('\n', "\r")),
        ("t.csv", &format!("My reviews,\n,\n{clean},\n\n\u{1a}")),
        ("t.csv", "sep=;\nLabel;Text\n1;\"a, \"\"b\"\"\nc\"\n0;é"),
        (
            "t.csv",
            ",\"text\",label,\n0,\"a, \"\"b\"\"\nc\",1,\n1,é,0,\n",
        ),
        ("t.tsv", "text\tlabel\n\"a, \"\"b\"\"\nc\"\t1\né\t0\n"),
        (
            "t.jsonl",
            "{\"text\":\"a, \\\"b\\\"\\nc\",\"label\":1}\r\n\r\n{\"label\":\"0\",\"text\":\"é\"}",
        ),
        (
            "t",
            r#"[{"text":"a, \"b\"\nc","label":1}, {"label":0,"text":"é"}]"#,
        ),
    ] {
        assert_eq!(read(name, text).unwrap(), wanted, "{text:?}");
    }
}

#[test]
fn between_tabs_quotes_are_text_unless_a_program_surely_wrote_them() {
    let literal = "text\tlabel\n\"Stop\t1\nhe said go\"\t0\n\"Yes\" no\t1\n";
    assert_eq!(
        read("t.tsv", literal).unwrap(),
        [["\"Stop", "1"], ["he said go\"", "0"], ["\"Yes\" no", "1"]]
    );
    let doubtful = read("t.tsv", "text\tlabel\n\"Stop\t1\nhe said go\"\t0\n");
    assert!(
        doubtful
            .unwrap_err()
            .contains("line 2: the quote here may be text")
    );
    let pandas = "text\tlabel\n\"\"\"Yes\"\"\"\t1\n";
    assert_eq!(read("t.tsv", pandas).unwrap(), [["\"Yes\"", "1"]]);
    let from_r = "\"text\"\t\"label\"\n\"Yes\"\t1\n";
    assert_eq!(read("t.tsv", from_r).unwrap(), [["Yes", "1"]]);
}

#[test]
fn a_bad_table_is_refused_with_its_place_and_remedy() {
    for (name, text, said) in [
        (
            "t.csv",
            "a,label\n1,2\n",
            "no column `text`; give --input one of: a, label",
        ),
        (
            "t.csv",
            "text,text,label\n1,2,3\n",
            "two columns are called `text`",
        ),
        ("t.csv", "text,label\n", "it has no rows"),
        ("t.csv", "", "it is empty"),
        (
            "t.csv",
            "text,label\na,1\nb, c,1\n",
            "line 3: the row has more cells",
        ),
        (
            "t.csv",
            "text,label\na\nb,1\n",
            "line 2: the row has fewer cells",
        ),
        (
            "t.csv",
            "label,text\n1,a\n0,\"b\n1,c\n",
            "line 3: a cell begins with a quote",
        ),
        (
            "t.csv",
            "text,label\na,1\ntext,label\n",
            "line 3: the row repeats the header",
        ),
        (
            "t.csv",
            "text,label\n\"{'bytes': b'\\x89', 'path': None}\",1\n",
            "save the table as Parquet",
        ),
        (
            "t.csv",
            "text,label\nimg/a.png,1\nimg/b.png,1\nimg/c.png,1\n",
            "line 4: `text` names the file `img/c.png`, which is not in",
        ),
        (
            "t.csv",
            "text,label\na.png,1\n",
            "give its folder with --files",
        ),
        ("t.csv", "text,label\n../secret.txt,1\n", "which is outside"),
        (
            "t.jsonl",
            "{\"text\":\"a\",\"label\":1}\n{\"text\":\"b\"}",
            "line 2: `label` has no value",
        ),
        (
            "t.jsonl",
            "{\"text\":\"a\",\"label\":NaN}",
            "line 1: not a JSON object (JSON has no NaN",
        ),
        ("t.xlsx", "PK\x03\x04", "a workbook"),
        ("t.parquet", "PAR1", "Parquet"),
    ] {
        let error = read(name, text).unwrap_err();
        assert!(error.contains(said), "{text:?}: {error}");
    }
    let ids = Columns {
        id: Some("id".into()),
        ..columns("text", "")
    };
    let error = read_with("t.csv", "id,text\n7,a\n8,b\n7,c\n", &ids).unwrap_err();
    assert!(
        error.contains("line 4: `id` repeats the id `7` from line 2"),
        "{error}"
    );
}

#[test]
fn a_column_may_name_files_or_hold_their_bytes() {
    let named = "text,label\nimg/a.png,cat\nimg\\b.png,cat\n";
    assert_eq!(
        read("t.csv", named).unwrap(),
        [["@img/a.png", "cat"], ["@img/b.png", "cat"]]
    );
    let plain = columns("text", "label");
    let as_text = Columns {
        no_files: true,
        ..plain.clone()
    };
    assert_eq!(
        read_with("t.csv", named, &as_text).unwrap()[0][0],
        "img/a.png"
    );
    let elsewhere = Columns {
        files: Some("img".into()),
        ..plain
    };
    assert_eq!(
        read_with("t.csv", "text,label\na.png,1", &elsewhere).unwrap(),
        [["@a.png", "1"]]
    );
    let held = r#"{"text":{"bytes":"aGk=","path":"x.png"},"label":1}
        {"text":{"bytes":null,"path":"img/a.png"},"label":0}"#;
    assert_eq!(
        read("t.jsonl", held).unwrap(),
        [["hi", "1"], ["@img/a.png", "0"]]
    );
}

#[test]
fn columns_may_be_several_nested_or_numbered() {
    let several = read_with(
        "t.csv",
        "a,b,x,y\n1,2,u,v\n3,4,,w\n",
        &columns("a b", "x y"),
    );
    assert_eq!(
        several.unwrap(),
        [
            [r#"{"a":"1","b":"2"}"#, r#"["u","v"]"#],
            [r#"{"a":"3","b":"4"}"#, r#"["w"]"#]
        ]
    );
    let nested = r#"{"translation":{"de":"ja","en":"yes"}}"#;
    let nested = read_with(
        "t.jsonl",
        nested,
        &columns("translation.de", "translation.en"),
    );
    assert_eq!(nested.unwrap(), [["ja", "yes"]]);
    let numbered = Columns {
        no_header: true,
        ..columns("2", "1")
    };
    assert_eq!(
        read_with("t.tsv", "1\ta, b\n0\tc\n", &numbered).unwrap(),
        [["a, b", "1"], ["c", "0"]]
    );
}

proptest! {
    #[test]
    fn what_is_written_reads_back(rows in vec(["a[ ,;|\t\n\"é]{0,6}", "[ ,;\t\n\"x]{0,4}b"], 1..6), separator in 0..3_usize) {
        let (name, separator) = [("t.csv", b','), ("t.csv", b';'), ("t.tsv", b'\t')][separator];
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["text", "label"]).unwrap();
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        match read(name, writer.into_inner().unwrap()) {
            Ok(read) => prop_assert_eq!(&read, &rows),
            Err(error) => prop_assert!(separator == b'\t' && error.contains("may be text"), "{}", error),
        }
        let lines = rows.iter().map(|[text, label]| format!("{}\n", json!({"text": text, "label": label})));
        prop_assert_eq!(&read("t.jsonl", String::from_iter(lines)).unwrap(), &rows);
    }

    #[test]
    fn any_text_gives_rows_or_names_its_file(text in "(text,label\n|text\tlabel\n|sep=;\n|\\{\"text\":|\\[)?[a,;\t\r\n\"{}é\u{feff}]{0,30}") {
        for name in ["t.csv", "t.tsv", "t.jsonl"] {
            match read(name, &text) {
                Ok(rows) => prop_assert!(!rows.is_empty()),
                Err(error) => prop_assert!(error.contains(name), "{}", error),
            }
        }
    }
}

#[cfg(feature = "parquet")]
mod parquet {
    use benchclaim_types::Rng;

    use super::*;

    const WRITE: &str = r#"
import datetime, pyarrow as pa, pyarrow.parquet as pq
n = range(200)
table = pa.table({
    "text": [f"é{i}" for i in n],
    "label": pa.array(["cat", "dog"] * 100).dictionary_encode(),
    "big": pa.array([2**64 - 1] * 200, pa.uint64()),
    "flag": [i % 2 == 0 for i in n],
    "gap": [None if i == 150 else i / 2 for i in n],
    "image": [{"bytes": b"\xff%d" % i, "path": None} for i in n],
    "pair": [{"de": "ja", "en": f"yes{i}"} for i in n],
    "list": [[[], [1, None], [2]][i % 3] for i in n],
    "day": [datetime.date(2020, 1, 1)] * 200,
})
for kind in ["none", "snappy", "gzip", "zstd", "lz4"]:
    pq.write_table(table, kind, compression=kind, row_group_size=90)
pq.write_table(table, "pages", data_page_version="2.0", data_page_size=64, write_batch_size=7, use_dictionary=False)
pq.write_table(table.slice(0, 9).select(["text", "image", "list", "flag"]), "small", compression="none", store_schema=False)
pq.write_table(table, "summed", compression="none", write_page_checksum=True)
"#;

    fn written() -> tempfile::TempDir {
        written_by(WRITE)
    }

    fn written_by(script: &str) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        let mut python = std::process::Command::new("python3");
        assert!(
            python
                .args(["-c", script])
                .current_dir(&folder)
                .status()
                .unwrap()
                .success()
        );
        folder
    }

    #[test]
    #[ignore = "needs pyarrow"]
    fn what_pyarrow_writes_is_read() {
        let folder = written();
        for name in ["none", "snappy", "gzip", "zstd", "lz4", "pages"] {
            let read = |input, truth| import(&folder.path().join(name), &columns(input, truth));
            let wanted = |row: fn(usize) -> [String; 2]| Vec::from_iter((0..200).map(row));
            assert_eq!(
                cells(&read("text", "label").unwrap()),
                wanted(|i| [format!("é{i}"), ["cat", "dog"][i % 2].into()])
            );
            assert_eq!(
                cells(&read("list", "pair.en").unwrap()),
                wanted(|i| [["[]", "[1,null]", "[2]"][i % 3].into(), format!("yes{i}")])
            );
            assert_eq!(
                cells(&read("pair", "big flag").unwrap())[1],
                [r#"{"de":"ja","en":"yes1"}"#, "[18446744073709551615,false]"]
            );
            assert_eq!(
                read("image", "").unwrap().clips[199].input,
                Content::Text(b"\xff199".into())
            );
            assert!(
                read("gap", "")
                    .unwrap_err()
                    .contains("row 151: `gap` has no value")
            );
            assert!(read("day", "").unwrap_err().contains("convert it to text"));
        }
    }

    #[test]
    #[ignore = "needs pyarrow"]
    fn a_small_file_that_stands_for_too_much_is_refused() {
        let folder = written_by(
            r#"
import pyarrow as pa, pyarrow.parquet as pq
shared = pa.DictionaryArray.from_arrays([0] * 64, ["a" * (17 << 20)])
pq.write_table(pa.table({"text": shared}), "repeated", compression="zstd", store_schema=False, dictionary_pagesize_limit=1 << 30, write_statistics=False)
"#,
        );
        let error = import(&folder.path().join("repeated"), &columns("text", "")).unwrap_err();
        assert!(
            error.contains("its cells hold more than the limit of 1"),
            "{error}"
        );
    }

    #[test]
    #[ignore = "needs pyarrow"]
    fn a_page_that_differs_from_its_checksum_is_refused() {
        let folder = written();
        let path = folder.path().join("summed");
        assert!(import(&path, &columns("text", "label")).is_ok());
        let mut bytes = std::fs::read(&path).unwrap();
        let cell = bytes.windows(4).position(|it| it == "é17".as_bytes());
        bytes[cell.unwrap() + 3] = b'x';
        std::fs::write(&path, bytes).unwrap();
        let error = import(&path, &columns("text", "label")).unwrap_err();
        assert!(error.contains("cannot be read as Parquet"), "{error}");
    }

    #[test]
    #[ignore = "needs pyarrow"]
    fn a_damaged_file_gives_rows_or_is_named() {
        let folder = written();
        let (path, mut rng) = (folder.path().join("small"), Rng::new(7));
        let (whole, mut refused) = (std::fs::read(&path).unwrap(), 0);
        for _ in 0..3000 {
            let mut bytes = whole.clone();
            bytes[rng.next_u64() as usize % whole.len()] = rng.next_u64() as u8;
            std::fs::write(&path, bytes).unwrap();
            let wanted = Columns {
                class: Some("flag".into()),
                ..columns("image", "text list")
            };
            if let Err(error) = import(&path, &wanted) {
                assert!(error.contains("small"), "{error}");
                refused += 1;
            }
        }
        assert!(refused > 300, "{refused}");
    }
}
