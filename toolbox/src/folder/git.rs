//! Reading a toolbox's covered files from a Git revision.
//!
//! Invariant: only `ls-tree` and `cat-file` are run, so no filter, hook or diff driver of the
//! repository runs, and nothing is checked out.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::names::{is_apple_double, is_covered, is_entered_only_through_links};
use super::obstacle::{MAX_TOTAL_BYTES, Obstacle};
use crate::model::Environment;

/// The mode with which Git records a symbolic link.
const LINK_MODE: &str = "120000";

/// One covered file of a revision.
struct Blob {
    /// From the toolbox.
    path: String,
    id: String,
    size: usize,
}

pub(super) fn covered_files(
    toolbox: &Path,
    revision: &str,
    variables: &Environment,
) -> io::Result<BTreeMap<String, Vec<u8>>> {
    let git = |arguments: &[&str], input: Stdio| {
        let mut command = Command::new("git");
        command.env_clear().envs(variables.iter()).current_dir(toolbox).stdin(input);
        // A replacement would show other content under a commit's own id.
        output_of(command.arg("--no-replace-objects").args(arguments))
    };

    // Git lists what is below its working directory, with paths from there.
    let listing =
        git(&["ls-tree", "-r", "-z", "--long", "--end-of-options", revision], Stdio::null())?;
    let blobs = covered_blobs(&String::from_utf8_lossy(&listing))?;
    if blobs.iter().map(|blob| blob.size).sum::<usize>() > MAX_TOTAL_BYTES {
        return Err(io::Error::other(Obstacle::TooManyBytes));
    }

    // Unlike a pipe, a file cannot fill up while Git waits for its answers to be read.
    let mut ids = tempfile::tempfile()?;
    for blob in &blobs {
        writeln!(ids, "{}", blob.id)?;
    }
    ids.rewind()?;
    let contents = git(&["cat-file", "--batch"], ids.into())?;
    split_contents(blobs, &contents)
}

fn output_of(git: &mut Command) -> io::Result<Vec<u8>> {
    let output =
        git.output().map_err(|cause| io::Error::other(format!("cannot run git: {cause}")))?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    Ok(output.stdout)
}

/// Each entry of the listing is `MODE TYPE ID SIZE`, a tab, and the path.
fn covered_blobs(listing: &str) -> io::Result<Vec<Blob>> {
    let mut blobs = Vec::new();
    for entry in listing.split_terminator('\0') {
        let (fields, path) = entry.split_once('\t').ok_or(io::ErrorKind::InvalidData)?;
        if !is_covered(path) || Path::new(path).iter().any(is_entered_only_through_links) {
            continue;
        }
        let [mode, "blob", id, size] = fields.split_whitespace().collect::<Vec<_>>()[..] else {
            continue;
        };
        // Passing over a linked policy would make whatever replaces it look like a narrowing.
        if mode == LINK_MODE {
            let advice = "check the revision out, and name that folder";
            return Err(io::Error::other(format!("`{path}` is a link there; {advice}")));
        }
        let size = size.parse().map_err(io::Error::other)?;
        blobs.push(Blob { path: path.to_owned(), id: id.to_owned(), size });
    }
    Ok(blobs)
}

/// Each blob comes as a line about it, its bytes, and a line end.
fn split_contents(blobs: Vec<Blob>, mut contents: &[u8]) -> io::Result<BTreeMap<String, Vec<u8>>> {
    let mut files = BTreeMap::new();
    for Blob { path, id, size } in blobs {
        let mut heading = String::new();
        contents.read_line(&mut heading)?;
        if heading != format!("{id} blob {size}\n") {
            return Err(io::Error::other(format!("the repository lacks the content of `{path}`")));
        }
        let mut bytes = vec![0; size];
        contents.read_exact(&mut bytes)?;
        contents.skip_until(b'\n')?;
        if !is_apple_double(&path, &bytes) {
            files.insert(path, bytes);
        }
    }
    Ok(files)
}
