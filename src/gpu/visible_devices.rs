//! Applies `CUDA_VISIBLE_DEVICES` to NVIDIA's adapters, which graphics drivers do not.

use super::{Adapter, Api};

const NVIDIA_VENDOR_ID: u32 = 0x10de;

/// Drops the NVIDIA adapters that the variable does not list, and orders the others as it does.
///
/// An index counts cards by PCI bus id, as `nvidia-smi` does.
pub(super) fn apply_visible_devices(mut adapters: Vec<Adapter>) -> Vec<Adapter> {
    let Some(list) = std::env::var_os("CUDA_VISIBLE_DEVICES") else { return adapters };
    let is_nvidia = |adapter: &mut Adapter| adapter.handle.get_info().vendor == NVIDIA_VENDOR_ID;
    let mut cards: Vec<_> = adapters.extract_if(.., is_nvidia).collect();
    cards.sort_by_cached_key(|card| (card.info.api, card.info.pci_bus_id.clone()));
    // A driver that is installed twice lists each card twice.
    cards.dedup_by(|a, b| {
        [a.info.api, b.info.api] == [Api::Vulkan; 2]
            && !a.info.pci_bus_id.is_empty()
            && a.info.pci_bus_id == b.info.pci_bus_id
    });
    let visible = cards.chunk_by(|a, b| a.info.api == b.info.api).flat_map(|cards| {
        let uuids: Vec<_> = cards.iter().map(|card| read_uuid(&card.info.pci_bus_id)).collect();
        select_cards(&list.to_string_lossy(), &uuids).into_iter().map(|index| cards[index].clone())
    });
    visible.chain(adapters).collect()
}

/// Only Linux has this file.
fn read_uuid(pci_bus_id: &str) -> Option<String> {
    let text =
        std::fs::read_to_string(format!("/proc/driver/nvidia/gpus/{pci_bus_id}/information"))
            .ok()?;
    text.lines().find_map(|line| Some(line.strip_prefix("GPU UUID:")?.trim().to_owned()))
}

/// The indices of the listed cards. As in CUDA, an entry is an index or the start of a UUID, and the list ends before the first
/// that names no card.
fn select_cards(list: &str, uuids: &[Option<String>]) -> Vec<usize> {
    if list.contains("MIG-") || list.contains("GPU-") && uuids.iter().all(Option::is_none) {
        log::warn!(
            "CUDA_VISIBLE_DEVICES is ignored, as no card can be matched to the UUIDs in {list:?}"
        );
        return (0..uuids.len()).collect();
    }
    let find_card = |entry: &str| match entry.parse::<usize>() {
        Ok(index) => (index < uuids.len()).then_some(index),
        Err(_) => uuids.iter().position(|uuid| {
            entry.starts_with("GPU-") && uuid.as_ref().is_some_and(|uuid| uuid.starts_with(entry))
        }),
    };
    let mut indices = Vec::new();
    for index in list.split(',').map_while(|entry| find_card(entry.trim())) {
        indices.extend((!indices.contains(&index)).then_some(index));
    }
    indices
}

#[test]
fn the_list_selects_cards_by_index_or_uuid_up_to_its_first_invalid_entry() {
    let uuids = [Some("GPU-8932f937-d72c".to_owned()), None, Some("GPU-17aa".to_owned())];
    let cases: [(&str, &[usize]); 9] = [
        ("1", &[1]),
        ("2, 0,1", &[2, 0, 1]),
        ("0,2,-1,1", &[0, 2]),
        ("3,0", &[]),
        ("", &[]),
        ("1,1", &[1]),
        ("GPU-17,GPU-8932f937", &[2, 0]),
        ("GPU-ffff,0", &[]),
        ("MIG-8932f937", &[0, 1, 2]),
    ];
    for (list, expected) in cases {
        assert_eq!(select_cards(list, &uuids), expected, "{list:?}");
    }
    assert_eq!(select_cards("GPU-17", &[None, None]), [0, 1]);
}
