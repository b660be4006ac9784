import { proxyAgent } from '../kubernetes/agent.js';
import { httpRequest } from '../kubernetes/http.js';
import { trusting } from '../kubernetes/trust.js';
import { goRoute } from '../proxy/routing.js';
import { type Clock, withDeadline } from '../support/clock.js';
import { formatDuration } from '../support/duration.js';
import type { Secret } from '../support/secret.js';

const TIMEOUT_MS = 5000;

/** One attempt. Returns null, or why it failed. The reason never quotes the secret URL. */
export async function postJson(
  webhook: Secret,
  body: object,
  { env, clock }: { env: NodeJS.ProcessEnv; clock: Clock },
): Promise<string | null> {
  const late = new Error(`no answer within ${formatDuration(TIMEOUT_MS)}`);
  try {
    const status = await withDeadline(clock, { ms: TIMEOUT_MS, expired: () => late }, (signal) =>
      post(new URL(webhook.reveal()), JSON.stringify(body), env, signal),
    );
    return status >= 200 && status < 300 ? null : `it answered with HTTP ${status}`;
  } catch (error) {
    if (error === late) return late.message;
    return `the connection failed (${(error as NodeJS.ErrnoException).code ?? 'no code'})`;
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
