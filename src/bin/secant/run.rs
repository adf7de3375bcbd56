//! What the commands share: their options, the engine, timing, and the report at the end.

use anyhow::Result;
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use secant::glam::DVec3;
use secant::io::OutputFile;
use secant::{Api, Backend, Engine, Object, Processor, Report, Scene};
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Rays in one call, for each CPU thread: few enough to stay in the cache between the steps.
const CPU_BATCH: usize = 1 << 16;
/// Rays in one call to a GPU: enough for several chunks to overlap.
const GPU_BATCH: usize = 1 << 21;

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Options {
    /// Where to run. `auto` takes a hardware GPU for large batches, and falls back to the CPU
    #[arg(long, global = true, value_enum, default_value = "auto")]
    pub backend: BackendName,
    /// Use the adapter with this text in its name, or this index in `secant devices`, even a software one
    #[arg(long, global = true, value_name = "NAME")]
    pub adapter: Option<String>,
    /// CPU threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Measure coordinates from this point before rounding them to f32
    #[arg(long, global = true, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    pub scene_origin: Option<DVec3>,
    /// Write counts and times to this file, as JSON
    #[arg(long, global = true, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    /// Compare every answer with the reference (slow)
    #[arg(long, global = true)]
    check: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum BackendName {
    Auto,
    Cpu,
    Gpu,
    Vulkan,
    Metal,
    Dx12,
    Gl,
}

pub fn parse_point(text: &str) -> Result<DVec3, &'static str> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|number| number.trim().parse().ok()).collect();
    let point = numbers.and_then(|numbers| <[f64; 3]>::try_from(numbers).ok()).map(DVec3::from);
    point
        .filter(|point| point.as_vec3().is_finite())
        .ok_or("three finite numbers are needed, as in 0,1.5,-2")
}

pub fn path_ending_in(
    extensions: &'static [&'static str],
) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(move |path| {
        let fits =
            |extension| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension));
        if extensions.iter().any(fits) {
            Ok(path)
        } else {
            Err(format!("the name must end in .{}", extensions.join(" or .")))
        }
    })
}

impl Options {
    /// This thread is one of them, so a batch starts without waiting for another to wake.
    pub fn start_threads(&self) -> Result<()> {
        Ok(rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.unwrap_or(0).into())
            .use_current_thread()
            .build_global()?)
    }

    /// Refuses to write over an input or twice to one file, and to read standard input twice.
    pub fn check_files<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
        output: Option<&PathBuf>,
    ) -> Result<()> {
        let (piped, inputs): (Vec<_>, Vec<_>) =
            inputs.into_iter().partition(|path| crate::tables::is_stdin(path));
        anyhow::ensure!(piped.len() <= 1, "only one table can come from standard input");
        let resolved = |path: &PathBuf| path.canonicalize().or_else(|_| std::path::absolute(path));
        let mut files = inputs
            .into_iter()
            .map(resolved)
            .collect::<Result<std::collections::HashSet<_>, _>>()?;
        for path in output.into_iter().chain(&self.stats) {
            anyhow::ensure!(
                files.insert(resolved(path)?),
                "{}: the inputs, --output and --stats must be different files",
                path.display()
            );
        }
        Ok(())
    }

    pub fn engine(&self) -> secant::EngineBuilder {
        let backend = match self.backend {
            BackendName::Auto => Backend::Auto,
            BackendName::Cpu => Backend::Cpu,
            BackendName::Gpu => Backend::Gpu,
            BackendName::Vulkan => Backend::Api(Api::Vulkan),
            BackendName::Metal => Backend::Api(Api::Metal),
            BackendName::Dx12 => Backend::Api(Api::Dx12),
            BackendName::Gl => Backend::Api(Api::Gl),
        };
        let builder = Engine::builder().backend(backend).check_all(self.check);
        self.adapter.iter().fold(builder, |builder, name| builder.adapter(name))
    }

    pub fn build_scene(&self, objects: Vec<Object>) -> secant::Result<Scene> {
        let builder = self
            .scene_origin
            .into_iter()
            .fold(Scene::builder(), |builder, origin| builder.origin(origin));
        objects.into_iter().fold(builder, |builder, object| builder.object(object)).build()
    }
}

/// One command's work on one engine.
pub struct Run {
    engine: Engine,
    stats: Option<OutputFile>,
    /// Everything that has run a batch, in order.
    processors: Vec<Processor>,
    planned: Option<Processor>,
    fallback: Option<String>,
    items: usize,
    unsure: usize,
    resolved_on_cpu: usize,
    load: Duration,
    build: Duration,
    query: Duration,
}

