//! Where files are cut up for speed, and where a fast path hands over to the general one.

use crate::command_line::{HITS, RAYS};
use crate::{Folder, cause, corners, damaged, load, npy};
use secant::io::{Columns, TableReader};
use secant::{Error, Flaw};
use std::io::{Cursor, Read};

/// Enough for several blocks of text.
const ROWS: usize = 150_000;

/// Gives at most this many bytes at a time, as a pipe does.
struct Pipe(Cursor<String>, u64);

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.by_ref().take(self.1).read(buffer)
    }
}

fn open(text: &str, read_size: u64) -> TableReader {
    let pipe = Pipe(Cursor::new(text.to_owned()), read_size);
    TableReader::from_reader(pipe, "points", &Columns::POINTS).unwrap()
}

fn read_points(text: &str) -> Result<Vec<f64>, String> {
    let mut values = Vec::new();
    let outcome = open(text, u64::MAX).read(usize::MAX, &mut values);
    outcome.map(|_| values).map_err(|error| cause("points".as_ref(), &error))
}

fn table(line: impl FnMut(usize) -> String) -> String {
    (0..ROWS).map(line).collect()
}

#[test]
fn rows_keep_their_order_and_lines_wherever_the_text_is_cut() {
    let (mut rng, mut lines, mut line) = (fastrand::Rng::with_seed(1), Vec::new(), 1);
    let text = table(|row| {
        let end = ["\n", "\r\n", "\r"][rng.usize(..3)];
        let (text, line_count) = match rng.usize(..20) {
            0 => (format!("{row}, 0.5 ,-{row} # a remark{end}"), 1),
            1 => (format!("{row},0.5,-{row}{end},,{end}# a comment{end}"), 3),
            _ => (format!("{row},0.5,-{row}{end}"), 1),
        };
        lines.push(line);
        line += line_count;
        text
    });
    for (read_size, max_rows) in [(u64::MAX, 100_000), (70_001, 999), (13, 5)] {
        let (mut reader, mut values, mut row) = (open(&text, read_size), Vec::<f64>::new(), 0);
        while reader.read(max_rows, &mut values).unwrap() > 0 {
            assert_eq!(values.len(), 3 * max_rows.min(ROWS - row));
            for (index, point) in values.chunks(3).enumerate() {
                assert_eq!(point, [row as f64, 0.5, -(row as f64)]);
                let error =
                    reader.locate(Error::Invalid { kind: "point", index, flaw: Flaw::Singular });
                assert!(
                    error.to_string().contains(&format!("{row} (line {})", lines[row])),
                    "{error}"
                );
                row += 1;
            }
        }
        assert_eq!(row, ROWS);
    }
}

#[test]
fn the_first_error_comes_after_the_rows_before_it() {
    let text = table(|row| if row > 0 && row % 9000 == 0 { "1,x,3\n" } else { "1,2,3\n" }.into());
    let (mut reader, mut values) = (open(&text, u64::MAX), Vec::<f32>::new());
    assert_eq!(reader.read(9000, &mut values).unwrap(), 9000);
    let error = reader.read(9000, &mut values).unwrap_err().to_string();
    assert_eq!(error, "points: line 9001: column y: \"x\" is not a number");
}

#[test]
fn decimal_marks_are_judged_over_the_whole_table() {
    // In the same block as the first mark, and in a later one.
    for later in [20_000, 140_000] {
        let with = |first: &str, second: &str| {
            read_points(&table(|row| {
                let cell = if row == 1 {
                    first
                } else if row == later {
                    second
                } else {
                    "7"
                };
                format!("1000\t{cell}\t3000\n")
            }))
        };
        for (first, second) in [("0.5", "1,5"), ("1,5", "0.5")] {
            let error = with(first, second).unwrap_err();
            let place =
                format!("line {}: column y: at \"{second}\", the table has both", later + 1);
            assert!(error.starts_with(&place), "{error}");
        }
        assert_eq!(with("1,234", "0,5").unwrap()[4], 1.234);
        assert!(with("1,234", "5,678").unwrap_err().contains("such as \"1,234\""));
    }
}

#[test]
fn a_row_of_bare_numbers_has_the_same_limit_as_any_line() {
    let with_length =
        |length: usize| read_points(&format!("1,2,3\n1,2,{}\n", "0".repeat(length - 4)));
    assert_eq!(with_length(1 << 20).unwrap().len(), 6);
    assert!(with_length((1 << 20) + 1).unwrap_err().starts_with("line 2: it is longer than"));
}

