//! Charts as SVG. Text and rules take the colour around them, so a chart suits any background.

use benchclaim_types::Nanos;
use benchclaim_types::text::{head, printable};
use maud::{Markup, html};

use crate::figures::number;

/// After Okabe and Ito's colours, which stay apart for colour-blind readers.
pub(crate) const COLOURS: [&str; 8] = [
    "#2b83d6", "#e0701a", "#0fa47a", "#cc79a7", "#c9a100", "#56b4e9", "#8d72d9", "#8a8f98",
];
pub(crate) const WIDTH: f64 = 360.0;
/// A line with more points than this has no dots.
const MOST_DOTS: usize = 60;
/// A line with more points than this keeps the highest and lowest of each stretch.
const MOST_POINTS: usize = 400;

/// How an axis is scaled and labelled.
#[derive(Clone)]
pub(crate) enum Axis {
    /// Any number.
    Linear,
    /// Whole numbers.
    Count,
    /// Any number, on a log scale if all are above zero and they span more than a factor of 8.
    Log,
    /// Nanoseconds, likewise.
    Time,
    /// Ratios, likewise.
    Ratio,
    /// The names of the values 0, 1, 2 and so on.
    Names(Vec<String>),
}

/// How a series is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mark {
    Dots,
    Line,
    /// An aid to the eye, such as a fitted law or an interval. It is in no legend.
    Guide,
}

pub(crate) struct Series {
    pub(crate) name: String,
    /// An index into [`COLOURS`], which wraps.
    pub(crate) colour: usize,
    pub(crate) mark: Mark,
    pub(crate) points: Vec<(f64, f64)>,
}

impl Series {
    pub(crate) fn new(
        name: &str,
        colour: usize,
        mark: Mark,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let points = points
            .into_iter()
            .filter(|(x, y)| x.is_finite() && y.is_finite())
            .collect();
        Self {
            name: name.to_owned(),
            colour,
            mark,
            points,
        }
    }

    pub(crate) fn colour(&self) -> &'static str {
        COLOURS[self.colour % COLOURS.len()]
    }

    fn thinned(&self) -> Vec<(f64, f64)> {
        if self.points.len() <= MOST_POINTS {
            return self.points.clone();
        }
        let extremes = |stretch: &[(f64, f64)]| {
            let by_height = |a: &(f64, f64), b: &(f64, f64)| a.1.total_cmp(&b.1);
            let mut ends: Vec<_> = stretch
                .iter()
                .copied()
                .min_by(by_height)
                .into_iter()
                .chain(stretch.iter().copied().max_by(by_height))
                .collect();
            ends.sort_by(|a, b| a.0.total_cmp(&b.0));
            ends
        };
        self.points
            .chunks(self.points.len().div_ceil(MOST_POINTS / 2))
            .flat_map(extremes)
            .collect()
    }
}

pub(crate) struct Chart {
    pub(crate) title: String,
    /// The caption of the horizontal axis.
    pub(crate) across: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) series: Vec<Series>,
    /// Values of x that get an upright rule, each with its label.
    pub(crate) rules: Vec<(f64, String)>,
}

/// Maps values to pixels.
struct Scale<'a> {
    axis: &'a Axis,
    logarithmic: bool,
    ends: [f64; 2],
    pixels: [f64; 2],
}

impl<'a> Scale<'a> {
    fn over(axis: &'a Axis, values: &[f64], pixels: [f64; 2]) -> Self {
        let smallest = values.iter().copied().fold(f64::INFINITY, f64::min);
        let wide = smallest > 0.0 && values.iter().any(|&value| value > 8.0 * smallest);
        let logarithmic = wide && matches!(axis, Axis::Log | Axis::Time | Axis::Ratio);
        let warped = values
            .iter()
            .map(|&value| if logarithmic { value.ln() } else { value });
        let (low, high) = (
            warped.clone().reduce(f64::min).unwrap_or(0.0),
            warped.reduce(f64::max).unwrap_or(0.0),
        );
        // Noise of a percent or so does not fill the whole height.
        let least = if logarithmic {
            0.0
        } else if high == 0.0 {
            0.5
        } else {
            high.abs() / 100.0
        };
        let margin = ((high - low) / 12.0).max(least);
        let ends = match axis {
            Axis::Names(names) => [-0.5, names.len().max(1) as f64 - 0.5],
            _ => [low - margin, high + margin],
        };
        Self {
            axis,
            logarithmic,
            ends,
            pixels,
        }
    }

    /// To a tenth of a pixel.
    fn pixel(&self, value: f64) -> f64 {
        let ([low, high], [from, to]) = (self.ends, self.pixels);
        let warped = if self.logarithmic { value.ln() } else { value };
        let pixel = from + (warped - low) / (high - low) * (to - from);
        if pixel.is_finite() {
            (pixel * 10.0).round() / 10.0
        } else {
            from
        }
    }

