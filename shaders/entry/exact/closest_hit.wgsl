// The exact pass for the first surface that each ray hits. A task's state is the best hit so far, and then its root.

const IS_COUNTING = false;
const IS_ORDERED = true;
const BEST_WORDS = 6u;

// Its object is NOTHING until there is one.
var<private> best: HitRecord;
var<private> best_root: u32;

// The margin covers the rounding of the best hit's `t`, and a subnormal that is flushed to zero.
fn lower_t_far() {
    let t = limit_t(best.magnitudes.x);
    t_far = min(t_far, t + 4.0 * ROUNDOFF * abs(t) + 4.0 * SMALLEST_NORMAL);
}

fn accept_hit(hit: HitRecord, code: u32) -> u32 {
    var is_before = Truth(true, false);
    if best.id.x != NOTHING {
        is_before = is_hit_before(hit, best, best_root, code);
    }
    if is_before.yes {
        best = hit;
        store_first_root(best_root);
        lower_t_far();
    }
    return select(COMPARE_ROOTS, NOTHING, is_before.yes || is_before.no);
}

fn run_task(task_index: u32) {
    let task = begin_task(task_index);
    if task.item == NOTHING {
        return;
    }
    start_ray_task(task);
    best.id.x = NOTHING;
    best_root = task.state + BEST_WORDS;
    if part.index != 0u && work.words[task.state + 3u] != NOTHING {
        let magnitudes = vec3u(work.words[task.state], work.words[task.state + 1u], work.words[task.state + 2u]);
        best = HitRecord(magnitudes, vec2u(work.words[task.state + 3u], work.words[task.state + 4u]), work.words[task.state + 5u] != 0u);
        lower_t_far();
    }
    resolve_ray();
    if !finish_task(task, HIT_WORDS * task.item, false) {
        work.words[task.state] = best.magnitudes.x;
        work.words[task.state + 1u] = best.magnitudes.y;
        work.words[task.state + 2u] = best.magnitudes.z;
        work.words[task.state + 3u] = best.id.x;
        work.words[task.state + 4u] = best.id.y;
        work.words[task.state + 5u] = u32(best.is_front);
    } else if best.id.x == NOTHING {
        store_without_hit(task.item, MISS);
    } else {
        store_hit(task.item, best);
    }
}
