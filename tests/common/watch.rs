//! Running the binary under the Vulkan layer of `tests/watch`, whose script lists the settings.

use std::process::Output;

use assert_cmd::Command;

use super::command::Workspace;

pub fn command(here: &Workspace, settings: &[(&str, &str)], arguments: &str) -> Command {
    let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/watch/run"));
    command.arg(env!("CARGO_BIN_EXE_xgcn-gpu")).args(shlex::split(arguments).unwrap());
    command.envs(settings.iter().copied()).current_dir(here.path(""));
    command
}

pub fn watched(here: &Workspace, settings: &[(&str, &str)], arguments: &str) -> Output {
    command(here, settings, arguments).output().unwrap()
}

/// As the layer counted them.
pub fn submissions(output: &Output) -> usize {
    let text = String::from_utf8_lossy(&output.stderr);
    let (before, _) = text.rsplit_once(" submissions").unwrap_or_else(|| panic!("{text}"));
    before.rsplit(' ').next().unwrap().parse().unwrap()
}
