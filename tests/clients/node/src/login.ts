// What an application keeps for one person's login, and a stand-in for that person's browser.

import assert from "node:assert/strict";

import type {
  OAuthClientMetadata,
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";

/** Nothing listens here: the browser stops at the redirect. */
const REDIRECT_URL = "http://127.0.0.1/callback";

export class Login implements OAuthClientProvider {
  readonly redirectUrl = REDIRECT_URL;
  readonly clientMetadata: OAuthClientMetadata = {
    redirect_uris: [REDIRECT_URL],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: "none",
  };
  /** The provider's answer, once the person has signed in. */
  callback?: URLSearchParams;

  #client?: StoredOAuthClientInformation;
  #discovery?: OAuthDiscoveryState;
  #tokens?: StoredOAuthTokens;
  #verifier = "";

  constructor(private readonly person: string) {}

  clientInformation = () => this.#client;
  discoveryState = () => this.#discovery;
  tokens = () => this.#tokens;
  codeVerifier = () => this.#verifier;

  saveClientInformation(client: StoredOAuthClientInformation) {
    this.#client = client;
  }

  saveDiscoveryState(discovery: OAuthDiscoveryState) {
    this.#discovery = discovery;
  }

  saveTokens(tokens: StoredOAuthTokens) {
    this.#tokens = tokens;
  }

  saveCodeVerifier(verifier: string) {
    this.#verifier = verifier;
  }

  /** Follows the provider's redirects with its cookies, as a browser would. */
  async redirectToAuthorization(start: URL) {
    const cookies = new Map<string, string>();
    let url = start;
    while (url.origin === start.origin) {
      const cookie = [...cookies].map(([name, value]) => `${name}=${value}`).join("; ");
      const headers = { cookie, person: this.person };
      const response = await fetch(url, { headers, redirect: "manual" });
      for (const line of response.headers.getSetCookie()) {
        const [name = "", value = ""] = line.split(/[=;]/);
        cookies.set(name, value);
      }
      const location = response.headers.get("location");
      assert(location, await response.text());
      url = new URL(location, url);
    }
    this.callback = url.searchParams;
  }
}
