//! Validation and translation by naga: the only check of Metal and DirectX 12 without their drivers.

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use xgcn_gpu::gpu::Kernels;

pub fn to_every_back_end(name: &str, source: &str, kernels: Kernels) {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|e| panic!("{}", e.emit_to_string(source)));
    let capabilities = match kernels {
        Kernels::Tiled => Capabilities::empty(),
        Kernels::Lavapipe => Capabilities::SHADER_INT64,
    };
    let info = (Validator::new(ValidationFlags::all(), capabilities).validate(&module))
        .unwrap_or_else(|e| panic!("{}", e.emit_to_string(source)));

    let words = spv::write_vec(&module, &info, &Default::default(), None).unwrap();
    assert_eq!(words[0], 0x0723_0203, "{name} as SPIR-V");

    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (metal, translated) =
        msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    assert!(
        metal.contains("kernel void") && translated.entry_point_names[0].is_ok(),
        "{name} as MSL"
    );

    let (mut text, options, pipeline) =
        (String::new(), hlsl::Options::default(), Default::default());
    let reflection =
        hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
    assert!(
        text.contains("[numthreads(") && reflection.entry_point_names[0].is_ok(),
        "{name} as HLSL"
    );

    if kernels == Kernels::Tiled {
        let in_space = |wanted: fn(naga::AddressSpace) -> bool| {
            module.global_variables.iter().filter(move |(_, variable)| wanted(variable.space))
        };
        let workgroup = in_space(|space| space == naga::AddressSpace::WorkGroup);
        let bytes: u32 = workgroup
            .map(|(_, variable)| module.types[variable.ty].inner.size(module.to_ctx()))
            .sum();
        let bindings =
            in_space(|space| matches!(space, naga::AddressSpace::Storage { .. })).count();
        let threads: u32 = module.entry_points[0].workgroup_size.iter().product();
        assert!(
            bytes <= 16_384 && bindings <= 8 && threads <= 256,
            "{name} passes WebGPU's base limits"
        );
    }
}
