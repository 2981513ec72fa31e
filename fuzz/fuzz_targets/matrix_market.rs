#![no_main]

mod read;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some((&choice, rest)) = input.split_first() {
        read::read(&[b"%%MatrixMarket ", rest].concat(), choice);
    }
});
