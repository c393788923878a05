//! Results as SVG plots.

use std::fmt::Write;

use super::interval::Speedup;
use crate::svg::escaped;

/// Lengths are in pixels.
const PLOT_WIDTH: f64 = 420.0;
const PLOT_HEIGHT: f64 = 300.0;
const ROW: f64 = 24.0;
const MARGIN: f64 = 16.0;
/// About the width of one character.
const CHARACTER: f64 = 7.0;
/// Colours that people with the common kinds of colour blindness can tell apart.
const COLOURS: [&str; 5] = ["#1b6ca8", "#d55e00", "#00875f", "#a8558c", "#23272e"];
const GRID: &str = "#d9dce1";
const REFERENCE: &str = "#5f6672";

/// One row of [`intervals`].
pub struct Bar {
    pub label: String,
    pub middle: f64,
    pub ends: Option<[f64; 2]>,
    /// The text to the right of it.
    pub remark: String,
}

impl Bar {
    pub fn of_speedup(label: String, speedup: &Speedup, verdict: &str) -> Bar {
        Bar {
            label,
            middle: speedup.speedup,
            ends: speedup.is_bounded().then_some(speedup.interval),
            remark: format!("{:.3}, {verdict}", speedup.speedup),
        }
    }
}

/// One line of [`scaling`]: a case's speed-up on each number of threads.
pub struct Curve {
    pub label: String,
    pub points: Vec<(usize, Speedup)>,
}

/// A logarithmic axis, so that twice as fast and half as fast are equally far from 1.
struct Axis {
    low: f64,
    high: f64,
}

impl Axis {
    fn around(values: impl Iterator<Item = f64>) -> Axis {
        let logs: Vec<f64> = values.map(f64::ln).collect();
        let low = logs.iter().copied().fold(f64::MAX, f64::min);
        let high = logs.iter().copied().fold(f64::MIN, f64::max);
        let room = ((high - low) * 0.08).max(0.02);
        Axis {
            low: low - room,
            high: high + room,
        }
    }

    /// From 0 at its low end to 1 at its high end.
    fn place(&self, value: f64) -> f64 {
        (value.ln() - self.low) / (self.high - self.low)
    }

    /// Round numbers on it: even steps on a short axis, and otherwise 1, 2 and 5 in each decade.
    fn ticks(&self) -> Vec<f64> {
        let round_numbers =
            (-6..7).flat_map(|power| [1.0, 2.0, 5.0].map(|it| it * 10f64.powi(power)));
        let range = self.low.exp()..=self.high.exp();
        let mut ticks: Vec<f64> = round_numbers.collect();
        if self.high - self.low < 1.7 {
            let length = range.end() - range.start();
            let step = ticks.iter().find(|&&step| length / step <= 7.0);
            let step = step.copied().unwrap_or(length);
            let first = (range.start() / step).ceil();
            ticks = (0..8).map(|at| (first + f64::from(at)) * step).collect();
        }
        ticks.retain(|tick| range.contains(tick));
        ticks
    }
}

#[derive(Default)]
struct Canvas {
    body: String,
    /// How far right the text reaches.
    width: f64,
}

impl Canvas {
    fn line(&mut self, [x1, y1]: [f64; 2], [x2, y2]: [f64; 2], colour: &str, width: f64) {
        let _ = writeln!(
            self.body,
            r#"<line x1="{x1:.1}" y1="{y1:.1}" x2="{x2:.1}" y2="{y2:.1}" stroke="{colour}" stroke-width="{width}"/>"#
        );
    }

    fn dot(&mut self, [x, y]: [f64; 2], colour: &str) {
        let _ = writeln!(
            self.body,
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="4" fill="{colour}"/>"#
        );
    }

    fn text(&mut self, [x, y]: [f64; 2], anchor: &str, text: &str) {
        let reach = if anchor == "start" {
            width_of(text)
        } else {
            0.0
        };
        self.width = self.width.max(x + reach + MARGIN);
        let text = escaped(text);
        let _ = writeln!(
            self.body,
            r#"<text x="{x:.1}" y="{y:.1}" dy="4" text-anchor="{anchor}">{text}</text>"#
        );
    }

    /// The document, with `notes` from the height `top` down.
    fn finish(mut self, top: f64, notes: &[String]) -> String {
        let mut height = top;
        for note in notes {
            self.text([MARGIN, height], "start", note);
            height += 18.0;
        }
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0:.0}\" height=\"{height:.0}\" \
             viewBox=\"0 0 {0:.0} {height:.0}\" font-family=\"sans-serif\" font-size=\"12\" \
             fill=\"#23272e\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{1}</svg>\n",
            self.width, self.body
        )
    }
}

fn width_of(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER
}

fn tick_label(tick: f64) -> String {
    ((tick * 1e6).round() / 1e6).to_string()
}

