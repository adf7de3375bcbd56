//! Mesh files, tables, and the command line.

mod command_line;
mod cull;
mod gltf;
mod meshes;
mod points;
mod seams;
mod shapes;
mod streams;
mod tables;

use secant::{Backend, Engine, Hit, Ray, Scene};
use std::path::PathBuf;

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }
}

/// The error, if any, is given without the file's name, which it must start with.
fn load(name: &str, content: impl AsRef<[u8]>) -> Result<Scene, String> {
    let folder = Folder::new();
    let path = folder.write(name, content);
    let meshes = secant::io::read_objects(&path).map_err(|error| cause(&path, &error))?;
    Scene::new(meshes).map_err(|error| error.to_string())
}

fn cause(path: &std::path::Path, error: &secant::Error) -> String {
    error
        .to_string()
        .strip_prefix(&format!("{}: ", path.display()))
        .expect("the error names the file")
        .to_owned()
}

fn corners(scene: &Scene, object: u32) -> Vec<[[f64; 3]; 3]> {
    let triangles = (0..).map_while(|primitive| scene.triangle(object, primitive));
    triangles
        .map(|triangle| {
            [triangle.a, triangle.b, triangle.c]
                .map(|corner| (corner.as_dvec3() + scene.origin()).into())
        })
        .collect()
}

fn cast_down(scene: &Scene, origin: [f32; 3]) -> Hit {
    Engine::builder()
        .backend(Backend::Cpu)
        .build()
        .unwrap()
        .closest_hits(scene, &[Ray::new(origin, [0.0, 0.0, -1.0])])
        .unwrap()[0]
}

fn npy(descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {fortran_order}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

/// Damaged copies of a file: cut off at each length, and with random bytes changed.
fn damaged(content: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(1);
    let changed = (0..300).map(move |_| {
        let mut bytes = content.to_vec();
        for _ in 0..rng.usize(1..4) {
            bytes[rng.usize(..content.len())] =
                [rng.u8(..), b'9', b'-', b'\n', 0xff][rng.usize(..5)];
        }
        bytes
    });
    (0..content.len()).map(|length| content[..length].to_vec()).chain(changed)
}
