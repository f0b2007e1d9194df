builtins! {
    /// Text. Unless a builtin says otherwise, any other value is read as text.
    TextBuiltin {
        /// The text in upper case, by Unicode's full mapping.
        ///
        /// ```synsema
        /// assert_eq(upper("straße"), "STRASSE")
        /// ```
        Upper = upper("s"),
        /// The text in lower case, by Unicode's full mapping.
        Lower = lower("s"),
        /// The text without white space at either end. A secret gives a secret.
        Trim = trim("s"),
        /// Whether the text begins with `prefix`. Case counts.
        StartsWith = starts_with("s, prefix"),
        /// Whether the text ends with `suffix`. Case counts.
        EndsWith = ends_with("s, suffix"),
        /// The pieces around a literal separator, empty ones too. The separator `""` gives the
        /// characters.
        ///
        /// ```synsema
        /// assert_eq(split("a,,b", ","), ["a", "", "b"])
        /// ```
        Split = split("s, separator"),
        /// With two arguments: texts, numbers and bools as one text, with a separator between them.
        ///
        /// With more: the rows of two tables, paired where the column or columns `on` are equal.
        /// `how` is `"inner"`, the default, or `"left"`, `"right"`, `"outer"`, `"semi"` or `"anti"`.
        ///
        /// ```synsema
        /// assert_eq(join(["a", 1, true], "-"), "a-1-true")
        /// assert_eq(join([{"id": 1}, {"id": 2}], [{"id": 2, "n": 5}], "id"), [{"id": 2, "n": 5}])
        /// ```
        Join = join("list, with, on?, how?"),
        /// The text with every literal `old` replaced, from left to right.
        ///
        /// ```synsema
        /// assert_eq(replace("1.2.3", ".", "-"), "1-2-3")
        /// ```
        Replace = replace("s, old, new"),
        /// Fills the `{name}` and `{a.b}` holes of a template from a map.
        ///
        /// `{{` and `}}` give one brace. A name with no value is an error, and other braces stay.
        ///
        /// ```synsema
        /// assert_eq(fmt("{n} for {to.name}", {"n": 2, "to": {"name": "Ada"}}), "2 for Ada")
        /// ```
        Fmt = fmt("template, values?"),
        /// The text in lower case and without the common Latin accents, for loose matching.
        ///
        /// ```synsema
        /// assert_eq(fold_text("Crème Brûlée"), "creme brulee")
        /// ```
        FoldText = fold_text("s"),
        /// Unicode normalisation form C: composed. It takes only text.
        Nfc = nfc("s"),
        /// Unicode normalisation form D: decomposed. It takes only text.
        Nfd = nfd("s"),
        /// Unicode normalisation form KC: compatible and composed. It takes only text.
        ///
        /// ```synsema
        /// assert_eq(nfkc("x²"), "x2")
        /// ```
        Nfkc = nfkc("s"),
        /// Unicode normalisation form KD: compatible and decomposed. It takes only text.
        Nfkd = nfkd("s"),
        /// Terminal output as plain text: without escape sequences, control characters, or what a
        /// carriage return wrote over.
        ///
        /// ```synsema
        /// assert_eq(strip_ansi("10%\r100%\r\n"), "100%\n")
        /// ```
        StripAnsi = strip_ansi("s"),
        /// Writes each byte outside `A-Z a-z 0-9 - . _ ~` as `%XX`. It takes only text.
        ///
        /// ```synsema
        /// assert_eq(url_encode("a b/ñ"), "a%20b%2F%C3%B1")
        /// ```
        UrlEncode = url_encode("s"),
        /// Decodes each `%XX` once; `+` stays. It takes only text.
        ///
        /// A malformed escape, or a result that is not UTF-8, is an error.
        UrlDecode = url_decode("s"),
        /// Decodes HTML's named and numeric character references once. It takes only text.
        ///
        /// ```synsema
        /// assert_eq(html_unescape("a &lt; b &#33;"), "a < b !")
        /// ```
        HtmlUnescape = html_unescape("s"),
        /// The old name of `replace`.
        #[replaced_by(replace)]
        #[attributes(OnlyRenamed)]
        ReplaceText = replace_text("s, old, new"),
        /// The old name of `fold_text`.
        #[replaced_by(fold_text)]
        #[attributes(OnlyRenamed)]
        Fold = fold("s"),
    }
}
