//! Queries in the host's own command encoder.

use super::Engine;
use crate::error::{Error, Result};
use crate::frustum::Frustum;
use crate::gpu::{
    DeviceObjects, DevicePoints, DeviceRays, Draws, Gpu, MAX_LISTED_HITS, MeshRange, OnDevice,
    Probe, Query, QueryPlan, Search, Visible, Workspace,
};
use crate::pair::Intersect;
use crate::scene::Scene;
use crate::shape::Shape;
use std::sync::Arc;
use wgpu::{BufferSlice, CommandEncoder};

/// Records queries into the host's encoder, from and to the host's buffers. It never submits or waits,
/// and reads no answer back. Work on the host has as many threads as the current rayon pool.
///
/// Keep it from frame to frame: it holds its scratch buffers and the device's copies of
/// [kept sets](crate::CullSet). Submit its encoders in the order that they were recorded in. If one is
/// dropped or fails, the changes that it held are sent again. A call that fails has recorded nothing.
///
/// The device resolves its answers exactly, up to the limits that each one's [`Status`](crate::Status) reports. An object
/// whose visibility is not proved, or that is invalid, is kept. [`WGSL_LAYOUTS`](crate::WGSL_LAYOUTS) has the buffers' layouts.
pub struct Recorder {
    gpu: Arc<Gpu>,
    workspace: Workspace,
}

impl Engine {
    /// A recorder on the device that the engine was [given](crate::EngineBuilder::device).
    pub fn recorder(&self) -> Result<Recorder> {
        let lacking = || Error::Unfit {
            what: "a recorder",
            need: "an engine that was built with the host's device".into(),
        };
        self.core.host.clone().map(Recorder::on).ok_or_else(lacking)
    }
}

impl Recorder {
    pub(crate) fn on(gpu: Arc<Gpu>) -> Recorder {
        Recorder { workspace: Workspace::new(&gpu), gpu }
    }

