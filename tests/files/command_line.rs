use crate::Folder;
use std::process::{Command, Output};

const SQUARE: &str = "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nf 1 2 3 4\n";
pub const RAYS: &str = "3,1,2,0,0,-1\n9,9,2,0,0,-1\n";
pub const HITS: &str = "hit,t,object,primitive,u,v,front\n1,2.0,0,0,0.5,0.25,1\n0,inf,4294967295,4294967295,0.0,0.0,0\n";

impl Folder {
    pub fn with_square() -> Folder {
        let folder = Folder::new();
        folder.write("square.obj", SQUARE);
        folder.write("rays.csv", RAYS);
        folder
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_secant"));
        command.current_dir(self.path("")).args(arguments.split(' '));
        command
    }

    /// The exit code, standard output and standard error.
    pub fn run(&self, arguments: &str) -> (i32, String, String) {
        parts(self.command(arguments).output().unwrap())
    }

    pub fn picture(&self, name: &str) -> (Vec<[u8; 3]>, usize) {
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(std::fs::read(self.path(name)).unwrap()))
                .read_info()
                .unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width;
        (bytes.as_chunks().0.to_vec(), width as usize)
    }
}

pub fn parts(output: Output) -> (i32, String, String) {
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn backends() -> Vec<String> {
    let apis = secant::adapters()
        .into_iter()
        .filter(|adapter| adapter.is_usable)
        .map(|adapter| adapter.api.to_string());
    ["cpu".into()].into_iter().chain(apis).collect()
}

#[test]
fn cast_prints_the_same_table_on_every_back_end_and_says_what_ran() {
    let folder = Folder::with_square();
    for backend in backends() {
        let (code, table, said) = folder.run(&format!(
            "cast square.obj --rays rays.csv --backend {backend} --stats stats.json --check"
        ));
        assert_eq!((code, table.as_str()), (0, HITS));
        assert!(said.lines().last().unwrap().to_lowercase().contains(&backend), "{said}");
        let stats: serde_json::Value = serde_json::from_str(&folder.text("stats.json")).unwrap();
        assert_eq!(
            (&stats["backend"], &stats["items"], &stats["unsure"]),
            (&backend.as_str().into(), &2.into(), &0.into())
        );
        assert!(
            ["load_s", "build_s", "query_s"].iter().all(|time| stats[time].as_f64().unwrap() > 0.0)
        );
        assert_eq!(
            folder
                .run(&format!("cast square.obj --rays rays.csv --hits any --backend {backend}"))
                .1,
            "hit\n1\n0\n"
        );
    }
}

#[test]
fn cast_writes_a_structured_array() {
    let folder = Folder::with_square();
    assert_eq!(folder.run("cast square.obj --rays rays.csv -o hits.npy --threads 1").0, 0);
    let bytes = std::fs::read(folder.path("hits.npy")).unwrap();
    let (header, data) = bytes.split_at(10 + usize::from(bytes[8]));
    let fields = "[('hit', '|b1'), ('t', '<f4'), ('object', '<u4'), ('primitive', '<u4'), ('u', '<f4'), ('v', '<f4'), ('front', '|b1')]";
    assert_eq!(
        str::from_utf8(&header[10..]).unwrap().trim(),
        format!("{{'descr': {fields}, 'fortran_order': False, 'shape': (2,), }}")
    );
    assert_eq!((header.len() % 64, data.len(), &data[..5]), (0, 44, &[1, 0, 0, 0, 64][..]));
}

#[test]
fn map_coordinates_keep_their_precision_in_files() {
    let folder = Folder::new();
    folder.write(
        "plot.obj",
        "v 600000 5000000.0625 10\nv 600001 5000000.0625 10\nv 600000 5000000.1875 10\nf 1 2 3\n",
    );
    folder.write("rays.csv", "600000.25,5000000.125,30,0,0,-1\n");
    for options in backends()
        .iter()
        .map(|backend| format!("--backend {backend}"))
        .chain(["--scene-origin 600000,5e6,-1".into()])
    {
        assert!(
            folder
                .run(&format!("cast plot.obj --rays rays.csv {options}"))
                .1
                .ends_with("\n1,20.0,0,0,0.25,0.5,1\n")
        );
    }
}

#[test]
fn an_error_late_in_a_table_names_its_row_and_leaves_the_old_output() {
    let folder = Folder::with_square();
    folder.write("long.csv", format!("ox,oy,oz,dx,dy,dz\n{}1,1,1,0,0,0\n", RAYS.repeat(50_000)));
    folder.write("hits.csv", "precious");
    let (code, _, said) =
        folder.run("cast square.obj --rays long.csv -o hits.csv --threads 1 --stats stats.json");
    assert_eq!(
        (code, said.as_str()),
        (1, "error: long.csv: ray 100000 (line 100002): the direction is zero\n")
    );
    assert_eq!(folder.text("hits.csv"), "precious");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 4);
}

