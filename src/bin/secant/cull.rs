//! `secant cull`: a frustum and a table of bounds in, the indices of the visible ones out.

use crate::run::{Options, Run, progress};
use crate::tables::{self, Output};
use anyhow::{Result, anyhow, ensure};
use clap::{ArgGroup, Args, ValueEnum};
use secant::glam::{DMat4, DVec3, Vec3};
use secant::io::{Cell, Columns, InTable, Row, TableReader};
use secant::{Aabb, Bound, Depth, Frustum, Plane, Shape, Sphere};
use std::path::{Path, PathBuf};

#[derive(Args)]
#[command(group(ArgGroup::new("frustum").required(true)), group(ArgGroup::new("objects").required(true)))]
pub struct Arguments {
    /// A 4×4 table: the projection times the view, as in mathematics, acting on column vectors
    #[arg(long, value_name = "FILE", group = "frustum", requires = "depth")]
    matrix: Option<PathBuf>,
    /// The depths that the matrix gives to the near and far planes, in either order
    #[arg(long, value_enum, conflicts_with = "planes")]
    depth: Option<DepthName>,
    /// A table of six planes, nx ny nz d, whose normals point inwards. Leave out one that is at infinity
    #[arg(long, value_name = "FILE", group = "frustum")]
    planes: Option<PathBuf>,
    /// A table of min_x min_y min_z max_x max_y max_z
    #[arg(long, value_name = "FILE", group = "objects")]
    boxes: Option<PathBuf>,
    /// A table of x y z radius
    #[arg(long, value_name = "FILE", group = "objects")]
    spheres: Option<PathBuf>,
    /// A table of x y z
    #[arg(long, value_name = "FILE", group = "objects")]
    points: Option<PathBuf>,
    /// Also drop what passes the six planes yet does not meet the frustum
    #[arg(long)]
    tight: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, ValueEnum)]
enum DepthName {
    /// As in wgpu, Vulkan, Metal and Direct3D
    ZeroToOne,
    /// As in OpenGL
    MinusOneToOne,
}

#[derive(Default)]
struct Index(u64);

impl Row for Index {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Cell)> {
        [("index", Cell::U64(self.0))]
    }
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let Arguments { matrix, planes, boxes, spheres, points, .. } = arguments;
    options.check_files(
        [matrix, planes, boxes, spheres, points].into_iter().flatten(),
        arguments.output.path(),
    )?;
    match (boxes, spheres, points) {
        (Some(path), ..) => stream::<Aabb>(path, arguments, options),
        (_, Some(path), _) => stream::<Sphere>(path, arguments, options),
        (.., path) => {
            stream::<Vec3>(path.as_ref().expect("clap requires a table"), arguments, options)
        }
    }
}

fn stream<B: InTable + Bound>(path: &Path, arguments: &Arguments, options: &Options) -> Result<()> {
    let mut reader = tables::open_shapes::<B>(path)?;
    let origin = options.scene_origin.unwrap_or_else(|| reader.origin());
    let frustum = match (&arguments.matrix, arguments.depth, &arguments.planes) {
        (Some(path), Some(depth), _) => read_matrix(path, depth, origin)?,
        (.., path) => read_planes(path.as_ref().expect("clap requires a frustum"), origin)?,
    };
    let frustums = [if arguments.tight { frustum.tight() } else { frustum }];

    let (mut run, mut table) = (Run::start(options)?, arguments.output.create()?);
    let bar = progress(reader.table().row_count(), "objects");
    let (mut piece, mut visible, mut first) = (Vec::new(), [Vec::<u32>::new()], 0);
    loop {
        reader.read(origin, &mut piece)?;
        run.time(|engine| engine.cull_into(&frustums, &piece, &mut visible))
            .map_err(|error| reader.table().locate(error))?;
        let rows: Vec<_> =
            visible[0].iter().map(|&index| Index(first + u64::from(index))).collect();
        bar.suspend(|| table.write(&rows))?;
        bar.inc(piece.len() as u64);
        first += piece.len() as u64;
        if piece.is_empty() {
            break;
        }
    }
    drop(bar);
    run.finish(|| tables::finish(table))
}

/// Up to `most` rows, and the table that they are from.
fn read_few(
    path: &Path,
    columns: &'static Columns,
    most: usize,
) -> Result<(Vec<f64>, TableReader)> {
    let (mut table, mut values) = (tables::open(path, columns)?, Vec::new());
    let rows = table.read(most + 1, &mut values)?;
    ensure!(rows <= most, "{}: it has more than {most} rows", path.display());
    Ok((values, table))
}

fn read_matrix(path: &Path, depth: DepthName, origin: DVec3) -> Result<Frustum> {
    let (values, _) = read_few(path, &Columns::MATRIX, 4)?;
    ensure!(
        values.len() == 16,
        "{}: it has {} rows, where a matrix has 4",
        path.display(),
        values.len() / 4
    );
    if let Some(at) = values.iter().position(|&value| !(value as f32).is_finite()) {
        let cause = if values[at].is_nan() { "NaN" } else { "infinite, or too large for f32" };
        return Err(anyhow!(
            "{}: row {}, column {} of the matrix is {cause}",
            path.display(),
            at / 4,
            at % 4
        ));
    }
    let matrix = DMat4::from_cols_slice(&values).transpose() * DMat4::from_translation(origin);
    let depth = match depth {
        DepthName::ZeroToOne => Depth::ZeroToOne,
        DepthName::MinusOneToOne => Depth::MinusOneToOne,
    };
    Frustum::new(matrix.as_mat4(), depth).map_err(|error| anyhow!("{}: {error}", path.display()))
}

fn read_planes(path: &Path, origin: DVec3) -> Result<Frustum> {
    let (values, table) = read_few(path, &Columns::PLANES, 6)?;
    let planes = Plane::from_rows(&values, origin).map_err(|error| table.locate(error))?;
    ensure!(
        planes.len() >= 4,
        "{}: it has {} planes, where a frustum has 6, or at least its 4 sides",
        path.display(),
        planes.len()
    );
    Frustum::from_planes(std::array::from_fn(|face| planes.get(face).copied()))
        .map_err(|error| anyhow!("{}: {error}", path.display()))
}
