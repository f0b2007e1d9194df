//! URLs, grants, TLS and passwords.

use std::env;

use synsema_test_support::{Folder, Output, Trap, repository_path};

use super::{Database, printed};
use crate::shop::assert_fails;

const IS_ENCRYPTED: &str =
    r#"print(sql("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")[0].ssl)"#;

/// Opens `address`, an expression, with `hunter2` in the secret `KEY`.
fn open(header: &str, address: &str) -> Output {
    let source = format!("{header}\nrequire secret(\"KEY\")\ndb_open({address})\n");
    let mut folder = Folder::holding(&[("main.syn", &source)]).unwrap();
    folder.set_variable("KEY", "hunter2");
    let output = folder.run(&["run", "--audit", "json", "main.syn"]).unwrap();
    assert!(!format!("{output:?}").contains("hunter2"), "{output:?}");
    output
}

#[test]
fn only_a_granted_database_is_connected_to() {
    for (grant, rest, error) in [
        ("127.0.0.1/shop", "staff", r#"not granted: db("postgres://127.0.0.1:PORT/staff")"#),
        ("127.0.0.1:1/shop", "shop", "not granted"),
        ("127.0.0.1/shop", "shop?dbname=staff", "not 'dbname'"),
        ("127.0.0.1/shop", "shop?sslrootcert=ca.pem", r#"not granted: file_read("ca.pem")"#),
        ("*/shop", "shop", "private address"),
        (
            "127.0.0.1:PORT/s*",
            "shop?connect_timeout=1",
            "cannot connect to postgres://127.0.0.1:PORT/shop",
        ),
    ] {
        let trap = Trap::set().unwrap();
        let placed = |text: &str| text.replace("PORT", &trap.port().to_string());
        let header = placed(&format!("require db(\"postgres://{grant}\")"));
        let address =
            placed(&format!(r#""postgresql://ana:" + secret("KEY") + "@127.0.0.1:PORT/{rest}""#));
        assert_fails(open(&header, &address), 1, &placed(error));
        assert_eq!(trap.is_sprung(), error.starts_with("cannot connect"), "{rest}");
    }
}

#[test]
fn a_secret_cannot_be_made_a_part_of_the_url_that_can_be_read_back() {
    for address in [
        r#""postgres://" + secret("KEY") + "/shop""#,
        r#""postgres://db.example/" + secret("KEY")"#,
        r#""postgres://" + secret("KEY") + "@db.example/shop""#,
        r#""postgres://db.example/shop?application_name=" + secret("KEY")"#,
        r#""postgres://db.example/shop?" + secret("KEY")"#,
        r#"as_secret("postgres://db.example/") + secret("KEY")"#,
        r#"secret("KEY")"#,
    ] {
        assert_fails(open("", address), 1, "db_open: ");
    }
    let whole = r#"as_secret("postgres://ana:pw@db.example/shop") + "?sslmode=require""#;
    assert_fails(open("", whole), 1, r#"not granted: db("postgres://db.example/shop")"#);
}

#[test]
fn a_bound_password_goes_to_no_other_host() {
    let trap = Trap::set().unwrap();
    let url = format!(
        r#""postgres://a:" + secret("KEY") + "@127.0.0.1:{}/shop?connect_timeout=1""#,
        trap.port()
    );
    for (host, error) in [("db.example", "is bound to db.example"), ("127.0.0.1", "cannot connect")]
    {
        let header = format!(
            "require db(\"postgres://127.0.0.1/shop\")\nrequire secret(\"KEY\") for net(\"{host}\")"
        );
        assert_fails(open(&header, &url), 1, error);
        assert_eq!(trap.is_sprung(), host == "127.0.0.1");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn tls_is_used_and_verified_as_the_url_says() {
    let database = Database::new();
    let connect = |host: &str, query: &str, system_roots: &str| {
        let header = format!(
            "require db(\"postgres://{host}/*\")\nrequire secret(\"URL\")\nrequire file.read(\"*.pem\")"
        );
        let mut url = database.0.clone();
        url.set_host(Some(host)).unwrap();
        url.set_query(Some(query));
        let mut folder = Database(url).folder(&header, IS_ENCRYPTED);
        folder.copy_from_repository("tests/certificates", ".").unwrap();
        folder.set_variable("SSL_CERT_FILE", system_roots);
        folder.run(&["run", "main.syn"]).unwrap()
    };
    let authority = &env::var("POSTGRES_CA").unwrap();
    let another = repository_path("tests/certificates/another.pem");
    let another = another.to_str().unwrap();

    assert_eq!(printed(connect("127.0.0.1", "", another)), "false");
    for (host, query, system_roots) in [
        ("127.0.0.1", "sslmode=require", another),
        ("127.0.0.1", "sslmode=require&sslrootcert=authority.pem", another),
        ("post.localhost", "sslmode=verify-full&sslrootcert=authority.pem", another),
        ("post.localhost", "sslmode=verify-full", authority),
    ] {
        assert_eq!(printed(connect(host, query, system_roots)), "true");
    }
    for (host, query, system_roots) in [
        ("127.0.0.1", "sslmode=require&sslrootcert=another.pem", &**authority),
        ("127.0.0.1", "sslmode=verify-full&sslrootcert=authority.pem", authority),
        ("post.localhost", "sslmode=verify-full&sslrootcert=another.pem", authority),
        ("post.localhost", "sslmode=verify-full", another),
    ] {
        assert_fails(connect(host, query, system_roots), 1, "invalid peer certificate");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_wrong_or_missing_password_is_refused() {
    let url = Database::new().0;
    let header = r#"require db("postgres://127.0.0.1/*")"#;
    let server = format!("127.0.0.1:{}{}", url.port().unwrap(), url.path());
    let wrong = format!(r#""postgres://shop:" + secret("KEY") + "@{server}""#);
    assert_fails(open(header, &wrong), 1, "password authentication failed");
    assert_fails(open(header, &format!(r#""postgres://shop@{server}""#)), 1, "the URL has none");
}
