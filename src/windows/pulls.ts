/** The two ends of `scripts/lib/pulls.ps1`. */
import { errorText } from './host-text.js';
import type { RawPull, Requests } from './protocol.js';
import type { ObserveRequest, Pull } from './types.js';

/** Windows may spend 15 s of this looking for a root CA. */
const STEP_MS = 20_000;
/** ctr has no login. A bare 403 is left out, because a proxy's refusal reads the same. */
const ASKS_FOR_LOGIN =
  /401 Unauthorized|authorization failed|failed to fetch anonymous token: unexpected status/;

export function pullQuery({
  images = [],
  verification,
}: ObserveRequest): Pick<Requests['observe'], 'pull'> {
  if (images.length === 0 || verification === 'boot') return {};
  return { pull: { images, timeoutMs: STEP_MS } };
}

export function toPull({ image, fetched, problem }: RawPull): Pull {
  const cause = problem === null ? null : causeIn(problem);
  const isPrivate = fetched === 'nothing' && ASKS_FOR_LOGIN.test(cause ?? '');
  return { image, reached: isPrivate ? 'registry' : fetched, problem: cause };
}

/** ctr logs each host that it tries, and ends with its error. A URL's query may hold a signature. */
function causeIn(output: string): string {
  const last = output.trim().split('\n').at(-1) ?? '';
  const cause = last.replace(/^ctr: /, '').replace(/\?[^\s"]+/g, '');
  return errorText.parse(cause || 'ctr.exe failed without a message');
}
