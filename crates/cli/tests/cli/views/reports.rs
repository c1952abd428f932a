//! Reports, documents and exports.

use super::Screen;

#[test]
fn formats() {
    let mut screen = Screen::of_fixture();
    screen.run("report --format md").shows("report_md", &[]);
    screen
        .run("report --format junit")
        .shows("report_junit", &[]);
    screen
        .run("report f973414f --format csv")
        .shows("report_csv", &[]);
    screen
        .run("report f973414f --format json")
        .shows("report_json", &[(r#",("\w+":[\[{]|\{)"#, ",\n$1")]);
    screen
        .run("report --format badge")
        .run("report f973414f -o claim.svg")
        .file("claim.svg")
        .shows("report_badge", &[]);
}

/// The page's fixed style and script and its drawings are left out, and each block starts a line.
const PAGE: [(&str, &str); 4] = [
    (r"Made by bench [\d.]+", "Made by bench [version]"),
    (r"(?s)<(style|script)>.*?</(style|script)>", "<$1/>"),
    (r"(?s)<svg.*?</svg>", "<svg/>"),
    (r"<(h\d|p|tr|li|dt|section|details|figure)\b", "\n<$1"),
];

#[test]
fn page() {
    Screen::of_fixture()
        .run("report f973414f --format html --worst 1")
        .shows("report_html", &PAGE);
}

#[test]
fn leaderboard() {
    let only_boards = (
        r#"(?s)<!DOCTYPE.*(<section id="leaderboard".*?</section>).*</html>"#,
        "$1",
    );
    Screen::of_our_ledger()
        .run("report --corpus earnings21 --format html --worst 0")
        .shows("leaderboard", &[&[only_boards], &PAGE[..]].concat());
}

#[test]
fn documents() {
    let mut screen = Screen::of_copy("rule-2");
    let block = |keys| format!("<!-- bench:claim {keys} -->\n<!-- /bench:claim -->\n\n");
    let blocks = [
        "engine=gzip-5",
        "engine=gzip-5 style=table",
        "style=summary outcome=any",
        "engine=gzip-5 style=badge file=claim.svg",
        "engine=gzip-5 style=figure figure=quality",
        "line=a9db4b51",
    ];
    screen
        .project
        .write("README.md", blocks.map(block).concat());
    screen
        .run("report --check README.md")
        .run("report --update README.md")
        .file("README.md")
        .run("report --check README.md --json")
        .shows("documents", &[]);
}

#[test]
fn exports() {
    let mut screen = Screen::of_fixture();
    screen.run("ledger export f973414f --format sql").shows(
        "export_sql",
        &[(r"(?s)(BEGIN;\n).*?(INSERT)", "$1[schema.sql]\n$2")],
    );
    screen
        .run("ledger export --format bencher")
        .run("ledger export --format sqlite")
        .run("ledger export f973414f --format dsse")
        .shows("exports", &[(r#"("payload":"[^"]{800})[^"]*"#, "$1…")]);
}
