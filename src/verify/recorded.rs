//! Puts a case to a [`Recorder`], and reads its buffers with no step on the CPU.

use super::{Case, Outcome, Pairs, Target, culling};
use crate::cpu::ClosestHit;
use crate::engine::probing::Question;
use crate::engine::probing::questions::NearestPoint;
use crate::engine::{
    BatchStats, Engine, HitList, Points, Rays, Recorder, pair_difference, reference,
};
use crate::error::Result;
use crate::gpu::{
    DeviceCounts, DeviceHit, DeviceNearest, DeviceObjects, DevicePoints, FilteredRay, Gpu,
    MeshRange, OnDevice, Status, Verdict, Visible,
};
use crate::kept::CullSet;
use crate::pair::Intersect;
use crate::scene::{Filter, Hit};
use crate::shape::{Aabb, Bound, Bounds, Form, Shape, Sphere};
use bytemuck::Pod;
use glam::Vec3;
use wgpu::{Buffer, BufferSlice, CommandEncoder};

const MESHES: usize = 5;

type Checked = Result<Option<String>>;

struct Host<'a> {
    engine: &'a Engine,
    gpu: &'a Gpu,
    recorder: Recorder,
    stats: &'a mut BatchStats,
}

impl Target {
    /// On the CPU there is nothing to record, and the outcomes have no items.
    pub(super) fn record(
        &self,
        case: &Case,
        (closest, lists): (&[Hit], &HitList),
        culls: &culling::Expected,
    ) -> [Outcome; 3] {
        let Pairs { rays, spheres, boxes, planes, disks, triangles } = &case.pairs;
        [
            self.on_device("recorded rays", 3 * case.rays.len(), |host| {
                host.rays(case, closest, lists)
            }),
            self.on_device("recorded pairs", 6 * rays.len(), |host| {
                let flat = host
                    .pairs(rays, planes)?
                    .or(host.pairs(rays, disks)?)
                    .or(host.pairs(rays, triangles)?);
                Ok(flat
                    .or(host.pairs(rays, spheres)?)
                    .or(host.pairs(rays, boxes)?)
                    .or(host.pairs(triangles, boxes)?))
            }),
            self.on_device("recorded cull", 6 * culls.frustums.len() * culls.objects, |host| {
                culls
                    .lists
                    .iter()
                    .filter_map(|(bounds, lists)| host.cull(culls, bounds, lists).transpose())
                    .next()
                    .transpose()
            }),
        ]
    }

    pub(super) fn record_points(&self, case: &Case) -> Outcome {
        self.on_device("recorded points", 3 * case.probes.points.len(), |host| host.points(case))
    }

    fn on_device(
        &self,
        query: &'static str,
        items: usize,
        check: impl FnOnce(&mut Host) -> Checked,
    ) -> Outcome {
        let gpu = self.engine.as_ref().ok().and_then(Engine::gpu).filter(|_| items > 0);
        self.tally(query, gpu.as_ref().map_or(0, |_| items), |engine, stats| {
            gpu.map_or(Ok(None), |gpu| {
                check(&mut Host { engine, gpu: &gpu, recorder: Recorder::on(gpu.clone()), stats })
            })
        })
    }
}

