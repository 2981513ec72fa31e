//! Running the binary under the Vulkan layer of `tests/watch`, whose script lists the settings.

use std::process::{Command, Output};

use super::command::Workspace;

pub fn watched(here: &Workspace, settings: &[(&str, &str)], arguments: &str) -> Output {
    Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/watch/run"))
        .arg(env!("CARGO_BIN_EXE_xgcn-gpu"))
        .args(shlex::split(arguments).unwrap())
        .envs(settings.iter().copied())
        .current_dir(here.path(""))
        .output()
        .unwrap()
}

/// As the layer counted them.
pub fn submissions(output: &Output) -> usize {
    let text = String::from_utf8_lossy(&output.stderr);
    let (before, _) = text.rsplit_once(" submissions").unwrap_or_else(|| panic!("{text}"));
    before.rsplit(' ').next().unwrap().parse().unwrap()
}
