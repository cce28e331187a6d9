//! The message rewriting behind `xpia proxy`.
