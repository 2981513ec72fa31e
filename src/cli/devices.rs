//! `xgcn-gpu devices`

use anyhow::Result;
use bytesize::ByteSize;
use serde_json::json;

use super::print::Printer;

pub fn run(printer: Printer) -> Result<()> {
    let adapters = crate::adapters();
    if adapters.is_empty() {
        return Err(crate::Error::no_adapter().into());
    }
    let described = adapters.iter().enumerate().map(|(index, info)| {
        format!(
            "{index}: {}{}\n   {}, {}, {}\n   {} per binding, {} of workgroup memory\n   features: {}\n",
            info.name,
            if index == 0 { "  (chosen by default)" } else { "" },
            info.kind,
            info.backend,
            info.driver,
            ByteSize(info.max_binding_bytes),
            ByteSize(info.max_workgroup_bytes.into()),
            info.features.join(", "),
        )
    });
    let advice = crate::gpu::unreachable_gpus();
    let notes = advice.iter().map(|paragraph| format!("note: {paragraph}\n"));
    let text: String = described.chain(notes).collect();
    printer.result(json!({ "devices": adapters, "default": 0, "unreachable": advice }), text)
}
