//! Law 5, and the fast path against the plain grammar.

use std::io::{self, Write};

use xpia::{Fence, Provenance};

use crate::case::Input;

/// Takes only a few bytes at a time, as a pipe may.
struct Trickle(Vec<u8>);

impl Write for Trickle {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(&bytes[..bytes.len().min(61)])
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
    let flush = input.take();
    let origin = input.origin(&setting);
    let (fence, from) = (&setting.fence, origin.provenance());

    let whole = fence.wrap(&body, &from);
    let smallest = 1 + body.len() / 256;
    for sizes in [&[smallest][..], &[cut, usize::MAX], &sizes.map(|size| size * smallest)] {
        let streamed = stream(fence, &from, body.as_bytes(), sizes, flush).expect("the body is UTF-8");
        assert_eq!(String::from_utf8_lossy(&streamed), whole, "law 5, in chunks of {sizes:?}");
    }
    let raw = stream(fence, &from, data, &sizes, flush);
    assert_eq!(raw.is_ok(), str::from_utf8(data).is_ok(), "{data:?} in chunks of {sizes:?}");
}

/// The vector scan finds what the grammar finds at every position, wherever a vector's edge falls.
pub fn fast_path(data: &[u8]) {
    let mut input = Input::new(data);
    let (body, setting) = input.body_and_setting();
    let padding = input.pick(&["x", "<b>", "界", "я ", "[\"", "&a"]);
    let (before, after) = (input.below(200), input.below(100));
    // The first copy of a short body straddles the 64th byte, the widest vector's edge.
    let straddling = "x".repeat(63 - input.below(4));
    for text in [
        body.clone(),
        format!("{straddling}{body}{}", "x".repeat(70)),
        format!("{}{body}{}", padding.repeat(before), padding.repeat(after)),
    ] {
        let fast: Vec<_> = setting.fence.hazards(&text).collect();
        let plain: Vec<_> = setting.fence.hazards_unscanned(&text).collect();
        assert_eq!(fast, plain, "in {text:?} under {:?} and {:?}", setting.names, setting.tokens);
        assert_eq!(fast.is_empty(), setting.fence.escape(&text) == text, "in {text:?}");
    }
}
