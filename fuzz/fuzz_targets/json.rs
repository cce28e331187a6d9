#![no_main]

xpia_fuzz::target!(json);
