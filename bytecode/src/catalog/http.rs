builtins! {
    /// HTTP and HTTPS requests.
    HttpBuiltin {
        /// Sends a GET request and gives `{status, ok, body, json, headers}`.
        ///
        /// Any status is a response, and redirects are not followed. If no response arrives,
        /// `status` is 0 and `error` says why. `timeout` is in seconds, 30 by default, and covers
        /// the whole exchange; a number under the key `timeout` in `headers` sets it too.
        ///
        /// The body is decompressed if it came as gzip or deflate, to at most 256 MiB, and decoded
        /// by its byte order mark or declared charset, or else as UTF-8. Invalid bytes become
        /// U+FFFD, and so does half a surrogate pair in `json`. If the body cannot be read, `ok` is
        /// false and `error` says why.
        ///
        /// A host that no `require net` line covers is denied before it is looked up:
        ///
        /// ```synsema
        /// require net("post.localhost")
        /// assert_error(() => http_get("https://compost.localhost/"))
        /// ```
        #[effect(Net, scope = url)]
        HttpGet = http_get("url=, headers? = nothing, query? = nothing, timeout? = 30"),
        /// Sends a POST request, and answers as `http_get` does.
        ///
        /// A `body` of text or bytes goes as it is, and a map or list as JSON. `form` is a map,
        /// sent URL-encoded in place of a body.
        #[effect(Net, scope = url)]
        HttpPost = http_post(
            "url=, body? = nothing, headers? = nothing, timeout? = 30, form? = nothing"
        ),
        /// As `http_post`, with the method PUT.
        #[effect(Net, scope = url)]
        HttpPut = http_put(
            "url=, body? = nothing, headers? = nothing, timeout? = 30, form? = nothing"
        ),
        /// Sends a DELETE request, and answers as `http_get` does.
        #[effect(Net, scope = url)]
        HttpDelete = http_delete("url=, headers? = nothing, timeout? = 30"),
        /// Sends a request with any method. The rest is as in `http_get` and `http_post`.
        #[effect(Net, scope = url)]
        Http = http(
            "method=, url=, headers? = nothing, query? = nothing, body? = nothing, timeout? = 30, \
             form? = nothing"
        ),
        /// As `http`, but the response has `bytes` in place of `body` and `json`. They are neither
        /// decompressed nor decoded.
        #[effect(Net, scope = url)]
        HttpBytes = http_bytes(
            "method=, url=, headers? = nothing, query? = nothing, body? = nothing, timeout? = 30, \
             form? = nothing"
        ),
        /// Sends a request, and answers as `http_get` does. The keys of `options` are `method`,
        /// `headers`, `body`, `form` and `timeout`.
        ///
        /// The form `fetch(url, method, headers, body, timeout)` works too, and is deprecated.
        #[effect(Net, scope = url)]
        Fetch = fetch(
            "url=, options? = nothing, headers? = nothing, body? = nothing, timeout? = 30, \
             method = nothing"
        ),
        /// The value of a header, in any letter case, or `nothing`. Takes a response or a map of
        /// headers.
        ///
        /// ```synsema
        /// assert_eq(header({"Content-Type": "text/csv"}, "content-type"), "text/csv")
        /// ```
        Header = header("response=, name="),
        /// Encodes a list of parts as `multipart/form-data`, and gives `{body, content_type}`.
        ///
        /// A field is `{name, value}`, and a file is `{name, filename, bytes}`. Either may have a
        /// `content_type`, which for a file is `application/octet-stream` by default. A `"` in a
        /// name becomes `%22`. A line break in a name or a type, a secret, or an empty list is an
        /// error. The same parts always give the same body.
        ///
        /// ```synsema
        /// let upload be multipart_encode([
        ///     {"name": "order", "value": "P-101"},
        ///     {"name": "photo", "filename": "loaf.txt", "bytes": bytes("burnt")}
        /// ])
        /// assert(starts_with(upload.content_type, "multipart/form-data; boundary="))
        /// assert(contains(decode(upload.body), 'name="photo"; filename="loaf.txt"'))
        /// ```
        MultipartEncode = multipart_encode("parts"),
    }
}
