//! Choosing the formats of a truth and of its predictions. One may settle a doubt about the other.

use benchclaim_scoring::{Options, Scoring, TaskError, TextPath, json_text};
use foldhash::HashSet;

use crate::files::read_folder;
use crate::formats::{Format, Readings, undecided};
use crate::keyed::{Keyed, Keys, Side};
use crate::lines::MANY_FIRST_WORDS;
use crate::matching::link_ids;
use crate::pairing::pair;
use crate::source::{Fit, Source, Wanted};

/// What `--format` and `--predictions-format` say.
#[derive(Clone, Copy, Default)]
pub struct Named {
    both: Option<&'static Format>,
    predictions: Option<&'static Format>,
}

impl Named {
    /// The formats that `options` name, and the other options.
    pub fn among(options: &Options) -> Result<(Self, Options), TaskError> {
        let mut others = options.clone();
        let [both, predictions] = ["format", "predictions_format"].map(|key| {
            let name = others.remove(key);
            name.map(|name| Format::named(&json_text(&name)))
                .transpose()
        });
        let (both, predictions) = (both?, predictions?);
        Ok((Self { both, predictions }, others))
    }

    /// The name of the format that `side` is said to be in.
    pub(crate) fn of(&self, side: Side) -> Option<&'static str> {
        let own = self.predictions.filter(|_| side == Side::Predictions);
        own.or(self.both).map(Format::name)
    }

    /// Whether no format is named.
    pub fn is_empty(&self) -> bool {
        self.both.is_none() && self.predictions.is_none()
    }
}

/// A file or a folder, and the formats that it may be in.
struct Input<'a> {
    path: TextPath<'a>,
    source: Source<'a>,
    fit: Fit,
    formats: Vec<&'static Format>,
    /// What the task has read of it already.
    known: Option<Keyed>,
}

fn text_at(path: TextPath<'_>, is_needed: bool) -> Result<String, TaskError> {
    match is_needed && !path.is_dir() {
        true => path.text(),
        false => Ok(String::new()),
    }
}

impl<'a> Input<'a> {
    fn new(
        path: TextPath<'a>,
        text: &'a str,
        side: Side,
        wanted: Wanted,
        known: Option<Keyed>,
    ) -> Self {
        let source = Source::new(path.path, text, side, wanted);
        let (fit, formats) = match path.is_dir() || known.is_some() {
            true => (Fit::Marked, Vec::new()),
            false => Format::fitting(&source),
        };
        Self {
            path,
            source,
            fit,
            formats,
            known,
        }
    }

    /// Whether the file says that it is in another format than `format`.
    fn denies(&self, format: &Format) -> bool {
        self.fit == Fit::Marked && self.formats.iter().all(|it| it.name() != format.name())
    }

    fn name(&mut self, format: &'static Format) -> Result<(), TaskError> {
        if self.path.is_dir() {
            let problem = "a format is named for it, but it is a folder; leave the flag out";
            return Err(self.path.refuse(problem));
        }
        (self.fit, self.formats, self.source.is_named) = (Fit::Marked, vec![format], true);
        Ok(())
    }

    fn readings(&mut self) -> Result<Readings, TaskError> {
        if let Some(known) = self.known.take() {
            return Ok(Readings(vec![("", known)]));
        }
        if self.path.is_dir() {
            let keyed = read_folder(self.path, self.source.side)?;
            return Ok(Readings(vec![("folder", keyed)]));
        }
        Readings::of(&self.source, &self.formats)
    }

    /// The file read as Kaldi's text, if nothing rules that out.
    fn as_kaldi(&self) -> Option<Keyed> {
        let kaldi = Format::named("kaldi")
            .ok()
            .filter(|_| self.fit < Fit::Likely)?;
        kaldi.read(&self.source).ok()
    }

    /// Keeps only the reading that goes with `other`, which is the other side, if one does.
    fn narrow(
        &self,
        readings: &mut Readings,
        other: &Keyed,
        its_fit: Fit,
    ) -> Result<(), TaskError> {
        if self.fit == Fit::Marked || (self.fit == Fit::Likely && readings.0.len() == 1) {
            return Ok(());
        }
        let goes = |own: &Keyed| match (own.keys, other.keys) {
            (Keys::Ids, Keys::Ids) => {
                let strays = link_ids(&other.ids(), &own.ids()).1.len();
                own.entries.is_empty() || strays * 2 < own.entries.len()
            }
            (own, other) => own != Keys::Ids && other != Keys::Ids,
        };
        if readings.0.iter().any(|it| goes(&it.1)) {
            readings.0.retain(|it| goes(&it.1));
        } else if let Some(kaldi) = self.as_kaldi().filter(goes)
            // The tabs of a page may part the cells of a printed table, which a tool reads with spaces.
            && (self.source.wanted != Wanted::Pages || its_fit == Fit::Marked)
        {
            readings.0 = vec![("kaldi", kaldi)];
        } else if other.keys == Keys::Ids && !self.source.lines.is_empty() {
            // Lines that all begin with the other's ids are Kaldi's, so that reader says what is wrong.
            let ids = HashSet::from_iter(other.ids());
            if self
                .source
                .lines
                .iter()
                .all(|it| ids.contains(it.first_word()))
            {
                Format::named("kaldi")?.read(&self.source)?;
            }
        }
        Ok(())
    }

