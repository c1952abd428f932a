//! The clips on which the tools of a record differ, for the claim's page.

use benchclaim_claim::{ClipResult, Contrast, ContrastedClip, Lead, Record, Sample};
use benchclaim_corpus::{Clip, Corpus};
use benchclaim_ledger::Ledger;
use benchclaim_types::Bytes;
use benchclaim_types::text::head;

use super::DeepError;
use super::worst_clips::{Inspection, Mark, may_quote, publicly, wholly};
use crate::site::Project;

/// A larger input is not shown.
const LARGEST_SAMPLE: Bytes = Bytes::mib(2);
/// How many characters of a text are shown.
const EXCERPT: usize = 600;

/// How much more the first tool loses than the best of the others, unless there is nothing to tell
/// them apart by. A fault outweighs any loss.
fn gap(marks: &[Mark]) -> Option<f64> {
    let (own, others) = marks.split_first()?;
    let loss = |mark: &Mark| match mark.is_faulty {
        true => Some(f64::INFINITY),
        false => mark.loss,
    };
    let is_flawless = marks.iter().all(|mark| loss(mark) == Some(0.0));
    let differs = |other: &Mark| loss(other) != loss(own) || other.output != own.output;
    let best = others.iter().filter_map(loss).min_by(f64::total_cmp);
    let gap = loss(own).zip(best).map(|(own, best)| own - best);
    (!is_flawless && others.iter().any(differs))
        .then(|| gap.filter(|gap| !gap.is_nan()).unwrap_or(0.0))
}

fn lead(gap: f64) -> Lead {
    match gap {
        0.0 => Lead::Level,
        0.0.. => Lead::Worse,
        _ => Lead::Better,
    }
}

/// Up to `limit` of `gaps`, from the engine's worst to its best. The two sides take turns, so that
/// neither hides the other, and level clips fill the room that is left.
fn widest(mut gaps: Vec<(usize, f64)>, limit: usize) -> Vec<(usize, f64)> {
    gaps.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let mut taken = [0; 3];
    gaps.sort_by_cached_key(|&(_, gap)| {
        let turn = &mut taken[lead(gap) as usize];
        *turn += 1;
        (lead(gap) == Lead::Level, *turn, gap < 0.0)
    });
    gaps.truncate(limit);
    gaps.sort_by(|a, b| b.1.total_cmp(&a.1));
    gaps
}

/// The input of `clip` as a page can show it. Its kind is told by its bytes, and never by its name.
fn sample(corpus: &Corpus, clip: &Clip, project: &Project) -> Option<Sample> {
    let size = match clip.input.range {
        Some((_, length)) => length,
        None => corpus.locate(&clip.input).metadata().ok()?.len(),
    };
    let is_file = !clip.input.is_nothing() && !clip.input.is_folder();
    (is_file && size <= LARGEST_SAMPLE.0).then_some(())?;
    let bytes = corpus.read(&clip.input).ok()?;
    let has = |at: usize, mark: &[u8]| bytes.get(at..).is_some_and(|it| it.starts_with(mark));
    Some(match () {
        () if has(0, b"\x89PNG") => Sample::Picture("png", bytes),
        () if has(0, b"\xff\xd8\xff") => Sample::Picture("jpg", bytes),
        () if has(0, b"RIFF") && has(8, b"WEBP") => Sample::Picture("webp", bytes),
        () if has(0, b"RIFF") && has(8, b"WAVE") => Sample::Sound("wav", bytes),
        () if has(0, b"fLaC\0") => Sample::Sound("flac", bytes),
        () if has(0, b"OggS\0") => Sample::Sound("ogg", bytes),
        () if has(0, b"ID3\x03") || has(0, b"ID3\x04") || has(0, b"\xff\xfb") => {
            Sample::Sound("mp3", bytes)
        }
        () => {
            let text = benchclaim_types::text::decode(&bytes).ok();
            let text = text.filter(|text| !text.contains('\0'))?;
            Sample::Text(head(&project.publishable(&[], &text), EXCERPT))
        }
    })
}

