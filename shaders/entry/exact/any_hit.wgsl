// The exact pass for whether each ray hits anything.

const IS_COUNTING = false;
const IS_ORDERED = true;
const ACCEPTS_CERTAIN = true;

var<private> is_hit: bool;

fn accept_certain_hits(count: u32) {
    is_hit = true;
    link = FINISHED;
}

fn accept_hit(hit: HitRecord, code: u32) -> u32 {
    accept_certain_hits(1u);
    return NOTHING;
}

fn run_task(task_index: u32) {
    let task = begin_task(task_index);
    if task.item == NOTHING {
        return;
    }
    is_hit = false;
    start_ray_task(task);
    resolve_ray();
    if finish_task(task, task.item, is_hit) {
        answers[task.item] = select(MISS, HIT, is_hit);
    }
}
