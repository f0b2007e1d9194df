//! One use of everything that `clippy.toml` bans. Only Clippy compiles this, and nothing runs it.
//!
//! Clippy lets a ban match nothing, as happens when an item moves or a path is misspelt. Each
//! sample expects its lint, so such a ban fails the check.
#![expect(clippy::diverging_sub_expression, reason = "some of the samples end the process")]
#![expect(unsafe_code, reason = "the C library's functions are among the samples")]

use rustix::fs::CWD;

/// Gives each sample an item of its own, so that one lint cannot meet another's expectation.
macro_rules! samples {
    ($lint:path: $($sample:expr;)*) => {$(
        #[expect($lint, reason = "this is the sample of its ban")]
        #[allow(unused_unsafe, reason = "only some of the samples need it")]
        // SAFETY: the closure is never called.
        const _: fn() = || unsafe { _ = $sample };
    )*};
}

/// An argument of whatever type is needed.
fn any<T>() -> T {
    unimplemented!("no sample is run")
}

samples! { clippy::disallowed_macros:
    std::dbg!("sample");
    std::eprint!("sample");
    std::eprintln!("sample");
    std::print!("sample");
    std::println!("sample");
}

samples! { clippy::disallowed_types:
    any::<std::fs::DirBuilder>();
    any::<std::fs::File>();
    any::<std::fs::OpenOptions>();
    any::<rustix::fs::Dir>();
    any::<std::net::TcpListener>();
    any::<std::net::TcpStream>();
    any::<std::net::UdpSocket>();
    any::<ureq::Agent>();
    any::<ureq::unversioned::resolver::DefaultResolver>();
    any::<ureq::unversioned::transport::DefaultConnector>();
    any::<ureq::unversioned::transport::TcpConnector>();
    any::<std::os::unix::net::UnixDatagram>();
    any::<std::os::unix::net::UnixListener>();
    any::<std::os::unix::net::UnixStream>();
    any::<std::process::Command>();
    any::<rusqlite::Connection>();
}

samples! { clippy::disallowed_methods:
    std::fs::canonicalize("");
    std::fs::exists("");
    std::fs::metadata("");
    std::fs::read("");
    std::fs::read_dir("");
    std::fs::read_link("");
    std::fs::read_to_string("");
    std::fs::symlink_metadata("");
    std::path::Path::canonicalize(any());
    std::path::Path::exists(any());
    std::path::Path::is_dir(any());
    std::path::Path::is_file(any());
    std::path::Path::is_symlink(any());
    std::path::Path::metadata(any());
    std::path::Path::read_dir(any());
    std::path::Path::read_link(any());
    std::path::Path::symlink_metadata(any());
    std::path::Path::try_exists(any());
    rustix::fs::access("", any());
    rustix::fs::accessat(CWD, "", any(), any());
    rustix::fs::lstat("");
    rustix::fs::open("", any(), any());
    rustix::fs::openat(CWD, "", any(), any());
    rustix::fs::readlink("", []);
    rustix::fs::readlinkat(CWD, "", []);
    rustix::fs::stat("");
    rustix::fs::statat(CWD, "", any());
    libc::open(any(), any());
    libc::openat(any(), any(), any());
    libc::fopen(any(), any());
    std::fs::copy("", "");
    std::fs::hard_link("", "");
    std::fs::rename("", "");
    std::fs::write("", "");
    std::fs::create_dir("");
    std::fs::create_dir_all("");
    std::fs::remove_dir("");
    std::fs::remove_dir_all("");
    std::fs::remove_file("");
    std::fs::set_permissions("", any());
    std::os::unix::fs::chown("", None, None);
    std::os::unix::fs::lchown("", None, None);
    std::os::unix::fs::symlink("", "");
    rustix::fs::chmod("", any());
    rustix::fs::mkdir("", any());
    rustix::fs::link("", "");
    rustix::fs::rename("", "");
    rustix::fs::symlink("", "");
    rustix::fs::rmdir("");
    rustix::fs::unlink("");
    rustix::fs::mkdirat(CWD, "", any());
    rustix::fs::unlinkat(CWD, "", any());
    rustix::fs::chmodat(CWD, "", any(), any());
    rustix::fs::linkat(CWD, "", CWD, "", any());
    rustix::fs::renameat(CWD, "", CWD, "");
    rustix::fs::symlinkat("", CWD, "");
    libc::unlink(any());
    std::io::stderr();
    std::io::stdin();
    std::io::stdout();
    rustix::io::read(CWD, &mut [0_u8]);
    rustix::io::write(CWD, &[]);
    libc::read(any(), any(), any());
    libc::write(any(), any(), any());
    std::net::ToSocketAddrs::to_socket_addrs("");
    ureq::agent();
    ureq::connect("");
    ureq::delete("");
    ureq::get("");
    ureq::head("");
    ureq::options("");
    ureq::patch("");
    ureq::post("");
    ureq::put("");
    ureq::trace("");
    ureq::run(any::<ureq::http::Request<()>>());
    libc::connect(any(), any(), any());
    libc::getaddrinfo(any(), any(), any(), any());
    libc::socket(any(), any(), any());
    rusqlite::ffi::sqlite3_open(any(), any());
    rusqlite::ffi::sqlite3_open_v2(any(), any(), any(), any());
    std::env::home_dir();
    std::env::temp_dir();
    std::env::vars();
    std::env::vars_os();
    std::env::remove_var("");
    std::env::var("");
    std::env::var_os("");
    std::env::set_var("", "");
    libc::getenv(any());
    std::env::args();
    std::env::args_os();
    std::env::current_dir();
    std::env::current_exe();
    std::env::set_current_dir("");
    std::path::absolute("");
    std::os::unix::fs::chroot("");
    std::process::id();
    rustix::process::chdir("");
    rustix::process::getcwd([]);
    std::process::abort();
    std::process::exit(0);
    libc::_exit(0);
    libc::exit(0);
    rustix::process::kill_process(any(), any());
    rustix::process::kill_process_group(any(), any());
    libc::execv(any(), any());
    libc::execve(any(), any(), any());
    libc::execvp(any(), any());
    libc::fork();
    libc::kill(any(), any());
    libc::system(any());
    std::thread::sleep(any());
    std::time::Instant::elapsed(any());
    std::time::Instant::now();
    std::time::SystemTime::elapsed(any());
    std::time::SystemTime::now();
    jiff::Timestamp::now();
    jiff::ZonedDateTime::now();
    jiff::tz::TimeZone::system();
    jiff::tz::TimeZone::try_system();
    libc::clock_gettime(any(), any());
    libc::syscall(0);
}