impl Host<'_> {
    fn upload(&self, items: &[impl Pod]) -> Result<Buffer> {
        self.gpu.create_host_buffer(bytemuck::cast_slice(items))
    }

    /// The buffer for the answers starts out full of rubbish.
    fn answers<R: Pod>(
        &mut self,
        count: usize,
        record: impl FnOnce(&mut Recorder, &mut CommandEncoder, BufferSlice) -> Result<()>,
    ) -> Result<Vec<R>> {
        let (buffer, mut encoder) = (
            self.upload(&vec![0xabu8; count * size_of::<R>()])?,
            self.gpu.create_encoder("verify")?,
        );
        record(&mut self.recorder, &mut encoder, buffer.slice(..))?;
        Ok(bytemuck::pod_collect_to_vec(&self.gpu.read_after(encoder, &buffer)?))
    }

    /// The same for a query with an exact pass, whose own count of unresolved items must be that of their verdicts.
    fn counted_answers<R: Pod>(
        &mut self,
        count: usize,
        record: impl FnOnce(&mut Recorder, &mut CommandEncoder, BufferSlice) -> Result<()>,
    ) -> Result<Vec<R>> {
        let records: Vec<R> = self.answers(count, record)?;
        let counts: DeviceCounts =
            self.answers(1, |recorder, encoder, out| recorder.copy_counts(encoder, out))?[0];
        let verdicts = records
            .iter()
            .map(|record| bytemuck::cast_slice::<R, Verdict>(std::slice::from_ref(record))[0]);
        let unresolved_count =
            verdicts.filter(|verdict| verdict.status() != Status::Proved).count();
        if unresolved_count != counts.unresolved as usize {
            return Err(self.gpu.failure(format!(
                "{unresolved_count} verdicts are not proved, but the device gave {counts:?}"
            )));
        }
        *self.stats += BatchStats {
            uncertain_count: count.min(counts.uncertain as usize),
            resolved_on_cpu: unresolved_count,
        };
        Ok(records)
    }

    /// The nearest point within the first radius, and inside and the signed distance for the meshes that are closed.
    fn points(&mut self, case: &Case) -> Checked {
        let (scene, reference, count) =
            (&case.scene, Engine::reference(), case.probes.points.len());
        let (max_distance, closed) =
            (case.probes.radii[0], [Filter::ALL.mask(case.get_closed_mask())]);
        let points = Points::new(&case.probes.points);
        let balls = points.prepare(scene.origin(), true)?.items;
        let buffer = self.upload(&balls.iter().map(|ball| ball.centre).collect::<Vec<_>>())?;
        let on_device = DevicePoints::from(OnDevice::<Vec3>::new(buffer.slice(..), count));
        let nearest: Vec<DeviceNearest> =
            self.counted_answers(count, |recorder, encoder, out| {
                recorder.nearest(encoder, scene, on_device.within(max_distance), out)
            })?;
        let signed: Vec<DeviceNearest> =
            self.counted_answers(count, |recorder, encoder, out| {
                recorder.signed_nearest(encoder, scene, on_device.filtered(closed[0]), out)
            })?;
        let inside: Vec<Verdict> = self.counted_answers(count, |recorder, encoder, out| {
            recorder.inside(encoder, scene, on_device.filtered(closed[0]), out)
        })?;
        let expected_nearest = reference.nearest(scene, points.within(max_distance))?;
        let expected_signed = reference.signed_nearest(scene, points.filtered(&closed))?;
        Ok((0..count).find_map(|index| {
            let (ball, expected) = (&balls[index], [expected_nearest[index], expected_signed[index]]);
            let found = [nearest[index], signed[index]];
            let agrees = |query: usize| {
                let result = found[query].to_nearest(ball.centre.as_dvec3() + scene.origin());
                let has_sign = result.distance.is_sign_negative() == expected[query].distance.is_sign_negative();
                is_right(found[query].verdict, || has_sign && NearestPoint.agrees(scene, ball, &result, &expected[query]))
            };
            let is_inside = expected[1].distance.is_sign_negative();
            (!(agrees(0) && agrees(1) && is_right(inside[index], || inside[index].is_hit() == is_inside))).then(|| {
                format!("point {index} gave {found:?} and {:?}, and the reference gives {expected:?}\n  {ball:?}", inside[index])
            })
        }))
    }

    fn rays(&mut self, case: &Case, closest: &[Hit], lists: &HitList) -> Checked {
        let (scene, count) = (&case.scene, case.rays.len());
        let local: Vec<_> = case.rays.iter().map(|ray| ray.to_local(scene.origin())).collect();
        let filtered = local
            .iter()
            .zip(case.filters.iter().cycle())
            .map(|(&ray, &filter)| FilteredRay { ray, filter });
        let buffer = self.upload(&filtered.collect::<Vec<_>>())?;
        let (on_device, rays) = (
            OnDevice::<FilteredRay>::new(buffer.slice(..), count),
            Rays::new(&local).filtered(&case.filters),
        );
        let hits: Vec<DeviceHit> = self.counted_answers(count, |recorder, encoder, out| {
            recorder.closest_hits(encoder, scene, on_device, out)
        })?;
        let blocked: Vec<Verdict> = self.counted_answers(count, |recorder, encoder, out| {
            recorder.any_hits(encoder, scene, on_device, out)
        })?;
        let counts: Vec<Verdict> = self.counted_answers(count, |recorder, encoder, out| {
            recorder.count_hits(encoder, scene, on_device, out)
        })?;
        let settled = (
            self.engine.settle_closest_hits(scene, rays, &hits)?,
            self.engine.settle_any_hits(scene, rays, &blocked)?,
            self.engine.settle_counts(scene, rays, &counts)?,
        );
        let given = Rays::new(&case.rays).filtered(&case.filters);
        Ok((0..count.min(closest.len()).min(lists.query_count())).find_map(|index| {
            let (hit, blocked, count, expected) = (hits[index], blocked[index], counts[index], &closest[index]);
            let statuses = [hit.status(), blocked.status(), count.status()];
            let reads_as_hit_at_start = hit.hit().is_hit() && hit.hit().t == local[index].t_min.clamp(f32::MIN, f32::MAX);
            let is_correct = (hit.status() == Status::Proved || reads_as_hit_at_start)
                && is_right(blocked, || blocked.is_hit() == expected.is_hit())
                && is_right(count, || count.count() as usize == lists[index].len())
                && (hit.status() != Status::Proved || hit.hit() == settled.0[index])
                && (settled.1[index], settled.2[index] as usize) == (expected.is_hit(), lists[index].len())
                && reference::difference::<ClosestHit>(scene, given, index, &settled.0[index], Some(expected)).is_none();
            (!is_correct).then(|| {
                format!("ray {index} gave {:?}, {blocked:?} and {count:?} as {statuses:?}, and the reference gives {expected:?}\n  {:?}", hit.hit(), local[index])
            })
        }))
    }

    fn pairs<A: Intersect<B>, B: Shape>(&mut self, first: &[A], second: &[B]) -> Checked {
        let (a, b) = (self.upload(first)?, self.upload(second)?);
        let records: Vec<A::OnDevice> =
            self.counted_answers(first.len(), |recorder, encoder, out| {
                recorder.intersect(
                    encoder,
                    OnDevice::<A>::new(a.slice(..), first.len()),
                    OnDevice::<B>::new(b.slice(..), second.len()),
                    out,
                )
            })?;
        let answers = self.engine.settle_pairs(first, second, &records)?;
        let difference = answers
            .iter()
            .enumerate()
            .find_map(|(index, answer)| pair_difference(first, second, index, answer));
        Ok(difference.map(|difference| difference.to_string()))
    }

    /// Lists from buffers, and draws from a kept set. Both may have more than the reference keeps.
    fn cull(
        &mut self,
        culls: &culling::Expected,
        bounds: &Bounds,
        expected: &[Vec<u32>],
    ) -> Checked {
        let (frustums, count, views) = (&culls.frustums[..], bounds.count()?, culls.frustums.len());
        let (values, matrices) =
            (self.upload(bounds.values)?, bounds.matrices.map(|all| self.upload(all)).transpose()?);
        let objects = match bounds.form {
            Form::Point => on_device::<Vec3>(&values, matrices.as_ref(), count),
            Form::Sphere => on_device::<Sphere>(&values, matrices.as_ref(), count),
            Form::Box => on_device::<Aabb>(&values, matrices.as_ref(), count),
        };
        let lengths = self.upload(&vec![u32::MAX; views])?;
        let indices: Vec<u32> = self.answers(views * count, |recorder, encoder, indices| {
            recorder.cull(
                encoder,
                frustums,
                objects,
                Visible::Lists { indices, counts: lengths.slice(..) },
            )
        })?;
        let lengths = self.gpu.read_after(self.gpu.create_encoder("verify")?, &lengths)?;

        let mesh_of: Vec<_> = (0..count).map(|object| (object * object % MESHES) as u32).collect();
        let draws = self.recorder.draws(
            &vec![MeshRange { indices: 0..3, base_vertex: 0 }; MESHES],
            &mesh_of,
            views,
        )?;
        let mut encoder = self.gpu.create_encoder("verify")?;
        self.recorder.cull(
            &mut encoder,
            frustums,
            &mut CullSet::new(*bounds)?,
            Visible::Draws(&draws),
        )?;
        let instances = self.gpu.read_after(encoder, draws.instances())?;
        let arguments =
            self.gpu.read_after(self.gpu.create_encoder("verify")?, draws.arguments())?;

        Ok((0..views).find_map(|view| {
            let listed: Vec<_> =
                indices[view * count..].iter().take(lengths[view] as usize).copied().collect();
            *self.stats += BatchStats::from_cpu(listed.len().saturating_sub(expected[view].len()));
            let drawn = (0..MESHES).map(|mesh| {
                let first = draws.instance_range(view, mesh).start as usize / size_of::<u32>();
                let length =
                    arguments[draws.argument_offset(view, mesh) as usize / size_of::<u32>() + 1];
                let of_mesh = expected[view]
                    .iter()
                    .copied()
                    .filter(|&object| mesh_of[object as usize] == mesh as u32);
                (
                    instances[first..].iter().take(length as usize).copied().collect(),
                    of_mesh.collect(),
                )
            });
            [(listed, expected[view].clone())].into_iter().chain(drawn).find_map(
                |(mut found, expected): (Vec<_>, Vec<_>)| {
                    if found.is_sorted_by(|a, b| a < b) {
                        found.retain(|object| {
                            *object as usize >= count || expected.binary_search(object).is_ok()
                        });
                    }
                    culling::difference(&frustums[view], bounds, &found, &expected)
                },
            )
        }))
    }
}

/// A verdict of a valid query either is proved and agrees with the reference, or reads as a hit.
fn is_right(verdict: Verdict, agrees: impl FnOnce() -> bool) -> bool {
    if verdict.status() == Status::Proved { agrees() } else { verdict.is_hit() }
}

fn on_device<'a, B: Bound>(
    values: &'a Buffer,
    matrices: Option<&'a Buffer>,
    count: usize,
) -> DeviceObjects<'a> {
    let bounds = OnDevice::<B>::new(values.slice(..), count);
    matrices
        .map_or(bounds.into(), |matrices| bounds.placed(OnDevice::new(matrices.slice(..), count)))
}
