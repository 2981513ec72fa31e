mod cli;

fn main() -> std::process::ExitCode {
    // Mesa's device-select layer asks the display server which GPU to list first, and prints
    // errors on a machine without one. The adapter is chosen here instead.
    // SAFETY: no other thread exists yet.
    unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    cli::main()
}
