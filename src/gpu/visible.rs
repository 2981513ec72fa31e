//! `CUDA_VISIBLE_DEVICES`, by which schedulers and people share out NVIDIA cards. Only CUDA heeds
//! it by itself.

pub(super) const VARIABLE: &str = "CUDA_VISIBLE_DEVICES";
pub(super) const NVIDIA: u32 = 0x10de;

/// What tells an NVIDIA adapter's card from the others.
struct Card {
    /// Empty if it is not known, as in some virtual machines.
    pci_bus: String,
    /// In hexadecimal digits alone. Empty if it is not known.
    uuid: String,
}

/// Leaves out the NVIDIA adapters that the variable does not name, and puts the others in its order.
pub(super) fn keep_visible(mut adapters: Vec<wgpu::Adapter>) -> Vec<wgpu::Adapter> {
    let Ok(list) = std::env::var(VARIABLE) else { return adapters };
    let mut nvidia: Vec<_> =
        adapters.extract_if(.., |adapter| adapter.get_info().vendor == NVIDIA).collect();
    let backend = |adapter: &wgpu::Adapter| adapter.get_info().backend as u8;
    let card = |adapter: &wgpu::Adapter| Card {
        pci_bus: adapter.get_info().device_pci_bus_id,
        uuid: uuid(adapter).unwrap_or_default(),
    };
    nvidia.sort_by_key(backend);
    // Each back end lists every card.
    let visible = nvidia.chunk_by(|a, b| backend(a) == backend(b)).flat_map(|of_backend| {
        let cards: Vec<_> = of_backend.iter().map(card).collect();
        named(&list, &cards).into_iter().map(|index| of_backend[index].clone())
    });
    visible.chain(adapters).collect()
}

/// The indices of the cards that `list` names, by number in the order of the bus, or by the start
/// of a UUID. As in CUDA, the list ends at the first entry that names none.
fn named(list: &str, cards: &[Card]) -> Vec<usize> {
    // A driver that is registered twice lists its cards twice.
    let is_repeat = |index: usize| {
        let uuid = &cards[index].uuid;
        !uuid.is_empty() && cards[..index].iter().any(|earlier| earlier.uuid == *uuid)
    };
    let mut order: Vec<_> = (0..cards.len()).filter(|&index| !is_repeat(index)).collect();
    order.sort_by_key(|&index| &cards[index].pci_bus);
    let find = |entry: &str| match entry.strip_prefix("GPU-") {
        Some(start) => {
            let digits = start.replace('-', "").to_lowercase();
            order.iter().find(|&&index| cards[index].uuid.starts_with(&digits))
        }
        None => order.get(entry.parse::<usize>().ok()?),
    };
    list.split(',').map(str::trim).map_while(find).copied().collect()
}

#[cfg(any(target_os = "linux", windows))]
fn uuid(adapter: &wgpu::Adapter) -> Option<String> {
    use ash::vk;

    // SAFETY: the handles are only read, and the adapter outlives this function.
    let vulkan = unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }?;
    let instance = vulkan.shared_instance();
    if instance.instance_api_version() < vk::API_VERSION_1_1 {
        return None;
    }
    let mut ids = vk::PhysicalDeviceIDProperties::default();
    let mut query = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
    let device = vulkan.raw_physical_device();
    // SAFETY: the function and the structure are in Vulkan 1.1.
    unsafe { instance.raw_instance().get_physical_device_properties2(device, &mut query) };
    Some(format!("{:032x}", u128::from_be_bytes(ids.device_uuid)))
}

#[cfg(not(any(target_os = "linux", windows)))]
fn uuid(_adapter: &wgpu::Adapter) -> Option<String> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_names_cards_as_it_does_for_cuda() {
        let cards = [("c", "f0f000000000"), ("a", "8932f937d72c"), ("b", "89ab00000000")]
            .map(|(pci_bus, uuid)| Card { pci_bus: pci_bus.into(), uuid: uuid.into() });
        for (list, buses) in [
            ("2,0", "ca"),
            (" 1 , 2", "bc"),
            ("", ""),
            ("-1", ""),
            ("0,2,-1,1", "ac"),
            ("0,7,1", "a"),
            ("GPU-8932F937-d7,GPU-f0", "ac"),
            ("GPU-77", ""),
        ] {
            let bus = |index: usize| cards[index].pci_bus.as_str();
            assert_eq!(
                String::from_iter(named(list, &cards).into_iter().map(bus)),
                buses,
                "{list}"
            );
        }
    }

    #[test]
    fn cards_without_a_bus_are_told_apart_and_a_repeat_is_not_counted() {
        let card = |uuid: &str| Card { pci_bus: String::new(), uuid: uuid.into() };
        assert_eq!(named("1,0,2", &["aa", "aa", "bb"].map(card)), [2, 0]);
        assert_eq!(named("1", &["", ""].map(card)), [1]);
    }
}
