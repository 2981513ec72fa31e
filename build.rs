fn main() {
    // These folders are compiled in by a macro, which cargo cannot see into.
    println!("cargo::rerun-if-changed=assets");
    println!("cargo::rerun-if-changed=shaders");
}
