//! What stands above the rows of a text table, as programs write it and as people save it.

use super::body::Layout;
use super::dialect::{self, SEPARATORS, cells, filled_cells};
use super::lines::{self, Lines, MAX_LINE};
use crate::io::Parsed;
use crate::io::table::Columns;
use crate::io::text::{self, at_line};

/// A file with more text than this above its first row is not a table.
const MAX_TITLE_LINES: usize = 100;

/// A line that names this many of the columns is meant as a header.
const MIN_NAMED: usize = 3;

/// A line above the first row.
struct Heading {
    line: usize,
    text: String,
    is_comment: bool,
    /// The separator that makes the most names of it, and how many.
    separator: u8,
    named: usize,
}

impl Heading {
    fn new(line: usize, whole: &str, columns: &Columns) -> Self {
        let text = whole.trim_start_matches(['#', ' ']).to_owned();
        let named = |separator: &u8| columns.count_named(&filled_cells(&text, *separator));
        // Most lines lack most separators, and a file may start with very many comments.
        let present = SEPARATORS
            .into_iter()
            .filter(|&separator| separator == b' ' || text.as_bytes().contains(&separator));
        let (separator, named) = present
            .rev()
            .map(|separator| (separator, named(&separator)))
            .max_by_key(|&(_, named)| named)
            .unwrap_or_default();
        Heading { line, is_comment: lines::is_comment(whole, columns), separator, named, text }
    }

    fn cells(&self) -> Vec<&str> {
        filled_cells(&self.text, self.separator)
    }
}

pub(super) struct Head {
    pub layout: Layout,
    pub has_rows: bool,
    pub unused_columns: Vec<String>,
}

impl Head {
    /// Passes over titles and comments, finds the header if there is one, and stops at the first row.
    pub fn read(lines: &mut Lines, columns: &'static Columns) -> Parsed<Self> {
        let (mut titles, mut last_naming, mut first_row) = (Vec::new(), None, None);
        let mut title_bytes = 0;
        while titles.len() <= MAX_TITLE_LINES
            && title_bytes <= MAX_LINE
            && let Some(line) = lines.peek()?
        {
            let heading = Heading::new(lines.number, &line, columns);
            let is_row = || {
                let (numbers, others) =
                    dialect::census(&heading.text, dialect::separator_of(&heading.text));
                numbers > 0 && others == 0
                    || 2 * numbers >= columns.required() && numbers + others >= columns.required()
            };
            if heading.is_comment {
                // NumPy writes the header as a comment.
                last_naming =
                    Some(heading).filter(|heading| heading.named >= MIN_NAMED).or(last_naming);
            } else if heading.named >= MIN_NAMED {
                lines.pass_line();
                (last_naming, first_row) = (Some(heading), next_row(lines, columns)?);
                titles.clear();
                break;
            } else if is_row() {
                // A first row with a slip in it must not pass for a title.
                first_row = Some(line);
                break;
            } else {
                title_bytes += heading.text.len();
                titles.push(heading);
            }
            lines.pass_line();
        }
        let mut head = Head {
            layout: Layout { columns, separator: b',', fields: Vec::new() },
            has_rows: first_row.is_some(),
            unused_columns: Vec::new(),
        };
        let Some(first_row) = first_row else {
            return titles.first().map_or(Ok(head), |Heading { line, text, .. }| {
                Err(at_line(*line)(format!(
                    "{} is no header or row; columns {columns} are needed",
                    text::quoted(text)
                )))
            });
        };

        let separator = dialect::separator_of(&first_row);
        head.layout.separator = separator;
        let row = filled_cells(&first_row, separator);
        // A last title with a word for each column is a header, though its names are not ours.
        let unknown = titles.pop().filter(|title| {
            cells(&title.text, separator).filter(|cell| !cell.is_empty()).count() == row.len()
        });
        match unknown.or(last_naming.filter(|header| {
            header.named >= columns.required()
                || header.cells().len() == row.len()
                || !header.is_comment
        })) {
            Some(header) => {
                head.use_header(&header, &first_row, row.len()).map_err(at_line(header.line))?
            }
            None => head.use_positions(&row).map_err(at_line(lines.number))?,
        }
        Ok(head)
    }

    fn use_header(&mut self, header: &Heading, first_row: &str, width: usize) -> Parsed<()> {
        let mut headings = header.cells();
        if header.is_comment {
            // Words may lead up to the names, as in "# columns: ...".
            headings
                .drain(..headings.len().saturating_sub(width).min(headings.len() - header.named));
        } else if dialect::census(first_row, self.layout.separator).0 == 0 {
            self.layout.separator = header.separator;
        }
        self.set_fields(&self.layout.columns.by_name(&headings)?, headings.len());
        let unused = headings
            .iter()
            .zip(&self.layout.fields)
            .filter(|(heading, field)| field.is_none() && !heading.is_empty());
        self.unused_columns = unused.map(|(&heading, _)| heading.to_owned()).collect();
        Ok(())
    }

    fn use_positions(&mut self, row: &[&str]) -> Parsed<()> {
        let numbered = row.iter().skip_while(|cell| cell.is_empty());
        if row.len() >= self.layout.columns.required()
            && numbered.enumerate().all(|(column, cell)| *cell == column.to_string())
        {
            return Err("0, 1, 2 and so on may be a row, or the column numbers that pandas writes; add a header of names, or remove this one".into());
        }
        self.set_fields(&self.layout.columns.by_position(row.len())?, row.len());
        Ok(())
    }

    fn set_fields(&mut self, sources: &[Option<usize>], width: usize) {
        self.layout.fields = (0..width)
            .map(|column| sources.iter().position(|&source| source == Some(column)))
            .collect();
    }
}

fn next_row(lines: &mut Lines, columns: &Columns) -> Parsed<Option<String>> {
    loop {
        match lines.peek()? {
            Some(line) if lines::is_comment(&line, columns) => lines.pass_line(),
            row => return Ok(row),
        }
    }
}
