// Reads counted masks: they are the first input, and their counts the second. The third is the table of
// `src/gpu/recording/draws.rs`.

const MESH_STARTS = 0u;
const MESH_ARGUMENTS = 1u;
const RANKS = 2u;
const OBJECTS = 3u;

fn table(list: u32, index: u32) -> u32 {
    return third_inputs[batch.starts[list] + index];
}

fn set_before_word(word: u32) -> u32 {
    return second_inputs[word] + second_inputs[mask_words() + word / BLOCK_WORDS];
}

// The set bits before this one, with those of earlier views. It may be one past the last.
fn set_before(view: u32, bit: u32) -> u32 {
    let first = view * batch.view_words;
    if bit == 0u {
        return set_before_word(first);
    }
    let word = first + (bit - 1u) / 32u;
    return set_before_word(word) + countOneBits(inputs[word] << (31u - (bit - 1u) % 32u));
}

// The bits of a mesh's objects.
fn run_of(mesh: u32) -> vec2u {
    if batch.meshes == 0u {
        return vec2u(0u, batch.end);
    }
    return vec2u(table(MESH_STARTS, mesh), table(MESH_STARTS, mesh + 1u));
}
