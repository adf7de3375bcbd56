//! Culling boxes from a buffer and from a kept set. Nothing that the CPU keeps may be dropped.

use super::card::Card;
use super::output::Output;
use anyhow::{Result, ensure};
use secant::wgpu::util::DrawIndexedIndirectArgs;
use secant::{Aabb, CullSet, Engine, MeshRange, OnDevice, Visible, sample};

const MESHES: u32 = 100;

pub fn run(card: &Card, out: &mut Output) -> Result<()> {
    let (count, copy_rate) = (card.items(), card.copy_rate()?);
    let sample::Culling { frustums, boxes, .. } = sample::culling(count, 2);
    let (buffer, mut set) = (card.upload(&boxes), CullSet::new(&boxes)?);
    let mut recorder = card.engine()?.recorder()?;
    let flat = OnDevice::<Aabb>::new(buffer.slice(..), count);
    let [mask, indices, counts] =
        [count.div_ceil(32), count, 1].map(|words| card.storage(4 * words));
    let mesh_of: Vec<_> = (0..count as u32).map(|object| object % MESHES).collect();
    let meshes = vec![MeshRange { indices: 0..3, base_vertex: 0 }; MESHES as usize];
    let draws = recorder.draws(&meshes, &mesh_of, 1)?;

    out.start_table("culling", &format!("Culling {count} boxes on the device, in microseconds"))?;
    for (name, visible, frustum) in [
        ("a mask", Visible::Masks(mask.slice(..)), frustums[1]),
        ("a mask, tight", Visible::Masks(mask.slice(..)), frustums[1].tight()),
        (
            "a list",
            Visible::Lists { indices: indices.slice(..), counts: counts.slice(..) },
            frustums[1],
        ),
        ("draws", Visible::Draws(&draws), frustums[1]),
    ] {
        let expected = Engine::new().cull(&frustum, &boxes)?;
        let check = || {
            let mut kept = vec![false; count];
            let mut keep =
                |list: &[u32]| list.iter().for_each(|&index| kept[index as usize] = true);
            match visible {
                Visible::Masks(_) => {
                    let words = card.read::<u32>(&mask, count.div_ceil(32))?;
                    kept = (0..count)
                        .map(|index| words[index / 32] >> (index % 32) & 1 == 1)
                        .collect();
                }
                Visible::Lists { .. } => {
                    let length = card.read::<u32>(&counts, 1)?[0] as usize;
                    keep(&card.read(&indices, count)?[..length]);
                }
                Visible::Draws(_) => {
                    let instances = card.read::<u32>(draws.instances(), count)?;
                    let calls =
                        card.read::<DrawIndexedIndirectArgs>(draws.arguments(), meshes.len())?;
                    for (mesh, call) in calls.iter().enumerate() {
                        let first = draws.instance_range(0, mesh).start as usize / 4;
                        keep(&instances[first..][..call.instance_count as usize]);
                    }
                }
            }
            let keeps_all = expected.iter().all(|&index| kept[index as usize]);
            ensure!(keeps_all, "culling into {name} dropped a visible box");
            Ok(())
        };
        let flat = card.time(32, |encoder| recorder.cull(encoder, &[frustum], flat, visible))?;
        check()?;
        let kept =
            card.time(32, |encoder| recorder.cull(encoder, &[frustum], &mut set, visible))?;
        check()?;
        out.add_row(&[
            ("into", "Into", name.into()),
            ("flat_us", "Flat", (flat * 1e6).into()),
            (
                "percent_of_copy",
                "% of a copy",
                (100.0 * buffer.size() as f64 / flat / copy_rate).into(),
            ),
            ("cull_set_us", "Kept set", (kept * 1e6).into()),
        ])?;
    }
    Ok(())
}
