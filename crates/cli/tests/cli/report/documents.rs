//! `bench report --update` and `--check`.

use super::{HOSTILE, append, bench, claim, forged, judged, project_with};
use crate::support::Project;

fn block(settings: &str) -> String {
    format!("# Title\n\n<!-- bench:claim {settings} -->\n<!-- /bench:claim -->\n\nThe end.\n")
}

fn updated(project: &Project, settings: &str) -> String {
    project.write("R.md", block(settings));
    bench(project, "report --update R.md").exits(0);
    bench(project, "report --check R.md").exits(0);
    project.read("R.md")
}

#[test]
fn a_block_gets_the_id_the_interval_and_the_attempt_count() {
    let (project, ids) = project_with([claim("ours", 2.0), claim("ours", 0.5)]);
    let text = updated(&project, "corpus=numbers engine=ours");
    let sentence = "ours is 2.0× as fast as gzip-9 in CPU time (at least 2.0×, 99%), with ratio 0.3062 against 0.3086 \
                    and 0.94× the memory, on 4 holdout clips of numbers. The claim holds";
    assert!(
        text.contains(&format!(
            "-->\n\n{sentence} (line `{}`; attempt 2 of 2, 1 held",
            ids[1]
        )),
        "{text}"
    );
    assert!(text.starts_with("# Title\n") && text.ends_with("<!-- /bench:claim -->\n\nThe end.\n"));
    for style in ["table", "summary"] {
        let text = updated(&project, &format!("style={style}"));
        assert!(
            ["| --- |", &ids[1], "95% interval", "2 of 2"]
                .iter()
                .all(|part| text.contains(part)),
            "{text}"
        );
    }
}

#[test]
fn a_figure_goes_into_the_users_own_line_and_is_checked_there() {
    let (project, _) = project_with([claim("ours", 0.25)]);
    let line = |speed: &str, memory: &str| {
        format!(
            "It is **<!-- bench:claim style=figure -->{speed}<!-- /bench:claim -->** as fast, \
             in <!-- bench:claim style=figure figure=memory -->{memory}<!-- /bench:claim --> the memory.\r\n"
        )
    };
    project.write("R.md", line("", "half"));
    bench(&project, "report --check R.md")
        .exits(1)
        .says("edited");
    bench(&project, "report --update R.md").exits(0);
    assert_eq!(project.read("R.md"), line("4.0× (CPU time)", "0.94×"));
    bench(&project, "report --check R.md").exits(0);

    append(&project, [claim("ours", 2.0)]);
    bench(&project, "report --update R.md").exits(1);
    assert!(
        project
            .read("R.md")
            .contains("0.50× (CPU time, claim: fails)")
    );

    project.write(
        "R.md",
        "It is <!-- bench:claim style=figure --> as fast.\n<!-- /bench:claim -->\n",
    );
    bench(&project, "report --update R.md")
        .exits(2)
        .says("in the same line");
}

#[test]
fn a_figure_or_a_badge_never_flatters_by_what_it_leaves_out() {
    let mut rough = claim("ours", 0.9);
    rough.plan.policy.speed.max_ratio = 3.0;
    rough.evidence.tools[0].rounds_ns[0].0 *= 2;
    rough.evidence.tools[0].timing.rounds =
        benchclaim_gate::Summary::of(&rough.evidence.tools[0].rounds_ns);
    let mut lighter = (rough.plan.tools[1].clone(), rough.evidence.tools[1].clone());
    (lighter.0.spec.name, lighter.1.name) = ("light".into(), "light".into());
    lighter.1.rounds_ns.iter_mut().for_each(|time| time.0 *= 2);
    lighter.1.timing.rounds = benchclaim_gate::Summary::of(&lighter.1.rounds_ns);
    lighter.1.peak_bytes = lighter
        .1
        .peak_bytes
        .map(|peak| benchclaim_types::Bytes(peak.0 * 3 / 4));
    rough.plan.tools.push(lighter.0);
    rough.evidence.tools.push(lighter.1);
    let (project, _) = project_with([judged(rough)]);
    assert!(updated(&project, "style=figure").contains("1.11× (CPU time, at least 0.55× as fast)"));
    bench(&project, "report --format badge")
        .exits(0)
        .says("1.25× the memory (light) · holds");
}

#[test]
fn the_sentence_gives_each_condition() {
    let said = |change: fn(&mut benchclaim_claim::Record)| {
        let mut record = claim("ours", 0.5);
        change(&mut record);
        updated(&project_with([judged(record)]).0, "outcome=any")
    };
    for (text, condition) in [
        (
            said(|it| it.plan.policy.quality.confidence = Some(0.0)),
            "(on these clips)",
        ),
        (
            said(|it| it.plan.policy.quality.max_ratio = 1.5),
            "loosened bound: at most 1.5× the loss",
        ),
        (
            said(|it| it.plan.policy.quality.max_ratio = 1.0),
            "too close to tell",
        ),
        (
            said(|it| it.evidence.tools[0].empty_outputs = 3),
            "empty output on 3 of 4",
        ),
        (
            said(|it| it.evidence.tools[0].conduct.state.push("memo".into())),
            "it keeps results between passes",
        ),
        (
            said(|it| it.plan.policy.speed.confidence = 0.0),
            "(9 rounds, untested)",
        ),
    ] {
        assert!(text.contains(condition), "{text}");
    }
}

