//! The reference: one ray at a time, every shape decided exactly, for any valid input.

use crate::bvh::{Link, WideTree};
use crate::kernel::slabs::WideSlabRay;
use crate::kernel::{Crossing, Figure, Rule};
use crate::scene::{Body, Filter, Geometry, Hit, Name, Scene, Side};
use crate::shape::{Path, PlacedTriangle};
use std::cmp::Ordering;
use std::ops::ControlFlow;

/// A place where a ray meets a primitive.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub name: Name,
    pub figure: Figure,
    pub crossing: Crossing,
}

impl Contact {
    /// Those on these sides of a primitive, the earlier first.
    #[inline]
    pub fn find<'a>(
        path: &Path,
        rule: Rule,
        name: Name,
        figure: &'a Figure,
        sides: u32,
    ) -> impl Iterator<Item = Contact> + use<'a> {
        let crossings = if sides == 0 { [None; 2] } else { figure.crossings(path, rule) };
        let wanted = crossings
            .into_iter()
            .flatten()
            .filter(move |crossing| Side::is_among(crossing.front, sides));
        wanted.map(move |crossing| Contact { name, figure: *figure, crossing })
    }

    /// By `t`, then by name, then the entry before the exit.
    pub fn exact_order(path: &Path, [first, second]: [(Name, &Figure, bool); 2]) -> Ordering {
        Figure::order(path, (first.1, first.2), (second.1, second.2))
            .then(first.0.cmp(&second.0))
            .then(second.2.cmp(&first.2))
    }

    /// The same order, by the bounds on `t` where those tell.
    fn order(&self, other: &Contact, path: &Path) -> Ordering {
        let (ours, theirs) = (self.crossing.t_bounds(), other.crossing.t_bounds());
        if ours[1] < theirs[0] || theirs[1] < ours[0] {
            return ours[0].total_cmp(&theirs[0]);
        }
        Self::exact_order(
            path,
            [self, other].map(|contact| (contact.name, &contact.figure, contact.crossing.front)),
        )
    }

    pub fn hit(&self, path: &Path) -> Hit {
        Hit::new(path, self.name, &self.crossing, matches!(self.figure, Figure::Sphere(_)))
    }
}

pub(super) fn closest_hit(scene: &Scene, path: &Path, filter: &Filter) -> Hit {
    let mut best: Option<Contact> = None;
    visit_contacts(scene, path, filter, Rule::Closed, |contact| {
        let first = best.filter(|best| best.order(&contact, path).is_lt()).unwrap_or(contact);
        ControlFlow::Continue(best.insert(first).crossing.t_bounds()[1])
    });
    best.map_or(Hit::MISS, |best| best.hit(path))
}

pub(super) fn any_hit(scene: &Scene, path: &Path, filter: &Filter) -> bool {
    let mut found = false;
    visit_contacts(scene, path, filter, Rule::Closed, |_| {
        found = true;
        ControlFlow::Break(())
    });
    found
}

pub(crate) fn all_hits(scene: &Scene, path: &Path, filter: &Filter) -> Vec<Hit> {
    let mut contacts = Vec::new();
    visit_contacts(scene, path, filter, Rule::Nudged, |contact| {
        contacts.push(contact);
        ControlFlow::Continue(f64::INFINITY)
    });
    contacts.sort_by(|a, b| a.order(b, path));
    let mut hits: Vec<_> = contacts.iter().map(|contact| contact.hit(path)).collect();
    super::ordering::level_t(&mut hits);
    hits
}

/// Calls `visit` for the ray's contacts, roughly nearest first. It returns a `t` beyond which
/// contacts no longer matter.
fn visit_contacts(
    scene: &Scene,
    path: &Path,
    filter: &Filter,
    rule: Rule,
    mut visit: impl FnMut(Contact) -> ControlFlow<(), f64>,
) {
    let mut examine = |range: &mut Range, name: Name, mask: u32, figure: Figure| {
        for contact in Contact::find(path, rule, name, &figure, filter.sides_of(name, mask)) {
            range[1] = range[1].min(visit(contact)?);
        }
        ControlFlow::Continue(())
    };
    let (slabs, range) = (WideSlabRay::new(path), &mut [path.t_min, path.t_max].map(f64::from));
    let _ = scene.layers().iter().filter(|_| !path.is_empty()).try_for_each(|layer| {
        match &layer.body {
            Body::Shapes(geometry) => visit_shapes(geometry, &slabs, range, |range, id, figure| {
                let (member, name) = layer.members.holding(id);
                examine(range, name, layer.mask(member), figure)
            }),
            Body::Instances(all) => visit_leaves(&all.tree, &slabs, range, |range, member| {
                let (geometry, placement) = (&all.model(member).0.geometry, all.placements[member]);
                let slabs = WideSlabRay::local(path, &placement, &geometry.bounds.or_zero());
                visit_shapes(geometry, &slabs, range, |range, id, figure| {
                    let Figure::Triangle(triangle) = figure else {
                        unreachable!("a model is a mesh")
                    };
                    let name = [layer.members.objects[member], id];
                    examine(
                        range,
                        name,
                        layer.mask(member),
                        PlacedTriangle { triangle, placement }.into(),
                    )
                })
            }),
        }
    });
}

/// The values of `t` that still matter.
type Range = [f64; 2];

fn visit_shapes(
    geometry: &Geometry,
    slabs: &WideSlabRay,
    range: &mut Range,
    mut visit: impl FnMut(&mut Range, u32, Figure) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut visit_places = |range: &mut Range, places: std::ops::Range<usize>| {
        places
            .filter_map(|place| geometry.target(place))
            .try_for_each(|(id, figure)| visit(range, id, figure))
    };
    visit_places(range, geometry.layout.large.clone())?;
    let width = geometry.tree.width;
    visit_leaves(&geometry.tree, slabs, range, |range, leaf| {
        visit_places(range, leaf * width..(leaf + 1) * width)
    })
}

fn visit_leaves(
    tree: &WideTree,
    slabs: &WideSlabRay,
    range: &mut Range,
    mut visit: impl FnMut(&mut Range, usize) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut stack = Vec::with_capacity(tree.max_pending);
    stack.push((range[0], Link::ROOT));
    while let Some((entry, link)) = stack.pop() {
        if entry > range[1] {
            continue;
        }
        if link.is_node() {
            let start = stack.len();
            stack.extend(
                tree.children(link)
                    .filter_map(|(link, aabb)| Some((slabs.entry(&aabb, *range)?, link))),
            );
            stack[start..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        } else {
            visit(range, link.index())?;
        }
    }
    ControlFlow::Continue(())
}
