use crate::{Folder, cause, damaged, npy, utf16};
use secant::io::{Columns, TableReader};
use std::io::{Cursor, Read};

const HEADER: &str = "ox,oy,oz,dx,dy,dz\n";
const ROWS: &str = "1.5,2,3,0,0,-1\n4,5,6.25,1,0,0\n";
const VALUES: [f64; 12] = [1.5, 2.0, 3.0, 0.0, 0.0, -1.0, 4.0, 5.0, 6.25, 1.0, 0.0, 0.0];

/// Reads it from a file and from a stream, which must agree.
fn read(content: impl AsRef<[u8]>) -> Result<Vec<f64>, String> {
    let folder = Folder::new();
    let path = folder.write("rays", &content);
    let stream = Trickle(Cursor::new(content.as_ref().to_vec()));
    let [filed, streamed] = [
        TableReader::open(&path, &Columns::RAYS),
        TableReader::from_reader(stream, &path, &Columns::RAYS),
    ]
    .map(|reader| reader.and_then(read_all).map_err(|error| cause(&path, &error)));
    assert_eq!(format!("{filed:?}"), format!("{streamed:?}"));
    filed
}

/// Reads one row at a time, to cross the borders of pieces too.
fn read_all(mut reader: TableReader) -> secant::Result<Vec<f64>> {
    let (mut all, mut piece) = (Vec::new(), Vec::new());
    while reader.read(1, &mut piece)? > 0 {
        all.extend(&piece);
    }
    Ok(all)
}

/// Gives a byte at a time, as a pipe may.
struct Trickle<R>(R);

impl<R: Read> Read for Trickle<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.by_ref().take(1).read(buffer)
    }
}

