//! Law 5, and the fast path against the plain grammar.

use std::io::{self, Write};

use xpia::internals::CodePointEncoder;
use xpia::{Fence, Hazard, Provenance};

use super::dense;
use crate::case::Input;
use crate::laws::Parts;

/// Takes only a few bytes at a time, as a pipe may.
struct Trickle(Vec<u8>);

impl Write for Trickle {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(&bytes[..bytes.len().min(509)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn stream(
    fence: &Fence,
    from: &Provenance<'_>,
    mut bytes: &[u8],
    sizes: &[usize],
    flush: bool,
) -> io::Result<Vec<u8>> {
    let mut writer = fence.writer(Trickle(Vec::new()), from);
    for &size in sizes.iter().cycle() {
        let chunk;
        (chunk, bytes) = bytes.split_at(size.min(bytes.len()));
        writer.write_all(chunk)?;
        if flush {
            writer.flush()?;
        }
        if bytes.is_empty() {
            break;
        }
    }
    Ok(writer.finish()?.0)
}

/// The writer gives the bytes of one call however its input is cut, and refuses what is not UTF-8.
pub fn streaming(data: &[u8]) {
    let mut input = Input::new(data);
    let (body, setting) = input.body_and_setting();
    let cut = 1 + input.below(body.len() + 1);
    let sizes = input.take::<[u8; 3]>().map(|size| usize::from(size) + 2);
    let flush = input.below(4) < 3;
    let origin = input.origin(&setting);
    let (fence, from) = (&setting.fence, origin.provenance());

    let whole = fence.wrap(&body, &from);
    let smallest = 1 + body.len() / 256;
    for sizes in [&[smallest][..], &[cut, usize::MAX], &sizes.map(|size| size * smallest)] {
        let streamed = stream(fence, &from, body.as_bytes(), sizes, flush).expect("the body is UTF-8");
        assert_eq!(String::from_utf8_lossy(&streamed), whole, "law 5, in chunks of {sizes:?}");
    }
    // Without a flush, the writer cuts only where its buffer is full.
    if !flush {
        let long = "x".repeat((2 * xpia::LOOK_AHEAD).saturating_sub(cut)) + &body;
        let streamed = stream(fence, &from, long.as_bytes(), &[sizes[0] * 64], false).expect("it is UTF-8");
        assert!(streamed == fence.wrap(&long, &from).as_bytes(), "law 5, {cut} bytes into {body:?}");
    }
    let raw = stream(fence, &from, data, &sizes, flush);
    assert_eq!(raw.is_ok(), str::from_utf8(data).is_ok(), "{data:?} in chunks of {sizes:?}");
}

/// The vector scans find what the grammar finds at every position, wherever a vector's edge falls.
pub fn fast_path(data: &[u8]) {
    let mut input = Input::new(data);
    let (body, setting) = input.body_and_setting();
    let is_warm = dense::warms_up(&mut input, &setting);
    let fence = &setting.fence;
    let plain = |text: &str| Vec::from_iter(xpia::internals::hazards_unscanned(fence, text));
    let agrees = |text: &str, expected: &[Hazard]| {
        assert_eq!(Vec::from_iter(fence.hazards(text)), expected, "in {text:?} under {fence:?}");
    };
    let busy = input.pick(&["<b>", "界", "я ", "[\"", "&a"]);
    let busy = format!("{}{body}{}", busy.repeat(input.below(64)), busy.repeat(input.below(32)));
    let encoder = CodePointEncoder::new(fence);
    for text in [&body, &busy] {
        agrees(text, &plain(text));
        edits_agree(&encoder, text, &fence.escape(text));
    }

    // More letters before a letter only move the hazards, so long texts need no slow scan.
    let core = format!("x{body}{}", "x".repeat(input.pick(&[0, 1, 70, 400])));
    let (hazards, escaped) = (plain(&core), fence.escape(&core));
    // By default the body starts on the last byte before the edge.
    let before_edge = (2 + input.below(body.len() + 1)) % (body.len() + 2);
    // The edges of a vector, of a group of them, and of a stretch that `wrap` may copy at once.
    let edges = [64_usize, 128, 256, 512, input.pick(&[16, 8, 4]) * 1024];
    let mut paddings = Vec::from(edges.map(|edge| "x".repeat(edge.saturating_sub(before_edge))));
    if is_warm {
        // Another fence may reserve something in them.
        let is_harmless = |padding: &String| plain(&padding[..padding.floor_char_boundary(64)]).is_empty();
        paddings.extend(dense::paddings(&mut input, before_edge).filter(is_harmless));
    }
    for padding in paddings {
        let text = format!("{padding}{core}");
        let moved = hazards.iter().map(|&hazard| Hazard { offset: hazard.offset + padding.len(), ..hazard });
        agrees(&text, &Vec::from_iter(moved));
        let wrapped = fence.wrap(&text, &Provenance::default());
        let inside = Parts::of(&setting, &wrapped).inside;
        assert_eq!(inside.strip_prefix(&padding), Some(&*escaped), "{core:?} after {} bytes", padding.len());
    }
}

fn edits_agree(encoder: &CodePointEncoder, text: &str, escaped: &str) {
    let Some(edits) = encoder.edits(&Vec::from_iter(text.chars().map(u32::from))) else { return };
    let mut characters = Vec::from_iter(text.chars());
    for (span, replacement) in edits.into_iter().rev() {
        characters.splice(span, replacement.chars());
    }
    assert_eq!(String::from_iter(characters), escaped, "on code points, from {text:?}");
}
