builtins! {
    /// TOML, XML and HTML.
    DocumentsBuiltin {
        /// Reads TOML as a map. Dates and times become ISO text.
        ///
        /// Bad TOML gives `default` if there is one, and otherwise an error with its line.
        ///
        /// ```synsema
        /// assert_eq(toml_parse("[oven]\nheat = 230"), {"oven": {"heat": 230}})
        /// ```
        TomlParse = toml_parse("text, default?"),
        /// Writes a map of text, 64-bit integers, floats, bools, lists and maps as TOML.
        ///
        /// ```synsema
        /// assert_eq(toml_encode({"heat": 230}), "heat = 230\n")
        /// ```
        TomlEncode = toml_encode("map"),
        /// Reads XML as `{root name: element}`. A DOCTYPE is ignored, and is an error if it
        /// declares an entity.
        ///
        /// An element is its trimmed text, or `nothing` if that is empty. With attributes or
        /// children it is a map: `@name` for each attribute, each child by name, then `#text`.
        /// Children that share a name make a list.
        ///
        /// ```synsema
        /// assert_eq(xml_parse('<kg unit="g">5</kg>'), {"kg": {"@unit": "g", "#text": "5"}})
        /// ```
        XmlParse = xml_parse("text"),
        /// Gives `{tag, attrs, text, html}` for each element that a CSS selector matches, in
        /// document order. `html` is the markup inside the element.
        ///
        /// ```synsema
        /// assert_eq(html_select("<p>Due <b>Friday</b>", "p > b")[0]["text"], "Friday")
        /// ```
        HtmlSelect = html_select("html, selector"),
        /// Gives the text that a page shows, one line for each block.
        ///
        /// ```synsema
        /// assert_eq(html_text("<h1>Parcel</h1><p>on its <b>way</b>"), "Parcel\non its way")
        /// ```
        HtmlText = html_text("html"),
    }
}
