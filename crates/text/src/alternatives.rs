//! sclite's alternatives, as in `i { um / uh / @ } think`, where `@` is no word at all.

use foldhash::HashMap;

/// The most pairs of words that are weighed for one clip. Each takes four bytes.
const MOST_PAIRS: usize = 100_000_000;
/// What an error costs. Of two readings with as many errors, that with more words right is nearer.
const GAP: u32 = 1024;
const SUBSTITUTION: u32 = GAP + 1;

/// A step through a text: a word, or a place where ways part or meet.
struct Step<'a> {
    /// The word as it is compared.
    word: Option<u32>,
    /// The written word that taking this step puts in the reading.
    written: &'a str,
    /// The steps that may come just before. They all stand earlier.
    after: Vec<usize>,
}

/// The readings of a truth and a prediction that are nearest to each other, with no notation left.
///
/// Each text comes with whether it is in sclite's notation. Words are compared as `normalize` spells them.
pub fn nearest_readings(
    texts: [(&str, bool); 2],
    normalize: &dyn Fn(&str) -> String,
) -> Result<[String; 2], &'static str> {
    let texts = texts.map(|(text, is_marked)| (text, is_marked && text.contains(['{', '}', '@'])));
    if texts.iter().all(|it| !it.1) {
        return Ok(texts.map(|it| it.0.to_owned()));
    }
    let mut numbers = HashMap::default();
    let mut number = |text: &str| {
        let spelt = normalize(text);
        let number = |word: &str| {
            let next = numbers.len() as u32;
            *numbers.entry(word.to_owned()).or_insert(next)
        };
        Vec::from_iter(spelt.split_whitespace().map(number))
    };
    let [rows, columns] = texts.map(|(text, is_marked)| steps(text, is_marked, &mut number));
    let (rows, columns) = (rows?, columns?);
    let ways = |steps: &[Step]| 1 + steps.iter().map(|it| it.after.len()).sum::<usize>();
    if ways(&rows).saturating_mul(ways(&columns)) > MOST_PAIRS {
        return Err("it is too long for its alternatives to be weighed; score it in segments");
    }
    let width = columns.len();
    let mut costs = vec![0_u32; rows.len() * width];
    let cheapest = |costs: &[u32], row: usize, column: usize| {
        let (down, across) = (&rows[row], &columns[column]);
        let gap = |step: &Step| if step.word.is_some() { GAP } else { 0 };
        let swap = SUBSTITUTION * u32::from(down.word != across.word);
        let are_words = down.word.is_some() && across.word.is_some();
        let both = (down.after.iter().zip(&across.after)).filter(|_| are_words);
        let ways = (both.map(|(&above, &left)| (swap, above, left)))
            .chain(down.after.iter().map(|&above| (gap(down), above, column)))
            .chain(across.after.iter().map(|&left| (gap(across), row, left)));
        ways.map(|(cost, row, column)| {
            (
                costs[row * width + column].saturating_add(cost),
                row,
                column,
            )
        })
        .min_by_key(|way| way.0)
    };
    for at in 1..costs.len() {
        costs[at] = cheapest(&costs, at / width, at % width).map_or(0, |way| way.0);
    }
    let (mut row, mut column) = (rows.len() - 1, width - 1);
    let mut readings = [Vec::new(), Vec::new()];
    while let Some((_, above, left)) = cheapest(&costs, row, column) {
        readings[0].extend((above != row).then_some(rows[row].written));
        readings[1].extend((left != column).then_some(columns[column].written));
        (row, column) = (above, left);
    }
    Ok(readings.map(|mut words| {
        words.retain(|word| !word.is_empty());
        words.reverse();
        words.join(" ")
    }))
}

/// The steps of `text`, from an empty first one to the last.
fn steps<'a>(
    text: &'a str,
    is_marked: bool,
    number: &mut impl FnMut(&str) -> Vec<u32>,
) -> Result<Vec<Step<'a>>, &'static str> {
    let unpaired = "the braces of its alternatives do not pair; write them as `{ a / b }`";
    let step = |word, written, after| Step {
        word,
        written,
        after,
    };
    let mut steps = vec![step(None, "", Vec::new())];
    // For each open brace, the step before it and the last steps of its finished ways.
    let mut open: Vec<(usize, Vec<usize>)> = Vec::new();
    let (mut last, mut rest) = (0, text.trim_start());
    while !rest.is_empty() {
        let is_mark = |c| is_marked && (c == '{' || c == '}' || (c == '/' && !open.is_empty()));
        let end = rest.find(|c: char| c.is_whitespace() || is_mark(c));
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()).max(1));
        rest = after.trim_start();
        match (token, open.last_mut()) {
            ("@", _) if is_marked => {}
            ("{", _) if is_marked => open.push((last, Vec::new())),
            ("/", Some((start, ends))) => ends.push(std::mem::replace(&mut last, *start)),
            ("}", _) if is_marked => {
                let (_, mut ends) = open.pop().ok_or(unpaired)?;
                ends.push(last);
                steps.push(step(None, "", ends));
                last = steps.len() - 1;
            }
            _ => {
                let mut words = number(token).into_iter();
                steps.push(step(words.next(), token, vec![last]));
                for word in words {
                    steps.push(step(Some(word), "", vec![steps.len() - 1]));
                }
                last = steps.len() - 1;
            }
        }
    }
    open.is_empty().then_some(steps).ok_or(unpaired)
}
