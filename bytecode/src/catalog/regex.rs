builtins! {
    /// Regular expressions, in the dialect of Rust's `regex` crate: no look-around and no
    /// backreferences, so that a search takes linear time.
    RegexBuiltin {
        /// Whether the whole of the text matches.
        ///
        /// ```synsema
        /// assert(matches("A12", "[A-Z][0-9]+"))
        /// assert(not matches("A12!", "[A-Z][0-9]+"))
        /// ```
        Matches = matches("s, pattern"),
        /// Every whole match, from left to right and with no overlap.
        ///
        /// ```synsema
        /// assert_eq(regex_find_all("3 of 12", "\\d+"), ["3", "12"])
        /// ```
        RegexFindAll = regex_find_all("s, pattern"),
        /// The groups of the first match as a list, or `nothing` if there is no match.
        ///
        /// A group that took no part is `nothing`. With no groups, the list holds the whole match.
        ///
        /// ```synsema
        /// assert_eq(regex_capture("size=12", "([a-z]+)=([0-9]+)"), ["size", "12"])
        /// ```
        RegexCapture = regex_capture("s, pattern"),
        /// The text with every match replaced.
        ///
        /// In the template, `\1`, `\g<1>` and `\g<name>` are groups, and `\\` is one backslash.
        ///
        /// ```synsema
        /// assert_eq(regex_replace("a=1", "([a-z])=([0-9])", "\\2=\\1"), "1=a")
        /// ```
        RegexReplace = regex_replace("s, pattern, template"),
        /// The old name of `regex_find_all`.
        #[replaced_by(regex_find_all)]
        #[attributes(OnlyRenamed)]
        FindAll = find_all("s, pattern"),
        /// The old name of `regex_replace`.
        #[replaced_by(regex_replace)]
        #[attributes(OnlyRenamed)]
        ReplaceRe = replace_re("s, pattern, template"),
        /// The old name of `regex_capture`. With no groups it gives the matched text, not a list.
        #[replaced_by(regex_capture)]
        Capture = capture("s, pattern"),
    }
}
