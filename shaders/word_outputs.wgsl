// Results whose records are not aligned to 16 bytes.

@group(0) @binding(2) var<storage, read_write> answers: array<u32>;

fn store_quad(address: u32, words: vec4u) {
    answers[address] = words.x;
    answers[address + 1u] = words.y;
    answers[address + 2u] = words.z;
    answers[address + 3u] = words.w;
}
