#![no_main]

xpia_fuzz::target!(side_by_side);
