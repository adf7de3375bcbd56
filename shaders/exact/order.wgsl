// The exact order of hits. A hit's root is kept in `work.words`, as its primitive may be in a part that is no longer bound.

// Three packed numbers, and their limbs.
const ROOT_WORDS = 32u;

// The limbs in use before a comparison.
var<private> first_root_end: u32;

// A root that is too long is cut short, and is past the limit only if a later hit nearly ties with it.
fn store_first_root(address: u32) {
    let root = get_root(FIRST_ROOT);
    let counts = vec3u(unpack_number(root.x).count, unpack_number(root.y).count, unpack_number(root.z).count);
    let total = counts.x + counts.y + counts.z;
    work.words[address] = root.x;
    work.words[address + 1u] = root.y;
    work.words[address + 2u] = root.z;
    for (var index = 0u; index < min(total, ROOT_WORDS - 3u); index++) {
        let is_in_part = vec2u(index) < vec2u(counts.x, counts.x + counts.y);
        let number = unpack_number(select(select(root.z, root.y, is_in_part.y), root.x, is_in_part.x));
        let first = select(select(counts.x + counts.y, counts.x, is_in_part.y), 0u, is_in_part.x);
        work.words[address + 3u + index] = read_limb(number.start + index - first);
    }
}

fn load_second_root(address: u32) {
    var numbers = array(unpack_number(work.words[address]), unpack_number(work.words[address + 1u]), unpack_number(work.words[address + 2u]));
    let total = numbers[0].count + numbers[1].count + numbers[2].count;
    if !reserve_limbs(select(total, NOTHING, total > ROOT_WORDS - 3u)) {
        return;
    }
    for (var index = 0u; index < total; index++) {
        write_limb(limb_count + index, work.words[address + 3u + index]);
    }
    numbers[0].start = limb_count;
    numbers[1].start = limb_count + numbers[0].count;
    numbers[2].start = numbers[1].start + numbers[1].count;
    set_root(SECOND_ROOT, vec3u(pack_number(numbers[0]), pack_number(numbers[1]), pack_number(numbers[2])));
    limb_count += total;
}

// Whether `hit` comes before `other`: by `t`, then by id, then the entry before the exit. `hit` has its root in FIRST_ROOT, and
// `other` at `other_root`. If the result is uncertain, COMPARE_ROOTS is to be run, and this called again with its code.
fn is_hit_before(hit: HitRecord, other: HitRecord, other_root: u32, code: u32) -> Truth {
    let ordinals = vec2i(to_ordinal(hit.magnitudes.x), to_ordinal(other.magnitudes.x));
    var is_before = ordinals.x < ordinals.y;
    if code != NOTHING {
        limb_count = first_root_end;
        let has_lower_id = select(hit.id.y < other.id.y, hit.id.x < other.id.x, hit.id.x != other.id.x);
        is_before = code == 0u || (code == 1u && select(has_lower_id, hit.is_front && !other.is_front, all(hit.id == other.id)));
    } else if max(ordinals.x, ordinals.y) - 4 <= min(ordinals.x, ordinals.y) {
        // Each errs by under one ulp, which is two of the smaller ones below a power of two.
        first_root_end = limb_count;
        load_second_root(other_root);
        return Truth(false, false);
    }
    return Truth(is_before, !is_before);
}

// An ordered query needs the root of every hit.
const ACCEPTS_CERTAIN = false;

fn accept_certain_hits(count: u32) {}
