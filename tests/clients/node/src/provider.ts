// An OpenID provider on loopback. It prints its issuer's URL, and serves until it is killed.
//
// In place of a login form, a browser names its person in the header `Person`.
// `POST /change-key` withdraws the signing key, and takes a new one of another type.

import { generateKeyPairSync, randomUUID, type KeyObject } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

import Provider from "oidc-provider";

import { people } from "./people.js";
import { recordsOf } from "./records.js";

const COOKIE_KEY = randomUUID();
const SCOPE = "tools";
const HOUR = 3600;

function newKey(alg: "RS256" | "ES256"): KeyObject {
  if (alg === "RS256") {
    return generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
  }
  return generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
}

function newProvider(issuer: string, alg: "RS256" | "ES256"): Provider {
  // ID tokens are no concern of the server's, but a registered client needs an RSA key for them.
  const keys = [newKey(alg), newKey("RS256")].map((key) => ({
    ...key.export({ format: "jwk" }),
    kid: randomUUID(),
  }));
  return new Provider(issuer, {
    adapter: recordsOf,
    jwks: { keys },
    cookies: { keys: [COOKIE_KEY] },
    ttl: { AccessToken: HOUR, Grant: HOUR, Interaction: HOUR, RefreshToken: HOUR, Session: HOUR },
    clientDefaults: { application_type: "native" },
    findAccount: (_context, id) => ({ accountId: id, claims: () => ({ sub: id }) }),
    extraTokenClaims: (_context, token) =>
      people.find((person) => "accountId" in token && person.id === token.accountId)?.claims,
    // The server names no scope, so its clients ask for none, and the library grants no empty set.
    extraParams: {
      scope: ({ oidc }, asked) => {
        Object.assign(oidc.params ?? {}, { scope: `${SCOPE} ${asked ?? ""}`.trim() });
      },
    },
    issueRefreshToken: () => true,
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_context, resource) => ({
          scope: SCOPE,
          audience: resource,
          accessTokenFormat: "jwt",
          jwt: { sign: { alg, kid: keys[0]?.kid } },
        }),
      },
    },
  });
}

/** Logs the browser's person in, who consents to all that the client asked for. */
async function signIn(provider: Provider, request: IncomingMessage, response: ServerResponse) {
  const { params } = await provider.interactionDetails(request, response);
  const accountId = String(request.headers.person);
  const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
  grant.addOIDCScope(String(params.scope));
  grant.addResourceScope(String(params.resource), SCOPE);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
let provider = newProvider(issuer, "RS256");

server.on("request", async (request, response) => {
  if (request.method === "POST" && request.url === "/change-key") {
    provider = newProvider(issuer, "ES256");
    response.end();
  } else if (request.url?.startsWith("/interaction/")) {
    await signIn(provider, request, response);
  } else {
    await provider.callback()(request, response);
  }
});
console.log(issuer);
