//! `CUDA_VISIBLE_DEVICES`, by which schedulers and people share out NVIDIA cards. Only CUDA heeds
//! it by itself.

pub(super) const VARIABLE: &str = "CUDA_VISIBLE_DEVICES";
pub(super) const NVIDIA: u32 = 0x10de;

/// One NVIDIA card. It may be several adapters, one for each back end.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Card {
    pci_bus: String,
    /// In hexadecimal digits alone. Empty if it is not known.
    uuid: String,
}

/// Leaves out the NVIDIA adapters that the variable does not name, and puts the others in its order.
pub(super) fn keep_visible(mut adapters: Vec<wgpu::Adapter>) -> Vec<wgpu::Adapter> {
    let Ok(list) = std::env::var(VARIABLE) else { return adapters };
    let nvidia: Vec<_> =
        adapters.extract_if(.., |adapter| adapter.get_info().vendor == NVIDIA).collect();
    let bus = |adapter: &wgpu::Adapter| adapter.get_info().device_pci_bus_id;
    let card = |adapter| Card { pci_bus: bus(adapter), uuid: uuid(adapter).unwrap_or_default() };
    let mut cards: Vec<_> = nvidia.iter().map(card).collect();
    // Of a card's adapters, the one that knows its UUID sorts last, and stands for the card.
    cards.sort_by(|a, b| b.cmp(a));
    cards.dedup_by(|a, b| a.pci_bus == b.pci_bus);
    cards.reverse();
    let visible = named(&list, &cards)
        .flat_map(|card| nvidia.iter().filter(move |adapter| bus(adapter) == card.pci_bus));
    visible.cloned().chain(adapters).collect()
}

/// The cards that `list` names, by number in the order of the bus, or by the start of a UUID. As
/// in CUDA, the list ends at the first entry that names none.
fn named<'a>(list: &str, cards: &'a [Card]) -> impl Iterator<Item = &'a Card> {
    list.split(',').map(str::trim).map_while(|entry| match entry.strip_prefix("GPU-") {
        Some(start) => {
            let digits = start.replace('-', "").to_lowercase();
            cards.iter().find(|card| card.uuid.starts_with(&digits))
        }
        None => cards.get(entry.parse::<usize>().ok()?),
    })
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
        let cards = [("a", "8932f937d72c"), ("b", "89ab00000000"), ("c", "f0f000000000")]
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
            let found: String = named(list, &cards).map(|card| card.pci_bus.as_str()).collect();
            assert_eq!(found, buses, "{list}");
        }
    }
}