    fn only(&self, readings: Readings) -> Result<Keyed, TaskError> {
        let name = readings.0.first().map_or("", |it| it.0);
        let keyed = readings.only(&self.source)?;
        if name == "kaldi" {
            keyed.refuse_odd_first_row(&self.source, name)?;
        }
        Ok(keyed)
    }
}

/// Whether two files with no sure ids have the same first words, as Kaldi's would: in another order,
/// or so many without a repeat as prose would hardly have.
fn share_first_words(truth: &Input, predictions: &Input) -> bool {
    let Some((truth, predictions)) = truth.as_kaldi().zip(predictions.as_kaldi()) else {
        return false;
    };
    let (mut wanted, mut given) = (truth.ids(), predictions.ids());
    let is_telling = wanted != given || wanted.len() >= MANY_FIRST_WORDS;
    wanted.sort_unstable();
    given.sort_unstable();
    is_telling && wanted == given
}

/// Reads a truth and its predictions, so that [`match_ids`](crate::match_ids) pairs their entries.
///
/// A side that the task has read in a format of its own is `known`. Where a text offers alternatives,
/// words are compared as `normalize` spells them, and the nearest are kept.
pub fn read_sides(
    request: &Scoring<'_>,
    named: Named,
    wanted: Wanted,
    known: [Option<Keyed>; 2],
    normalize: &(dyn Fn(&str) -> String + Sync),
) -> Result<[Keyed; 2], TaskError> {
    let [truth, said] = known;
    let texts = rayon::join(
        || text_at(request.truth, truth.is_none()),
        || text_at(request.predictions, said.is_none()),
    );
    let texts = (texts.0?, texts.1?);
    let (mut truth, mut said) = rayon::join(
        || Input::new(request.truth, &texts.0, Side::Truth, wanted, truth),
        || {
            Input::new(
                request.predictions,
                &texts.1,
                Side::Predictions,
                wanted,
                said,
            )
        },
    );
    if let Some(format) = named.both {
        let (truth_denies, said_denies) = (truth.denies(format), said.denies(format));
        if !truth_denies || said_denies || named.predictions.is_some() {
            truth.name(format)?;
        }
        if named.predictions.is_none() && (!said_denies || truth_denies) {
            said.name(format)?;
        }
    }
    named.predictions.map(|it| said.name(it)).transpose()?;

    let (truths, sayings) = rayon::join(|| truth.readings(), || said.readings());
    let (mut truths, mut sayings) = (truths?, sayings?);
    if let [(_, other)] = &sayings.0[..]
        && said.fit >= Fit::Likely
    {
        truth.narrow(&mut truths, other, said.fit)?;
    }
    if let [(name, _)] = truths.0[..]
        && name != "kaldi"
        && share_first_words(&truth, &said)
    {
        return Err(undecided(&truth.source, &["kaldi", name]));
    }
    let truths = truth.only(truths)?;
    said.narrow(&mut sayings, &truths, truth.fit)?;
    let is_kaldi = |input: &Input| input.fit == Fit::Likely && input.formats[0].name() == "kaldi";
    if truths.keys == Keys::Whole && wanted == Wanted::Pages && is_kaldi(&said) {
        // A tool may misread the first words of a page as anything.
        sayings = Readings(vec![("text", Keyed::whole(said.source.text))]);
    }
    let sides = [truths, said.only(sayings)?];
    // Beside a text with no id, the first word of a lone line is as likely a word.
    for (input, own, other) in [
        (&truth, &sides[0], &sides[1]),
        (&said, &sides[1], &sides[0]),
    ] {
        if is_kaldi(input)
            && own.keys == Keys::Ids
            && own.entries.len() == 1
            && other.keys != Keys::Ids
        {
            return Err(undecided(&input.source, &["kaldi", "text"]));
        }
    }
    pair(request, sides, normalize)
}
