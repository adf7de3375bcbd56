//! The process's engines, and what a fork does to them.
//!
//! A child has none of its parent's threads, and cannot use a graphics driver that the parent has loaded. So it
//! starts engines of its own, with their own threads.

use crate::failure::raised;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use secant::{Api, Backend};
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Process {
    engines: Vec<(Engine, secant::Engine)>,
    is_forked: bool,
    has_loaded_driver: bool,
    /// Whether an ancestor had.
    is_driver_lost: bool,
}

/// It is held only while attached to the interpreter, and so never during a fork.
fn process(_: Python) -> MutexGuard<'static, Process> {
    static PROCESS: Mutex<Process> = Mutex::new(Process {
        engines: Vec::new(),
        is_forked: false,
        has_loaded_driver: false,
        is_driver_lost: false,
    });
    PROCESS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The settings of an engine. Equal ones share it.
#[pyclass(frozen, from_py_object, module = "secant._native")]
#[derive(Clone, Default, PartialEq)]
pub struct Engine {
    backend: Backend,
    adapter: Option<String>,
    threads: Option<usize>,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(backend: &str, adapter: Option<String>, threads: Option<i64>) -> PyResult<Engine> {
        let backend = match backend {
            "auto" => Backend::Auto,
            "cpu" => Backend::Cpu,
            "gpu" => Backend::Gpu,
            "vulkan" => Backend::Api(Api::Vulkan),
            "metal" => Backend::Api(Api::Metal),
            "dx12" => Backend::Api(Api::Dx12),
            "gl" => Backend::Api(Api::Gl),
            _ => {
                let message = format!(
                    "backend must be auto, cpu, gpu, vulkan, metal, dx12 or gl, not {backend:?}"
                );
                return Err(PyValueError::new_err(message));
            }
        };
        match threads {
            Some(threads @ (..1 | 1025..)) => {
                Err(PyValueError::new_err(format!("threads must be from 1 to 1024, not {threads}")))
            }
            _ => Ok(Engine { backend, adapter, threads: threads.map(|threads| threads as usize) }),
        }
    }

    fn counters(&self, py: Python) -> PyResult<BTreeMap<&'static str, u64>> {
        let secant::Counters {
            on_cpu,
            on_gpu,
            settled,
            resolved_on_cpu,
            redone,
            checked,
            faults,
            ..
        } = self.open(py)?.0.counters();
        let names =
            ["on_cpu", "on_gpu", "settled", "resolved_on_cpu", "redone", "checked", "faults"];
        Ok(names
            .into_iter()
            .zip([on_cpu, on_gpu, settled, resolved_on_cpu, redone, checked, faults])
            .collect())
    }
}

impl Engine {
    /// Lets go of the interpreter while `work` runs. Small work stays on this thread where it can.
    pub fn run<T: Send>(
        &self,
        py: Python,
        is_large: bool,
        work: impl FnOnce(&secant::Engine) -> T + Send,
    ) -> PyResult<T> {
        let (engine, is_forked) = self.open(py)?;
        // Even small work may call on rayon's global pool, whose threads a child lacks.
        Ok(py.detach(|| {
            if is_large || is_forked { engine.install(|| work(&engine)) } else { work(&engine) }
        }))
    }

    fn open(&self, py: Python) -> PyResult<(secant::Engine, bool)> {
        let mut process = process(py);
        if let Some((_, engine)) = process.engines.iter().find(|(settings, _)| settings == self) {
            return Ok((engine.clone(), process.is_forked));
        }
        let backend = match self.backend {
            Backend::Auto | Backend::Cpu if process.is_driver_lost => Backend::Cpu,
            _ if process.is_driver_lost => return Err(driver_lost()),
            backend => backend,
        };
        process.has_loaded_driver |=
            self.adapter.is_some() || !matches!(backend, Backend::Auto | Backend::Cpu);
        let builder = self
            .adapter
            .iter()
            .fold(secant::Engine::builder().backend(backend), |builder, name| {
                builder.adapter(name)
            });
        let threads = self.threads.or(process.is_forked.then_some(0));
        let engine = threads
            .into_iter()
            .fold(builder, secant::EngineBuilder::threads)
            .build()
            .map_err(raised)?;
        process.engines.push((self.clone(), engine.clone()));
        Ok((engine, process.is_forked))
    }
}

fn driver_lost() -> PyErr {
    PyRuntimeError::new_err(
        "this process was forked from one that had used a GPU, and so cannot use one itself; \
         use backend=\"auto\" or \"cpu\", or start workers with multiprocessing's \"spawn\"",
    )
}

#[pyfunction]
pub fn after_fork(py: Python) {
    let mut process = process(py);
    // Dropping them would wait for threads that are gone.
    let engines = std::mem::take(&mut process.engines).leak();
    let mut counters = engines.iter().map(|(_, engine)| engine.counters());
    let has_used_gpu = counters.any(|counters| counters.uploaded_bytes + counters.faults > 0);
    process.is_driver_lost |= process.has_loaded_driver || has_used_gpu;
    process.is_forked = true;
}

#[pyfunction]
pub fn devices(py: Python) -> PyResult<Vec<String>> {
    let mut process = process(py);
    if process.is_driver_lost {
        return Err(driver_lost());
    }
    process.has_loaded_driver = true;
    Ok(secant::adapters()
        .iter()
        .filter(|adapter| adapter.is_usable)
        .map(ToString::to_string)
        .collect())
}
