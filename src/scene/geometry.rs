//! Shapes of one kind, stored once: in the leaves of their tree.

use super::closure::Closure;
use super::leaves::{fill, lane_at};
use super::mesh::Topology;
use super::sheets::Sheet;
use super::tight::Tight;
use super::{Kind, Stored, for_kind};
use crate::bvh::{BinaryTree, Bounds, Item, Pages, Quality, WideTree};
use crate::kernel::Figure;
use crate::number::lane_count;
use crate::shape::Triangle;
use fearless_simd::Level;
use glam::Vec3;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

/// A shape that this share of the lines through the scene hits is kept out of the tree,
const LARGE_SHARE: f32 = 0.03;
/// as long as there are no more than this many.
pub(crate) const MAX_LARGE: usize = 32;

pub(crate) struct Geometry {
    pub kind: Kind,
    pub tree: WideTree,
    pub leaves: Pages,
    /// The box around every shape that has one.
    pub bounds: Bounds,
    pub layout: Arc<Layout>,
    pub is_refit: bool,
    /// For each of its meshes.
    pub(super) closures: OnceLock<Vec<Closure>>,
    pub(super) sheets: OnceLock<Vec<Sheet>>,
    pub(super) tight: Tight,
}

/// Which shape lies where. Refits share it.
pub(crate) struct Layout {
    /// The places of the shapes that are too large for the tree, in leaves that it has no link to.
    pub large: Range<usize>,
    /// The place of each id.
    places: Vec<u32>,
    leaf_lengths: Vec<u8>,
    pub(super) level: Level,
    sets_large_aside: bool,
    /// Once a mesh is refitted, the id and the vertices of each place, which are read in this order.
    corners: OnceLock<Vec<(u32, [u32; 3])>>,
    quality_as_built: OnceLock<Quality>,
    shape_area_as_built: f64,
    /// How many of its shapes' boxes a line through the whole meets for nothing, as built. It is zero where no second
    /// tree could mend that.
    pub(super) waste: f32,
    /// The leaves and nodes of a refit that has been dropped. Fresh memory would cost as much as filling it.
    spare: Mutex<Option<[Pages; 2]>>,
}

/// What a geometry is built from. Those behind the tree's are the large ones.
pub(super) struct Items {
    pub items: Vec<Item>,
    pub in_tree: usize,
    /// How many shapes they are of.
    pub ids: usize,
    pub bounds: Bounds,
}

impl Geometry {
    /// Instances enter their geometry at its root, and so need every shape in the tree.
    pub(super) fn build<T: Stored>(
        count: usize,
        level: Level,
        sets_large_aside: bool,
        shape: impl Fn(u32) -> T + Sync,
    ) -> Self {
        let mut items: Vec<Item> =
            (0..count as u32).into_par_iter().map(|id| shape(id).item(id)).collect();
        let bounds = Item::settle_empty(&mut items);
        let in_tree = match T::KIND {
            Kind::Plane => 0,
            _ if sets_large_aside => set_large_aside(&mut items, &bounds),
            _ => count,
        };
        Self::of_items(Items { items, in_tree, ids: count, bounds }, level, sets_large_aside, shape)
    }

