//! Points and boxes against scenes.

mod bad_input;
mod characters;
mod hazards;
mod oracle;
mod winding;

use crate::engines;
use secant::Engine;

/// The answer, once every back end has given it.
#[track_caller]
fn everywhere<T: PartialEq + std::fmt::Debug>(query: impl Fn(&Engine) -> secant::Result<T>) -> T {
    let first = query(&engines()[0].1).unwrap();
    for (name, engine) in &engines()[1..] {
        assert_eq!(query(engine).unwrap(), first, "{name}");
    }
    first
}
