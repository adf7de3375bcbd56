// What lies in the buffers that Secant reads and writes. Each struct is the element of a storage array.
// Points are `array<f32, 3>`, as a `vec3f` would be padded.

struct SecantPoint { position: array<f32, 3> }
struct SecantRay { origin: array<f32, 3>, direction: array<f32, 3>, t_min: f32, t_max: f32 }
struct SecantSphere { centre: array<f32, 3>, radius: f32 }
struct SecantBox { min: array<f32, 3>, max: array<f32, 3> }
struct SecantPlane { normal: array<f32, 3>, offset: f32 }
struct SecantDisk { centre: array<f32, 3>, normal: array<f32, 3>, radius: f32 }
struct SecantTriangle { a: array<f32, 3>, b: array<f32, 3>, c: array<f32, 3> }

struct SecantFilter { mask: u32, sides: u32, ignored_object: u32, ignored_primitive: u32 }
struct SecantFilteredRay { ray: SecantRay, filtered_by: SecantFilter }

const SECANT_FRONT_SIDE = 1u;
const SECANT_BACK_SIDE = 2u;
const SECANT_NO_ID = 0xffffffffu;
const SECANT_FILTER_ALL = SecantFilter(0xffffffffu, 3u, SECANT_NO_ID, SECANT_NO_ID);

// A closest hit. Without a hit `t` is infinite, and the object is SECANT_NO_ID.
struct SecantHit { verdict: u32, t: f32, u: f32, v: f32, object: u32 }
// A record of `Recorder::all_hits` is a verdict with the count, and then an array of these. Bit 0 of `flags` is set at the front.
struct SecantListedHit { t: f32, u: f32, v: f32, object: u32, primitive: u32, flags: u32 }
// A nearest point, which is the query point plus `offset`. Without one the distance is infinite, and the offset NaN.
struct SecantNearest { verdict: u32, distance: f32, offset: array<f32, 3>, object: u32 }
// A ray against a plane, disk or triangle.
struct SecantFlatHit { verdict: u32, t: f32, u: f32, v: f32 }
// A ray against a sphere or box.
struct SecantSpan { verdict: u32, t_enter: f32, t_exit: f32, unused: f32 }
// Any hit, a count, inside and triangle-box are a verdict alone: an `array<u32>`.

// What `Recorder::copy_counts` writes.
struct SecantCounts { uncertain: u32, unresolved: u32 }

// The answer is exact.
const SECANT_PROVED = 0u;
// The driver stopped the exact pass early. It reads as a hit at the start of the range, so no ray leaks.
const SECANT_UNSURE = 1u;
// The query is past a limit of the exact pass. It reads as SECANT_UNSURE does.
const SECANT_UNFINISHED = 2u;
// There is no answer: the query has a NaN, a zero direction or the like.
const SECANT_INVALID = 3u;

fn secant_status(verdict: u32) -> u32 {
    if (verdict & 2u) != 0u {
        return SECANT_PROVED;
    }
    return select(select(SECANT_UNFINISHED, SECANT_UNSURE, verdict == 1u), SECANT_INVALID, verdict == 4u);
}

// Whether it has a hit, or is not resolved.
fn secant_is_hit(verdict: u32) -> bool {
    return (verdict & 1u) != 0u;
}

// For a SecantHit or SecantFlatHit that has a hit.
fn secant_is_front(verdict: u32) -> bool {
    return (verdict & 4u) != 0u;
}

fn secant_primitive(hit: SecantHit) -> u32 {
    return select(SECANT_NO_ID, hit.verdict >> 3u, secant_is_hit(hit.verdict));
}

fn secant_nearest_primitive(nearest: SecantNearest) -> u32 {
    return select(SECANT_NO_ID, nearest.verdict >> 3u, secant_is_hit(nearest.verdict));
}

// The answer of a count. It is 1 if the query is not resolved.
fn secant_count(verdict: u32) -> u32 {
    return select(verdict & 1u, verdict >> 2u, (verdict & 2u) != 0u);
}

// How many of a span's two ends are on the surface.
fn secant_surface_points(span: SecantSpan) -> u32 {
    return countOneBits(secant_count(span.verdict));
}

// Whether a mask has an object: pass the word `view * ceil(objects / 32) + object / 32`.
fn secant_is_visible(word: u32, object: u32) -> bool {
    return ((word >> (object % 32u)) & 1u) != 0u;
}
