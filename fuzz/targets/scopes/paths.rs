//! Paths, as lists of names from the root.

use synsema_bytecode::capability::{Anchors, Capability, Grant, NormalPath, Use};

use crate::{matches, name_matches};

const WORKING_DIRECTORY: &str = "/srv/shop";
const HOME: &str = "/home/ana";

pub(crate) fn judge(wide: &str, narrow: &str, path: &str) {
    let anchors = Anchors::new(WORKING_DIRECTORY, Some(HOME));
    let grant = |scope| Grant::new(Capability::FileRead, Some(scope), &anchors);
    let (Ok(wide_grant), Ok(narrow_grant)) = (grant(wide), grant(narrow)) else { return };
    let normal = NormalPath::new(path, &anchors);
    let wanted = Use::path(Capability::FileRead, &normal, &anchors);
    let scope = Place::of(wide);
    let place = Place::of(path);

    let start = if normal.is_absolute() { "" } else { WORKING_DIRECTORY };
    assert_eq!(
        Place::of(&format!("{start}/{normal}")).names,
        place.names,
        "another path is opened"
    );

    let is_inside = !wide.is_empty()
        && matches(&scope.names, &"**", &place.names, |glob, name| name_matches(glob, name));
    let climbs_out = scope.climbs.zip(place.climbs).is_some_and(|(scope, place)| place > scope);
    assert_eq!(wide_grant.covers(&wanted), is_inside && !climbs_out);
    if wide_grant.covers_grant(&narrow_grant) && narrow_grant.covers(&wanted) {
        assert!(is_inside, "the narrower scope reaches further");
    }
}

struct Place<'a> {
    names: Vec<&'a str>,
    /// How far a relative path goes above the working directory.
    climbs: Option<usize>,
}

impl<'a> Place<'a> {
    fn of(written: &'a str) -> Self {
        let (start, rest) = match written.as_bytes() {
            [b'~'] | [b'~', b'/' | b'\\', ..] => (HOME, &written[1..]),
            [b'/' | b'\\', ..] => ("", written),
            _ => (WORKING_DIRECTORY, written),
        };
        let mut names: Vec<_> = start.split('/').skip(1).collect();
        let mut depth = 0_isize;
        let mut lowest = 0;
        for name in rest.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")) {
            if name == ".." {
                names.pop();
                depth -= 1;
            } else {
                names.push(name);
                depth += 1;
            }
            lowest = depth.min(lowest);
        }
        Self { names, climbs: (start == WORKING_DIRECTORY).then_some(lowest.unsigned_abs()) }
    }
}
