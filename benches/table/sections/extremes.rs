//! The builds of huge and degenerate meshes, beside that of an ordinary one.

use crate::Bench;
use crate::common::timed;
use crate::table::Table;
use anyhow::Result;
use secant::{Scene, reference, sample};

pub fn run(bench: &Bench) -> Result<()> {
    let knots = [("knot", 2000), ("huge knot", 6328)]
        .map(|(name, segments)| (name, sample::knot(segments)));
    let (mut table, mut ordinary) = (Table::new("Mesh"), None);
    for (row, mesh) in knots.into_iter().chain(sample::degenerate_meshes(1_000_000, 1)) {
        let (count, copy) = (mesh.triangles().len(), mesh.clone());
        std::fs::write("/proc/self/clear_refs", "5").ok();
        let (before, (first, scene)) = (memory("VmRSS"), timed(|| Scene::new([copy])));
        let (scene, peak) =
            (scene?, memory("VmHWM").zip(before).map(|(peak, before)| peak - before));
        let each = first.min(timed(|| Scene::new([mesh])).0) / count as f64;

        let rays = sample::random_rays(&scene, 20, 1);
        let hits = bench.engine.closest_hits(&scene, &rays)?;
        reference::compare_closest_hits(&scene, &rays, &hits)?.map_or(Ok(()), Err)?;
        table.put(row, "Triangles", count);
        table.put_number(row, "ns", each * 1e9);
        table.put_number(row, "Over the knot's", each / *ordinary.get_or_insert(each));
        table.put(row, "Bytes", scene.size_in_bytes() / count);
        // A smaller build reuses memory that the allocator has kept, which hides its peak.
        if let Some(peak) = peak.filter(|_| count > 5_000_000) {
            table.put(row, "At the peak", peak / count);
        }
    }
    table.print("The build for each triangle, as the better of two:");
    Ok(())
}

/// In bytes, from Linux.
fn memory(field: &str) -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find(|line| line.starts_with(field))?;
    Some(line.split_whitespace().nth(1)?.parse::<usize>().ok()? * 1024)
}
