//! The figures of a run, as Markdown tables or as one JSON object.

use anyhow::Result;
use secant::AdapterInfo;
use serde_json::{Map, Value, json};
use std::io::Write;

/// A cell: its key in JSON, its column's heading, and its value.
pub type Cell = (&'static str, &'static str, Value);

pub struct Output {
    /// `None` for Markdown, which is printed row by row.
    json: Option<Map<String, Value>>,
    /// The key of the current table, and whether it has a row.
    table: (&'static str, bool),
}

impl Output {
    pub fn new(adapter: &AdapterInfo, is_json: bool) -> Result<Output> {
        let description = json!({
            "name": adapter.name,
            "backend": adapter.api.to_string(),
            "driver": adapter.driver,
            "is_software": adapter.is_software,
        });
        let json = is_json.then(|| Map::from_iter([("adapter".into(), description)]));
        let output = Output { json, table: ("", false) };
        output.print_line(&format!("{adapter}, driver {}", adapter.driver))?;
        if adapter.is_software {
            output.print_line(
                "This driver runs on the CPU, so its times say nothing about a GPU's.",
            )?;
        }
        Ok(output)
    }

    fn print_line(&self, text: &str) -> Result<()> {
        if self.json.is_none() {
            writeln!(std::io::stdout(), "{text}")?;
        }
        Ok(())
    }

    pub fn start_table(&mut self, key: &'static str, title: &str) -> Result<()> {
        self.table = (key, false);
        self.print_line(&format!("\n{title}\n"))
    }

    pub fn add_row(&mut self, cells: &[Cell]) -> Result<()> {
        if let Some(json) = &mut self.json {
            let row = cells.iter().map(|(key, _, value)| (key.to_string(), value.clone()));
            let rows = json.entry(self.table.0).or_insert(json!([]));
            rows.as_array_mut().expect("a table is an array").push(Value::Object(row.collect()));
        }
        let join = |format: fn(&Cell) -> String| {
            format!("| {} |", cells.iter().map(format).collect::<Vec<_>>().join(" | "))
        };
        if !std::mem::replace(&mut self.table.1, true) {
            self.print_line(&join(|cell| cell.1.into()))?;
            self.print_line(&join(|cell| if cell.2.is_string() { "---" } else { "--:" }.into()))?;
        }
        self.print_line(&join(|cell| format_value(&cell.2)))
    }

    pub fn finish(self) -> Result<()> {
        if let Some(json) = self.json {
            writeln!(std::io::stdout(), "{:#}", Value::Object(json))?;
        }
        Ok(())
    }
}

/// A float gets at least three significant digits.
fn format_value(value: &Value) -> String {
    match (value, value.as_f64()) {
        (Value::String(text), _) => text.clone(),
        (_, Some(number)) if value.is_f64() && number > 0.0 => {
            format!("{number:.*}", (2.0 - number.log10().floor()).max(0.0) as usize)
        }
        (_, Some(number)) => format!("{number:.0}"),
        _ => "-".into(),
    }
}
