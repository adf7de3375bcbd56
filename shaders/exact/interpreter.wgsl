// Runs the programs of `src/kernel/programs.rs`. The host defines a constant for each one's address.
//
// An instruction is (opcode, operand, operand, destination register). An operand is a register, above a bit that negates it.
// BRANCH has a set of signs in its opcode's second byte, then an operand, and where to go if its sign is in the set and if it
// is not. RETURN has its code last. Branches only go forward, so every program ends.

const ADD = 0u;
const MULTIPLY = 1u;
const ABSOLUTE = 2u;
const DIVIDE = 3u;
const ESTIMATE_SQRT = 4u;
const BRANCH = 5u;
const RETURN = 6u;

// Keeps a dispatch short: about a thousand tests of a triangle, for one item and part.
const INSTRUCTION_LIMIT = 65536u;

@group(0) @binding(4) var bytecode: texture_2d<u32>;

var<private> instruction_count: u32;

fn read_operand(operand: u32) -> BigFloat {
    return unpack_number(read_memory(operand >> 1u) ^ ((operand & 1u) << 16u));
}

// A pipeline calls this from one place, in a loop. Drivers inline every call, and some take cubic time in a shader's length.
fn run_program(start_address: u32) -> u32 {
    var address = start_address;
    for (; instruction_count < INSTRUCTION_LIMIT && !has_exceeded_limit; instruction_count++) {
        let instruction = load_texel(bytecode, address);
        let opcode = instruction.x & 0xffu;
        if opcode == RETURN {
            return instruction.w;
        }
        var result = read_operand(instruction.y);
        if opcode == BRANCH {
            let sign_bit = select(select(0x400u, 0x100u, result.is_negative), 0x200u, result.count == 0u);
            address = select(instruction.w, instruction.z, (instruction.x & sign_bit) != 0u);
            continue;
        }
        let second = read_operand(instruction.z);
        if opcode == ADD {
            result = add_numbers(result, second);
        } else if opcode == MULTIPLY {
            result = multiply_numbers(result, second);
        } else if opcode == DIVIDE {
            result = divide_numbers(result, second);
        } else if opcode == ESTIMATE_SQRT {
            result = estimate_sqrt(result);
        } else {
            result.is_negative = false;
        }
        write_memory(instruction.w, pack_number(result));
        address++;
    }
    has_exceeded_limit = true;
    return 0u;
}

// Whether every result so far can be trusted.
fn is_within_limits() -> bool {
    return !has_exceeded_limit && were_loops_complete();
}
