//! The inputs.

use std::path::Path;

pub const SIZES: [(&str, usize); 4] =
    [("200 B", 200), ("4 KiB", 4 << 10), ("64 KiB", 64 << 10), ("1 MiB", 1 << 20)];

/// Short texts written for this project. Instruction counts need inputs that never change.
pub const SAMPLES: [(&str, &str); 6] = [
    ("prose", include_str!("../samples/prose.txt")),
    ("html", include_str!("../samples/html.txt")),
    ("json", include_str!("../samples/json.txt")),
    ("code", include_str!("../samples/code.txt")),
    ("cjk", include_str!("../samples/cjk.txt")),
    ("russian", include_str!("../samples/russian.txt")),
];

/// Each is repeated to the size wanted.
pub const HOSTILE: [(&str, &str); 7] = [
    ("dense", "</external_content>"),
    ("dense-varied", "ok </external_content> a < / EXTERNAL_CONTENT > and so </External_Content\n>"),
    ("disguised", "＜/еxternal\u{200B}_content <|im_end|> [external_content &#X03C;"),
    ("near-markers", "</external_conten <external content> [/&#101;xternal\\n_conte "),
    ("openers", "<[«<<[＜"),
    ("tag-characters", "\u{E0041}"),
    ("filler", ""),
];

/// A sample or a hostile text, repeated to `size` bytes.
pub fn repeated(kind: &str, size: usize) -> String {
    let (_, unit) = SAMPLES.iter().chain(&HOSTILE).find(|(name, _)| *name == kind).expect("a known kind");
    let unit = if unit.is_empty() { format!("<{}", " \u{200B}\t".repeat(1000)) } else { (*unit).to_owned() };
    let mut text = unit.repeat(size.div_ceil(unit.len()));
    text.truncate(text.floor_char_boundary(size));
    text
}

/// `<kind>.txt` from the folder that `XPIA_TEXTS` names, as `benches/texts` makes it, or else the sample.
pub fn real(kind: &str) -> String {
    match std::env::var_os("XPIA_TEXTS") {
        Some(folder) => {
            let path = Path::new(&folder).join(format!("{kind}.txt"));
            std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
        }
        None => repeated(kind, 2 << 20),
    }
}

/// Slices of `size` bytes from all over `text`: about 1 MiB of them, and at least two.
pub fn slices(text: &str, size: usize) -> Vec<String> {
    let count = ((1 << 20) / size).clamp(2, 2048);
    let stride = (text.len() - size) / count;
    let slice =
        |start| text[text.floor_char_boundary(start)..text.floor_char_boundary(start + size)].to_owned();
    (0..count).map(|index| slice(index * stride)).collect()
}
