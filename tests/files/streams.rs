//! Pipes, signals and full disks.

use crate::command_line::{HITS, RAYS, parts};
use crate::{Folder, npy};
use std::io::Write;
use std::process::{Child, Command, Stdio};

const CAST: &str = "cast square.obj --rays - --backend cpu";

fn start(mut command: Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn feed(mut child: Child, input: &[u8]) -> (i32, String, String) {
    // The program may have stopped reading.
    drop(child.stdin.take().unwrap().write_all(input));
    parts(child.wait_with_output().unwrap())
}

#[test]
fn every_kind_of_table_comes_through_a_pipe() {
    let folder = Folder::with_square();
    let by_row = npy("|i1", "False", "(2, 6)", &[3, 1, 2, 0, 0, 255, 9, 9, 2, 0, 0, 255]);
    let by_column = npy("|i1", "True", "(2, 6)", &[3, 9, 1, 9, 2, 2, 0, 0, 0, 0, 255, 255]);
    for table in [RAYS.as_bytes(), &by_row, &by_column] {
        assert_eq!(feed(start(folder.command(CAST)), table).1, HITS);
    }
    let spheres =
        start(folder.command("cast --spheres - --rays rays.csv --hits any --backend cpu"));
    assert_eq!(feed(spheres, b"9,9,0,1").1, "hit\n0\n1\n");
    assert!(folder.error("intersect ray-box - -").contains("only one table"));
}

#[test]
fn a_table_without_rows_gets_a_warning() {
    let folder = Folder::with_square();
    for table in [vec![], "ox,oy,oz,dx,dy,dz".into(), npy("<f4", "False", "(0, 6)", &[])] {
        let (code, out, said) = feed(start(folder.command(CAST)), &table);
        assert_eq!((code, out.lines().count()), (0, 1));
        assert!(said.starts_with("warning: standard input: it has no rows\n"), "{said}");
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = Folder::with_square();
    let mut child = start(folder.command(CAST));
    drop(child.stdout.take());
    assert_eq!(feed(child, RAYS.as_bytes()), (0, String::new(), String::new()));

    for (table, code) in [(RAYS, 0), ("", 0), ("1,2", 1)] {
        let mut child = start(folder.command(CAST));
        drop(child.stderr.take());
        assert_eq!(feed(child, table.as_bytes()).0, code);
    }
}

#[cfg(unix)]
mod unix {
    use super::*;
    use std::os::unix::process::ExitStatusExt;

    /// Casts over an old `hits.csv`, after a shell has run `setup`.
    fn start_after(folder: &Folder, setup: &str) -> Child {
        folder.write("hits.csv", "precious");
        let mut shell = Command::new("sh");
        let script = format!("{setup}; exec \"$0\" {CAST} -o hits.csv --stats stats.json");
        shell.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_secant")]);
        start(shell)
    }

    fn file_count(folder: &Folder) -> usize {
        std::fs::read_dir(folder.path("")).unwrap().count()
    }

    fn signal_while_writing(folder: &Folder, child: &mut Child, signal: i32) {
        child.stdin.as_mut().unwrap().write_all(RAYS.as_bytes()).unwrap();
        while file_count(folder) < 5 {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    #[test]
    fn a_signal_leaves_the_old_output_and_no_other_file() {
        // The pipe closes too where the signal ends a whole pipeline.
        for closes_pipe in [false, true] {
            let folder = Folder::with_square();
            let mut child = start_after(&folder, ":");
            signal_while_writing(&folder, &mut child, 15);
            let _pipe = child.stdin.take().filter(|_| !closes_pipe);
            assert_eq!(child.wait().unwrap().signal(), Some(15));
            assert_eq!((folder.text("hits.csv").as_str(), file_count(&folder)), ("precious", 3));
        }
    }

    #[test]
    fn a_signal_that_the_caller_ignores_stays_ignored() {
        let folder = Folder::with_square();
        let mut child = start_after(&folder, "trap '' HUP");
        signal_while_writing(&folder, &mut child, 1);
        assert_eq!((feed(child, b"").0, folder.text("hits.csv")), (0, HITS.into()));
    }

    #[test]
    fn a_full_disk_leaves_the_old_output_and_no_other_file() {
        let folder = Folder::with_square();
        let (code, _, said) =
            feed(start_after(&folder, "ulimit -f 1"), RAYS.repeat(100).as_bytes());
        assert!(code == 1 && said.starts_with("error: hits.csv: cannot write"), "{said}");
        assert_eq!((folder.text("hits.csv").as_str(), file_count(&folder)), ("precious", 3));
    }
}
