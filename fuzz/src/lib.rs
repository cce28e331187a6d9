//! What every fuzz target is.

/// Fuzzes the harness's oracle of this name.
#[macro_export]
macro_rules! target {
    ($oracle:ident) => {
        libfuzzer_sys::fuzz_target!(|data: &[u8]| xpia_harness::oracle::$oracle(data));

        /// Takes the place of the C library's. Random hash keys would change the coverage, and so the inputs that a
        /// seed leads to.
        #[cfg(target_os = "linux")]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn getrandom(buffer: *mut u8, len: usize, _flags: u32) -> isize {
            // SAFETY: the caller gives `len` bytes to write to.
            unsafe { buffer.write_bytes(1, len) };
            len.cast_signed()
        }
    };
}
