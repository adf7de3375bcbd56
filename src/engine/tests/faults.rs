use super::{FAULTS, measuring};
use crate::gpu::faults::Fault;
use crate::{
    Backend, CullSet, Engine, Fill, Grid, Hit, Processor, Ray, Scene, Sphere, Sweeps, reference,
    sample,
};
use std::cell::RefCell;
use std::time::Duration;

thread_local! {
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// What the engine has logged on this thread since the last call.
fn warnings() -> Vec<String> {
    struct Logger;
    impl log::Log for Logger {
        fn enabled(&self, metadata: &log::Metadata) -> bool {
            metadata.target().starts_with("secant")
        }
        fn log(&self, record: &log::Record) {
            if self.enabled(record.metadata()) {
                WARNINGS.with_borrow_mut(|all| all.push(record.args().to_string()));
            }
        }
        fn flush(&self) {}
    }
    log::set_logger(&Logger).ok();
    log::set_max_level(log::LevelFilter::Warn);
    WARNINGS.take()
}

fn engine(backend: Backend, pause: Duration) -> Engine {
    warnings();
    Engine::builder()
        .backend(backend)
        .adapter("")
        .gpu_timeout(Duration::from_secs(60))
        .retry_after(pause)
        .build()
        .unwrap()
}

/// A closed mesh, and rays from inside it, which all hit.
fn inside_out(count: usize) -> (Scene, Vec<Ray>) {
    let scene = Scene::new([sample::blob(4)]).unwrap();
    let rays = sample::random_rays(&scene, count, 1);
    (scene, rays.iter().map(|ray| Ray::new([0.0; 3], ray.direction.as_vec3())).collect())
}

/// Says whether the GPU had a part, after checking every answer.
fn cast(engine: &Engine, scene: &Scene, rays: &[Ray]) -> crate::Result<bool> {
    let mut hits = vec![Hit::MISS; rays.len()];
    let report = engine.closest_hits_into(scene, rays, &mut hits)?;
    assert!(reference::compare_closest_hits(scene, rays, &hits)?.is_none());
    Ok(matches!(report.processor, Processor::Gpu(_)))
}

#[test]
fn each_fault_means_the_cpu_and_one_warning_under_auto_and_an_error_by_name_and_then_the_gpu_again()
{
    let (scene, rays) = inside_out(20_000);
    let faults =
        FAULTS.map(|fault| if fault == Fault::Wrong(1) { Fault::Wrong(100) } else { fault });
    let causes = [
        "lost",
        "Out of Memory",
        "Validation",
        "finish in 60ms",
        "stopped early",
        "reference gives",
        "stopped early|reference gives",
    ];
    let (auto, named) =
        (engine(Backend::Auto, Duration::ZERO), engine(Backend::Gpu, Duration::MAX));
    for (count, (fault, cause)) in (1..).zip(faults.into_iter().zip(causes)) {
        let is_cause = |text: &str| cause.split('|').any(|cause| text.contains(cause));
        for engine in [&auto, &named] {
            assert!(cast(engine, &scene, &rays[..100]).unwrap(), "before {fault:?}");
            engine.gpu().unwrap().faults.inject(fault);
        }
        assert!(!cast(&auto, &scene, &rays).unwrap(), "{fault:?}");
        let error = cast(&named, &scene, &rays).unwrap_err().to_string();
        let warnings = warnings();
        assert!(
            is_cause(&error) && matches!(&warnings[..], [only] if is_cause(only)),
            "{error} {warnings:?}"
        );
        let counters = auto.counters();
        assert_eq!(
            [counters.faults, counters.redone, counters.on_cpu, counters.on_gpu],
            [1, 20_000, 20_000, 100].map(|each| each * count)
        );
    }
}

#[test]
fn a_cull_set_keeps_its_changes_through_each_fault() {
    let mut culling = sample::culling(5000, 1);
    let (frustum, mut set) = (culling.frustums[0], CullSet::new(&culling.boxes).unwrap());
    let cpu = Engine::builder().backend(Backend::Cpu).build().unwrap();
    let auto = engine(Backend::Auto, Duration::ZERO);
    let indices: Vec<u32> = (0..1000).collect();
    for (fault_count, fault) in (1..).zip(FAULTS) {
        assert_eq!(
            auto.cull(&frustum, &mut set).unwrap(),
            cpu.cull(&frustum, &culling.boxes).unwrap()
        );
        auto.gpu().unwrap().faults.inject(fault);
        culling.boxes[..indices.len()].rotate_left(37);
        set.update(&indices, &culling.boxes[..indices.len()]).unwrap();
        let expected = cpu.cull(&frustum, &culling.boxes).unwrap();
        assert_eq!(auto.cull(&frustum, &mut set).unwrap(), expected, "{fault:?}");
        assert_eq!((auto.counters().faults, warnings().len()), (fault_count, 1), "{fault:?}");
    }
    assert_eq!(auto.counters().on_gpu, 5000 * FAULTS.len() as u64);
}

#[test]
fn the_results_of_an_earlier_chunk_do_not_pass_for_those_of_a_submission_that_never_ran() {
    let ((scene, rays), engine) = (inside_out(100), engine(Backend::Gpu, Duration::MAX));
    assert!(cast(&engine, &scene, &rays).unwrap());
    engine.gpu().unwrap().faults.inject(Fault::SkippedSubmission);
    let error = cast(&engine, &scene, &rays).unwrap_err().to_string();
    assert!(error.contains("did not run to its end"), "{error}");
}

#[test]
fn a_failed_device_rests_and_the_report_says_why() {
    let ((scene, rays), engine) = (inside_out(100), engine(Backend::Auto, Duration::MAX));
    engine.gpu().unwrap().faults.inject(Fault::Loss);
    for _ in 0..3 {
        let report = engine.any_hits_into(&scene, &rays, &mut [false; 100]).unwrap();
        assert!(
            matches!(report.processor, Processor::Cpu { .. })
                && report.fallback.unwrap().contains("lost")
        );
    }
    assert_eq!((warnings().len(), engine.counters().redone), (1, 100));
}

#[test]
fn a_scene_too_large_for_the_device_runs_on_the_cpu_and_keeps_no_smaller_one_from_it() {
    let ((small, rays), engine) = (inside_out(100), engine(Backend::Auto, Duration::MAX));
    let large = Scene::new([sample::knot(256)]).unwrap();
    engine.gpu().unwrap().faults.inject(Fault::SmallMemory(100_000));
    for _ in 0..2 {
        assert!(!cast(&engine, &large, &rays).unwrap());
        assert!(cast(&engine, &small, &rays).unwrap());
    }
    assert_eq!(warnings().len(), 1);
}

#[test]
fn random_bits_from_a_device_reach_no_answer_of_any_query() {
    let ((scene, rays), pairs) = (inside_out(500), sample::pairs(500, 1));
    let points: Vec<_> = rays.iter().map(|ray| ray.direction).collect();
    let balls: Vec<_> = points.iter().map(|&point| Sphere::new(point, 0.2)).collect();
    let (culling, grid) = (sample::culling(500, 1), Grid::around(&scene, 8).unwrap());
    let queries: [&dyn Fn(&Engine) -> String; 10] = [
        &|engine| format!("{:?}", engine.all_hits(&scene, &rays)),
        &|engine| format!("{:?}", engine.count_hits(&scene, &rays)),
        &|engine| format!("{:?}", engine.nearest(&scene, &points)),
        &|engine| format!("{:?}", engine.inside(&scene, &points)),
        &|engine| format!("{:?}", engine.winding_numbers(&scene, &points)),
        &|engine| format!("{:?}", engine.overlaps(&scene, &balls)),
        &|engine| format!("{:?}", engine.sweep(&scene, Sweeps::new(&pairs.boxes, &points))),
        &|engine| format!("{:?}", engine.voxels(&scene, &grid, Fill::Solid)),
        &|engine| format!("{:?}", engine.intersect(&pairs.rays, &pairs.spheres)),
        &|engine| format!("{:?}", engine.cull(&culling.frustums[0], &culling.boxes)),
    ];
    let (engine, cpu) = (
        engine(Backend::Auto, Duration::ZERO),
        Engine::builder().backend(Backend::Cpu).build().unwrap(),
    );
    for (index, query) in queries.into_iter().enumerate() {
        engine.prepare(&scene, 1).unwrap();
        engine.gpu().unwrap().faults.inject(Fault::Garbage);
        assert!(query(&engine) == query(&cpu), "query {index}");
        let warnings = warnings();
        assert!(warnings.iter().all(|warning| warning.contains("reference")), "{warnings:?}");
    }
}

#[test]
fn the_cpu_works_beside_a_busy_device() {
    let ((scene, rays), engine) = (inside_out(150_000), measuring(Engine::builder()));
    engine.gpu().unwrap().faults.inject(Fault::Busy);
    assert!(cast(&engine, &scene, &rays).unwrap());
    let counters = engine.counters();
    assert!(
        counters.on_cpu > 0 && counters.on_gpu > 0 && counters.on_cpu + counters.on_gpu == 150_000,
        "{counters:?}"
    );
}

#[test]
fn auto_looks_for_no_device_for_a_small_job() {
    let (engine, scene) = (Engine::new(), Scene::new([sample::knot(32)]).unwrap());
    engine.any_hits(&scene, &sample::random_rays(&scene, 100_000, 1)).unwrap();
    assert!(engine.gpu().is_none() && engine.core.selection.link.is_available(None));
}
