//! What a codec is given, and what is counted at each setting of its ladder.

use std::path::Path;

use benchclaim_corpus::import::plain_folder;
use benchclaim_corpus::{Clip, Corpus};
use benchclaim_gate::{Curve, CurvePoint, Direction, Metric, MetricKind, Metrics};
use benchclaim_scoring::{
    Case, Definition, Flaw, FollowUp, Input, Output, ScoreError, Scored, Scorer, Tally, Task,
    TaskError, metrics, parse_options,
};
use serde::{Deserialize, Serialize};

use super::picture::Picture;

/// The endings of pictures. Those that cannot be read are imported too, so that none is dropped unseen.
const ENDINGS: [&str; 14] = [
    "png", "ppm", "pgm", "pnm", "avif", "bmp", "gif", "heic", "jpeg", "jpg", "jxl", "tif", "tiff",
    "webp",
];

pub(crate) const LOSSY: Definition = Definition {
    import: |folder, options| {
        let Lossy { input } = parse_options(options)?;
        let is_picture = |file: &Path| {
            let ending = file.extension().unwrap_or_default();
            ENDINGS.iter().any(|it| ending.eq_ignore_ascii_case(it))
        };
        Ok(plain_folder(&folder, |file| {
            input == Given::File || is_picture(file)
        })?)
    },
    ..Definition::new("lossy", |options, _| {
        Ok(Box::new(parse_options::<Lossy>(options)?))
    })
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lossy {
    #[serde(default)]
    input: Given,
}

/// What the codecs are given for each clip.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Given {
    /// Its pixels as PPM or PGM, which nearly every encoder reads, and none has to unpack.
    #[default]
    Pixels,
    /// Its file as it is, which need be no picture.
    File,
}

/// The counts of some clips over a ladder.
#[derive(Default, Serialize, Deserialize)]
struct Sizes {
    bytes_in: u64,
    pixels: u64,
    /// How many of the clips are no pictures, and so have neither pixels nor errors.
    others: u64,
    rungs: Vec<Rung>,
}

/// The counts at one setting.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Rung {
    bytes_out: u64,
    /// The sum of the pixels' squared errors, where white is 1.
    error: f64,
}

impl Tally for Sizes {
    fn merge(&mut self, other: &Self) {
        self.bytes_in = self.bytes_in.saturating_add(other.bytes_in);
        self.pixels = self.pixels.saturating_add(other.pixels);
        self.others = self.others.saturating_add(other.others);
        let count = self.rungs.len().max(other.rungs.len());
        self.rungs.resize(count, Rung::default());
        for (own, more) in self.rungs.iter_mut().zip(&other.rungs) {
            own.bytes_out = own.bytes_out.saturating_add(more.bytes_out);
            own.error += more.error;
        }
    }
}

impl Lossy {
    /// The picture of `clip`, unless it is another kind of file and may be.
    fn original(&self, corpus: &Corpus, clip: &Clip) -> Result<Option<Picture>, TaskError> {
        let remedy = "make it an opaque PNG, or set the option input = \"file\" and name a scorer";
        match Picture::read(&corpus.read(&clip.input)?) {
            Err(why) if self.input == Given::Pixels => {
                Err(TaskError::clip(&clip.id, format!("it {why}; {remedy}")))
            }
            read => Ok(read.ok()),
        }
    }
}

/// How far the picture in `decoded` is from `original`.
fn error_of(original: &Picture, decoded: &Output) -> Result<f64, ScoreError> {
    let decoded = Picture::read(&decoded.bytes()?);
    let decoded =
        decoded.map_err(|why| Flaw::malformed(format!("what its decoder wrote {why}")))?;
    let other_size = || {
        let [got, wanted] = [&decoded, original].map(|it| format!("{} by {}", it.width, it.height));
        Flaw::mismatch(format!(
            "its decoder gave a picture of {got}, and not {wanted}"
        ))
    };
    Ok(original.squared_error(&decoded).ok_or_else(other_size)?)
}

impl Task for Lossy {
    fn metric(&self) -> Metric {
        Metric::lower("bd_rate")
    }

    fn metric_kind(&self) -> MetricKind {
        MetricKind::Curves
    }

    fn input(&self, corpus: &Corpus, clip: &Clip) -> Result<Option<Input>, TaskError> {
        if self.input == Given::File {
            return Ok(None);
        }
        let pnm = self.original(corpus, clip)?.map(|it| it.as_pnm());
        Ok(pnm.map(|(ending, bytes)| Input {
            name: format!("picture.{ending}"),
            bytes,
        }))
    }

    fn follow_up(&self) -> Option<FollowUp> {
        Some(FollowUp::Decode)
    }
}

impl Scorer for Lossy {
    type Tally = Sizes;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Sizes>, ScoreError> {
        let decoded =
            (case.derived).ok_or_else(|| Flaw::unchecked("the output was not decoded"))?;
        let original = self.original(case.corpus, case.clip)?;
        let rung = |(encoded, decoded): (Output, Output)| -> Result<_, ScoreError> {
            if encoded.size.0 == 0 {
                return Err(Flaw::malformed("the output is empty").into());
            }
            let error = original.as_ref().map(|it| error_of(it, &decoded));
            Ok(Rung {
                bytes_out: encoded.size.0,
                error: error.transpose()?.unwrap_or_default(),
            })
        };
        let rungs = case.output.rungs()?.into_iter().zip(decoded.rungs()?);
        Ok(Sizes {
            bytes_in: case.input_size.0,
            pixels: original
                .as_ref()
                .map_or(0, |it| (it.width * it.height) as u64),
            others: original.is_none().into(),
            rungs: rungs.map(rung).collect::<Result<_, _>>()?,
        }
        .into())
    }

    fn metrics(&self, tally: &Sizes) -> Metrics {
        let bytes_out = tally.rungs.iter().map(|it| it.bytes_out as f64).sum();
        metrics([
            ("bd_rate", None),
            ("bytes_in", Some(tally.bytes_in as f64)),
            ("bytes_out", Some(bytes_out)),
        ])
    }

    fn curve(&self, tally: &Sizes) -> Option<Curve> {
        let (unit, whole) = match tally.others {
            0 => ("bits per pixel", tally.pixels as f64 / 8.0),
            _ => ("bytes out per byte in", tally.bytes_in as f64),
        };
        let point = |rung: &Rung| CurvePoint {
            rate: rung.bytes_out as f64 / whole,
            quality: Some(-10.0 * libm::log10(rung.error / tally.pixels as f64))
                .filter(|psnr| tally.others == 0 && psnr.is_finite()),
        };
        (whole > 0.0).then(|| Curve {
            rate: unit.into(),
            quality: "psnr".into(),
            direction: Direction::Higher,
            points: tally.rungs.iter().map(point).collect(),
        })
    }
}
