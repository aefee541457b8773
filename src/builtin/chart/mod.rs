//! The page of `aggregate_records`, which draws its groups as bars, or as lines if they are periods.
//! Start reading at `main.js`.

const STYLE: &str = include_str!("style.css");

/// Each file comes after the files that it imports.
const MODULES: &str = concat!(
    include_str!("notes.js"),
    include_str!("words.js"),
    include_str!("dom.js"),
    include_str!("question.js"),
    include_str!("numbers.js"),
    include_str!("answer.js"),
    include_str!("order.js"),
    include_str!("periods.js"),
    include_str!("captions.js"),
    include_str!("bars.js"),
    include_str!("line.js"),
    include_str!("main.js"),
);

/// A host loads one HTML text and no other file, so the modules become one script with no imports.
pub fn page() -> String {
    let lines: Vec<_> = MODULES.lines().filter(|line| !line.starts_with("import ")).collect();
    let script = lines.join("\n");
    format!(
        r#"<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>Chart</title><style>{STYLE}</style></head>
<body><script type="module">{script}</script></body>
</html>"#
    )
}
