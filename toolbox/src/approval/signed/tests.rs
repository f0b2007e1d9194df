use std::time::{Duration, SystemTime};

use ssh_key::private::Ed25519Keypair;
use ssh_key::public::KeyData;
use ssh_key::{PrivateKey, PublicKey};

use super::signers::{Signers, count_people};

fn key(seed: u8) -> KeyData {
    PrivateKey::from(Ed25519Keypair::from_seed(&[seed; 32])).public_key().key_data().clone()
}

/// `KEY1`, `KEY2` and `KEY3` stand for three keys.
fn parse(text: &str) -> Result<Signers, (usize, String)> {
    let mut text = text.to_owned();
    for seed in 1..=3 {
        text =
            text.replace(&format!("KEY{seed}"), &PublicKey::from(key(seed)).to_openssh().unwrap());
    }
    Signers::parse(&text)
}

fn noon() -> SystemTime {
    humantime::parse_rfc3339("2027-03-01T12:00:00Z").unwrap()
}

#[test]
fn each_option_limits_its_key() {
    let may_sign = |options: &str, now| {
        parse(&format!("ana {options} KEY1")).unwrap().holder_of(&key(1), now).is_ok()
    };
    for (allowing, refusing) in [
        (r#"namespaces="git,synsema-approval""#, r#"namespaces="git""#),
        (r#"NAMESPACES="synsema-*""#, r#"namespaces="*,!synsema-approval""#),
        (r#"valid-after="202703011200Z""#, r#"valid-after="20270301120001Z""#),
        (r#"valid-before="20270301120000Z""#, r#"valid-before="20270301Z""#),
        (
            r#"valid-after="20270227",valid-before="99991231""#,
            r#"valid-after="20270227",valid-before="20270228""#,
        ),
    ] {
        assert!(may_sign(allowing, noon()), "{allowing}");
        assert!(!may_sign(refusing, noon()), "{refusing}");
    }
    assert!(!may_sign(r#"valid-before="202703011200Z""#, noon() + Duration::from_secs(1)));
}

#[test]
fn a_line_that_cannot_be_honoured_is_an_error_with_its_number() {
    for (line, wanted) in [
        ("*@shop.example cert-authority KEY1", "`cert-authority` is not supported"),
        ("ana no-touch-required KEY1", "`no-touch-required` is not supported"),
        ("ana namespaces=git KEY1", "double quotes"),
        (r#"ana namespaces="a",namespaces="b" KEY1"#, "twice"),
        (r#"ana valid-before="20271301" KEY1"#, "is not a time"),
        ("KEY1 ana@laptop at home", "name before the key"),
        ("ana ssh-ed25519 AAAA", "the key cannot be read"),
        ("ana", "write a name"),
    ] {
        let (number, cause) = parse(&format!("# The team\n\n{line}\n")).err().unwrap();
        assert!(number == 3 && cause.contains(wanted), "{line}: {number}: {cause}");
    }
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let signers =
        parse("\u{feff}# The team\r\n\r\n\t\"Ana Ruiz\"\tKEY1 Ana's \"laptop\r\n").unwrap();
    assert_eq!(signers.holder_of(&key(1), noon()).unwrap().name, "Ana Ruiz");
    assert!(signers.holder_of(&key(2), noon()).is_err());
}

#[test]
fn neither_a_second_key_nor_a_second_name_is_a_second_person() {
    for (file, seeds, people) in [
        ("ana KEY1\nben KEY2", &[1, 2][..], 2),
        ("ana KEY1\nben KEY2", &[1, 1], 1),
        ("ana KEY1\nAna KEY2", &[1, 2], 1),
        ("ana,ben KEY1", &[1], 1),
        ("*@shop KEY1\nana@shop KEY2", &[1, 2], 1),
        ("ana KEY1\nben KEY2\nana KEY3\nben KEY3", &[1, 2, 3], 1),
    ] {
        let signers = parse(file).unwrap();
        let holders: Vec<_> =
            seeds.iter().map(|&seed| signers.holder_of(&key(seed), noon()).unwrap()).collect();
        assert_eq!(count_people(&holders), people, "{file}");
    }
}
