//! What the public interface cannot cause: device faults, and a software driver taken for hardware.

mod faults;
mod soak;

use super::link::Source;
use super::selection::Policy;
use super::{Engine, EngineBuilder};
use crate::gpu::faults::Fault;

const FAULTS: [Fault; 7] = [
    Fault::Loss,
    Fault::OutOfMemory,
    Fault::Validation,
    Fault::Hang,
    Fault::EarlyStop,
    Fault::Wrong(1),
    Fault::Garbage,
];

/// As with `Auto` on a machine whose best adapter is hardware, and is open.
fn measuring(builder: EngineBuilder) -> Engine {
    let adapter = crate::adapters().into_iter().find(|adapter| adapter.is_usable);
    let source = Source::Named(adapter.expect("scripts/test installs an adapter"));
    let engine = builder.assemble(Policy::Measured, source, Default::default());
    engine.core.selection.link.open().unwrap();
    engine
}