    pub(super) fn of_items<T: Stored>(
        Items { mut items, in_tree, ids, bounds }: Items,
        level: Level,
        sets_large_aside: bool,
        shape: impl Fn(u32) -> T + Sync,
    ) -> Self {
        let (width, count) = (lane_count(level), items.len());
        let scale = bounds.unit_scale();
        let may_be_tightened = T::KIND == Kind::Triangle && sets_large_aside && count == ids;
        let wastes = items[..if may_be_tightened { in_tree } else { 0 }]
            .par_chunks(1 << 12)
            .map(|items| items.iter().map(|item| item.wasted_area(scale)).sum());
        let waste = wastes.collect::<Vec<f32>>().into_iter().sum::<f32>() / bounds.area(scale);
        let binary = BinaryTree::build(&mut items[..in_tree], width);
        let (tree, mut ranges) = WideTree::collapse(&binary, &items, width);
        drop(binary);
        for range in ranges.iter_mut().filter(|_| count > ids) {
            range.end = range.start + drop_repeats(&mut items[range.clone()]);
        }
        let large = ranges.len() * width..ranges.len() * width + count - in_tree;
        ranges.extend((in_tree..count).step_by(width).map(|first| first..count.min(first + width)));

        let mut leaves = Pages::zeroed(ranges.len() * T::ROWS * width);
        let mut places = vec![0; ids];
        let note_places = || {
            for (leaf, range) in ranges.iter().enumerate() {
                for (lane, item) in items[range.clone()].iter().enumerate() {
                    places[item.id as usize] = (leaf * width + lane) as u32;
                }
            }
        };
        let fill_leaves = || {
            fill(
                &mut leaves,
                level,
                |leaf| &items[ranges[leaf].clone()],
                #[inline(always)]
                |item| (item.id, shape(item.id)),
            )
        };
        let ((), filled) = rayon::join(note_places, fill_leaves);
        let shape_area_as_built = filled.iter().map(|(_, area)| area).sum();
        let layout = Arc::new(Layout {
            large,
            places,
            leaf_lengths: ranges.iter().map(|range| range.len() as u8).collect(),
            level,
            sets_large_aside,
            corners: OnceLock::new(),
            quality_as_built: OnceLock::new(),
            shape_area_as_built,
            waste,
            spare: Mutex::default(),
        });
        Geometry {
            kind: T::KIND,
            tree,
            leaves,
            bounds,
            layout,
            is_refit: false,
            closures: OnceLock::new(),
            sheets: OnceLock::new(),
            tight: Tight::default(),
        }
    }

    /// The same ids with other shapes. The tree is kept, unless that makes it poor.
    pub(super) fn refit<T: Stored>(&self, shape: impl Fn(u32) -> T + Sync) -> Self {
        self.refill(|leaf| self.ids_in(leaf), |&id| (id, shape(id)), &shape)
    }

    /// [`Self::refit`] for a geometry that is one mesh, which always has this topology.
    pub(super) fn refit_mesh(&self, topology: &Topology, vertices: &[Vec3]) -> Self {
        let (width, lengths) = (self.tree.width, &self.layout.leaf_lengths);
        let corners = self.layout.corners.get_or_init(|| {
            let mut corners = vec![(0, [0; 3]); lengths.len() * width];
            for (id, (&place, &triangle)) in
                (0..).zip(self.layout.places.iter().zip(&topology.triangles))
            {
                corners[place as usize] = (id, triangle);
            }
            corners
        });
        self.refill(
            |leaf| &corners[leaf * width..][..lengths[leaf].into()],
            #[inline(always)]
            |&(id, [a, b, c])| {
                (
                    id,
                    Triangle {
                        a: vertices[a as usize],
                        b: vertices[b as usize],
                        c: vertices[c as usize],
                    },
                )
            },
            &|id| topology.triangle(vertices, id),
        )
    }

