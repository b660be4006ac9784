import { heldBy } from '../../plan/services.js';
import type { DesiredProxy } from '../../proxy/types.js';
import { getOrCreate } from '../../support/maps.js';
import type { HostFacts } from '../../windows/types.js';

/** Proxy variables as running services hold them, which may be anything. */
export interface Held {
  /** Labels for messages, such as "rke2's kubelet". */
  readonly services: string[];
  readonly serviceNames: Set<string>;
  readonly variables: DesiredProxy['variables'];
}

/** One for each distinct set of values. A process whose environment was not read is left out. */
export function heldSettings({ services }: HostFacts): Held[] {
  const groups = new Map<string, Held>();
  for (const { name, processes } of services) {
    for (const process of processes.filter(({ environment }) => environment !== null)) {
      const variables = {
        HTTP_PROXY: heldBy(process, 'HTTP_PROXY'),
        HTTPS_PROXY: heldBy(process, 'HTTPS_PROXY'),
        NO_PROXY: heldBy(process, 'NO_PROXY'),
      };
      const group = getOrCreate(groups, JSON.stringify(variables), () => ({
        services: [],
        serviceNames: new Set<string>(),
        variables,
      }));
      group.serviceNames.add(name);
      group.services.push(processes.length > 1 ? `${name}'s ${process.name}` : name);
    }
  }
  return [...groups.values()];
}
