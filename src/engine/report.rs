use crate::gpu::AdapterInfo;
use std::fmt;

/// What ran a batch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Processor {
    /// The CPU's vector path.
    Cpu {
        /// `"AVX-512"`, `"AVX2"`, `"NEON"` or `"baseline"`.
        instructions: &'static str,
        /// The threads that it may use.
        threads: usize,
    },
    /// The shaders, with the CPU resolving what they cannot, and under `Auto` working beside them.
    Gpu(AdapterInfo),
}

impl fmt::Display for Processor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Processor::Cpu { instructions, threads: 1 } => {
                f.pad(&format!("CPU ({instructions}, 1 thread)"))
            }
            Processor::Cpu { instructions, threads } => {
                f.pad(&format!("CPU ({instructions}, {threads} threads)"))
            }
            Processor::Gpu(adapter) => adapter.fmt(f),
        }
    }
}

/// How a batch was answered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// What ran it.
    pub processor: Processor,
    /// The queries in it.
    pub items: usize,
    /// The queries that a floating-point filter left uncertain, and that were then resolved exactly.
    pub unsure: usize,
    /// Those of them that the CPU resolved. On a GPU they are past a limit of its exact pass, or of a query that has none.
    pub resolved_on_cpu: usize,
    /// The answers that were compared with the reference.
    pub checked: usize,
    /// Why the engine is doing without its GPU, if it is.
    pub fallback: Option<String>,
}

impl Report {
    /// Adds the counts of a later query on the same items.
    pub(super) fn merge(self, later: Report) -> Report {
        Report {
            items: self.items,
            unsure: self.items.min(self.unsure + later.unsure),
            resolved_on_cpu: self.items.min(self.resolved_on_cpu + later.resolved_on_cpu),
            ..later
        }
    }
}
