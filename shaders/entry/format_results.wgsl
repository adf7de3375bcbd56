// Rewrites the records of a batch in the layout of the caller's type, so that the host only copies them. Behind them comes a bit
// for each item, which is set if it is not resolved.

struct Parameters {
    format: u32,
    // The words of each result, and where the bits start.
    result_words: u32,
    mask_start: u32,
    unused: u32,
}

// Twins of `ResultFormat`.
const VERBATIM = 0u;
const BOOLEAN = 1u;
const COUNT = 2u;
const SCENE_HIT = 3u;
const SPAN = 4u;
const FLAT_HIT = 5u;

fn get_record_word(index: u32, word: u32) -> u32 {
    if index >= batch.count {
        return MISS;
    }
    return inputs[input_address(0u, index) + word];
}

fn get_result_word(index: u32, word: u32) -> u32 {
    let verdict = get_record_word(index, 0u);
    let is_hit = (verdict & STATUS_BITS) == HIT;
    let is_last = word + 1u == batch.parameters.result_words;
    let format = batch.parameters.format;
    if format == VERBATIM {
        return get_record_word(index, word);
    } else if format == COUNT {
        return verdict >> STATUS_SHIFT;
    } else if format == SPAN && word == 2u {
        return countOneBits(verdict >> STATUS_SHIFT);
    } else if format != SPAN && is_last {
        return u32(is_hit && (verdict & FRONT) != 0u);
    } else if format == SCENE_HIT && word == 4u {
        return select(NOTHING, verdict >> PRIMITIVE_SHIFT, is_hit);
    }
    return get_record_word(index, word + 1u);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = begin_dispatch(id.x);
    if index >= batch.count {
        return;
    }
    if get_record_word(index, 0u) == 0u {
        atomicStore(&work.has_gaps, 1u);
    }
    if batch.parameters.format == BOOLEAN && index % 4u == 0u {
        var bytes = 0u;
        for (var offset = 0u; offset < 4u; offset++) {
            bytes |= (get_record_word(index + offset, 0u) & 1u) << (8u * offset);
        }
        answers[index / 4u] = bytes;
    }
    for (var word = 0u; word < batch.parameters.result_words; word++) {
        answers[batch.parameters.result_words * index + word] = get_result_word(index, word);
    }
    if index % 32u == 0u {
        var mask = 0u;
        for (var offset = 0u; offset < 32u; offset++) {
            mask |= u32(!is_proved(get_record_word(index + offset, 0u))) << offset;
        }
        answers[batch.parameters.mask_start + index / 32u] = mask;
    }
}
