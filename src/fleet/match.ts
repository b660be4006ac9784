import { isIP } from 'node:net';
import type { ClusterNode } from '../kubernetes/types.js';
import type { Place } from '../state/marks.js';
import { someOf } from '../support/count.js';
import { WproxyError } from '../support/errors.js';
import { getOrCreate } from '../support/maps.js';
import type { HostSummary } from '../results/types.js';

/** Windows cuts computer names to this length; Node names keep the rest. */
const COMPUTER_NAME_LENGTH = 15;

type Clues = Pick<HostSummary, 'name' | 'address' | 'node'>;

interface Clue {
  readonly what: string;
  readonly nodes: readonly ClusterNode[];
}

/** Matches a host to its Node. A wrong match would drain one machine and restart another. */
export class NodeMatcher {
  readonly #byName = new Map<string, ClusterNode[]>();
  readonly #byComputerName = new Map<string, ClusterNode[]>();
  readonly #byAddress = new Map<string, ClusterNode[]>();

  constructor(nodes: readonly ClusterNode[]) {
    for (const node of nodes) {
      const hostnames = node.addresses.filter(({ type }) => type === 'Hostname');
      const names = [node.name, ...hostnames.map(({ address }) => address)];
      const addresses = [node.name, ...node.addresses.map(({ address }) => address)];
      index(this.#byName, [node.name, firstLabel(node.name)], node);
      index(this.#byComputerName, names.map(asComputerName), node);
      index(this.#byAddress, addresses, node);
    }
  }

  /** Every clue that points anywhere must point at the same single Node. */
  match(host: HostSummary, computerName: string): ClusterNode {
    const evidence = [this.#addressClue(host), this.#computerClue(computerName)];
    const claim = this.#nameClue(host);
    if (host.node !== null && claim.nodes.length === 0) {
      throw new WproxyError(
        'node-not-found',
        `The cluster has no Windows Node named ${host.node}`,
        "Correct the host's node key, or check that the kubeconfig names the right cluster.",
      );
    }
    // The inventory's `name` is only a label. It can narrow or contradict a match, but is not
    // enough alone.
    if (host.node === null && evidence.every(({ nodes }) => nodes.length === 0)) {
      throw new WproxyError(
        'node-not-found',
        `No Windows Node has the address ${host.address} or the name ${computerName}`,
        "Name the Node with the host's node key. For hosts outside Kubernetes, set cluster: none.",
      );
    }
    const clues = [...evidence, claim].filter(({ nodes }) => nodes.length > 0);
    const [node, ...others] = agreedOn(clues);
    if (node && others.length === 0) return node;
    throw new WproxyError(
      'node-ambiguous',
      `Cannot tell which Node this is: ${clues.map(describe).join('; ')}`,
      "Correct the host's address, or name the Node with its node key.",
    );
  }

  /** The likely Node of a host that cannot be asked. Good for reporting, never for acting. */
  guess(host: Clues): ClusterNode | null {
    const clues = [this.#addressClue(host), this.#nameClue(host)];
    // `win-1.corp.example` is most likely the computer WIN-1.
    const isUnknown = host.node === null && clues.every(({ nodes }) => nodes.length === 0);
    return onlyNodeOf(isUnknown ? [this.#computerClue(host.address)] : clues);
  }

  /** The Node that the host's address or `node` key names. Its `name` is only a label. */
  named(host: Clues): ClusterNode | null {
    return onlyNodeOf([this.#addressClue(host), this.#nameClue({ ...host, name: '' })]);
  }

  #computerClue(name: string): Clue {
    return clue(`its computer name ${name}`, this.#byComputerName, asComputerName(name));
  }

  #addressClue({ address }: Clues): Clue {
    return clue(`its address ${address}`, this.#byAddress, address);
  }

  #nameClue({ name, node }: Clues): Clue {
    const claimed = node ?? name;
    const found = clue(`the name ${claimed}`, this.#byName, claimed);
    const exact = found.nodes.filter((each) => each.name === claimed.toLowerCase());
    return node !== null && exact.length > 0 ? { ...found, nodes: exact } : found;
  }
}

/** The end of a warning that names the hosts without a Node. Null if there are none. */
export function unmatchedIn(places: readonly Place[]): string | null {
  const names = places.filter(({ node }) => !node).map(({ host }) => host.name);
  if (names.length === 0) return null;
  return `${someOf(names)}: no single Node matches the name or address. Set the node key of each in the inventory.`;
}

function onlyNodeOf(clues: readonly Clue[]): ClusterNode | null {
  const [node, ...others] = agreedOn(clues.filter(({ nodes }) => nodes.length > 0));
  return node && others.length === 0 ? node : null;
}

function agreedOn(clues: readonly Clue[]): ClusterNode[] {
  const [fewest, ...rest] = clues.toSorted((a, b) => a.nodes.length - b.nodes.length);
  return fewest?.nodes.filter((node) => rest.every(({ nodes }) => nodes.includes(node))) ?? [];
}

function clue(what: string, nodes: ReadonlyMap<string, ClusterNode[]>, key: string): Clue {
  return { what, nodes: nodes.get(key.toLowerCase()) ?? [] };
}

function describe({ what, nodes }: Clue): string {
  const names = nodes.slice(0, 3).map(({ name }) => name);
  return `${what} fits ${names.join(', ')}${nodes.length > names.length ? ' and more' : ''}`;
}

function index(map: Map<string, ClusterNode[]>, keys: readonly string[], node: ClusterNode): void {
  for (const key of new Set(keys.map((each) => each.toLowerCase()))) {
    getOrCreate(map, key, () => []).push(node);
  }
}

function firstLabel(name: string): string {
  return isIP(name) ? name : name.replace(/\..*/, '');
}

function asComputerName(name: string): string {
  return firstLabel(name).slice(0, COMPUTER_NAME_LENGTH);
}
