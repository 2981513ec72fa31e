fn main() -> std::process::ExitCode {
    // SAFETY: no other thread exists yet.
    unsafe { xgcn_gpu::prepare_driver_environment() };
    xgcn_gpu::cli::main(std::env::args_os()).into()
}
