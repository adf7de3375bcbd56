// The exact pass for how many crossings each ray has. A task's state is the count so far.

const IS_COUNTING = true;
const IS_ORDERED = false;
const ACCEPTS_CERTAIN = true;

var<private> hit_count: u32;

fn accept_certain_hits(count: u32) {
    hit_count += count;
}

fn accept_hit(hit: HitRecord, code: u32) -> u32 {
    hit_count++;
    return NOTHING;
}

fn run_task(task_index: u32) {
    let task = begin_task(task_index);
    if task.item == NOTHING {
        return;
    }
    hit_count = select(work.words[task.state], 0u, part.index == 0u);
    start_ray_task(task);
    resolve_ray();
    work.words[task.state] = hit_count;
    if finish_task(task, task.item, false) {
        answers[task.item] = encode_count(hit_count);
    }
}
