//! The files that a command's scene is made of.

use crate::run::Options;
use crate::tables;
use anyhow::{Result, anyhow};
use clap::{ArgGroup, Args};
use secant::io::InTable;
use secant::{Aabb, Disk, Object, Plane, Scene, Sphere, Tabled};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[derive(Args)]
pub struct SceneFiles {
    /// Mesh files: OBJ, STL, PLY, OFF, glTF or GLB
    #[arg(value_name = "SCENE")]
    meshes: Vec<PathBuf>,
    /// A table of spheres: x y z radius
    #[arg(long, value_name = "FILE")]
    spheres: Vec<PathBuf>,
    /// A table of boxes: min_x min_y min_z max_x max_y max_z
    #[arg(long, value_name = "FILE")]
    boxes: Vec<PathBuf>,
    /// A table of disks: x y z nx ny nz radius
    #[arg(long, value_name = "FILE")]
    disks: Vec<PathBuf>,
    /// A table of planes: nx ny nz d
    #[arg(long, value_name = "FILE")]
    planes: Vec<PathBuf>,
}

/// For a command that needs at least one file.
pub fn some_scene() -> ArgGroup {
    ArgGroup::new("scene")
        .args(["meshes", "spheres", "boxes", "disks", "planes"])
        .required(true)
        .multiple(true)
}

pub struct Loaded<'a> {
    pub scene: Scene,
    /// To read the files, and to build.
    pub times: [Duration; 2],
    /// Each object's file.
    sources: Vec<&'a PathBuf>,
}

impl Loaded<'_> {
    /// Names the file of an open mesh, and the way out.
    pub fn explain(&self, error: secant::Error) -> anyhow::Error {
        match error {
            secant::Error::OpenMesh { object, .. } => {
                anyhow!(
                    "{}: {error}, which `secant inside --winding` gives",
                    self.sources[object as usize].display()
                )
            }
            other => other.into(),
        }
    }
}

type Reader = fn(&Path) -> secant::Result<Vec<Object>>;

impl SceneFiles {
    /// In the order of their objects, each with how it is read.
    fn files(&self) -> impl Iterator<Item = (&PathBuf, Reader)> {
        let kinds: [(_, Reader); 5] = [
            (&self.meshes, read_meshes),
            (&self.spheres, read_table::<Sphere>),
            (&self.boxes, read_table::<Aabb>),
            (&self.disks, read_table::<Disk>),
            (&self.planes, read_table::<Plane>),
        ];
        kinds.into_iter().flat_map(|(paths, read)| paths.iter().map(move |path| (path, read)))
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files().map(|(path, _)| path)
    }

    pub fn load(&self, options: &Options) -> Result<Loaded<'_>> {
        let start = Instant::now();
        let (mut objects, mut sources) = (Vec::new(), Vec::new());
        for (path, read) in self.files() {
            objects.extend(read(path)?);
            sources.resize(objects.len(), path);
        }
        let loaded = Instant::now();
        let scene = options.build_scene(objects).map_err(|error| match error {
            secant::Error::InvalidObject { object, cause } => {
                let is_alone =
                    sources.iter().filter(|&&source| source == sources[object]).count() == 1;
                let which = if is_alone { String::new() } else { format!("object {object}: ") };
                anyhow!("{}: {which}{cause}", sources[object].display())
            }
            other => other.into(),
        })?;
        Ok(Loaded { scene, times: [loaded - start, loaded.elapsed()], sources })
    }
}

fn read_meshes(path: &Path) -> secant::Result<Vec<Object>> {
    let objects = secant::io::read_objects(path)?;
    if objects.iter().all(|object| object.primitive_count() == 0) {
        eprintln!("warning: {}: it has no triangles", path.display());
    }
    Ok(objects)
}

fn read_table<T: InTable + Tabled>(path: &Path) -> secant::Result<Vec<Object>> {
    Ok(vec![tables::open_shapes::<T>(path)?.into_object()?])
}
