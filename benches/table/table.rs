//! A Markdown table that is filled cell by cell.

use crate::common::geometric_mean;
use std::collections::HashMap;

pub struct Table {
    corner: String,
    rows: Vec<String>,
    columns: Vec<String>,
    cells: HashMap<(usize, usize), Cell>,
}

#[derive(Default)]
struct Cell {
    texts: Vec<String>,
    ratios: Vec<f64>,
}

impl Cell {
    fn text(&self) -> String {
        if self.ratios.is_empty() {
            self.texts.join(" / ")
        } else {
            rounded(geometric_mean(&self.ratios))
        }
    }
}

impl Table {
    /// `corner` heads the rows' names.
    pub fn new(corner: &str) -> Table {
        Table {
            corner: corner.into(),
            rows: Vec::new(),
            columns: Vec::new(),
            cells: HashMap::new(),
        }
    }

    /// Rows and columns come in the order of their first use.
    fn cell(&mut self, row: &str, column: &str) -> &mut Cell {
        let place = (position(&mut self.rows, row), position(&mut self.columns, column));
        self.cells.entry(place).or_default()
    }

    /// A cell's texts are joined with slashes.
    pub fn put(&mut self, row: &str, column: &str, text: impl ToString) {
        self.cell(row, column).texts.push(text.to_string());
    }

    /// The cell shows the geometric mean of its ratios.
    pub fn blend(&mut self, row: &str, column: &str, ratio: f64) {
        self.cell(row, column).ratios.push(ratio);
    }

    pub fn put_number(&mut self, row: &str, column: &str, value: f64) {
        self.put(row, column, rounded(value));
    }

    pub fn print(&self, caption: &str) {
        if self.rows.is_empty() {
            return;
        }
        let line = |first: &str, rest: Vec<String>| println!("| {first} | {} |", rest.join(" | "));
        println!("\n{caption}\n");
        line(&self.corner, self.columns.clone());
        println!("|---|{}", "--:|".repeat(self.columns.len()));
        for (row, name) in self.rows.iter().enumerate() {
            let cell = |column| self.cells.get(&(row, column)).map(Cell::text);
            line(name, (0..self.columns.len()).map(|at| cell(at).unwrap_or_default()).collect());
        }
    }
}

/// To about three digits.
pub fn rounded(value: f64) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$}")
}

fn position(names: &mut Vec<String>, name: &str) -> usize {
    names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.into());
        names.len() - 1
    })
}