#[test]
fn a_claim_that_fails_names_the_bounds_that_would_have_held() {
    let mut lost = claim("ours", 2.0);
    lost.plan.policy.footprint.max_ratio = 0.5;
    let (project, _) = project_with([judged(lost.clone())]);
    let text = updated(&project, "style=table outcome=any");
    let advised = |key: &str| -> f64 {
        let (_, rest) = text.split_once(&format!("{key}.max_ratio = ")).unwrap();
        rest.split_once(" would have held")
            .unwrap()
            .0
            .parse()
            .unwrap()
    };
    let policy = &mut lost.plan.policy;
    (policy.speed.max_ratio, policy.footprint.max_ratio) = (advised("speed"), advised("footprint"));
    assert_eq!(
        [policy.speed.max_ratio, policy.footprint.max_ratio],
        [2.01, 0.937]
    );
    updated(&project_with([judged(lost)]).0, "outcome=holds");
}

#[test]
fn a_line_of_rule_1_supports_no_block_and_is_marked_where_rule_2_would_not_pass_it() {
    let mut old = claim("ours", 0.5);
    (old.plan.policy.rule, old.plan.policy.quality.confidence) = (1, None);
    old.plan.policy.footprint.max_ratio = 0.5;
    let (project, _) = project_with([judged(old)]);
    project.write("R.md", block(""));
    bench(&project, "report --update R.md")
        .exits(1)
        .says("run `bench claim` again");
    let text = project.read("R.md");
    assert!(
        text.contains("(at least 2.0×, 99%)") && text.contains("rule 2 would not pass it"),
        "{text}"
    );
}

#[test]
fn an_edited_block_fails_the_check_which_writes_nothing() {
    let (project, _) = project_with([claim("ours", 0.5)]);
    let flattering = updated(&project, "engine=ours").replace("2.0×", "20×");
    project.write("R.md", &flattering);
    bench(&project, "report --check R.md")
        .exits(1)
        .says("R.md:3: the block was edited");
    assert_eq!(project.read("R.md"), flattering);
}

#[test]
fn a_superseded_lost_retracted_or_forged_claim_fails_the_check_even_after_an_update() {
    let fails = |project: &Project, why: &str| {
        for command in ["--check", "--update", "--check"] {
            bench(project, &format!("report {command} R.md"))
                .exits(1)
                .says(why);
        }
    };
    let (project, ids) = project_with([claim("ours", 0.5)]);
    updated(&project, &format!("line={}", ids[0]));
    let later = append(&project, [claim("ours", 0.6)]);
    fails(&project, &format!("superseded by line {}", later[0]));

    updated(&project, "engine=ours");
    append(&project, [claim("ours", 2.0)]);
    fails(&project, "does not hold");
    assert!(updated(&project, "engine=ours outcome=any").contains("The claim fails"));

    let other = append(&project, [claim("other", 0.5)]);
    updated(&project, "engine=other outcome=any");
    bench(
        &project,
        &format!("ledger retract {} --why mistaken", other[0]),
    )
    .exits(0);
    fails(&project, "Retracted");

    append(&project, [forged("forged")]);
    project.write("R.md", block("engine=forged outcome=any"));
    fails(&project, "does not verify");
    assert!(!project.read("R.md").contains("holds"));
}

#[test]
fn a_badge_is_written_and_checked_with_its_block() {
    let (project, _) = project_with([claim("ours", 0.5)]);
    assert!(
        updated(&project, "style=badge file=img/b.svg")
            .contains(" of numbers. 1 of 1 claim holds](img/b.svg)")
    );
    project.write(
        "img/b.svg",
        project.read("img/b.svg").replace("holds", "wins"),
    );
    bench(&project, "report --check R.md")
        .exits(1)
        .says("the badge img/b.svg");
}

#[test]
fn a_bad_marker_is_named_by_line_and_the_file_is_left_alone() {
    let (project, _) = project_with([claim("a", 0.5), claim("b", 0.5)]);
    let cases = [
        (block("corpsu=numbers"), 2, "line 3: \"corpsu\" is unknown"),
        (block("engine=\"a"), 2, "never closed"),
        (block("style=badge file=../b.svg"), 2, "in or below"),
        (
            block("engine=a").replace("<!-- /bench:claim -->\n", ""),
            2,
            "line 3: this block is never closed",
        ),
        (
            block("engine=a").replace("\n<!-- bench", "\nSee <!-- bench"),
            2,
            "stand alone",
        ),
        (
            format!(
                "```\n{}```\nOr `<!-- bench:claim -->`.\n",
                block("engine=a")
            ),
            2,
            "no marked block",
        ),
        (block("engine=c"), 1, "no such claim"),
        (block("corpus=numbers"), 1, "several claims"),
    ];
    for (text, code, message) in cases {
        project.write("R.md", &text);
        bench(&project, "report --update R.md")
            .exits(code)
            .says(message);
        assert_eq!(project.read("R.md"), text);
    }
}

#[test]
fn a_document_with_no_mark_is_left_alone_until_its_encoding_is_named() {
    let (project, _) = project_with([claim(HOSTILE, 0.5)]);
    let clean = updated(&project, "style=table");
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_be_bytes));
    project.write("R.md", wide(&block("style=table")));
    bench(&project, "report --update R.md")
        .exits(2)
        .says("--encoding");
    bench(&project, "report --update R.md --encoding utf-16be").exits(0);
    assert_eq!(std::fs::read(project.path("R.md")).unwrap(), wide(&clean));
}

#[test]
fn a_document_keeps_its_encoding_and_line_ends() {
    let (project, _) = project_with([claim(HOSTILE, 0.5)]);
    let clean = updated(&project, "style=table");
    let encodings: [fn(&str) -> Vec<u8>; 2] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
    ];
    for encode in encodings {
        project.write("R.md", encode(&block("style=table")));
        bench(&project, "report --update R.md").exits(0);
        assert_eq!(std::fs::read(project.path("R.md")).unwrap(), encode(&clean));
        bench(&project, "report --check R.md").exits(0);
    }
}