#[test]
fn numbers_of_every_length_and_form_are_rounded_correctly() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut number = |_| {
        let mut number: String = (0..rng.usize(1..28)).map(|_| rng.digit(10)).collect();
        let zeros = rng.usize(..=number.len()) * usize::from(rng.bool());
        number.replace_range(..zeros, &"0".repeat(zeros));
        if rng.usize(..4) > 0 {
            number.insert(rng.usize(..=number.len()), '.');
        }
        let sign = ["", "-", "+"][rng.usize(..3)];
        let exponent = format!("e{:+03}", rng.i32(-30..30));
        format!(
            "{sign}{number}{}",
            ["", "", "", &exponent, &exponent, "e3", "E-123"][rng.usize(..7)]
        )
    };
    let mut numbers: Vec<_> = (0..2 * ROWS).map(&mut number).collect();
    // At halfway between two values, and a last digit to either side.
    numbers.extend((0..ROWS).map(|_| {
        let places = rng.u32(..4);
        let halfway = (rng.u64(1 << 53..1 << 54) | 1) * 5u64.pow(places);
        let mut number = (halfway + rng.u64(..3) - 1).to_string();
        number.insert(number.len() - places as usize, '.');
        number
    }));
    let values = read_points(&table(|row| numbers[3 * row..][..3].join(",") + "\n")).unwrap();
    assert_eq!(values.len(), numbers.len());
    for (value, number) in values.iter().zip(&numbers) {
        assert_eq!(value.to_bits(), number.parse::<f64>().unwrap().to_bits(), "{number}");
    }
    for word in
        ["-", ".", "-.", "--1", "1.2.3", "1-2", "1e", "1e+0:", "1e*05", "1:", "1/", "1\u{b0}"]
    {
        let error = read_points(&format!("1,2,3\n{word},2.000000000000000000000000000000,3\n"))
            .unwrap_err();
        assert!(
            error.starts_with("line 2: column x") && error.ends_with("not a number"),
            "{error}"
        );
    }
}

#[test]
fn a_long_job_replaces_its_old_output_whole() {
    let (folder, pairs) = (Folder::with_square(), 100_000);
    let rays = [3.0, 1.0, 2.0, 0.0, 0.0, -1.0, 9.0, 9.0, 2.0, 0.0, 0.0, -1.0];
    let bytes = rays.map(f32::to_le_bytes).concat().repeat(pairs);
    folder.write("rays.npy", npy("<f4", "False", &format!("({}, 6)", 2 * pairs), &bytes));
    folder.write("rays.csv", RAYS.repeat(pairs));
    folder.write("bad.csv", RAYS.repeat(pairs) + "1,2\n");
    folder.write("hits.csv", "old");
    let (header, hits) = HITS.split_once('\n').unwrap();
    for (rays, code) in [("rays.npy", 0), ("rays.csv", 0), ("bad.csv", 1)] {
        let cast = format!("cast square.obj --rays {rays} -o hits.csv --backend cpu --threads 2");
        assert_eq!(folder.run(&cast).0, code);
        assert!(folder.text("hits.csv") == format!("{header}\n{}", hits.repeat(pairs)), "{rays}");
    }
}

/// A square's corners and these faces, between other properties.
fn binary_ply(big_endian: bool, faces: &[&[i32]]) -> Vec<u8> {
    let header = format!(
        "ply\nformat binary_{}_endian 1.0\nelement vertex 4\nproperty uchar red\nproperty float z\n\
         property float x\nproperty int y\nelement face {}\nproperty short flags\n\
         property list uchar int vertex_indices\nproperty uchar red\nend_header\n",
        if big_endian { "big" } else { "little" },
        faces.len()
    );
    let word = |word: u32| if big_endian { word.to_be_bytes() } else { word.to_le_bytes() };
    let mut bytes = header.into_bytes();
    for (x, y) in [(0f32, 0), (4.0, 0), (4.0, 2), (0.0, 2)] {
        bytes.push(9);
        bytes.extend([1f32.to_bits(), x.to_bits(), y].map(word).as_flattened());
    }
    for face in faces {
        bytes.extend([9, 9, face.len() as u8]);
        bytes.extend(face.iter().flat_map(|index| word(index.cast_unsigned())));
        bytes.push(9);
    }
    bytes
}

#[test]
fn binary_ply_records_may_hold_other_properties_and_any_polygon() {
    for big_endian in [false, true] {
        let ply = binary_ply(big_endian, &[&[0, 1, 2], &[], &[0, 1, 2, 3], &[3, 2, 1]]);
        let scene = load("a.ply", &ply).unwrap();
        let [a, b, c, d] = [[0.0, 0.0, 1.0], [4.0, 0.0, 1.0], [4.0, 2.0, 1.0], [0.0, 2.0, 1.0]];
        assert_eq!(corners(&scene, 0), [[a, b, c], [a, b, c], [a, c, d], [d, c, b]]);
        assert_eq!(
            [0, 1, 2, 3].map(|triangle| scene.source_face(0, triangle).unwrap()),
            [0, 2, 2, 3]
        );
        assert!(damaged(&ply).filter(|ply| load("a.ply", ply).is_err()).count() > ply.len());
    }
}

#[test]
fn a_bad_binary_ply_record_is_named() {
    let with = |index| binary_ply(false, &[&[0, 1, 2], &[0, 2, index]]);
    let (whole, mut infinite) = (with(3), with(3));
    let last_x = whole.len() - 2 * 16 - 8;
    infinite[last_x..][..4].copy_from_slice(&f32::INFINITY.to_le_bytes());
    for (ply, expected) in [
        (&with(-1)[..], "face 1 of 2: index -1 is out of range"),
        (&with(4), "face 1: index 4 is out of range, as there are 4 vertices"),
        (&whole[..whole.len() - 1], "face 1 of 2: the file ends here"),
        (&whole[..last_x], "vertex 3 of 4: the file ends here"),
        (&infinite, "vertex 3 of 4: "),
    ] {
        let error = load("a.ply", ply).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_mesh_file_of_several_huge_pages_is_read_to_its_end() {
    let mut faces = vec![&[][..]; 1 << 20];
    faces.push(&[0, 1, 2]);
    assert_eq!(load("a.ply", binary_ply(false, &faces)).unwrap().source_face(0, 0), Some(1 << 20));
}
