use crate::io::Parsed;
use crate::io::scalar::Scalar;
use crate::io::text::{self, at_line, quoted};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Text,
    Binary { big_endian: bool },
}

pub(super) struct Property {
    pub name: String,
    /// The type of the length, for a list.
    pub length: Option<Scalar>,
    pub scalar: Scalar,
}

pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub(super) struct Header {
    pub format: Format,
    pub elements: Vec<Element>,
    /// The columns of a range grid.
    pub grid_width: Option<usize>,
}

/// Also returns the body.
pub(super) fn parse(bytes: &[u8]) -> Parsed<(Header, &[u8])> {
    const END: &[u8] = b"end_header";
    let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let starts_line = |at: usize| {
        bytes[..at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t')).is_some_and(is_break)
    };
    let end = (bytes.windows(END.len()).enumerate())
        .position(|(at, word)| word.eq_ignore_ascii_case(END) && starts_line(at));
    let text = text::decode(&bytes[..end.unwrap_or(bytes.len().min(16))]).to_ascii_lowercase();
    if !text.trim_start().starts_with("ply") {
        return Err("it does not start with \"ply\"".into());
    }
    let end = end.ok_or("the file ends before \"end_header\"")?;

    let (mut format, mut elements, mut grid_width) = (None, Vec::new(), None);
    for (line, statement) in (1..).zip(text::lines(&text)) {
        let words: Vec<_> = statement.split_ascii_whitespace().collect();
        if let ["obj_info", "num_cols", columns] = words[..] {
            grid_width = columns.parse().ok();
        }
        read_statement(&words, &mut format, &mut elements).map_err(at_line(line))?;
    }

    // A binary body may start with LF, which belongs to the line's end only if all lines end so.
    let rest = &bytes[end + END.len()..];
    let rest = &rest[rest.iter().position(is_break).unwrap_or(rest.len())..];
    let line_end = if text.contains('\n') && rest.starts_with(b"\r\n") { 2 } else { 1 };
    let format = format.ok_or("the header names no format")?;
    Ok((Header { format, elements, grid_width }, rest.get(line_end..).unwrap_or_default()))
}

fn read_statement(
    words: &[&str],
    format: &mut Option<Format>,
    elements: &mut Vec<Element>,
) -> Parsed<()> {
    match *words {
        ["format", "ascii", ..] => *format = Some(Format::Text),
        ["format", "binary_little_endian", ..] => {
            *format = Some(Format::Binary { big_endian: false })
        }
        ["format", "binary_big_endian", ..] => *format = Some(Format::Binary { big_endian: true }),
        ["element", name, count] => {
            let count = text::count(Some(count), "number of elements")?;
            elements.push(Element { name: name.into(), count, properties: Vec::new() });
        }
        ["property", "list", _, kind, name] | ["property", kind, name] => {
            let length = (words.len() == 5).then(|| scalar(words[2])).transpose()?;
            let element = elements.last_mut().ok_or("a property comes before any element")?;
            element.properties.push(Property { name: name.into(), length, scalar: scalar(kind)? });
        }
        ["format" | "element" | "property", ..] => {
            return Err(format!("{} is malformed", quoted(&words.join(" "))));
        }
        _ => {}
    }
    Ok(())
}

fn scalar(name: &str) -> Parsed<Scalar> {
    Ok(match name {
        "char" | "int8" => Scalar::I8,
        "uchar" | "uint8" => Scalar::U8,
        "short" | "int16" => Scalar::I16,
        "ushort" | "uint16" => Scalar::U16,
        "int" | "int32" => Scalar::I32,
        "uint" | "uint32" => Scalar::U32,
        "int64" => Scalar::I64,
        "uint64" => Scalar::U64,
        "float" | "float32" => Scalar::F32,
        "double" | "float64" => Scalar::F64,
        _ => return Err(format!("{} is not a type", quoted(name))),
    })
}
