//! A bar chart of the speed-ups, as SVG.

const LABELS: f64 = 130.0;
const BARS: f64 = 460.0;
const ROW: usize = 26;

pub fn bars<'a>(names: impl Iterator<Item = &'a str>, ratios: &[f64]) -> String {
    let longest = ratios.iter().copied().fold(1.0, f64::max);
    let bar = |(index, (name, ratio)): (usize, (&str, &f64))| {
        let name = name.replace('&', "&amp;").replace('<', "&lt;");
        let (top, width) = (36 + index * ROW, BARS * ratio / longest);
        format!(
            r##"<g transform="translate({LABELS} {top})"><text x="-8" y="14" text-anchor="end">{name}</text><rect width="{width:.0}" height="19" fill="#2f6fb3"/><text x="{:.0}" y="14">{ratio:.0}×</text></g>"##,
            width + 6.0
        ) + "\n"
    };
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
<text x="{LABELS}" y="22" font-weight="bold">A finished plan: times faster than a textbook A* search</text>
{}</svg>
"#,
        44 + ratios.len() * ROW,
        names.zip(ratios).enumerate().map(bar).collect::<String>()
    )
}