    /// Culls for up to [`MAX_FRUSTUMS`](crate::MAX_FRUSTUMS) frustums in one pass. A kept set is seen as it is
    /// at this call, and whatever has changed in it is sent with the encoder.
    pub fn cull<'a>(
        &mut self,
        encoder: &mut CommandEncoder,
        frustums: &[Frustum],
        objects: impl Into<DeviceObjects<'a>>,
        visible: Visible,
    ) -> Result<()> {
        self.workspace.cull(&self.gpu, encoder, frustums, objects.into(), visible)
    }

    /// Makes the buffers for drawing objects, each of which is an instance of one of the meshes, as seen by
    /// this many frustums. `mesh_of_object` may run on past the objects that there are so far. Make new ones
    /// when an object's mesh changes.
    pub fn draws(
        &self,
        meshes: &[MeshRange],
        mesh_of_object: &[u32],
        frustums: usize,
    ) -> Result<Draws> {
        self.workspace.draws(&self.gpu, meshes, mesh_of_object, frustums)
    }

    /// Writes a [`DeviceHit`](crate::DeviceHit) for each ray. A scene that the device lacks is uploaded by the encoder.
    pub fn closest_hits<'a>(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        rays: impl Into<DeviceRays<'a>>,
        hits: BufferSlice,
    ) -> Result<()> {
        self.workspace.record_rays(
            &self.gpu,
            encoder,
            plan_search(Search::Closest, scene),
            rays.into(),
            hits,
        )
    }

    /// Writes a [`Verdict`](crate::Verdict) for each ray, of whether it hits anything.
    pub fn any_hits<'a>(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        rays: impl Into<DeviceRays<'a>>,
        verdicts: BufferSlice,
    ) -> Result<()> {
        self.workspace.record_rays(
            &self.gpu,
            encoder,
            plan_search(Search::Any, scene),
            rays.into(),
            verdicts,
        )
    }

    /// Writes a [`Verdict`](crate::Verdict) for each ray, with its [count](crate::Verdict::count) of crossings.
    pub fn count_hits<'a>(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        rays: impl Into<DeviceRays<'a>>,
        verdicts: BufferSlice,
    ) -> Result<()> {
        self.workspace.record_rays(
            &self.gpu,
            encoder,
            plan_search(Search::Count, scene),
            rays.into(),
            verdicts,
        )
    }

    /// Writes a record for each ray: a [`Verdict`](crate::Verdict) with its count of crossings, and then `max_hits` of
    /// [`DeviceListedHit`](crate::DeviceListedHit), which start with those crossings in order.
    ///
    /// `max_hits` is from 1 to 4,096. A ray with more crossings is [`Unfinished`](crate::Status::Unfinished).
    pub fn all_hits<'a>(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        rays: impl Into<DeviceRays<'a>>,
        max_hits: usize,
        lists: BufferSlice,
    ) -> Result<()> {
        if !(1..=MAX_LISTED_HITS).contains(&max_hits) {
            let need = format!("to be from 1 to {MAX_LISTED_HITS}, not {max_hits}");
            return Err(Error::Unfit { what: "max_hits", need });
        }
        let plan = QueryPlan { slots_per_ray: max_hits, ..plan_search(Search::All, scene) };
        self.workspace.record_rays(&self.gpu, encoder, plan, rays.into(), lists)
    }

    /// Writes two `u32` for each ray: the nodes and the shapes that the search for its closest hit looks at. It shows what
    /// a scene costs on any device. Where a scene is in parts, each is searched afresh.
    pub fn count_steps<'a>(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        rays: impl Into<DeviceRays<'a>>,
        steps: BufferSlice,
    ) -> Result<()> {
        self.workspace.record_rays(
            &self.gpu,
            encoder,
            plan_search(Search::Steps, scene),
            rays.into(),
            steps,
        )
    }

    /// Writes a [`DevicePair`](crate::DevicePair) for each ray and shape, or a [`Verdict`](crate::Verdict) for each triangle
    /// and box. Either list may have one item for all.
    pub fn intersect<A: Intersect<B>, B: Shape>(
        &mut self,
        encoder: &mut CommandEncoder,
        first: OnDevice<A>,
        second: OnDevice<B>,
        answers: BufferSlice,
    ) -> Result<()> {
        self.workspace.record_pairs(
            &self.gpu,
            encoder,
            A::QUERY,
            [first.untyped(), second.untyped()],
            answers,
        )
    }

    /// Writes a [`DeviceNearest`](crate::DeviceNearest) for each point.
    pub fn nearest<'a>(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        points: impl Into<DevicePoints<'a>>,
        answers: BufferSlice,
    ) -> Result<()> {
        self.workspace.record_points(
            &self.gpu,
            encoder,
            (Probe::Nearest, false, scene),
            points.into(),
            answers,
        )
    }

    /// [`Self::nearest`], with a negative distance where the point is [inside](Self::inside).
    pub fn signed_nearest<'a>(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        points: impl Into<DevicePoints<'a>>,
        answers: BufferSlice,
    ) -> Result<()> {
        self.workspace.record_points(
            &self.gpu,
            encoder,
            (Probe::Nearest, true, scene),
            points.into(),
            answers,
        )
    }

    /// Writes a [`Verdict`](crate::Verdict) for each point, which has a hit if the point is [inside](Engine::inside).
    pub fn inside<'a>(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        points: impl Into<DevicePoints<'a>>,
        verdicts: BufferSlice,
    ) -> Result<()> {
        self.workspace.record_points(
            &self.gpu,
            encoder,
            (Probe::Inside, false, scene),
            points.into(),
            verdicts,
        )
    }

    /// Copies the [`DeviceCounts`](crate::DeviceCounts) of the last query of rays, points or pairs to the start of `counts`,
    /// whose buffer needs the usage `COPY_DST`.
    pub fn copy_counts(&mut self, encoder: &mut CommandEncoder, counts: BufferSlice) -> Result<()> {
        self.workspace.record_counts(&self.gpu, encoder, counts)
    }

    /// Each later call writes the first three timestamps of `query_set`: at its start, between its filter pass and its exact
    /// pass, and at its end. `None` stops that.
    ///
    /// A batch that is longer than one storage binding has both passes several times, and only its last exact pass is apart.
    pub fn set_timestamps(&mut self, query_set: Option<&wgpu::QuerySet>) -> Result<()> {
        if query_set
            .is_some_and(|set| set.count() < 3 || !matches!(set.ty(), wgpu::QueryType::Timestamp))
        {
            return Err(Error::Unfit {
                what: "the query set",
                need: "at least 3 timestamps".into(),
            });
        }
        self.workspace.timestamps = query_set.cloned();
        Ok(())
    }

    /// The bytes of device memory that it holds: its copies of kept sets, and its scratch buffers.
    pub fn device_bytes(&self) -> u64 {
        self.workspace.size_in_bytes()
    }
}

fn plan_search(search: Search, scene: &Scene) -> QueryPlan<'_> {
    QueryPlan::new(Query::Rays(search), Some(scene))
}

impl std::fmt::Debug for Recorder {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Recorder on {}", self.gpu.info)
    }
}
