import type { Located } from '../../inventory/types.js';

const ALWAYS = ['localhost', '127.0.0.1', '.svc', '.svc.cluster.local'];
const CLOUD_METADATA: ReadonlyMap<string, readonly string[]> = new Map([
  ['aws', ['169.254.0.0/16']],
  ['azure', ['169.254.0.0/16', '168.63.129.16']],
]);

/** What Tanzu adds to the NO_PROXY of its Linux nodes. `provider` is in lower case. */
export function tanzuAdditions(
  provider: string,
  networks: readonly Located<string>[],
): Located<string>[] {
  const ipv6 = networks.some(({ value }) => value.includes(':'));
  const fixed = [...ALWAYS, ...(ipv6 ? ['::1'] : []), ...(CLOUD_METADATA.get(provider) ?? [])];
  return [...fixed.map((value) => ({ value, where: "Tanzu's own entries" })), ...networks];
}
