fn main() {
    // The folder is compiled in by a macro, which cargo cannot see into.
    println!("cargo::rerun-if-changed=shaders");
}
