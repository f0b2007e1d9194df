//! The name by which a command is judged.

/// What an `exec` grant must cover for `command` to start in the folder `cwd`. It is the command as
/// written, unless the folder decides which file that is: `./t` in `sub` is `./sub/t`.
pub fn command_in(cwd: &str, command: &str) -> String {
    let is_relative_path = command.contains('/') && !command.starts_with('/');
    let is_here = !cwd.starts_with('/') && names(cwd).next().is_none();
    if is_here || !is_relative_path {
        return command.to_owned();
    }
    let start = match names(cwd).next() {
        _ if cwd.starts_with('/') => Some(""),
        Some("..") => None,
        _ => Some("."),
    };
    start.into_iter().chain(names(cwd)).chain(names(command)).collect::<Vec<_>>().join("/")
}

fn names(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|name| !matches!(*name, "" | "."))
}

#[cfg(test)]
mod tests {
    use super::command_in;

    #[test]
    fn only_a_relative_path_is_joined_to_the_folder() {
        for (cwd, command, judged) in [
            ("sub", "git", "git"),
            ("sub", "/bin/ls", "/bin/ls"),
            ("", "bin/t", "bin/t"),
            ("./", "./t", "./t"),
            ("sub", "./t", "./sub/t"),
            ("./sub/", "bin/t", "./sub/bin/t"),
            ("..", "./t", "../t"),
            ("/", "./t", "/t"),
            ("/opt", "./t", "/opt/t"),
        ] {
            assert_eq!(command_in(cwd, command), judged);
        }
    }
}