/// A row for each bar. A line marks `reference`, if there is one.
pub fn intervals(bars: &[Bar], title: &str, reference: Option<f64>, notes: &[String]) -> String {
    let values = |bar: &Bar| bar.ends.into_iter().flatten().chain([bar.middle]);
    let axis = Axis::around(bars.iter().flat_map(values).chain(reference));
    let labels = bars.iter().map(|bar| width_of(&bar.label));
    let left = 2.0 * MARGIN + labels.fold(0.0, f64::max);
    let x = |value| left + PLOT_WIDTH * axis.place(value);
    let bottom = MARGIN + ROW * bars.len() as f64;
    let mut canvas = Canvas::default();
    for tick in axis.ticks() {
        canvas.line([x(tick), MARGIN], [x(tick), bottom], GRID, 1.0);
        canvas.text([x(tick), bottom + 12.0], "middle", &tick_label(tick));
    }
    if let Some(value) = reference {
        canvas.line([x(value), MARGIN], [x(value), bottom], REFERENCE, 1.5);
    }
    for (row, bar) in bars.iter().enumerate() {
        let y = MARGIN + ROW * (row as f64 + 0.5);
        canvas.text([left - MARGIN, y], "end", &bar.label);
        if let Some([low, high]) = bar.ends {
            canvas.line([x(low), y], [x(high), y], COLOURS[0], 3.0);
        }
        canvas.dot([x(bar.middle), y], COLOURS[0]);
        canvas.text([left + PLOT_WIDTH + MARGIN, y], "start", &bar.remark);
    }
    canvas.text([left + PLOT_WIDTH / 2.0, bottom + 32.0], "middle", title);
    canvas.finish(bottom + 60.0, notes)
}

/// Speed-up against threads. Each curve's first point is its baseline.
pub fn scaling(curves: &[Curve], notes: &[String]) -> String {
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let mut counts: Vec<usize> = points().map(|&(threads, _)| threads).collect();
    counts.sort_unstable();
    counts.dedup();
    let baseline = points().next().map_or(1, |&(threads, _)| threads);
    let ideal = |threads: usize| threads as f64 / baseline as f64;
    let mut heights: Vec<f64> = counts.iter().map(|&threads| ideal(threads)).collect();
    for (_, speedup) in points() {
        heights.push(speedup.speedup);
        heights.extend(speedup.interval.iter().filter(|_| speedup.is_bounded()));
    }
    let across = Axis::around(counts.iter().map(|&threads| threads as f64));
    let up = Axis::around(heights.into_iter());
    let left = 4.0 * MARGIN;
    let top = 2.0 * MARGIN;
    let right = left + PLOT_WIDTH;
    let bottom = top + PLOT_HEIGHT;
    let x = |threads: usize| left + PLOT_WIDTH * across.place(threads as f64);
    let y = |value: f64| bottom - PLOT_HEIGHT * up.place(value);

    let mut canvas = Canvas::default();
    for tick in up.ticks() {
        canvas.line([left, y(tick)], [right, y(tick)], GRID, 1.0);
        canvas.text([left - 8.0, y(tick)], "end", &tick_label(tick));
    }
    for &threads in &counts {
        canvas.line([x(threads), top], [x(threads), bottom], GRID, 1.0);
        canvas.text([x(threads), bottom + 12.0], "middle", &threads.to_string());
    }
    for pair in counts.windows(2) {
        let [from, to] = [pair[0], pair[1]].map(|threads| [x(threads), y(ideal(threads))]);
        canvas.line(from, to, REFERENCE, 1.0);
    }
    let mut label_height = top;
    let last = |curve: &Curve| curve.points.iter().max_by_key(|point| point.0).copied();
    let last_speedup = |curve: &Curve| last(curve).map_or(1.0, |point| point.1.speedup);
    let mut by_height: Vec<_> = curves.iter().collect();
    by_height.sort_by(|a, b| last_speedup(b).total_cmp(&last_speedup(a)));
    for (curve, colour) in by_height.into_iter().zip(COLOURS.iter().cycle()) {
        let mut points = curve.points.clone();
        points.sort_by_key(|point| point.0);
        let mut previous = None;
        for (threads, speedup) in points {
            let point = [x(threads), y(speedup.speedup)];
            canvas.line(previous.replace(point).unwrap_or(point), point, colour, 2.0);
            if speedup.is_bounded() {
                let [low, high] = speedup.interval.map(|end| [point[0], y(end)]);
                canvas.line(low, high, colour, 1.0);
            }
            canvas.dot(point, colour);
        }
        // A label is joined to the end of its curve, so colour is not the only way to match them.
        let end = previous.unwrap_or([right, top]);
        label_height = label_height.max(end[1]);
        canvas.line(end, [right + MARGIN, label_height], colour, 0.5);
        canvas.text([right + MARGIN + 4.0, label_height], "start", &curve.label);
        label_height += 16.0;
    }
    let title = "speed-up, with 95% intervals; the grey line is perfect scaling";
    canvas.text([MARGIN, MARGIN], "start", title);
    canvas.text(
        [left + PLOT_WIDTH / 2.0, bottom + 32.0],
        "middle",
        "threads",
    );
    canvas.finish(label_height.max(bottom + 44.0) + 16.0, notes)
}
