import { routeUrl } from '../proxy/routing.js';
import type { DesiredProxy } from '../proxy/types.js';
import type { UrlResult } from '../report/types.js';

/** What each kind of program would do with this URL, once a node holds the desired variables. */
export function explainUrl(url: string, { variables }: DesiredProxy): UrlResult {
  const verdicts = routeUrl(url, variables);
  // Only the origin decides, and the rest may hold a password or a token.
  const { origin } = new URL(url);
  return { command: 'doctor-url', result: 'in-sync', warnings: [], url: origin, verdicts };
}
