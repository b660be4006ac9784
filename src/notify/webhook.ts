import { proxyAgent } from '../kubernetes/agent.js';
import { httpRequest } from '../kubernetes/http.js';
import { trusting } from '../kubernetes/trust.js';
import { goRoute } from '../proxy/routing.js';
import { type Clock, withDeadline } from '../support/clock.js';
import { formatDuration } from '../support/duration.js';
import type { Secret } from '../support/secret.js';

const TIMEOUT_MS = 5000;
/** These refuse the message itself, and not its sender or its time. */
const REFUSALS = [400, 413, 422];

export interface Fault {
  /** It never quotes the secret URL. */
  readonly reason: string;
  /** Whether sending it again would get the same answer. */
  readonly isFinal: boolean;
}

/** One attempt. Returns null, or why it failed. */
export async function postJson(
  webhook: Secret,
  body: object,
  { env, clock }: { env: NodeJS.ProcessEnv; clock: Clock },
): Promise<Fault | null> {
  const late = new Error(`no answer within ${formatDuration(TIMEOUT_MS)}`);
  try {
    const status = await withDeadline(clock, { ms: TIMEOUT_MS, expired: () => late }, (signal) =>
      post(new URL(webhook.reveal()), JSON.stringify(body), env, signal),
    );
    if (status >= 200 && status < 300) return null;
    return { reason: `it answered with HTTP ${status}`, isFinal: REFUSALS.includes(status) };
  } catch (error) {
    const { code = 'no code' } = error as NodeJS.ErrnoException;
    const reason = error === late ? late.message : `the connection failed (${code})`;
    return { reason, isFinal: false };
  }
}

async function post(
  url: URL,
  body: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<number> {
  const proxy = proxyFor(url, env);
  const options = {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', 'User-Agent': 'wproxy' },
    agent: proxy !== null && (await proxyAgent(proxy, { env, signal })),
    ...(url.protocol === 'https:' && (await trusting(undefined, env))),
    signal,
  };
  const response = await httpRequest(url, options, body);
  response.destroy();
  return response.statusCode ?? 0;
}

/** Where nodes need a proxy, the admin's machine needs it too, to reach a service such as Slack. */
function proxyFor(url: URL, env: NodeJS.ProcessEnv): string | null {
  const read = (name: string): string | null =>
    [env[name], env[name.toLowerCase()]].find(Boolean) ?? null;
  const proxy = read('HTTPS_PROXY');
  const variables = { HTTP_PROXY: null, HTTPS_PROXY: proxy, NO_PROXY: read('NO_PROXY') };
  if (proxy === null || !goRoute(url.href, variables).proxied) return null;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
