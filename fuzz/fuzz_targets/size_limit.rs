#![no_main]

xpia_fuzz::target!(size_limit);
