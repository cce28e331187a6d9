//! Limits what a persuaded model can do.
