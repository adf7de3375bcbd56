//! Makes and changes Embree's scenes.

use super::{Embree, Handle, Scene};
use crate::common::timed;
use bytemuck::Pod;
use secant::glam::{Affine3A, Vec3};
use secant::{Mesh, Sphere};

const GEOMETRY_TRIANGLE: u32 = 0;
const GEOMETRY_SPHERE: u32 = 50;
const GEOMETRY_INSTANCE: u32 = 121;
const BUFFER_INDEX: u32 = 0;
const BUFFER_VERTEX: u32 = 1;
const FORMAT_UINT3: u32 = 0x5003;
const FORMAT_FLOAT3: u32 = 0x9003;
const FORMAT_FLOAT4: u32 = 0x9004;
const FORMAT_COLUMNS: u32 = 0x9234;
const FLAG_DYNAMIC: u32 = 1;
const FLAG_FILTERS: u32 = 1 << 3;
const QUALITY_LOW: u32 = 0;
const QUALITY_MEDIUM: u32 = 1;
const QUALITY_HIGH: u32 = 2;
const QUALITY_REFIT: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Default,
    /// The slowest build, with spatial splits.
    HighQuality,
    /// The quickest builds, and meshes that are refitted.
    Dynamic,
    /// Queries may have a filter callback.
    Filtered,
}

impl Embree {
    /// Also returns the seconds that the commit took.
    pub fn build(&self, mesh: &Mesh, mode: Mode) -> (Scene<'_>, f64) {
        let scene = self.new_scene(mode);
        scene.attach(GEOMETRY_TRIANGLE, |geometry| {
            let vertices: Vec<_> = mesh.vertices().map(|vertex| vertex.as_vec3()).collect();
            self.fill(geometry, BUFFER_VERTEX, FORMAT_FLOAT3, &vertices);
            self.fill(geometry, BUFFER_INDEX, FORMAT_UINT3, mesh.triangles());
            if mode == Mode::Dynamic {
                call!(self, rtcSetGeometryBuildQuality(geometry => Handle, QUALITY_REFIT => u32));
            }
        });
        let seconds = timed(|| scene.commit()).0;
        (scene, seconds)
    }

    pub fn spheres(&self, spheres: &[Sphere]) -> Scene<'_> {
        let scene = self.new_scene(Mode::Default);
        scene.attach(GEOMETRY_SPHERE, |geometry| {
            self.fill(geometry, BUFFER_VERTEX, FORMAT_FLOAT4, spheres)
        });
        scene.commit();
        scene
    }

    pub fn instances(&self, model: &Scene, matrices: &[Affine3A], mode: Mode) -> Scene<'_> {
        let scene = self.new_scene(mode);
        for matrix in matrices {
            scene.attach(GEOMETRY_INSTANCE, |geometry| {
                call!(self, rtcSetGeometryInstancedScene(geometry => Handle, model.handle => Handle));
                self.place(geometry, matrix);
            });
        }
        scene.commit();
        scene
    }

    fn new_scene(&self, mode: Mode) -> Scene<'_> {
        let handle = call!(self, rtcNewScene(self.device => Handle) -> Handle);
        let (flags, quality) = match mode {
            Mode::Default => (0, QUALITY_MEDIUM),
            Mode::HighQuality => (0, QUALITY_HIGH),
            Mode::Dynamic => (FLAG_DYNAMIC, QUALITY_LOW),
            Mode::Filtered => (FLAG_FILTERS, QUALITY_MEDIUM),
        };
        call!(self, rtcSetSceneFlags(handle => Handle, flags => u32));
        call!(self, rtcSetSceneBuildQuality(handle => Handle, quality => u32));
        Scene { embree: self, handle }
    }

    fn place(&self, geometry: Handle, matrix: &Affine3A) {
        let columns = matrix.to_cols_array();
        call!(self, rtcSetGeometryTransform(geometry => Handle, 0 => u32, FORMAT_COLUMNS => u32, columns.as_ptr() => *const f32));
    }

    fn fill<T: Pod>(&self, geometry: Handle, kind: u32, format: u32, items: &[T]) {
        let buffer = call!(self, rtcSetNewGeometryBuffer(
            geometry => Handle, kind => u32, 0 => u32, format => u32, size_of::<T>() => usize, items.len() => usize
        ) -> Handle).cast::<T>();
        assert!(!buffer.is_null());
        // SAFETY: Embree has just made the buffer, for this many items.
        unsafe { buffer.copy_from_nonoverlapping(items.as_ptr(), items.len()) };
    }
}

impl Scene<'_> {
    pub fn move_instances(&self, moves: &[(u32, Affine3A)]) {
        for (id, matrix) in moves {
            self.change(*id, |geometry| self.embree.place(geometry, matrix));
        }
        self.commit();
    }

    /// The mesh has as many vertices.
    pub fn refit(&self, vertices: &[Vec3]) {
        self.change(0, |geometry| {
            let buffer = call!(self.embree, rtcGetGeometryBufferData(geometry => Handle, BUFFER_VERTEX => u32, 0 => u32) -> *mut Vec3);
            // SAFETY: the buffer was made for this many vertices.
            unsafe { buffer.copy_from_nonoverlapping(vertices.as_ptr(), vertices.len()) };
            call!(self.embree, rtcUpdateGeometryBuffer(geometry => Handle, BUFFER_VERTEX => u32, 0 => u32));
        });
        self.commit();
    }

    fn attach(&self, kind: u32, fill: impl FnOnce(Handle)) {
        let geometry =
            call!(self.embree, rtcNewGeometry(self.embree.device => Handle, kind => u32) -> Handle);
        fill(geometry);
        call!(self.embree, rtcCommitGeometry(geometry => Handle));
        call!(self.embree, rtcAttachGeometry(self.handle => Handle, geometry => Handle) -> u32);
        call!(self.embree, rtcReleaseGeometry(geometry => Handle));
    }

    fn change(&self, id: u32, change: impl FnOnce(Handle)) {
        let geometry =
            call!(self.embree, rtcGetGeometry(self.handle => Handle, id => u32) -> Handle);
        change(geometry);
        call!(self.embree, rtcCommitGeometry(geometry => Handle));
    }

    fn commit(&self) {
        call!(self.embree, rtcCommitScene(self.handle => Handle));
    }
}
