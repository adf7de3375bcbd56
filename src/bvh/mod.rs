//! Bounding volume hierarchies: one builder, and a layout for each kind of processor.

mod binary;
mod bounds;
mod collapse;
mod link;
mod pages;
pub(crate) mod pieces;
mod quantized;
mod refit;
mod reinsertion;
mod split;
mod wide;

pub(crate) use binary::{BinaryTree, Item};
pub(crate) use bounds::Bounds;
pub(crate) use link::Link;
pub(crate) use pages::Pages;
pub(crate) use quantized::{QuantizedBvh, QuantizedNode};
pub(crate) use refit::Quality;
pub(crate) use wide::{LINK_ROW, MAX_WIDTH, NODE_ROWS, ORDER_ROW, WideTree};
