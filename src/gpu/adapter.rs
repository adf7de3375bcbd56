//! Finds the adapters that can run the shaders.

use std::fmt;

/// A graphics API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Api {
    /// Vulkan.
    Vulkan,
    /// Metal.
    Metal,
    /// Direct3D 12.
    Dx12,
    /// OpenGL or OpenGL ES.
    Gl,
}

impl Api {
    const ALL: [Api; 4] = [Api::Vulkan, Api::Metal, Api::Dx12, Api::Gl];

    fn backend(self) -> wgpu::Backend {
        match self {
            Api::Vulkan => wgpu::Backend::Vulkan,
            Api::Metal => wgpu::Backend::Metal,
            Api::Dx12 => wgpu::Backend::Dx12,
            Api::Gl => wgpu::Backend::Gl,
        }
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.backend().to_str())
    }
}

/// A device and the API that it is reached through.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AdapterInfo {
    /// The name that the driver gives.
    pub name: String,
    /// The API.
    pub api: Api,
    /// The driver's name and version.
    pub driver: String,
    /// The card's address, such as `0000:3b:00.0`, which tells equal cards apart on Vulkan. It is empty where the driver gives
    /// none, and on DX12 wgpu gives equal cards the same one.
    pub pci_bus_id: String,
    /// Its position among the adapters with the same name and API.
    pub(crate) ordinal: usize,
    /// Whether the driver runs on the CPU. Such a driver is for testing, and is never fast.
    pub is_software: bool,
    /// The largest storage buffer binding. A larger scene is traced in parts.
    pub max_binding_bytes: u64,
    /// The number of storage buffers that a shader may have.
    pub max_storage_buffers: u32,
    /// Whether it can run the shaders: they need compute, indirect dispatch, and wgpu's downlevel limits.
    pub is_usable: bool,
}

impl fmt::Display for AdapterInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind = if self.is_software { ", software" } else { "" };
        f.pad(&format!("{} ({}{kind})", self.name, self.api))
    }
}

#[derive(Clone)]
pub(crate) struct Adapter {
    pub info: AdapterInfo,
    pub(super) handle: wgpu::Adapter,
}

/// Every adapter of this machine, the most promising first. [`EngineBuilder::adapter`](crate::EngineBuilder::adapter) takes an
/// index into this list.
///
/// If `CUDA_VISIBLE_DEVICES` is set, NVIDIA's cards are those that it lists, in its order.
///
/// ```
/// for adapter in secant::adapters() {
///     println!("{adapter}: {} MiB a binding", adapter.max_binding_bytes >> 20);
/// }
/// ```
pub fn adapters() -> Vec<AdapterInfo> {
    find(None).into_iter().map(|adapter| adapter.info).collect()
}

pub(crate) fn usable_adapters(api: Option<Api>) -> Vec<Adapter> {
    find(api).into_iter().filter(|adapter| adapter.info.is_usable).collect()
}

fn find(api: Option<Api>) -> Vec<Adapter> {
    let backends = api.map_or(wgpu::Backends::all(), |api| api.backend().into());
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        flags: wgpu::InstanceFlags::empty().with_env(),
        ..wgpu::InstanceDescriptor::new_without_display_handle_from_env()
    });
    let handles = pollster::block_on(instance.enumerate_adapters(backends));
    let mut found: Vec<_> = handles.into_iter().filter_map(describe).collect();
    for index in 0..found.len() {
        let is_equal =
            |earlier: &&Adapter| earlier.info.to_string() == found[index].info.to_string();
        found[index].info.ordinal = found[..index].iter().filter(is_equal).count();
    }
    let mut found = super::visible_devices::apply_visible_devices(found);
    found.sort_by_cached_key(|adapter| {
        let is_discrete = adapter.handle.get_info().device_type == wgpu::DeviceType::DiscreteGpu;
        (!adapter.info.is_usable, adapter.info.is_software, !is_discrete, adapter.info.api)
    });
    found
}

fn describe(handle: wgpu::Adapter) -> Option<Adapter> {
    let required = wgpu::DownlevelFlags::COMPUTE_SHADERS | wgpu::DownlevelFlags::INDIRECT_EXECUTION;
    let has_compute = handle.get_downlevel_capabilities().flags.contains(required);
    let mut info = info_of(handle.get_info(), &handle.limits())?;
    info.is_usable &= has_compute;
    Some(Adapter { info, handle })
}

pub(super) fn info_of(info: wgpu::AdapterInfo, limits: &wgpu::Limits) -> Option<AdapterInfo> {
    Some(AdapterInfo {
        // wgpu knows Mesa's other software drivers by name, and takes this one for hardware.
        is_software: info.device_type == wgpu::DeviceType::Cpu || info.name.contains("softpipe"),
        name: info.name,
        pci_bus_id: info.device_pci_bus_id,
        ordinal: 0,
        api: Api::ALL.into_iter().find(|api| api.backend() == info.backend)?,
        driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
        max_binding_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
        max_storage_buffers: limits.max_storage_buffers_per_shader_stage,
        is_usable: super::host::check_limits(limits).is_ok(),
    })
}
