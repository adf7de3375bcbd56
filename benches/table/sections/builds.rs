//! The build of a scene, beside Embree's default build.

use crate::Bench;
use crate::common::timed;
use crate::peers::embree::Mode;
use crate::summary::Target;
use crate::table::Table;
use anyhow::Result;
use secant::Scene;

pub fn run(bench: &Bench) -> Result<()> {
    let (target, mut table) =
        (Target::new("Tree build", "Embree").at_least(1.0).headline(), Table::new("Scene"));
    for subject in &bench.subjects {
        // Neither side's time includes copying the mesh or dropping the tree.
        let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..bench.arguments.runs {
            theirs = theirs.min(bench.embree.build(&subject.mesh, Mode::Default).1);
            let mesh = subject.mesh.clone();
            let (seconds, scene) = timed(|| Scene::new([mesh]));
            ours = ours.min(scene.map(|_| seconds)?);
        }
        let (row, triangles) = (&subject.name, subject.scene.primitive_count());
        table.put(row, "Triangles", triangles);
        table.put_number(row, "Embree, ms", theirs * 1e3);
        table.put_number(row, "Secant, ms", ours * 1e3);
        table.put_number(row, "Ratio", theirs / ours);
        table.put(row, "Bytes a triangle", subject.scene.size_in_bytes() / triangles);
        bench.summary.note(&target, row, theirs / ours);
    }
    table.print("Beside Embree's default build:");
    Ok(())
}
