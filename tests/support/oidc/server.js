// A real authorization server, with PKCE required and refresh tokens that work once.
// Beside it stands just enough of Cloudflare's API to try an access token.
import { setTimeout as sleep } from "node:timers/promises";
import Provider from "oidc-provider";

const [port, ...redirectUris] = process.argv.slice(2);
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [
    {
      client_id: "domainproof",
      client_secret: "client-secret",
      grant_types: ["authorization_code", "refresh_token"],
      redirect_uris: redirectUris,
    },
  ],
  cookies: { keys: ["only for tests"] },
  features: { revocation: { enabled: true } },
  pkce: { required: () => true },
  issueRefreshToken: () => true,
  rotateRefreshToken: true,
  expiresWithSession: () => false,
  ttl: { AccessToken: 3600 },
});

const counts = { refreshes: 0, refusals: 0, revoked: 0 };
provider.on("grant.success", (ctx) => (counts.refreshes += ctx.oidc.params.grant_type === "refresh_token"));
provider.on("grant.error", () => counts.refusals++);
provider.on("grant.revoked", () => counts.revoked++);

provider.use(async (ctx, next) => {
  if (ctx.path === "/counts") {
    ctx.body = counts;
  } else if (ctx.path.startsWith("/api/")) {
    const token = await provider.AccessToken.find(ctx.get("authorization").replace("Bearer ", ""));
    ctx.status = token ? 200 : 401;
    const result = ctx.path === "/api/user" ? { email: token?.accountId } : [];
    ctx.body = { success: Boolean(token), result };
  } else {
    if (ctx.path === "/token") await sleep(200); // so that racing clients overlap
    await next();
  }
});

provider.listen(Number(port), "127.0.0.1");
