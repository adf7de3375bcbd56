//! Which column of a file holds which field.

use crate::io::Parsed;

/// The columns of one kind of table.
#[derive(Debug)]
pub struct Columns {
    /// For each column its name, then others that are taken to mean the same.
    names: &'static [&'static [&'static str]],
    /// The values of the last columns where they are absent.
    defaults: &'static [f64],
}

/// For each field, the column of the file that holds it.
pub(super) type Sources = Vec<Option<usize>>;

type Keys = std::collections::BTreeMap<String, Vec<usize>>;

const CENTRE: [&[&str]; 3] = [
    &["x", "cx", "centre_x", "center_x"],
    &["y", "cy", "centre_y", "center_y"],
    &["z", "cz", "centre_z", "center_z"],
];
const NORMAL: [&[&str]; 3] = [&["nx", "normal_x"], &["ny", "normal_y"], &["nz", "normal_z"]];
const RADIUS: &[&str] = &["radius", "r"];

impl Columns {
    /// `ox oy oz dx dy dz [t_min t_max]`, the layout of [`Ray`](crate::Ray) and [`DRay`](crate::DRay).
    pub const RAYS: Columns = Columns {
        names: &[
            &["ox", "origin_x", "x"],
            &["oy", "origin_y", "y"],
            &["oz", "origin_z", "z"],
            &["dx", "direction_x", "dir_x"],
            &["dy", "direction_y", "dir_y"],
            &["dz", "direction_z", "dir_z"],
            &["t_min", "t_near", "min_t", "near"],
            &["t_max", "t_far", "max_t", "far"],
        ],
        defaults: &[0.0, f64::INFINITY],
    };

    /// `x y z radius`.
    pub const SPHERES: Columns =
        Columns { names: &[CENTRE[0], CENTRE[1], CENTRE[2], RADIUS], defaults: &[] };

    /// `min_x min_y min_z max_x max_y max_z`.
    pub const BOXES: Columns = Columns {
        names: &[
            &["min_x", "x_min"],
            &["min_y", "y_min"],
            &["min_z", "z_min"],
            &["max_x", "x_max"],
            &["max_y", "y_max"],
            &["max_z", "z_max"],
        ],
        defaults: &[],
    };

    /// `nx ny nz d`.
    pub const PLANES: Columns =
        Columns { names: &[NORMAL[0], NORMAL[1], NORMAL[2], &["d"]], defaults: &[] };

    /// `x y z nx ny nz radius`.
    pub const DISKS: Columns = Columns {
        names: &[CENTRE[0], CENTRE[1], CENTRE[2], NORMAL[0], NORMAL[1], NORMAL[2], RADIUS],
        defaults: &[],
    };

    /// `ax ay az bx by bz cx cy cz`.
    pub const TRIANGLES: Columns = Columns {
        names: &[&["ax"], &["ay"], &["az"], &["bx"], &["by"], &["bz"], &["cx"], &["cy"], &["cz"]],
        defaults: &[],
    };

    /// `x y z`.
    pub const POINTS: Columns = Columns { names: &CENTRE, defaults: &[] };

    /// A row of a 4×4 matrix. It needs no header, and may have `x y z w` or `c0 c1 c2 c3`.
    pub const MATRIX: Columns =
        Columns { names: &[&["x", "c0"], &["y", "c1"], &["z", "c2"], &["w", "c3"]], defaults: &[] };

    pub(super) fn len(&self) -> usize {
        self.names.len()
    }

    pub(super) fn required(&self) -> usize {
        self.len() - self.defaults.len()
    }

    pub(super) fn name(&self, field: usize) -> &'static str {
        self.names[field][0]
    }

    /// A row with the defaults in place.
    pub(super) fn blank_row(&self) -> Vec<f64> {
        [&vec![0.0; self.required()], self.defaults].concat()
    }

    /// For a table without names.
    pub(super) fn by_position(&self, width: usize) -> Parsed<Sources> {
        if width != self.required() && width != self.len() {
            return Err(format!("it has {width} columns, where {self} are needed"));
        }
        Ok((0..self.len()).map(|field| (field < width).then_some(field)).collect())
    }

    /// How many of the headings name a field.
    pub(super) fn count_named(&self, headings: &[&str]) -> usize {
        let keys = keys(headings);
        let is_present = |name: &&str| columns_called(name, &keys).is_some();
        self.names.iter().filter(|names| names.iter().any(is_present)).count()
    }

    /// For a table with a header. Other columns, such as an index, are passed over.
    pub(super) fn by_name(&self, headings: &[&str]) -> Parsed<Sources> {
        let keys = keys(headings);
        let source = |(field, names): (usize, &&[&str])| match names
            .iter()
            .find_map(|name| columns_called(name, &keys))
        {
            Some(&[column]) => Ok(Some(column)),
            Some(_) => Err(format!("the header has the column {} twice", names[0])),
            None if field < self.required() => {
                Err(format!("the header has no column {}; {self} are needed", names[0]))
            }
            None => Ok(None),
        };
        self.names.iter().enumerate().map(source).collect()
    }
}

/// The columns under each heading. Case, spaces, underscores and a unit in brackets do not count.
fn keys(headings: &[&str]) -> Keys {
    let mut keys = Keys::new();
    for (column, heading) in headings.iter().enumerate() {
        let bare = heading
            .trim_start_matches('[')
            .chars()
            .take_while(|letter| !matches!(letter, '(' | '['));
        let letters = bare.filter(|letter| letter.is_alphanumeric());
        keys.entry(letters.map(|letter| letter.to_ascii_lowercase()).collect())
            .or_default()
            .push(column);
    }
    keys
}

fn columns_called<'a>(name: &str, keys: &'a Keys) -> Option<&'a [usize]> {
    keys.get(&name.replace('_', "")).map(Vec::as_slice)
}

impl std::fmt::Display for Columns {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let list = |fields: std::ops::Range<usize>| {
            fields.map(|field| self.name(field)).collect::<Vec<_>>().join(" ")
        };
        write!(f, "{} ({})", self.required(), list(0..self.required()))?;
        if !self.defaults.is_empty() {
            write!(f, " or {} (with {})", self.len(), list(self.required()..self.len()))?;
        }
        Ok(())
    }
}