    /// A few round values within the range.
    fn round_values(&self) -> Vec<f64> {
        let [low, high] = self
            .ends
            .map(|end| if self.logarithmic { end.exp() } else { end });
        let least_power = if matches!(self.axis, Axis::Count) {
            0
        } else {
            -9
        };
        let round = || {
            (least_power..16)
                .flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power)))
        };
        if self.logarithmic {
            let stride = if high > low * 100.0 { 3 } else { 1 };
            let all: Vec<_> = round()
                .step_by(stride)
                .filter(|tick| (low..=high).contains(tick))
                .collect();
            return all
                .iter()
                .copied()
                .step_by(all.len().div_ceil(6).max(1))
                .collect();
        }
        let step = round()
            .find(|step| step * 5.0 >= high - low)
            .unwrap_or(high - low);
        let ticks = (0..6).map(|count| ((low / step).ceil() + f64::from(count)) * step + 0.0);
        ticks.filter(|&tick| tick <= high).collect()
    }

    /// Each tick's pixel and label. Names are cut to `room` characters.
    fn ticks(&self, room: usize) -> Vec<(f64, String)> {
        let bare = |text: String| match text.contains('.') && !text.contains('e') {
            true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => text,
        };
        let label = |value: f64| match self.axis {
            Axis::Time if value >= 1e9 => bare(number(value / 1e9)) + " s",
            Axis::Time => {
                let text = Nanos(value.round() as u64).to_string();
                text.split_once(' ').map_or(text.clone(), |(amount, unit)| {
                    format!("{} {unit}", bare(amount.to_owned()))
                })
            }
            Axis::Ratio => bare(number(value)) + "×",
            _ => bare(number(value)),
        };
        match self.axis {
            Axis::Names(names) => (0..)
                .zip(names)
                .map(|(at, name)| (self.pixel(f64::from(at)), head(&printable(name), room)))
                .collect(),
            _ => self
                .round_values()
                .into_iter()
                .map(|value| (self.pixel(value), label(value)))
                .collect(),
        }
    }
}

impl Chart {
    pub(crate) fn new(
        title: impl Into<String>,
        across: impl Into<String>,
        x: Axis,
        y: Axis,
        series: Vec<Series>,
    ) -> Self {
        Self {
            title: title.into(),
            across: across.into(),
            x,
            y,
            series,
            rules: Vec::new(),
        }
    }

    /// The series that a legend names.
    pub(crate) fn named(&self) -> impl Iterator<Item = &Series> {
        self.series
            .iter()
            .filter(|series| series.mark != Mark::Guide && !series.points.is_empty())
    }

    pub(crate) fn height(&self) -> f64 {
        match &self.y {
            Axis::Names(names) => (48.0 + 18.0 * names.len() as f64).max(220.0),
            _ => 220.0,
        }
    }

    /// The axes and the series, to be placed in a picture [`WIDTH`] wide.
    pub(crate) fn drawing(&self) -> Markup {
        let (xs, ys): (Vec<f64>, Vec<f64>) = self
            .series
            .iter()
            .flat_map(|series| series.points.iter().copied())
            .unzip();
        let (top, bottom, right) = (14.0, self.height() - 38.0, WIDTH - 14.0);
        let (left, upright) = match self.y {
            Axis::Names(_) => (108.0, [top, bottom]),
            _ => (56.0, [bottom, top]),
        };
        let (across, up) = (
            Scale::over(&self.x, &xs, [left, right]),
            Scale::over(&self.y, &ys, upright),
        );
        let room = match &self.x {
            Axis::Names(names) => (46 / names.len().max(1)).max(2),
            _ => 0,
        };
        html! {
            g font-size="11" fill="currentColor" {
                @for (y, label) in up.ticks(15) {
                    path d={"M" (left) " " (y) "H" (right)} stroke="currentColor" opacity=".12" {}
                    text x=(left - 7.0) y=(y) dy="4" text-anchor="end" opacity=".75" { (label) }
                }
                path d={"M" (left) " " (bottom) "H" (right)} stroke="currentColor" opacity=".4" {}
                @for (x, label) in across.ticks(room) {
                    text x=(x) y=(bottom + 15.0) text-anchor="middle" opacity=".75" { (label) }
                }
                text x=((left + right) / 2.0) y=(bottom + 32.0) text-anchor="middle" opacity=".75" { (head(&printable(&self.across), 48)) }
                @for (at, label) in &self.rules {
                    path.rule d={"M" (across.pixel(*at)) " " (top) "V" (bottom)} stroke="#d6453d" stroke-dasharray="3 3" {}
                    @if self.rules.len() <= 4 {
                        text x=(across.pixel(*at)) y=(top - 4.0) text-anchor="middle" fill="#d6453d" { (label) }
                    }
                }
            }
            @for series in &self.series { (drawn(series, &across, &up)) }
        }
    }
}

fn drawn(series: &Series, across: &Scale, up: &Scale) -> Markup {
    let pixels: Vec<_> = series
        .thinned()
        .into_iter()
        .map(|(x, y)| (across.pixel(x), up.pixel(y)))
        .collect();
    let path: String = pixels.iter().map(|(x, y)| format!("{x},{y} ")).collect();
    let radius = match series.mark {
        Mark::Dots => Some(4.5),
        Mark::Line => (pixels.len() <= MOST_DOTS).then_some(2.5),
        Mark::Guide => None,
    };
    html! {
        g fill=(series.colour()) {
            title { (printable(&series.name)) }
            @if series.mark != Mark::Dots {
                polyline points=(path) fill="none" stroke=(series.colour()) stroke-width="1.5" stroke-linejoin="round"
                    stroke-dasharray=[(series.mark == Mark::Guide).then_some("3 3")] {}
            }
            @if let Some(radius) = radius {
                @for (x, y) in pixels { circle cx=(x) cy=(y) r=(radius) {} }
            }
        }
    }
}
