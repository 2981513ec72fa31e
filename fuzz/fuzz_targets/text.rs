#![no_main]

mod read;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some((&choice, text)) = input.split_first() {
        read::read(text, choice);
    }
});
