//! How much of an adapter's memory is free. wgpu does not tell, but each back end does.

/// What this process could still allocate, given what other programs hold.
pub(super) fn free_bytes(adapter: &wgpu::Adapter) -> Option<u64> {
    match adapter.get_info().backend {
        #[cfg(any(target_os = "linux", windows))]
        wgpu::Backend::Vulkan => under_vulkan(adapter),
        #[cfg(windows)]
        wgpu::Backend::Dx12 => under_dx12(adapter),
        #[cfg(target_vendor = "apple")]
        wgpu::Backend::Metal => under_metal(adapter),
        _ => None,
    }
}

/// Of the largest heap on the device. A driver that keeps no budget gives the whole of it.
#[cfg(any(target_os = "linux", windows))]
fn under_vulkan(adapter: &wgpu::Adapter) -> Option<u64> {
    use ash::vk;

    // SAFETY: the handles are only read, and the adapter outlives this function.
    let vulkan = unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }?;
    let instance = vulkan.shared_instance();
    let device = vulkan.raw_physical_device();
    // SAFETY: as above.
    let memory = unsafe { instance.raw_instance().get_physical_device_memory_properties(device) };
    let heaps = memory.memory_heaps_as_slice().iter().enumerate();
    let (index, heap) = heaps
        .filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL))
        .max_by_key(|(_, heap)| heap.size)?;
    if instance.instance_api_version() < vk::API_VERSION_1_1
        || !vulkan.physical_device_capabilities().supports_extension(ash::ext::memory_budget::NAME)
    {
        return Some(heap.size);
    }
    let mut budgets = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
    let mut query = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budgets);
    // SAFETY: the function is in Vulkan 1.1, and the device has the extension.
    unsafe { instance.raw_instance().get_physical_device_memory_properties2(device, &mut query) };
    Some(budgets.heap_budget[index].saturating_sub(budgets.heap_usage[index]))
}

#[cfg(windows)]
fn under_dx12(adapter: &wgpu::Adapter) -> Option<u64> {
    // SAFETY: the handle is only read, and the adapter outlives this function.
    let dx12 = unsafe { adapter.as_hal::<wgpu::hal::api::Dx12>() }?;
    // The default segment group is zero, the adapter's own memory.
    let memory = dx12.raw_adapter().query_video_memory_info(Default::default()).ok()?;
    Some(memory.Budget.saturating_sub(memory.CurrentUsage))
}

#[cfg(target_vendor = "apple")]
fn under_metal(adapter: &wgpu::Adapter) -> Option<u64> {
    use objc2_metal::MTLDevice;

    // SAFETY: the handle is only read, and the adapter outlives this function.
    let metal = unsafe { adapter.as_hal::<wgpu::hal::api::Metal>() }?;
    let device = metal.raw_device();
    Some(device.recommendedMaxWorkingSetSize().saturating_sub(device.currentAllocatedSize() as u64))
}
