import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import * as z from 'zod';
import { messageOf } from '../../support/errors.js';
import { parseJson } from '../../support/json.js';
import { loginFailure, refreshTokens } from './identity-provider.js';
import { readKubeconfig, storeTokens, type AuthProvider } from './kubeconfig-file.js';
import type { Issued, LoginOptions } from './login.js';

const EXPIRY_MARGIN_MS = 10_000;

const claimsSchema = z.object({ exp: z.number() });

/** Many providers accept a refresh token only once, and two contexts may share the same token. */
const oneAtATime = pLimit(1);

/** The `oidc` auth-provider. Like kubectl, it stores refreshed tokens in the kubeconfig. */
export class OidcTokens {
  #config: AuthProvider['config'];
  #lastRead: AuthProvider['config'];
  #lastIssued = '';

  constructor(
    private readonly provider: AuthProvider,
    private readonly userName: string | null | undefined,
    private readonly options: LoginOptions,
  ) {
    this.#config = this.#lastRead = provider.config;
  }

  /** A token that has not expired, and is not the one that was issued last. */
  issue(): Promise<Issued> {
    return oneAtATime(async () => {
      await this.#adoptNewerLogin();
      let token = this.#config['id-token'] ?? '';
      if (token === this.#lastIssued || expiryOf(token) <= this.options.clock.date().getTime()) {
        token = await this.#refresh();
      }
      this.#lastIssued = token;
      return { token, expiresAt: expiryOf(token) };
    });
  }

  /** kubectl, or another run, may have used our refresh token meanwhile. */
  async #adoptNewerLogin(): Promise<void> {
    const file = await readKubeconfig(this.provider.file).catch(() => undefined);
    const stored = file?.users.find(({ name }) => name === this.userName)?.['auth-provider'];
    if (stored && !isDeepStrictEqual(stored.config, this.#lastRead)) {
      this.#config = this.#lastRead = stored.config;
    }
  }

  async #refresh(): Promise<string> {
    const used = this.#config['refresh-token'];
    if (!used) throw loginFailure('it has no valid id-token, and no refresh-token');
    const tokens = await refreshTokens(this.#config, used, this.options);
    this.#config = { ...this.#config, ...tokens };
    await storeTokens(this.provider.file, used, tokens).catch((error: unknown) =>
      this.options.terminal?.interject(
        `Warning: the refreshed OIDC login is not saved, so the next run may have to log in again. ${messageOf(error)}\n`,
      ),
    );
    return tokens['id-token'];
  }
}

function expiryOf(token: string): number {
  const claims = parseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
  return (claimsSchema.safeParse(claims).data?.exp ?? 0) * 1000 - EXPIRY_MARGIN_MS;
}
