//! Frustums, culling, and the host's device.

#[path = "../../../examples/city/city.rs"]
mod city;
mod frustums;
mod kept;
mod lists;
mod oracle;
mod recording;
#[path = "../../../examples/city/renderer.rs"]
mod renderer;

use crate::{engines, host};
use secant::glam::Mat4;
use secant::{BitMask, Bounds, CullSet, Depth, Frustum};

fn from_rows(rows: [[f32; 4]; 4]) -> Mat4 {
    Mat4::from_cols_array_2d(&rows).transpose()
}

/// Looking down −z through 90°, with these last two entries of its third row.
fn perspective([slope, offset]: [f32; 2]) -> Mat4 {
    from_rows([
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, slope, offset],
        [0.0, 0.0, -1.0, 0.0],
    ])
}

/// From 2 to 10.
fn usual() -> Frustum {
    Frustum::new(perspective([-1.25, -2.5]), Depth::ZeroToOne).unwrap()
}

/// The lists, once every back end has agreed on them: flat and kept, as lists and as masks.
fn cull_everywhere<'a>(frustums: &[Frustum], bounds: impl Into<Bounds<'a>>) -> Vec<Vec<u32>> {
    let (bounds, mut agreed) = (bounds.into(), None);
    let mut set = CullSet::new(bounds).unwrap();
    for (name, engine) in engines() {
        let mut lists = [(); 2].map(|()| vec![vec![7; 3]; frustums.len()]);
        let mut masks = [(); 2].map(|()| vec![BitMask::default(); frustums.len()]);
        engine.cull_into(frustums, bounds, &mut lists[0]).unwrap();
        engine.cull_into(frustums, &mut set, &mut lists[1]).unwrap();
        engine.cull_into(frustums, bounds, &mut masks[0]).unwrap();
        engine.cull_into(frustums, &mut set, &mut masks[1]).unwrap();
        let agreed = agreed.get_or_insert_with(|| lists[0].clone());
        assert!(
            lists[0] == *agreed && lists[1] == *agreed && masks[0] == masks[1],
            "{name} differs"
        );
        for (mask, list) in masks[0].iter().zip(&lists[0]) {
            assert_eq!(
                (mask.len(), mask.words().len(), mask.count_visible()),
                (set.len(), set.len().div_ceil(32), list.len())
            );
            assert!(list.iter().all(|&index| mask.contains(index as usize)), "{name}");
        }
    }
    agreed.unwrap()
}
