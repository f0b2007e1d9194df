// An OpenID provider for the console. A browser names its person in the header `Person`.
//
// As the standard has it for the code flow, it keeps email addresses and groups out of the ID token.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { createServer } from "node:http";

import Provider, { type ClientMetadata } from "oidc-provider";

import { CLIENT_SECRET, listen } from "./shop.js";

const HOUR = 3600;
const PEOPLE: Record<string, object> = {
  lea: { email: "lea@shop.example", email_verified: true },
  max: { groups: ["support-leads"] },
  // Anybody can type an address into their profile.
  eve: { email: "lea@shop.example", email_verified: false },
};

export async function startProvider(consoleUrl: string) {
  const server = createServer();
  const issuer = `http://${await listen(server)}`;
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
  const publicClient = (client_id: string): ClientMetadata => ({
    client_id,
    token_endpoint_auth_method: "none",
    redirect_uris: [`${issuer}/done`],
  });
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: "console",
        client_secret: CLIENT_SECRET,
        redirect_uris: [`${consoleUrl}/callback`],
      },
      publicClient("helpdesk"),
      publicClient("agent"),
    ],
    jwks: { keys: [{ ...key.export({ format: "jwk" }), kid: "k1" }] },
    cookies: { keys: [randomUUID()] },
    pkce: { required: () => true },
    ttl: { AccessToken: HOUR, Grant: HOUR, IdToken: HOUR, Interaction: HOUR, Session: HOUR },
    claims: {
      openid: ["sub"],
      email: ["email", "email_verified"],
      profile: ["name"],
      groups: ["groups"],
    },
    findAccount: (_context, id) => ({ accountId: id, claims: () => ({ sub: id, ...PEOPLE[id] }) }),
    extraTokenClaims: (_context, token) =>
      "accountId" in token ? { ...PEOPLE[token.accountId] } : {},
    features: {
      devInteractions: { enabled: false },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_context, audience) => ({
          scope: "plans",
          audience,
          accessTokenFormat: "jwt",
        }),
      },
    },
  });

  server.on("request", async (request, response) => {
    if (request.url?.startsWith("/done")) {
      response.end("done");
    } else if (request.url?.startsWith("/interaction/")) {
      const { params } = await provider.interactionDetails(request, response);
      const accountId = String(request.headers.person);
      const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
      grant.addOIDCScope(String(params.scope));
      if (params.resource) {
        grant.addResourceScope(String(params.resource), "plans");
      }
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      await provider.interactionFinished(request, response, result);
    } else {
      await provider.callback()(request, response);
    }
  });
  return { issuer, server };
}