#[test]
fn wrong_usage_exits_2_and_other_errors_1() {
    let folder = Folder::with_square();
    for usage in [
        "cast square.obj",
        "cast square.obj --rays rays.csv --threads 0",
        "cast square.obj --rays rays.csv -o hits.txt",
        "render square.obj -o a.png --size 0x5",
    ] {
        assert_eq!(folder.run(usage).0, 2, "{usage}");
    }
    let (code, table, said) = folder.run("cast absent.obj --rays rays.csv");
    assert!(
        code == 1 && table.is_empty() && said.starts_with("error: absent.obj: cannot read"),
        "{said}"
    );
    assert_eq!(folder.run("cast square.obj --rays rays.csv --adapter absent").0, 1);
    assert_eq!(
        (folder.run("cast square.obj --rays rays.csv -o ./rays.csv").0, folder.text("rays.csv")),
        (1, RAYS.into())
    );
}

#[test]
fn each_shade_shows_what_it_says() {
    let folder = Folder::with_square();
    // A small roof floats above the square, to the camera's upper left.
    folder.write("roof.obj", "v 0.4 2.4 1\nv 1.4 2.4 1\nv 1.4 3.6 1\nv 0.4 3.6 1\nf 1 2 3 4\n");
    let render = |shade: &str| {
        let arguments = format!(
            "render square.obj roof.obj -o a.png --size 60x60 --eye 2,2,8 --look-at 2,2,0 --shade {shade}"
        );
        assert_eq!(folder.run(&arguments).0, 0);
        let (pixels, width) = folder.picture("a.png");
        // The background, the roof, the square beside the roof, and the open square.
        [(1, 1), (17, 18), (25, 22), (45, 45)].map(|(x, y)| pixels[y * width + x])
    };
    let [background, roof, _, square] = render("normal");
    assert!(roof == [128, 128, 255] && square == roof && background != roof);
    let [_, roof, _, square] = render("depth");
    assert!(roof[0] > square[0] + 50);
    for shade in ["shadow", "occlusion"] {
        let [_, _, beside, square] = render(shade);
        assert!(beside[0] + 15 < square[0], "{shade}: {beside:?} {square:?}");
    }
}

#[test]
fn demo_needs_no_file_and_no_adapter() {
    let folder = Folder::new();
    let mut command = folder.command("demo --size 96x54");
    // These hide every driver from the Vulkan and EGL loaders.
    let (code, out, said) = parts(
        command
            .env("VK_ICD_FILENAMES", "none")
            .env("__EGL_VENDOR_LIBRARY_FILENAMES", "none")
            .output()
            .unwrap(),
    );
    assert!(
        code == 0 && out.contains("all 5184 camera rays agree") && said.contains("CPU"),
        "{out}{said}"
    );
    let shades: std::collections::HashSet<_> =
        folder.picture("secant-demo.png").0.into_iter().collect();
    assert!(shades.len() > 100);
}

#[test]
fn verify_passes_on_every_adapter_that_devices_lists() {
    let folder = Folder::with_square();
    let (devices, adapters) = (folder.output("devices"), secant::adapters());
    assert!(devices.contains("auto takes"));
    let tables = folder.output("verify square.obj");
    assert!(tables.contains("CPU (") && !tables.contains("FAILED"));
    for adapter in adapters.iter().filter(|adapter| adapter.is_usable) {
        assert!(devices.contains(&adapter.to_string()) && tables.contains(&adapter.to_string()));
    }
}

