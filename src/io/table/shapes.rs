//! Reads a table's rows as shapes.

use super::{Columns, TableReader};
use crate::error::Result;
use crate::scene::{Object, Tabled};
use crate::shape::{Aabb, Disk, Plane, Ray, Shape, Sphere, Triangle};
use glam::{DVec3, Vec3};
use std::io::Read;
use std::marker::PhantomData;
use std::path::Path;

/// Rows that [`ShapeReader`] reads at a time. The first piece decides a table's origin.
pub const PIECE_ROWS: usize = 1 << 16;

/// A shape that has a kind of table.
pub trait InTable: Shape {
    /// That table's columns.
    const COLUMNS: &Columns;
}

macro_rules! in_table {
    ($($shape:ty => $columns:ident),*) => {$(
        impl InTable for $shape {
            const COLUMNS: &Columns = &Columns::$columns;
        }
    )*};
}
in_table!(Ray => RAYS, Sphere => SPHERES, Aabb => BOXES, Plane => PLANES, Disk => DISKS, Triangle => TRIANGLES, Vec3 => POINTS);

/// Reads a table of shapes in pieces of 65,536, or whole as an [`Object`].
///
/// ```
/// use secant::io::ShapeReader;
/// use secant::{Scene, Sphere};
///
/// # let folder = tempfile::tempdir().unwrap();
/// let path = folder.path().join("atoms.csv");
/// std::fs::write(&path, "x,y,z,radius\n0,0,0,1.2\n1.5,0,0,0.7\n").unwrap();
/// let scene = Scene::new([ShapeReader::<Sphere>::open(&path)?.into_object()?])?;
/// assert_eq!(scene.primitive_count(), 2);
/// # Ok::<(), secant::Error>(())
/// ```
pub struct ShapeReader<T> {
    table: TableReader,
    /// The first piece, until it is asked for.
    first: Option<Vec<f64>>,
    values: Vec<f32>,
    shapes: PhantomData<T>,
}

impl<T: InTable> ShapeReader<T> {
    /// Opens a table, and reads its first piece.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(TableReader::open(path, T::COLUMNS)?)
    }

    /// The same for a stream, as [`TableReader::from_reader`] takes it.
    pub fn from_reader(
        input: impl Read + Send + Sync + 'static,
        name: impl AsRef<Path>,
    ) -> Result<Self> {
        Self::new(TableReader::from_reader(input, name, T::COLUMNS)?)
    }

    fn new(mut table: TableReader) -> Result<Self> {
        let mut first = Vec::new();
        table.read(PIECE_ROWS, &mut first)?;
        Ok(ShapeReader { table, first: Some(first), values: Vec::new(), shapes: PhantomData })
    }

    /// The table underneath, for its header and for [`TableReader::locate`].
    pub fn table(&self) -> &TableReader {
        &self.table
    }

    /// Before anything is read, the origin for the first piece: zero, unless that is in `f64` and lies
    /// far from it.
    pub fn origin(&self) -> DVec3 {
        self.first.as_deref().filter(|_| self.table.is_f64()).map_or(DVec3::ZERO, T::origin_for)
    }

    /// Replaces `shapes` with the next piece, measured from `origin`. It is empty at the end.
    ///
    /// Some invalid shapes are left for the query to find.
    pub fn read(&mut self, origin: DVec3, shapes: &mut Vec<T>) -> Result<()> {
        if self.first.is_none() && origin == DVec3::ZERO && !self.table.is_f64() {
            self.table.read(PIECE_ROWS, &mut self.values)?;
            shapes.clear();
            shapes.extend_from_slice(bytemuck::cast_slice(&self.values));
            return Ok(());
        }
        let rows = self.next_rows()?;
        *shapes = T::from_rows(&rows, origin).map_err(|error| self.table.locate(error))?;
        Ok(())
    }

    /// The rest of the table, in its own precision.
    pub fn into_object(mut self) -> Result<Object>
    where
        T: Tabled,
    {
        let (mut wide, mut narrow) = (Vec::new(), Vec::new());
        while let rows = self.next_rows()?
            && !rows.is_empty()
        {
            let shapes =
                T::from_rows(&rows, DVec3::ZERO).map_err(|error| self.table.locate(error))?;
            if self.table.is_f64() { wide.extend(rows) } else { narrow.extend(shapes) }
        }
        Ok(if self.table.is_f64() { Object::from_rows::<T>(wide) } else { narrow.into() })
    }

    fn next_rows(&mut self) -> Result<Vec<f64>> {
        let mut rows = Vec::new();
        self.first.take().map_or_else(|| self.table.read(PIECE_ROWS, &mut rows).map(|_| rows), Ok)
    }
}
