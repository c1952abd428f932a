//! A sweep as an SVG picture: time on the left, with the fitted laws, and quality on the right.

use benchclaim_types::Nanos;
use benchclaim_types::text::{head, printable};

use super::{Row, Sweep};
use crate::number;

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [&str; 6] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
];
const WIDTH: f64 = 330.0;
const TOP: f64 = 36.0;
const BOTTOM: f64 = 276.0;

/// Maps values to pixels.
struct Scale {
    logarithmic: bool,
    values: [f64; 2],
    pixels: [f64; 2],
}

impl Scale {
    /// Logarithmic if that is wanted and every value allows it.
    fn over(values: &[f64], logarithmic: bool, pixels: [f64; 2]) -> Self {
        let logarithmic = logarithmic && values.iter().all(|&value| value > 0.0);
        let warped = values
            .iter()
            .map(|&value| if logarithmic { value.ln() } else { value });
        let low = warped.clone().reduce(f64::min).unwrap_or(0.0);
        let high = warped.reduce(f64::max).unwrap_or(0.0);
        let margin = if high > low { (high - low) / 16.0 } else { 0.5 };
        Self {
            logarithmic,
            values: [low - margin, high + margin],
            pixels,
        }
    }

    fn pixel(&self, value: f64) -> f64 {
        let ([low, high], [from, to]) = (self.values, self.pixels);
        let warped = if self.logarithmic { value.ln() } else { value };
        from + (warped - low) / (high - low) * (to - from)
    }

    /// A few round values within the range.
    fn ticks(&self) -> Vec<f64> {
        let [low, high] = self
            .values
            .map(|end| if self.logarithmic { end.exp() } else { end });
        let round =
            || (-9..16).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power)));
        if self.logarithmic && high > low * 10.0 {
            let stride = if high > low * 300.0 { 3 } else { 1 };
            return round()
                .step_by(stride)
                .filter(|tick| (low..=high).contains(tick))
                .collect();
        }
        let step = round()
            .find(|step| step * 6.0 >= high - low)
            .unwrap_or(high - low);
        let ticks = (0..7).map(|count| ((low / step).ceil() + f64::from(count)) * step + 0.0);
        ticks.filter(|&tick| tick <= high).collect()
    }
}

fn label(x: f64, y: f64, attributes: &str, text: &str) -> String {
    let text = printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" {attributes}>{text}</text>\n")
}

fn line(points: &[(f64, f64)], colour: &str, attributes: &str) -> String {
    let points: String = points
        .iter()
        .map(|(x, y)| format!("{x:.1},{y:.1} "))
        .collect();
    format!("<polyline points=\"{points}\" fill=\"none\" stroke=\"{colour}\" {attributes}/>\n")
}

/// What one half of the picture shows.
#[derive(Clone, Copy, PartialEq)]
enum Panel {
    Time,
    Quality,
}

impl Panel {
    fn value(self, row: &Row) -> Option<f64> {
        match self {
            Self::Time => row.clip_ns.map(|time| time.0 as f64),
            Self::Quality => row.quality,
        }
    }
}

impl Sweep {
    /// A picture that stands alone.
    pub fn svg(&self) -> String {
        let (tools, fits) = (self.tools(), self.fits());
        let height = BOTTOM + 64.0 + 18.0 * tools.len() as f64;
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 840 {height}\" font-family=\"sans-serif\" \
             font-size=\"12\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n"
        );
        svg += &self.panel(Panel::Time, 76.0);
        svg += &self.panel(Panel::Quality, 490.0);
        for (index, (tool, colour)) in tools.iter().zip(COLOURS.iter().cycle()).enumerate() {
            let fit = fits.iter().find(|fit| fit.0 == *tool);
            let law = fit.map(|fit| format!(": time grows as {}", fit.1.describe(&self.axis)));
            let text = format!("● {}{}", head(tool, 60), law.unwrap_or_default());
            svg += &label(
                76.0,
                BOTTOM + 64.0 + 18.0 * index as f64,
                &format!("fill=\"{colour}\""),
                &text,
            );
        }
        svg + "</svg>\n"
    }

    /// Where a row stands: at its number, or else at its place in the order of points.
    fn place(&self, row: &Row) -> f64 {
        let mut values: Vec<_> = self.rows.iter().map(|row| &row.point.value).collect();
        values.dedup();
        let order = values
            .iter()
            .position(|value| **value == row.point.value)
            .unwrap_or(0);
        row.point
            .x
            .filter(|_| self.is_numeric())
            .unwrap_or(order as f64)
    }

    fn is_numeric(&self) -> bool {
        self.rows.iter().all(|row| row.point.x.is_some())
    }

    fn panel(&self, panel: Panel, left: f64) -> String {
        let places: Vec<_> = self.rows.iter().map(|row| self.place(row)).collect();
        let values: Vec<_> = self
            .rows
            .iter()
            .filter_map(|row| panel.value(row))
            .collect();
        let across = Scale::over(&places, true, [left, left + WIDTH]);
        let up = Scale::over(&values, panel == Panel::Time, [BOTTOM, TOP]);
        let mut svg = self.axes(panel, &across, &up);
        let fits = self.fits();
        for (tool, colour) in self.tools().into_iter().zip(COLOURS.iter().cycle()) {
            let point = |row| Some((across.pixel(self.place(row)), up.pixel(panel.value(row)?)));
            let points: Vec<_> = self.rows_of(tool).filter_map(point).collect();
            svg += &line(&points, colour, "stroke-width=\"1.5\"");
            for (x, y) in points {
                svg +=
                    &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3\" fill=\"{colour}\"/>\n");
            }
            let drawn = panel == Panel::Time && across.logarithmic && up.logarithmic;
            if let Some((_, fit)) = fits.iter().find(|fit| drawn && fit.0 == tool) {
                let on_law =
                    |&x: &f64| (across.pixel(x), up.pixel(fit.factor * x.powf(fit.exponent)));
                let ends = [places.first(), places.last()].into_iter().flatten();
                svg += &line(
                    &ends.map(on_law).collect::<Vec<_>>(),
                    colour,
                    "stroke-dasharray=\"4 4\"",
                );
            }
        }
        svg
    }

    fn axes(&self, panel: Panel, across: &Scale, up: &Scale) -> String {
        let ([left, right], middle) = (across.pixels, "text-anchor=\"middle\"");
        let title = if panel == Panel::Time {
            "time per clip"
        } else {
            &self.metric
        };
        let mut svg = label(left, TOP - 14.0, "font-weight=\"bold\"", title);
        svg += &label((left + right) / 2.0, BOTTOM + 36.0, middle, &self.axis);
        for tick in up.ticks() {
            let y = up.pixel(tick);
            let text = if panel == Panel::Time {
                Nanos(tick as u64).to_string()
            } else {
                number(tick)
            };
            svg += &line(&[(left, y), (right, y)], "#e4e4e4", "");
            svg += &label(left - 6.0, y + 4.0, "text-anchor=\"end\"", &text);
        }
        let mut ticks: Vec<_> = match self.is_numeric() {
            true => across
                .ticks()
                .into_iter()
                .map(|tick| (tick, number(tick)))
                .collect(),
            false => self
                .rows
                .iter()
                .map(|row| (self.place(row), head(&row.point.value, 9)))
                .collect(),
        };
        ticks.dedup();
        for (tick, text) in ticks {
            svg += &label(across.pixel(tick), BOTTOM + 17.0, middle, &text);
        }
        svg + &line(&[(left, TOP), (left, BOTTOM), (right, BOTTOM)], "#666", "")
    }
}
