//! Links the binary for a quick start, on the system where that is tested: with the C library
//! inside it, and with few pages to touch.
//!
//! The binary stays position-independent, so its addresses are still randomised. The usual way,
//! `crt-static`, can be set only in configuration that `cargo install` does not read.
#![expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "this runs at build time")]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Keeps the shared C library, for those who want its updates without a rebuild.
const OPT_OUT: &str = "SYNSEMA_SHARED_LIBC";

/// The first to look up names in `/etc/hosts` and DNS with no shared module.
const OLDEST_GLIBC: (u32, u32) = (2, 34);

/// The first to read packed relocations, which are a hundredth of the size.
const PACKING_GLIBC: (u32, u32) = (2, 36);

/// Puts the code of a cold start side by side.
const START_ORDER: &str = "cli/start.ld";

/// rustc asks the linker for these shared libraries. It finds linker scripts of the same names
/// first, and they lead to the archives.
const STAND_INS: [(&str, &str); 3] = [
    ("libc.so", "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)"),
    ("libgcc_s.so", "INPUT(-l:libgcc_eh.a)"),
    ("libm.so", "INPUT(-l:libm.a)"),
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed={OPT_OUT}");
    println!("cargo::rerun-if-changed={START_ORDER}");
    if env::var_os(OPT_OUT).is_some() || !can_link_statically() {
        return Ok(());
    }
    let folder = PathBuf::from(variable("OUT_DIR"));
    for (name, script) in STAND_INS {
        fs::write(folder.join(name), script)?;
    }
    link_with(&format!("-L{}", folder.display()));
    link_with("-static-pie");
    // The kernel maps 64 KiB around a fault, and more cheaply if that lines up with the file.
    link_with("-Wl,-z,max-page-size=65536");
    if glibc_version() >= Some(PACKING_GLIBC) {
        link_with("-Wl,-z,pack-relative-relocs");
    }
    // Matching its patterns adds seconds to a link.
    if variable("PROFILE") == "release" {
        link_with(&format!("-T{}/{START_ORDER}", variable("CARGO_MANIFEST_DIR")));
    }
    Ok(())
}

fn link_with(argument: &str) {
    println!("cargo::rustc-link-arg-bins={argument}");
}

/// Only the tested target, built on itself with the default linker and no flags that choose
/// how to link. Some systems ship the archives in a package of their own.
fn can_link_statically() -> bool {
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    ["HOST", "TARGET"].iter().all(|it| variable(it) == "x86_64-unknown-linux-gnu")
        && env::var_os("RUSTC_LINKER").is_none()
        && !["crt-static", "link", "relocation", "sanitizer"].iter().any(|it| flags.contains(it))
        && glibc_version() >= Some(OLDEST_GLIBC)
        && ["libc.a", "libm.a", "libgcc_eh.a", "rcrt1.o"].into_iter().all(is_installed)
}

fn glibc_version() -> Option<(u32, u32)> {
    let answer = output_of("getconf", "GNU_LIBC_VERSION")?;
    let mut numbers = answer.strip_prefix("glibc ")?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

/// The C compiler gives back the bare name of a file that it cannot find.
fn is_installed(file: &str) -> bool {
    output_of("cc", &format!("-print-file-name={file}"))
        .is_some_and(|path| Path::new(&path).is_absolute())
}

fn output_of(program: &str, argument: &str) -> Option<String> {
    let output = Command::new(program).arg(argument).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
