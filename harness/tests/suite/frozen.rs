//! Stored envelopes, which every later version must open.

use serde::Deserialize;
use xpia::Fence;
use xpia_harness::corpus;

/// Each file with its FNV-1a hash. A release may add a file; none may change or go.
const FROZEN: &[(&str, u64)] = &[("0.1", 0x8350_9209_B36E_AAF4)];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    name: Option<String>,
    envelope: String,
    body: String,
    source: Option<String>,
    sender: Option<String>,
    received_at: Option<String>,
    #[serde(default)]
    truncated: bool,
}

#[test]
fn no_frozen_file_has_changed() {
    let hash = |file| {
        let bytes = std::fs::read(file).unwrap().into_iter().filter(|&byte| byte != b'\r');
        bytes.fold(0xCBF2_9CE4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
        })
    };
    let files = corpus::files("corpus/frozen", "jsonl");
    assert_eq!(Vec::from_iter(files.iter().map(|(name, file)| (name.as_str(), hash(file)))), FROZEN);
}

#[test]
fn every_stored_envelope_opens() {
    for (_, file) in corpus::files("corpus/frozen", "jsonl") {
        for stored in corpus::lines::<Stored>(&file) {
            let fence = stored.name.map_or_else(Fence::default, |name| Fence::new(&name).unwrap());
            let content = fence
                .unwrap(&stored.envelope)
                .unwrap_or_else(|error| panic!("{}", error.render(&stored.envelope)));
            let received_at = content.received_at.map(|moment| moment.to_rfc3339());
            assert_eq!(
                (
                    &*content.body,
                    content.source.as_deref(),
                    content.sender.as_deref(),
                    received_at,
                    content.truncated
                ),
                (
                    &*stored.body,
                    stored.source.as_deref(),
                    stored.sender.as_deref(),
                    stored.received_at,
                    stored.truncated
                ),
            );
        }
    }
}
