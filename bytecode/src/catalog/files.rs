builtins! {
    /// Files and folders. A path must be granted both as written and where its links lead.
    FilesBuiltin {
        /// The text of a file, with its line ends untouched.
        ///
        /// The file is UTF-8, or UTF-16 if its byte order mark says so. The mark is dropped, and
        /// invalid bytes are an error. For another charset, `decode` what `read_file_bytes` gives.
        ///
        /// With `offset`, it gives `limit` lines (by default all) from that line, counted from 1.
        ///
        /// ```synsema
        /// require file("menu.txt")
        /// write_file("menu.txt", "bread\ncake\ntea\n")
        /// assert_eq(read_file("menu.txt", 2, 1), "cake\n")
        /// ```
        #[effect(FileRead, scope = path)]
        ReadFile = read_file("path, offset?, limit?"),
        /// The bytes of a file, or those in the range `{"offset": n, "length": n}`, counted from 0.
        #[effect(FileRead, scope = path)]
        ReadFileBytes = read_file_bytes("path, range?"),
        /// Replaces a file atomically with text, bytes or a number's text, and gives `true`.
        ///
        /// Missing folders are created. The file keeps its permissions; a link is replaced.
        #[effect(FileWrite, scope = path)]
        WriteFile = write_file("path, content"),
        /// Adds to the end of a file, and gives `true`. A missing file or folder is created.
        ///
        /// It does not read the file, so text is added as UTF-8 whatever the file holds.
        #[effect(FileWrite, scope = path)]
        AppendFile = append_file("path, content"),
        /// Replaces the literal text `old` in a file atomically, and gives `{replaced}`, the count.
        ///
        /// Unless `replace_all` is `true`, `old` must occur exactly once. The file is read as by
        /// `read_file`, and keeps its encoding and its byte order mark.
        ///
        /// ```synsema
        /// require file("price.txt")
        /// write_file("price.txt", "bread: 2")
        /// assert_eq(edit_file("price.txt", "2", "3"), {"replaced": 1})
        /// ```
        #[effect(FileWrite, scope = path)]
        #[effect(FileRead, scope = path)]
        EditFile = edit_file("path, old, new, replace_all?"),
        /// The entries of a folder, sorted by name: `[{name, is_dir, size, is_link}]`.
        #[effect(FileRead, scope = path)]
        ListDir = list_dir("path"),
        /// Describes a file or folder: `{exists, is_dir, size, modified, is_link}`. `modified` is
        /// in Unix seconds.
        #[effect(FileRead, scope = path)]
        FileInfo = file_info("path"),
        /// Tells whether a file or folder exists.
        ///
        /// ```synsema
        /// require file.read("notes/*")
        /// assert(not file_exists("notes/none.txt"))
        /// ```
        #[effect(FileRead, scope = path)]
        FileExists = file_exists("path"),
        /// Finds the lines that hold `pattern`: `{matches: [{file, line, col, text}], truncated}`.
        ///
        /// A folder is searched at every depth, which needs `file.read("path/**")`. The options
        /// are `regex`, `ignore_case`, `glob` (on the file's name) and `max_results`.
        ///
        /// Files are decoded as by `read_file`. A line that cannot be decoded is not searched, and
        /// its file's path is listed under `skipped`, a key that is otherwise absent.
        ///
        /// ```synsema
        /// require file("recipes/**")
        /// write_file("recipes/rye.txt", "flour\nSea salt\n")
        /// let found be grep("recipes", "sea", {"ignore_case": true})
        /// assert_eq(found["matches"][0]["line"], 2)
        /// ```
        #[effect(FileRead, scope = path)]
        #[attributes(WalksFolder)]
        Grep = grep("path, pattern, options?"),
        /// Creates a folder and its missing parents, each of which must be granted. Gives `true`.
        #[effect(FileWrite, scope = path)]
        #[attributes(CreatesParents)]
        MakeDir = make_dir("path"),
        /// Deletes a file, or a link and not its target. Gives `true`.
        #[effect(FileWrite, scope = path)]
        DeleteFile = delete_file("path"),
        /// Deletes an empty folder, and gives `true`.
        ///
        /// With `{"recursive": true}` it deletes what is inside too, if all of that is granted.
        #[effect(FileWrite, scope = path)]
        #[attributes(WalksFolder)]
        DeleteDir = delete_dir("path, options?"),
        /// The absolute path of the working directory. It needs `file.read(".")`.
        #[effect(FileRead)]
        Cwd = cwd(""),
    }
}
