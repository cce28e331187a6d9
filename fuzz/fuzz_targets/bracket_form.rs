#![no_main]

xpia_fuzz::target!(bracket_form);
