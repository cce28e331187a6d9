#![no_main]

xpia_fuzz::target!(fast_path);
