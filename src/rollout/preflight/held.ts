import { valueAtBoot } from '../../plan/boot-record.js';
import { heldBy } from '../../plan/services.js';
import { storedIn } from '../../plan/settings/variables.js';
import type { WayOut } from '../../proxy/probe/trials.js';
import { getOrCreate } from '../../support/maps.js';
import type { HostFacts } from '../../windows/types.js';

/** Proxy variables as running services hold them, which may be anything. */
export interface Held {
  /** Labels for messages, such as "rke2's kubelet". */
  readonly services: string[];
  readonly serviceNames: Set<string>;
  readonly variables: WayOut;
}

/** One for each distinct set of values. A process whose environment was not read is left out. */
export function heldSettings({ services }: HostFacts): Held[] {
  const groups = new Map<string, Held>();
  for (const { name, processes } of services) {
    for (const process of processes.filter(({ environment }) => environment !== null)) {
      const variables = wayOutFrom((variable) => heldBy(process, variable));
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

/** The machine's values, for a host where no process is read. */
export function givenAtBoot(facts: HostFacts): WayOut {
  return wayOutFrom((name) => {
    const given = valueAtBoot(facts, name);
    return (given === undefined ? storedIn(facts, name) : given)?.value ?? null;
  });
}

function wayOutFrom(valueOf: (name: string) => string | null): WayOut {
  return {
    HTTP_PROXY: valueOf('HTTP_PROXY'),
    HTTPS_PROXY: valueOf('HTTPS_PROXY'),
    NO_PROXY: valueOf('NO_PROXY'),
    GODEBUG: valueOf('GODEBUG'),
  };
}
