//! Matches one image's detections to its true boxes, by the rules of COCO's evaluation.

use serde::{Deserialize, Serialize};

use super::boxes::{Detection, Id, Image, TrueBox};

/// The IoU thresholds: 0.50 to 0.95 in steps of 0.05.
pub(super) const THRESHOLDS: usize = 10;

/// Square pixels for all, small, medium and large boxes. Both ends are inside the range.
pub(super) const SIZES: [(f64, f64); 4] = [
    (0.0, 1e10),
    (0.0, 32.0 * 32.0),
    (32.0 * 32.0, 96.0 * 96.0),
    (96.0 * 96.0, 1e10),
];

/// One bit for each threshold.
pub(super) const EVERY_THRESHOLD: u16 = (1 << THRESHOLDS) - 1;

/// The threshold with the rounding of `numpy.linspace`, which decides an IoU of exactly 0.9.
fn threshold(index: usize) -> f64 {
    match THRESHOLDS - 1 {
        last if index == last => 0.95,
        last => index as f64 * ((0.95 - 0.5) / last as f64) + 0.5,
    }
}

/// A set of thresholds for each of [`SIZES`], packed so that it is one short number in JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Marks(u64);

impl Marks {
    pub(super) fn of_size(self, size: usize) -> u16 {
        (self.0 >> (size * THRESHOLDS)) as u16 & EVERY_THRESHOLD
    }

    fn add(&mut self, size: usize, thresholds: u16) {
        self.0 |= u64::from(thresholds) << (size * THRESHOLDS);
    }
}

/// What became of a detection. Where it is neither right nor wrong, it is ignored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Row", into = "Row")]
pub(super) struct Judged {
    pub(super) category: i64,
    pub(super) score: f64,
    /// Its place by score within its image and category, from 0.
    pub(super) rank: u32,
    pub(super) right: Marks,
    pub(super) wrong: Marks,
}

type Row = (i64, f64, u32, Marks, Marks);

impl From<Row> for Judged {
    fn from((category, score, rank, right, wrong): Row) -> Self {
        Self {
            category,
            score,
            rank,
            right,
            wrong,
        }
    }
}

impl From<Judged> for Row {
    fn from(it: Judged) -> Self {
        (it.category, it.score, it.rank, it.right, it.wrong)
    }
}

/// All that any figure needs to know of one image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ImageTally {
    /// Equal scores in different images rank by this.
    pub(super) image: Id,
    /// For each category, how many boxes of each size were there to find.
    pub(super) truths: Vec<(i64, [u32; SIZES.len()])>,
    pub(super) detections: Vec<Judged>,
}

/// Orders scores from high to low, with the two zeros equal.
pub(super) fn by_falling_score(a: f64, b: f64) -> std::cmp::Ordering {
    (b + 0.0).total_cmp(&(a + 0.0))
}

/// Judges the `cap` best detections of each category.
pub(super) fn tally(image: &Image, mut detections: Vec<Detection>, cap: usize) -> ImageTally {
    let mut boxes: Vec<&TrueBox> = image.boxes.iter().collect();
    boxes.sort_by_key(|truth| truth.category);
    detections.sort_by(|a, b| {
        a.category
            .cmp(&b.category)
            .then(by_falling_score(a.score, b.score))
    });

    let mut judged = Vec::with_capacity(detections.len());
    for group in detections.chunk_by(|a, b| a.category == b.category) {
        let category = group[0].category;
        let start = boxes.partition_point(|truth| truth.category < category);
        let end = boxes.partition_point(|truth| truth.category <= category);
        let mut matcher = Matcher::new(&boxes[start..end]);
        let ranked = group.iter().take(cap).zip(0..);
        judged.extend(ranked.map(|(detection, rank)| matcher.judge(detection, rank)));
    }
    let truths = boxes
        .chunk_by(|a, b| a.category == b.category)
        .map(|group| {
            let count = |size| group.iter().filter(|truth| counts(truth, size)).count() as u32;
            (group[0].category, std::array::from_fn(count))
        });
    ImageTally {
        image: image.id.clone(),
        truths: truths.collect(),
        detections: judged,
    }
}

fn fits(area: f64, size: usize) -> bool {
    (SIZES[size].0..=SIZES[size].1).contains(&area)
}

/// Whether missing this box lowers recall at this size.
fn counts(truth: &TrueBox, size: usize) -> bool {
    !truth.crowd && fits(truth.area, size)
}

/// Hands out one category's true boxes to detections, which must come best first.
struct Matcher<'a> {
    boxes: &'a [&'a TrueBox],
    taken: Vec<Marks>,
    /// The boxes that the current detection overlaps enough for the lowest threshold.
    near: Vec<(usize, f64)>,
}

impl<'a> Matcher<'a> {
    fn new(boxes: &'a [&'a TrueBox]) -> Self {
        Self {
            boxes,
            taken: vec![Marks::default(); boxes.len()],
            near: Vec::new(),
        }
    }

    fn judge(&mut self, detection: &Detection, rank: u32) -> Judged {
        let overlaps = self
            .boxes
            .iter()
            .map(|truth| truth.overlap(&detection.rect));
        self.near.clear();
        self.near
            .extend(overlaps.enumerate().filter(|&(_, iou)| iou >= threshold(0)));

        let (mut right, mut wrong) = (Marks::default(), Marks::default());
        for size in 0..SIZES.len() {
            let mut unmatched = EVERY_THRESHOLD;
            for step in 0..if self.near.is_empty() { 0 } else { THRESHOLDS } {
                let Some(index) = self.best_free(size, step) else {
                    continue;
                };
                unmatched &= !(1 << step);
                if !self.boxes[index].crowd {
                    self.taken[index].add(size, 1 << step);
                }
                if counts(self.boxes[index], size) {
                    right.add(size, 1 << step);
                }
            }
            if fits(detection.rect.area(), size) {
                wrong.add(size, unmatched);
            }
        }
        Judged {
            category: detection.category,
            score: detection.score,
            rank,
            right,
            wrong,
        }
    }

    /// A box that counts beats one that does not, then the higher IoU wins, then the later box.
    fn best_free(&self, size: usize, step: usize) -> Option<usize> {
        let counted = |index: usize| counts(self.boxes[index], size);
        self.near
            .iter()
            .filter(|&&(index, iou)| {
                iou >= threshold(step) && self.taken[index].of_size(size) & (1 << step) == 0
            })
            .max_by(|a, b| counted(a.0).cmp(&counted(b.0)).then(a.1.total_cmp(&b.1)))
            .map(|&(index, _)| index)
    }
}
