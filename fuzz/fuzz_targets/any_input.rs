#![no_main]

xpia_fuzz::target!(any_input);
