#![no_main]

xpia_fuzz::target!(grammar_text);