/// Up to `limit` of the clips on which the first tool of `record` differs from another. Unless
/// `everything` is asked for, it holds only what a report may say unasked, and an input only if its
/// licence lets anybody pass it on.
pub fn contrast(
    record: &Record,
    (project, ledger): (&Project, &Ledger),
    corpus: Option<&Corpus>,
    limit: usize,
    everything: bool,
) -> Result<Contrast, DeepError> {
    let tools = &record.plan.tools;
    let ran: Vec<_> = (0..tools.len())
        .filter(|&it| tools[it].pins.is_some())
        .collect();
    let (mut found, mut chosen) = (Contrast::default(), Vec::new());
    let mut choose = |marks: &[Vec<Mark>]| {
        let of_clip = |place: usize| {
            let marks: Vec<_> = ran.iter().map(|&tool| marks[tool][place]).collect();
            Some((place, gap(&marks)?))
        };
        let gaps: Vec<_> = (0..marks.first().map_or(0, Vec::len))
            .filter_map(of_clip)
            .collect();
        gaps.iter()
            .for_each(|(_, gap)| found.counts[lead(*gap) as usize] += 1);
        chosen = widest(gaps, limit);
        vec![chosen.iter().map(|(place, _)| *place).collect(); marks.len()]
    };
    let described = match everything {
        true => wholly(record, ledger, corpus, &mut choose)?,
        false => publicly(record, (project, ledger), corpus, &mut choose)?,
    };
    let described: Vec<&Inspection> = ran.iter().filter_map(|&it| described.get(it)).collect();

    let corpus = corpus.filter(|corpus| {
        corpus.digest() == record.plan.corpus.digest && (everything || may_quote(record))
    });
    // A text that a model gets is a prompt, which no page shows unasked.
    let is_prompt = !everything && tools.iter().any(|tool| tool.spec.drive.is_paid());
    let input = |id: &str| {
        let clip = corpus?.manifest().clips.iter().find(|clip| clip.id == id);
        let clip = clip.filter(|clip| everything || clip.may_be_passed_on())?;
        let sample = sample(corpus?, clip, project)?;
        let is_shown = !(is_prompt && matches!(sample, Sample::Text(_)));
        is_shown.then(|| (sample, clip.license.clone().unwrap_or_default()))
    };
    for (place, (_, gap)) in chosen.into_iter().enumerate() {
        let each = || described.iter().map(|tool| &tool.clips[place]);
        let id: String = each().take(1).map(|clip| &*clip.id).collect();
        let results = each().map(|clip| ClipResult {
            value: clip.value,
            fault: clip.fault.clone(),
            difference: clip.difference.clone(),
        });
        found.clips.push(ContrastedClip {
            input: input(&id),
            id,
            lead: lead(gap),
            results: results.collect(),
        });
    }
    found.tools = described.iter().map(|tool| tool.tool.clone()).collect();
    Ok(found)
}

#[cfg(test)]
mod tests {
    use benchclaim_types::Digest;

    use super::*;

    fn mark(loss: f64, output: &str) -> Mark {
        Mark {
            loss: Some(loss),
            is_faulty: false,
            output: Some(Digest::of(output)),
        }
    }

    #[test]
    fn the_engine_is_set_beside_the_best_other_tool_and_flawless_clips_do_not_differ() {
        let faulty = Mark {
            is_faulty: true,
            ..mark(0.0, "x")
        };
        assert_eq!(
            gap(&[mark(0.5, "a"), mark(1.0, "b"), mark(0.25, "c")]),
            Some(0.25)
        );
        assert_eq!(gap(&[mark(0.5, "a"), mark(0.5, "b")]), Some(0.0));
        assert_eq!(gap(&[mark(0.5, "a"), faulty]), Some(f64::NEG_INFINITY));
        assert_eq!(gap(&[mark(0.5, "a"), mark(0.5, "a")]), None);
        assert_eq!(gap(&[mark(0.0, "a"), mark(0.0, "A")]), None);
        assert_eq!(gap(&[mark(0.5, "a")]), None);
    }

    #[test]
    fn large_wins_do_not_crowd_out_a_small_loss() {
        let gaps = vec![(0, -9.0), (1, 0.0), (2, -8.0), (3, 0.1), (4, -7.0)];
        assert_eq!(widest(gaps.clone(), 3), [(3, 0.1), (2, -8.0), (0, -9.0)]);
        assert_eq!(widest(gaps, 9)[1], (1, 0.0));
    }
}
