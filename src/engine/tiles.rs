//! Regroups a camera's rays, which come row by row, so that each bundle is a square of pixels and meets fewer nodes.

use super::RayQuery;
use super::ray_batch::RayBatch;
use super::tasks::{TASK_RAYS, in_waves};
use crate::cpu::Casts;

const SIDE: usize = 8;
/// Pixels of a row that stay together.
const RUN: usize = 4;
const WIDTHS: std::ops::Range<usize> = 64..8193;
/// A smaller batch would not pay for the search.
const LEAST_RAYS: usize = 1 << 16;
const TASK_COLUMNS: usize = *TASK_RAYS.end() / SIDE;

/// The row and the first column of each run of a task. Those of a vector lie one above the other.
fn runs(columns: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..columns * SIDE / RUN)
        .map(|run| (run / 8 % 2 * 4 + run % 4, run / 16 * SIDE + run / 4 % 2 * RUN))
}

impl<Q> RayBatch<'_, Q> {
    /// The picture's width, if these rays from `start` on look like a picture with square pixels, and share their filter.
    pub fn detect_image_width(&self, start: usize, count: usize) -> Option<usize> {
        let head = |len| self.rays.localize(start..start + len, self.origin);
        if count < LEAST_RAYS
            || self.rays.filters().len() > 1
            || head(SIDE)[SIDE - 1].origin != head(1)[0].origin
        {
            return None;
        }
        let rays = head(WIDTHS.end + 1);
        let gap =
            |from: usize, to: usize| rays[from].direction.distance_squared(rays[to].direction);
        let widths = WIDTHS.step_by(SIDE).map(|width| (gap(0, width), width));
        let (down, width) = widths.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (down.max(gap(1, width + 1)) < 2.0 * gap(0, 1).min(gap(1, 2))).then_some(width)
    }
}

impl<Q: RayQuery> RayBatch<'_, Q> {
    /// Traces as many whole rows of tiles as there are. Returns how many rays that is, and how many were unsure.
    pub fn in_tiles(
        &self,
        start: usize,
        width: usize,
        answers: &mut [Q::Answer],
    ) -> Option<[usize; 2]> {
        let tiled = answers.len() - answers.len() % (SIDE * width);
        let tasks =
            answers.chunks_exact_mut(SIDE * width).enumerate().flat_map(|(band, answers)| {
                let mut rows: Vec<_> =
                    answers.chunks_mut(width).map(|row| row.chunks_mut(TASK_COLUMNS)).collect();
                (0..width).step_by(TASK_COLUMNS).map(move |column| {
                    (
                        start + band * SIDE * width + column,
                        rows.iter_mut().filter_map(Iterator::next).collect(),
                    )
                })
            });
        Some([tiled, in_waves(tasks, |(first, rows)| self.trace_tiles(first, width, rows))?])
    }

    fn trace_tiles(
        &self,
        first: usize,
        width: usize,
        mut answers: Vec<&mut [Q::Answer]>,
    ) -> Option<usize> {
        let columns = answers[0].len();
        let rows: [_; SIDE] = std::array::from_fn(|row| {
            self.rays.localize(first + row * width..first + row * width + columns, self.origin)
        });
        let rays: Vec<[_; RUN]> =
            runs(columns).map(|(row, column)| rows[row].as_chunks().0[column / RUN]).collect();
        let casts = Casts {
            rays: rays.as_flattened(),
            filters: self.rays.filters(),
            is_sight: self.rays.is_sight(),
        };
        let mut found = vec![[Q::MISS; RUN]; rays.len()];
        let unsure = Q::trace(self.scene, casts, found.as_flattened_mut())?;
        for ((row, column), &run) in runs(columns).zip(&found) {
            answers[row].as_chunks_mut().0[column / RUN] = run;
        }
        Some(unsure)
    }
}

#[test]
fn a_picture_is_known_from_any_pixel_on_and_its_tiles_give_the_same_hits() {
    use crate::{Engine, Filter, Hit, Rays, Scene, Side, sample};
    let (scene, eye) = (Scene::new([sample::knot(64)]).unwrap(), glam::DVec3::new(1.0, 2.0, 4.0));
    let camera = sample::Camera {
        eye,
        forward: -eye,
        up: glam::DVec3::Y,
        fov_degrees: 30.0,
        size: [328, 205],
    };
    let (rays, engine): (Vec<_>, _) = (camera.rays().collect(), Engine::new());
    let detect_width = |rays| {
        RayBatch::<()>::new(&scene, rays, Default::default())
            .unwrap()
            .detect_image_width(3, LEAST_RAYS)
    };
    let random = sample::random_rays(&scene, LEAST_RAYS, 1);
    assert_eq!(
        [&rays[..], &rays[100..], &random].map(Rays::new).map(detect_width),
        [Some(328), Some(328), None]
    );
    let backs = vec![Filter::ALL.only(Side::Back); rays.len() - 5];
    for filters in [&[Filter::ALL], &backs[..1], &backs] {
        let hits =
            |rays, filters| engine.closest_hits(&scene, Rays::new(rays).filtered(filters)).unwrap();
        let in_rows = rays[5..].chunks(4096).flat_map(|rays| hits(rays, &filters[..1]));
        let tiled = hits(&rays[5..], filters);
        assert!(tiled.iter().map(Hit::name).eq(in_rows.map(|hit| hit.name())));
        assert!(tiled.iter().filter(|hit| hit.is_hit()).count() > 10_000);
    }
    assert_eq!(detect_width(Rays::new(&rays[5..]).filtered(&backs)), None);
}
