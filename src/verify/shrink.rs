//! Cuts a failing input down.

/// Removes ever shorter runs of items for as long as the rest still fails.
pub(super) fn shrink<T: Clone>(mut items: Vec<T>, fails: impl Fn(&[T]) -> bool) -> Vec<T> {
    if !fails(&items) {
        return items;
    }
    let mut run = items.len().next_power_of_two();
    while run > 0 {
        let mut start = 0;
        while start < items.len() {
            let rest = [&items[..start], &items[items.len().min(start + run)..]].concat();
            if fails(&rest) {
                items = rest;
            } else {
                start += run;
            }
        }
        run /= 2;
    }
    items
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_items_that_cause_the_failure_are_left() {
        let fails = |items: &[u32]| items.contains(&17) && items.contains(&803);
        assert_eq!(super::shrink((0..1000).collect(), fails), [17, 803]);
    }
}
