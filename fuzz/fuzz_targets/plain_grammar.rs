#![no_main]

xpia_fuzz::target!(plain_grammar);
