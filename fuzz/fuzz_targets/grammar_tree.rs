#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| xpia_harness::oracle::grammar_tree(data));
