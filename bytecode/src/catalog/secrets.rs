builtins! {
    /// Values that a program can use and cannot read.
    SecretsBuiltin {
        /// As `env`, but the value is sealed as a secret called `name`.
        ///
        /// A `default` that is a secret already is given as it is.
        ///
        /// ```synsema
        /// require secret("SHOP_KEY")
        /// assert_eq(text(secret("SHOP_KEY", "spare")), "secret(SHOP_KEY)")
        /// ```
        #[effect(Secret, scope = name)]
        Secret = secret("name, default?"),
        /// Seals text or bytes as a secret called `label`, by default `sealed`.
        ///
        /// A secret comes back unchanged, with its own name and binding.
        AsSecret = as_secret("value, label?"),
        /// Gives a secret that holds `Bearer ` and `token`, for an `Authorization` header.
        ///
        /// ```synsema
        /// assert(bearer(as_secret("4471")) == "Bearer 4471")
        /// ```
        Bearer = bearer("token"),
        /// Gives a secret that holds `Basic ` and the base64 of `user:password`.
        ///
        /// `user` is text with no `:`.
        ///
        /// ```synsema
        /// assert(basic("ana", as_secret("rye")) == "Basic YW5hOnJ5ZQ==")
        /// ```
        Basic = basic("user, password"),
        /// As `basic`, with both parts form-encoded first, as OAuth 2 asks of a client.
        OauthBasic = oauth_basic("id, password"),
        /// Gives the text or bytes inside a secret, and records the attempt in the ledger.
        ///
        /// The grant must cover the secret's name, and that of every secret joined into it.
        ///
        /// ```synsema
        /// require reveal("pin")
        /// assert_eq(reveal(as_secret("4471", "pin")), "4471")
        /// ```
        #[effect(Reveal)]
        Reveal = reveal("value"),
    }
}