#[test]
fn bench_names_its_adapter_and_has_a_row_for_each_query() {
    let folder = Folder::with_square();
    let (code, tables, _) = folder.run("bench square.obj --work device,host,culling");
    assert!(code == 0 && tables.starts_with(&secant::adapters()[0].name), "{tables}");
    let rows =
        |name: &str| tables.lines().filter(|line| line.starts_with(&format!("| {name} |"))).count();
    assert_eq!(["camera", "bounce", "random", "a list", "draws"].map(rows), [3, 3, 3, 1, 1]);
    assert!(folder.run("bench --backend cpu").2.contains("--backend cannot be cpu"));
}

#[test]
fn bench_prints_json_with_the_filter_pass_and_the_exact_pass_apart() {
    let output = Folder::with_square().output("bench square.obj --work device --side 32 --json");
    let figures: serde_json::Value = serde_json::from_str(&output).unwrap();
    assert_eq!(figures["adapter"]["name"], secant::adapters()[0].name);
    assert_eq!(figures["scene"][0]["primitives"], 2);
    for (row, rays) in ["camera", "bounce", "random"].into_iter().enumerate() {
        let row = &figures["device"][row];
        assert!(row["rays"] == rays && row["unresolved"] == 0, "{row}");
        assert!(
            row["filter_pass_ms"].as_f64() > Some(0.0) && row["exact_pass_ms"].is_f64(),
            "{row}"
        );
    }
}

#[test]
fn shaders_writes_a_file_for_each_pipeline() {
    let folder = Folder::with_square();
    assert_eq!(folder.run("shaders -o out/wgsl").0, 0);
    let file_count = std::fs::read_dir(folder.path("out/wgsl")).unwrap().count();
    assert_eq!(file_count, secant::shader_sources().count());
    for name in ["closest_hit_triangles", "closest_hit_instances", "closest_hit_triangles_exact"] {
        naga::front::wgsl::parse_str(&folder.text(&format!("out/wgsl/{name}.wgsl"))).unwrap();
    }
    let (code, _, error) = folder.run("shaders -o square.obj");
    assert!(code == 1 && error.contains("square.obj"), "{error}");
}

#[test]
fn an_adapter_is_chosen_by_its_index() {
    let (folder, adapters) = (Folder::with_square(), secant::adapters());
    for (index, adapter) in adapters.iter().enumerate().filter(|(_, adapter)| adapter.is_usable) {
        let (_, table, log) =
            folder.run(&format!("cast square.obj --rays rays.csv --adapter {index}"));
        assert!(table == HITS && log.contains(&adapter.to_string()), "{log}");
    }
    let (code, _, error) = folder.run("cast square.obj --rays rays.csv --adapter 99");
    assert!(code == 1 && error.contains("99"), "{error}");
}

#[test]
#[cfg(target_os = "linux")]
fn softpipe_is_not_hardware() {
    let mut command = Folder::with_square().command("devices");
    command.current_dir("/").env("GALLIUM_DRIVER", "softpipe").env("WGPU_BACKEND", "gl");
    let (_, devices, _) = parts(command.env("LIBGL_ALWAYS_SOFTWARE", "1").output().unwrap());
    let softpipe = devices.lines().find(|line| line.contains("softpipe"));
    assert!(softpipe.is_some_and(|line| line.contains("software")), "{devices}");
}

#[test]
#[cfg(target_os = "linux")]
fn pipelines_are_cached_and_a_damaged_cache_is_replaced() {
    let folder = Folder::with_square();
    let cast_and_read_cache = || {
        let mut command = folder.command("cast square.obj --rays rays.csv --backend vulkan");
        assert_eq!(parts(command.env("SECANT_CACHE_DIR", "cache").output().unwrap()).1, HITS);
        let path = std::fs::read_dir(folder.path("cache")).unwrap().next().unwrap().unwrap().path();
        (std::fs::read(&path).unwrap(), path)
    };
    let (mut contents, path) = cast_and_read_cache();
    *contents.last_mut().unwrap() ^= 1;
    std::fs::write(path, &contents).unwrap();
    assert_ne!(cast_and_read_cache().0, contents);
}
