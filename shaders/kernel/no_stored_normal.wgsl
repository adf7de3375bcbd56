// Only a triangle has a stored normal.

fn passage_with_normal(line: Line, shape: Shape, stored: StoredNormal) -> Passage {
    return passage_of(line, shape);
}

fn refine_crossing(line: Line, shape: Shape, stored: StoredNormal, t: Estimate) -> Estimate {
    return t;
}