    fn refill<'a, T: Stored, K: 'a>(
        &self,
        keys: impl Fn(usize) -> &'a [K] + Sync,
        keyed_shape: impl Fn(&K) -> (u32, T) + Sync,
        shape: &(dyn Fn(u32) -> T + Sync),
    ) -> Self {
        let layout = self.layout.clone();
        let spare = layout.spare.lock().ok().and_then(|mut spare| spare.take());
        let [mut leaves, nodes] =
            spare.unwrap_or_else(|| [self.leaves.len(), self.tree.words.len()].map(Pages::zeroed));
        let filled = fill(&mut leaves, layout.level, keys, keyed_shape);
        let tree = self.tree.refit(nodes, |leaf| filled[leaf].0);
        let (bounds, shape_area) = (filled.iter())
            .fold((Bounds::EMPTY, 0.0), |(all, sum), &(bounds, area)| {
                (all.union(bounds), sum + area)
            });
        // It is worked out before the cell is entered, as a thread that waits for others may take up another refit.
        let known = layout.quality_as_built.get().copied();
        let quality = known.unwrap_or_else(|| self.tree.quality(layout.shape_area_as_built));
        let as_built = layout.quality_as_built.get_or_init(|| quality);
        if tree.quality(shape_area).is_far_worse_than(as_built) {
            drop(leaves);
            return Self::build(self.len(), layout.level, layout.sets_large_aside, shape);
        }
        Geometry {
            kind: T::KIND,
            tree,
            leaves,
            bounds,
            layout,
            is_refit: true,
            closures: OnceLock::new(),
            sheets: OnceLock::new(),
            tight: Tight::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.layout.places.len()
    }

    /// The ids, leaf by leaf: neighbours in this order are close in space.
    pub fn ids_by_place(&self) -> Vec<u32> {
        (0..self.layout.leaf_lengths.len()).flat_map(|leaf| self.ids_in(leaf)).copied().collect()
    }

    /// The leaves that the tree has no link to.
    #[inline]
    pub fn large_leaves(&self) -> Range<usize> {
        // The width is a power of two.
        self.layout.large.start >> self.tree.width.ilog2()..self.layout.leaf_lengths.len()
    }

    /// Its largest coordinate.
    #[inline]
    pub fn extent(&self) -> f32 {
        self.bounds.or_zero().largest_coordinate()
    }

    #[inline(always)]
    pub fn ids_in(&self, leaf: usize) -> &[u32] {
        let id_row = leaf * (self.kind.fields() + 2) + self.kind.fields();
        &self.leaves[id_row * self.tree.width..][..self.layout.leaf_lengths[leaf].into()]
    }

    /// The shape with an id, and whether a ray can hit it.
    #[inline]
    pub fn hittable<T: Stored>(&self, id: u32) -> (T, bool) {
        let (shape, _, size) = self.at(self.layout.places[id as usize] as usize);
        (shape, !size.is_nan())
    }

    /// The shape at a place that is in use, unless it is an empty box.
    #[inline]
    pub fn figure_at(&self, place: usize) -> Option<Figure> {
        for_kind!(self.kind, T => Some(self.at::<T>(place).0).filter(T::has_points).map(Figure::from))
    }

    #[inline(always)]
    pub fn by_id<T: Stored>(&self, id: u32) -> T {
        self.at(self.layout.places[id as usize] as usize).0
    }

    pub fn figure(&self, id: u32) -> Figure {
        for_kind!(self.kind, T => self.by_id::<T>(id).into())
    }

    /// The id and the shape at a place, if a ray can hit it.
    #[inline]
    pub fn target(&self, place: usize) -> Option<(u32, Figure)> {
        for_kind!(self.kind, T => {
            let (shape, id, size) = self.at::<T>(place);
            (!size.is_nan()).then(|| (id, shape.into()))
        })
    }

    #[inline(always)]
    pub(super) fn at<T: Stored>(&self, place: usize) -> (T, u32, f32) {
        let words = lane_at::<T>(&self.leaves, self.tree.width, place);
        (
            bytemuck::cast_slice(&words[..T::FIELDS])[0],
            words[T::ID_ROW],
            f32::from_bits(words[T::SIZE_ROW]),
        )
    }

    pub(super) fn size_in_bytes(&self) -> usize {
        let Layout { places, leaf_lengths, corners, .. } = &*self.layout;
        size_of_val(&*self.tree.words)
            + size_of_val(&*self.leaves)
            + size_of_val(&**places)
            + leaf_lengths.len()
            + corners.get().map_or(0, |corners| size_of_val(&**corners))
            + self.tight.size_in_bytes()
    }
}

impl Drop for Geometry {
    fn drop(&mut self) {
        if self.is_refit
            && let Ok(mut spare) = self.layout.spare.lock()
        {
            *spare = Some(
                [&mut self.leaves, &mut self.tree.words]
                    .map(|pages| std::mem::replace(pages, Pages::zeroed(0))),
            );
        }
    }
}

/// Moves one item of each shape to the front, and returns how many those are.
fn drop_repeats(items: &mut [Item]) -> usize {
    let mut count = 0;
    for at in 0..items.len() {
        let item = items[at];
        let is_new = items[..count].iter().all(|kept| kept.id != item.id);
        items[count] = item;
        count += usize::from(is_new);
    }
    count
}

/// Moves the large items to the end, and returns how many others there are.
fn set_large_aside(items: &mut [Item], scene: &Bounds) -> usize {
    let scale = scene.unit_scale();
    let least = LARGE_SHARE * scene.area(scale);
    let sizes = items.par_iter().map(|item| item.covered_area(scale)).enumerate();
    let mut large: Vec<_> = sizes.filter(|&(_, size)| size > least).collect();
    large.sort_by(|a, b| b.1.total_cmp(&a.1));
    large.truncate(MAX_LARGE);
    large.sort_by_key(|&(index, _)| std::cmp::Reverse(index));
    let mut rest = items.len();
    for (index, _) in large {
        rest -= 1;
        items.swap(index, rest);
    }
    rest
}
