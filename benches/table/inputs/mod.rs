//! The scenes, and the rays that are cast at them.

mod meshes;
mod probes;
mod rays;

pub use probes::Probes;
pub use rays::{RAYS, RaySet, thinned};

use anyhow::{Context, Result, bail, ensure};
use secant::glam::{Affine3A, DVec3, EulerRot, Quat, Vec3};
use secant::sample::{self, Camera};
use secant::{Mesh, Ray, Scene};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// One mesh, with a camera.
pub struct Subject {
    pub name: String,
    pub mesh: Mesh,
    pub scene: Scene,
    pub source: Source,
    camera: Camera,
    bounce: OnceLock<Vec<Ray>>,
}

#[derive(Clone, PartialEq)]
pub enum Source {
    File(PathBuf),
    /// It is generated in place of a file.
    StandIn,
    /// It is generated, with many edges at multiples of 1/32 in `x` and `z`.
    OnGrid,
    Turned,
}

/// The scenes of the files and the generated ones, or those of them that the filter names.
pub fn subjects(files: &[String], filter: &[String]) -> Result<Vec<Subject>> {
    let stand_ins = ["knot".into(), "room".into()];
    let given: Vec<_> = if files.is_empty() { &stand_ins } else { files }.iter().collect();
    let stem = |description: &String| {
        let path = Path::new(description.split('@').next().unwrap_or_default());
        path.file_stem().unwrap_or_default().display().to_string()
    };
    let names: Vec<_> = given.iter().map(|description| stem(description)).collect();
    let open = |index: usize| match names[index].as_str() {
        name if !files.is_empty() => Subject::load(name, given[index]),
        "knot" => Subject::new("knot", sample::knot(1024), None, Source::StandIn),
        name => Subject::new(
            name,
            meshes::room(),
            Some(looking([7.0, 1.7, 5.5], [-0.6, -0.2, -0.8], 60.0)),
            Source::StandIn,
        ),
    };
    let all = [names.as_slice(), &["cad".into(), "terrain".into(), "turned".into()]].concat();
    if let Some(unknown) = filter.iter().find(|name| !all.contains(name)) {
        bail!("there is no scene {unknown}, only {}", all.join(", "));
    }
    let wanted =
        all.iter().enumerate().filter(|(_, name)| filter.is_empty() || filter.contains(name));
    let subject = |(index, name): (usize, &String)| match name.as_str() {
        _ if index < given.len() => open(index),
        "cad" => Subject::new(
            name,
            meshes::cad(),
            Some(looking([7.0, 9.0, 11.0], [-0.5, -0.65, -0.8], 45.0)),
            Source::OnGrid,
        ),
        "terrain" => Subject::new(
            name,
            sample::terrain(512),
            Some(looking([5.0, 0.5, 7.0], [-0.5, -0.5, -0.8], 50.0)),
            Source::OnGrid,
        ),
        _ => open(given.len() - 1)?.turned(),
    };
    wanted.map(subject).collect()
}

/// A point from −1 to 1 on each axis.
pub fn in_cube(rng: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

fn looking(eye: impl Into<DVec3>, forward: impl Into<DVec3>, fov_degrees: f64) -> Camera {
    let (eye, forward) = (eye.into(), forward.into().normalize());
    Camera { eye, forward, up: DVec3::Y, fov_degrees, size: [rays::SIDE; 2] }
}

impl Subject {
    /// Without a camera, it gets one that sees all of it.
    fn new(name: &str, mesh: Mesh, camera: Option<Camera>, source: Source) -> Result<Subject> {
        let scene = Scene::new([mesh.clone()])?;
        let bounds = scene.bounds().with_context(|| format!("{name} is empty"))?;
        let back = DVec3::new(0.3, 0.3, 0.9) * f64::from(bounds.min.distance(bounds.max));
        let whole = looking(bounds.min.midpoint(bounds.max).as_dvec3() + back, -back, 40.0);
        let camera = camera.unwrap_or(whole);
        Ok(Subject { name: name.into(), mesh, scene, source, camera, bounce: OnceLock::new() })
    }

    fn load(name: &str, description: &str) -> Result<Subject> {
        let point = |text: &str| serde_json::from_str::<[f64; 3]>(&format!("[{text}]"));
        let (path, camera) = match description.split('@').collect::<Vec<_>>()[..] {
            [path] => (path, None),
            [path, eye, forward, fov] => {
                (path, Some(looking(point(eye)?, point(forward)?, fov.parse()?)))
            }
            _ => bail!("{description} is neither FILE nor FILE@EYE@FORWARD@FOV"),
        };
        let objects = secant::io::read_objects(path)?;
        let parts: Option<Vec<_>> =
            objects.iter().map(|object| object.as_mesh().cloned()).collect();
        let mesh = meshes::merged(parts.with_context(|| format!("{name} has instances"))?);
        let reach = mesh.vertices().map(DVec3::length).fold(0.0, f64::max);
        let subject = Subject::new(name, mesh, camera, Source::File(path.into()))?;
        ensure!(reach < 1e3 * subject.diagonal(), "{name} is too far from zero for the peers");
        Ok(subject)
    }

    fn turned(self) -> Result<Subject> {
        let (turn, Camera { eye, forward, up, .. }) =
            (Quat::from_euler(EulerRot::YXZ, 0.6, 0.4, 0.5), self.camera);
        let [eye, forward, up] = [eye, forward, up].map(|vector| turn.as_dquat() * vector);
        let mesh = meshes::placed(&self.mesh, Affine3A::from_quat(turn));
        let camera = Camera { eye, forward, up, ..self.camera };
        Subject::new(&format!("{} turned", self.name), mesh, Some(camera), Source::Turned)
    }

    /// A file gets all rays of a set, and the slower generated scenes one in this many.
    pub fn stride(&self) -> usize {
        if self.is_given() { 1 } else { 2 }
    }

    pub fn is_given(&self) -> bool {
        matches!(self.source, Source::File(_) | Source::StandIn)
    }

    /// Its own file, or a new one in this folder.
    pub fn file(&self, folder: &Path) -> Result<PathBuf> {
        if let Source::File(path) = &self.source {
            return Ok(std::path::absolute(path)?);
        }
        let vertices = self.mesh.vertices().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
        let faces = self
            .mesh
            .triangles()
            .iter()
            .map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
        let path = folder.join(format!("{}.obj", self.name));
        std::fs::write(&path, vertices.chain(faces).collect::<String>())?;
        Ok(path)
    }

    pub fn bounds(&self) -> secant::Aabb {
        self.scene.bounds().expect("it has triangles")
    }

    pub fn diagonal(&self) -> f64 {
        self.bounds().min.distance(self.bounds().max).into()
    }
}
