//! `secant devices`.

use secant::{Backend, Engine, Scene};
use std::io::Write;

pub fn run() -> anyhow::Result<()> {
    let mut out = std::io::stdout().lock();
    let cpu = Engine::builder().backend(Backend::Cpu).build()?.prepare(&Scene::default(), 0)?;
    let adapters = secant::adapters();
    writeln!(out, "{cpu}")?;
    for (index, adapter) in adapters.iter().enumerate() {
        writeln!(out, "{adapter}\n  index: {index}\n  driver: {}", adapter.driver)?;
        if !adapter.pci_bus_id.is_empty() {
            writeln!(out, "  PCI bus id: {}", adapter.pci_bus_id)?;
        }
        writeln!(
            out,
            "  limits: {} MiB a binding, {} storage buffers",
            adapter.max_binding_bytes >> 20,
            adapter.max_storage_buffers
        )?;
        if !adapter.is_usable {
            writeln!(
                out,
                "  not usable: the shaders need compute, indirect dispatches and 4 storage buffers"
            )?;
        }
    }
    match adapters.iter().find(|adapter| adapter.is_usable && !adapter.is_software) {
        Some(adapter) => {
            writeln!(out, "\nauto takes {adapter} for large batches, and the CPU for small ones")?
        }
        None => writeln!(out, "\nauto takes the CPU: there is no hardware GPU")?,
    }
    Ok(())
}