fn with_default_range(values: &[f64]) -> Vec<f64> {
    values.chunks(6).flat_map(|row| [row, &[0.0, f64::INFINITY]].concat()).collect()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = format!("{HEADER}{ROWS}");
    let saved = [
        ROWS.into(),
        "  # dz dy dx oz oy ox\n-1,0,0,3,2,1.5\n0,0,1,6.25,5,4".into(),
        format!("# columns: ox oy oz dx dy dz\n#9,9,9,9,9,9\n{}", ROWS.replace('\n', " # a ray\n")),
        "id,ox,oy,oz,dx,dy,dz\n#1,1.5,2,3,0,0,-1\n#2,4,5,6.25,1,0,0".into(),
        clean.clone(),
        format!("\u{feff}{clean}"),
        format!("\u{feff}{ROWS}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(',', "\t"),
        clean.replace(',', "   "),
        ROWS.replace(',', " ").replace('.', ","),
        clean.replace(',', " , "),
        clean.replace('\n', ",,\n,,,,,,,\n\n"),
        format!("sep=;\n{}", clean.replace(',', ";").replace('.', ",")),
        format!("Rays of scan 12,,,,,\n# made today\n{}", clean.to_uppercase()),
        format!("# dz dy dx oz oy ox\n{}", "-1,0,0,3,2,1.5\n0,0,1,6.25,5,4"),
        ",ox,oy,oz,dx,dy,dz,note\n0,1.5,2,3,0,0,-1,\"a, b\"\n1,4,5,6.25,1,0,0,\n".into(),
        "\"Origin X (m)\",\"y\",\"z\",\"dx\",\"dy\",\"dz\",t_max\n\"1,5\",2,3,0,0,-1,inf\n4,5,\"6,25\",+1,0,0e0,Infinity\n".into(),
    ];
    for content in saved.map(String::into_bytes).into_iter().chain([utf16(&clean)]) {
        assert_eq!(
            read(&content),
            Ok(with_default_range(&VALUES)),
            "{:?}",
            String::from_utf8_lossy(&content)
        );
    }
    assert_eq!([read(""), read(HEADER)], [Ok(vec![]), Ok(vec![])]);
}

#[test]
fn the_range_is_found_under_its_usual_names() {
    for header in [
        "# ox oy oz dx dy dz [t_min t_max]",
        "ox,oy,oz,dx,dy,dz,near,far",
        "x,y,z,dx,dy,dz,tnear,tfar",
    ] {
        assert_eq!(
            read(format!("{header}\n1,1,2,0,0,-1,5,9")).unwrap()[6..],
            [5.0, 9.0],
            "{header}"
        );
    }
}

#[test]
fn arrays_read_in_any_order_and_type() {
    let by_column: Vec<f64> = (0..12).map(|index| VALUES[index % 2 * 6 + index / 2]).collect();
    let arrays = [
        npy("<f4", "False", "(2, 6)", &VALUES.map(|value| (value as f32).to_le_bytes()).concat()),
        npy(">f8", "False", "(2L, 6L)", &VALUES.map(f64::to_be_bytes).concat()),
        npy(
            "<f8",
            "True",
            "(2, 6)",
            &by_column.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>(),
        ),
    ];
    for array in arrays {
        assert_eq!(read(array), Ok(with_default_range(&VALUES)));
    }
    assert_eq!(
        read(npy("|i1", "False", "(1, 8)", &[1, 2, 3, 0, 0, 255, 4, 9])),
        Ok(vec![1.0, 2.0, 3.0, 0.0, 0.0, -1.0, 4.0, 9.0])
    );
}

#[test]
fn errors_name_the_place_and_the_cause() {
    let cases: [(Vec<u8>, &str); 22] = [
        (format!("{ROWS}\n1,2").replace('\n', "\r\n").into(), "line 4: it has 2 columns"),
        (npy("<f4", "True", "(1, 6)", &[0; 48]), "the file goes on after its 1 rows"),
        (npy("<f8", "True", "(18446744073709551615, 6)", &[0; 48]), "the file ends in row 1 of"),
        (format!("0,1,2,3,4,5\n{ROWS}").into(), "line 1: 0, 1, 2 and so on may be a row"),
        (format!(",,,0,0,-1\n{ROWS}").into(), "line 1: column ox: the cell is empty"),
        (format!("{ROWS}#####,2,3,4,5,6").into(), "line 3: column ox: \"#####\" is not a number"),
        (format!("# dx dy dz x0 y0 z0\n{ROWS}").into(), "line 1: the header has no column ox"),
        (npy("<f4", "False", "(1, 6)", &[0; 176]), "the file goes on after its 1 rows"),
        (
            "1,2,3,4,5\n".into(),
            "line 1: it has 5 columns, where 6 (ox oy oz dx dy dz) or 8 (with t_min t_max) are needed",
        ),
        (format!("{ROWS}\n1,2,3").into(), "line 4: it has 3 columns, and the table has 6"),
        (format!("{ROWS}1,2,3,4,5,6,7").into(), "line 3: it has 7 columns, and the table has 6"),
        (format!("1,2,x,4,5,6\n{ROWS}").into(), "line 1: column oz: \"x\" is not a number"),
        (format!("{HEADER}1,,3,4,5,6").into(), "line 2: column oy: the cell is empty"),
        (format!("{ROWS}#N/A,2,3,4,5,6").into(), "line 3: column ox: \"#N/A\" is not a number"),
        (format!("a,b,c,d,e,f\n{ROWS}").into(), "line 1: the header has no column ox"),
        (
            "ox,oy,oz,dx,dy,dz,dx\n1,2,3,4,5,6,7".into(),
            "line 1: the header has the column dx twice",
        ),
        (
            "1.234;0,5;3;4;5;6".into(),
            "line 1: column oy: at \"0,5\", the table has both points and commas",
        ),
        (
            "1,234\t2\t3\t4\t5\t6".into(),
            "the commas in numbers such as \"1,234\" may mark decimals or thousands",
        ),
        ("Dear reader\n".into(), "line 1: \"Dear reader\" is no header or row"),
        (
            npy("<f4", "False", "(9999999999999, 6)", &[0; 30]),
            "the file ends in row 1 of 9999999999999",
        ),
        (npy("<f4", "False", "(6,)", &[0; 24]), "its shape is [6], where a 2-D array"),
        (npy("<c8", "False", "(1, 6)", &[0; 48]), "its type is \"<c8\""),
    ];
    for (content, expected) in cases {
        let error = read(content).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn an_endless_stream_is_not_read_ahead() {
    let endless = |start: &str, byte| {
        let stream = Cursor::new(start.to_owned()).chain(std::io::repeat(byte));
        TableReader::from_reader(stream, "rays", &Columns::RAYS)
    };
    let mut reader = endless(&ROWS.replace('\n', "\r"), b'1').unwrap();
    assert_eq!(reader.read(1, &mut Vec::<f32>::new()).unwrap(), 1);
    assert_eq!(
        read_all(reader).unwrap_err().to_string(),
        "rays: line 3: it is longer than the limit of 1048576 bytes"
    );
}

#[test]
fn damaged_tables_give_an_error_or_rows_and_never_panic() {
    for content in [format!("{HEADER}{ROWS}").into_bytes(), npy("<f4", "True", "(2, 6)", &[0; 48])]
    {
        assert!(damaged(&content).filter(|content| read(content).is_err()).count() > 100);
    }
}
