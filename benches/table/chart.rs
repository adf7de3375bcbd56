//! Draws the headline ratios as bars, on a logarithmic axis that starts from the peer's speed.

use crate::summary::Line;

const WIDTH: f64 = 760.0;
const ROW: f64 = 26.0;
const LABELS_END: f64 = 370.0;
const BARS: [f64; 2] = [LABELS_END + 16.0, WIDTH - 52.0];
/// Mid tones, which can be read on white and on near black.
const GREY: &str = "#768390";
const FASTER: &str = "#2f81f7";
const SLOWER: &str = "#d9730d";

pub fn svg(lines: &[Line]) -> String {
    let lines: Vec<_> = lines.iter().filter(|line| line.target.is_headline).collect();
    let doublings = || lines.iter().map(|line| line.mean().log2());
    let (low, high) = (doublings().fold(0.0, f64::min), doublings().fold(1.0, f64::max));
    let place = |ratio: f64| BARS[0] + (BARS[1] - BARS[0]) * (ratio.log2() - low) / (high - low);
    let (even, bottom) = (place(1.0), ROW * (lines.len() + 1) as f64);

    let ticks = (low.ceil() as i32..=high as i32).map(|doubling| {
        let ratio = 2f64.powi(doubling);
        let (x, y, opacity) = (place(ratio), bottom + 16.0, if doubling == 0 { 1.0 } else { 0.25 });
        format!(
            r#"<path d="M{x:.1} {ROW}V{bottom}" stroke="{GREY}" opacity="{opacity}"/>
<text x="{x:.1}" y="{y}" text-anchor="middle">{ratio}×</text>
"#
        )
    });
    let bars = lines.iter().zip(1..).map(|(line, row)| {
        let (ratio, y, work, beside) =
            (line.mean(), ROW * (f64::from(row) + 0.5), &line.target.work, &line.target.beside);
        let (end, colour) = (place(ratio), if ratio < 1.0 { SLOWER } else { FASTER });
        let label = end.max(even) + 6.0;
        format!(
            r#"<text x="{LABELS_END}" y="{y}" dy="4.5" text-anchor="end"><tspan font-weight="600">{work}</tspan>, beside {beside}</text>
<path d="M{even:.1} {y}H{end:.1}" stroke="{colour}" stroke-width="16"/>
<text x="{label:.1}" y="{y}" dy="4.5" font-weight="600" fill="{colour}">{ratio:.1}×</text>
"#
        )
    });
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{GREY}">
<text x="{left}" y="16">Secant's speed over the peer's, as a geometric mean</text>
{marks}</svg>
"#,
        height = bottom + ROW,
        left = BARS[0],
        marks = ticks.chain(bars).collect::<String>()
    )
}