impl Run {
    pub fn start(options: &Options) -> Result<Run> {
        Ok(Run {
            stats: options.stats.as_ref().map(OutputFile::create).transpose()?,
            engine: options.engine().build()?,
            processors: Vec::new(),
            planned: None,
            fallback: None,
            items: 0,
            unsure: 0,
            resolved_on_cpu: 0,
            load: Duration::ZERO,
            build: Duration::ZERO,
            query: Duration::ZERO,
        })
    }

    /// Counts the times that the scene took, and returns how many rays to hand over at a time.
    pub fn prepare(
        &mut self,
        scene: &Scene,
        [load, build]: [Duration; 2],
        expected_rays: usize,
    ) -> Result<usize> {
        let start = Instant::now();
        let planned = self.planned.insert(self.engine.prepare(scene, expected_rays)?);
        (self.load, self.build) = (load, build + start.elapsed());
        Ok(match planned {
            Processor::Cpu { threads, .. } => (CPU_BATCH * *threads).min(GPU_BATCH),
            Processor::Gpu(_) => GPU_BATCH,
        })
    }

    /// Times a batch, with the sizing of its answers' buffer.
    pub fn query<A: Clone + Default + Send>(
        &mut self,
        count: usize,
        answers: &mut Vec<A>,
        batch: impl FnOnce(&Engine, &mut [A]) -> secant::Result<Report>,
    ) -> secant::Result<()> {
        self.time(|engine| {
            answers.truncate(count);
            // Touching fresh memory is slow, so the threads share it.
            answers.par_extend(rayon::iter::repeat_n(A::default(), count - answers.len()));
            batch(engine, answers)
        })
    }

    /// Times a batch.
    pub fn time(
        &mut self,
        batch: impl FnOnce(&Engine) -> secant::Result<Report>,
    ) -> secant::Result<()> {
        let start = Instant::now();
        let report = batch(&self.engine)?;
        self.query += start.elapsed();
        self.items += report.items;
        self.unsure += report.unsure;
        self.resolved_on_cpu += report.resolved_on_cpu;
        self.fallback = report.fallback.or(self.fallback.take());
        if !self.processors.contains(&report.processor) {
            self.processors.push(report.processor);
        }
        Ok(())
    }

    fn summary(&self) -> String {
        let names: Vec<_> = self.what_ran().map(Processor::to_string).collect();
        let seconds = self.query.as_secs_f64();
        let rate = self.items as f64 / seconds.max(1e-9) / 1e6;
        let fallback =
            self.fallback.as_ref().map(|cause| format!("; fell back to the CPU after {cause}"));
        format!(
            "{} queries on {} in {seconds:.3} s ({rate:.1} million a second), {} settled exactly{}",
            self.items,
            names.join(" and "),
            self.unsure,
            fallback.unwrap_or_default()
        )
    }

    fn what_ran(&self) -> impl Iterator<Item = &Processor> {
        self.processors.iter().chain(self.planned.iter().filter(|_| self.processors.is_empty()))
    }

    /// Completes the command's output with `finish_output`, writes the statistics, and says what ran.
    pub fn finish(mut self, finish_output: impl FnOnce() -> secant::Result<()>) -> Result<()> {
        // A short last batch may have run on the CPU, so the first says most, unless it failed.
        let main =
            if self.fallback.is_some() { self.what_ran().last() } else { self.what_ran().next() };
        let stats = serde_json::json!({
            "backend": main.map(|processor| match processor {
                Processor::Cpu { .. } => "cpu".into(),
                Processor::Gpu(adapter) => adapter.api.to_string(),
            }),
            "device": main.map(Processor::to_string),
            "fallback": self.fallback,
            "items": self.items,
            "unsure": self.unsure,
            "resolved_on_cpu": self.resolved_on_cpu,
            "load_s": self.load.as_secs_f64(),
            "build_s": self.build.as_secs_f64(),
            "query_s": self.query.as_secs_f64(),
        });
        let mut stats_file = self.stats.take();
        stats_file
            .iter_mut()
            .try_for_each(|file| file.write_with(|file| writeln!(file, "{stats:#}")))?;
        finish_output()?;
        stats_file.map(OutputFile::finish).transpose()?;
        eprintln!("{}", self.summary());
        Ok(())
    }
}

/// A bar on standard error if that is a terminal. It leaves nothing behind.
pub fn progress(total: Option<usize>, unit: &str) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (
            ProgressBar::new(total as u64),
            format!("{{wide_bar}} {{human_pos}}/{{human_len}} {unit}, {{eta}} left"),
        ),
        None => (ProgressBar::no_length(), format!("{{spinner}} {{human_pos}} {unit}")),
    };
    bar.with_style(ProgressStyle::with_template(&template).expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}
