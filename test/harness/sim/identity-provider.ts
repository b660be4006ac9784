import type { RequestListener } from 'node:http';
import { text } from 'node:stream/consumers';

export function idToken(subject: string, expires: Date): string {
  const claims = JSON.stringify({ sub: subject, exp: Math.floor(expires.getTime() / 1000) });
  return `e30.${Buffer.from(claims).toString('base64url')}.unsigned`;
}

/** An OIDC provider for the client `cli`. Like Dex, it takes each refresh token once. */
export class IdentityProvider {
  refreshes = 0;
  clientIn: 'header' | 'form' = 'header';

  constructor(private readonly now: () => Date) {}

  get refreshToken(): string {
    return `refresh-${this.refreshes}`;
  }

  readonly serve: RequestListener = async (request, response) => {
    const reply = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const origin = `${'encrypted' in request.socket ? 'https' : 'http'}://${request.headers.host}`;
    if (request.url === '/idp/.well-known/openid-configuration') {
      return reply(200, { token_endpoint: `${origin}/idp/token` });
    }
    const form = new URLSearchParams(await text(request));
    const client =
      this.clientIn === 'form'
        ? `${form.get('client_id')}:${form.get('client_secret')}`
        : decodeURIComponent(atob(request.headers.authorization?.replace('Basic ', '') ?? ''));
    if (client !== 'cli:s/cret') return reply(401, { error: 'invalid_client' });
    if (form.get('refresh_token') !== this.refreshToken) {
      return reply(400, { error: 'invalid_grant', error_description: form.get('refresh_token') });
    }
    const id_token = idToken(`login-${++this.refreshes}`, new Date(this.now().getTime() + 600_000));
    return reply(200, { access_token: 'unused', id_token, refresh_token: this.refreshToken });
  };
}

/** The subject of the token in an Authorization header. */
export function subjectOf(authorization = ''): string {
  return JSON.parse(Buffer.from(authorization.split('.')[1], 'base64url').toString()).sub;
}
