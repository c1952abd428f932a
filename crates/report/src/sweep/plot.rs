//! A sweep as two charts: time, with the fitted laws, and quality.

use benchclaim_types::text::head;
use maud::html;

use super::{Row, Sweep};
use crate::markup::finished;
use crate::plot::{Axis, Chart, Mark, Series, WIDTH};

impl Sweep {
    /// Time for a clip, and the gated metric.
    pub(crate) fn charts(&self) -> [Chart; 2] {
        let mut values: Vec<String> = self.rows.iter().map(|row| row.value.clone()).collect();
        values.dedup();
        let numeric = self.rows.iter().all(|row| row.x.is_some());
        // A row stands at its number, or else at its place in the order of points.
        let place = |row: &Row| {
            row.x.filter(|_| numeric).or_else(|| {
                values
                    .iter()
                    .position(|value| *value == row.value)
                    .map(|at| at as f64)
            })
        };
        let (fits, mut times, mut qualities) = (self.fits(), Vec::new(), Vec::new());
        for (colour, tool) in self.tools().into_iter().enumerate() {
            let points = |value: fn(&Row) -> Option<f64>| {
                self.rows_of(tool)
                    .filter_map(move |row| place(row).zip(value(row)))
            };
            let timed: Vec<_> = points(|row| row.clip_ns.map(|time| time.0 as f64)).collect();
            let mut name = head(tool, 60);
            if let Some((_, fit)) = fits.iter().find(|fit| fit.0 == tool) {
                name += &format!(": time grows as {}", fit.describe(&self.axis));
                let on_law = timed
                    .iter()
                    .filter(|(x, _)| numeric && *x > 0.0)
                    .map(|(x, _)| (*x, fit.factor * x.powf(fit.exponent)));
                times.push(Series::new(&name, colour, Mark::Guide, on_law));
            }
            times.push(Series::new(&name, colour, Mark::Line, timed));
            qualities.push(Series::new(
                tool,
                colour,
                Mark::Line,
                points(|row| row.quality),
            ));
        }
        let across = if numeric {
            Axis::Log
        } else {
            Axis::Names(values.clone())
        };
        [
            Chart::new(
                "Time per clip",
                &self.axis,
                across.clone(),
                Axis::Time,
                times,
            ),
            Chart::new(&self.metric, &self.axis, across, Axis::Linear, qualities),
        ]
    }

    /// A picture that stands alone.
    pub fn svg(&self) -> String {
        let charts = self.charts();
        let legend: Vec<_> = charts[0]
            .series
            .iter()
            .filter(|series| series.mark != Mark::Guide)
            .collect();
        let below = |row: usize| charts[0].height() + 52.0 + 16.0 * row as f64;
        finished(html! {
            svg xmlns="http://www.w3.org/2000/svg" viewBox={"0 0 " (2.0 * WIDTH) " " (below(legend.len()))} font-family="sans-serif" font-size="12" color="#222" {
                rect width="100%" height="100%" fill="white" {}
                @for (chart, left) in charts.iter().zip([0.0, WIDTH]) {
                    g transform={"translate(" (left) " 28)"} {
                        text x="56" y="-4" font-weight="bold" { (chart.title) }
                        (chart.drawing())
                    }
                }
                @for (row, series) in legend.iter().enumerate() {
                    text x="56" y=(below(row)) fill=(series.colour()) { "● " (series.name) }
                }
            }
        })
    }
}
