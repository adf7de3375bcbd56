// Twin of `ProximityParameters` in `src/gpu/layout.rs`.
struct Parameters {
    // The bits of a float, for points that have no radius of their own.
    max_distance: u32,
    overlap_output: u32,
    // For overlaps: whether spheres and boxes are only their surfaces.
    is_surface_only: u32,
    // The object that an unresolved query reports. It is NOTHING if the scene has no primitive.
    placeholder_object: u32,
}
