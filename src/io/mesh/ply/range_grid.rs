//! A range scan: a grid in which each cell names a vertex or is empty.

use super::header::Header;
use crate::io::Parsed;
use crate::io::mesh::polygons::{Polygons, fan};

/// Joins each block of 2×2 cells that has three or four vertices.
pub(super) fn triangulate(header: &Header, cells: &[Option<u32>]) -> Parsed<Polygons> {
    let width = header.grid_width.filter(|&width| width > 0 && cells.len().is_multiple_of(width));
    let width = width.ok_or_else(|| {
        format!("no \"obj_info num_cols\" fits the {} cells of its range grid", cells.len())
    })?;
    let (mut polygons, mut corners) = (Polygons::default(), Vec::new());
    for (row, next) in cells.chunks(width).zip(cells.chunks(width).skip(1)) {
        for (&[a, b], &[d, c]) in row.array_windows().zip(next.array_windows()) {
            corners.clear();
            corners.extend([a, b, c, d].into_iter().flatten());
            fan(&corners).for_each(|triangle| polygons.push(&triangle));
        }
    }
    Ok(polygons)
}
