import { hasCode, messageOf, WproxyError } from '../support/errors.js';
import type { ObjectMeta } from './calls.js';
import type { Cluster, ClusterNode, ObjectRef } from './types.js';

const GROUP = 'cluster.x-k8s.io';
const VERSIONS = ['v1beta1', 'v1beta2'];
const SKIP_REMEDIATION = `${GROUP}/skip-remediation`;
/** Cluster API looks only at the annotation's key, so its value can say whose it is. */
const OURS = 'wproxy';

export interface MachineName {
  readonly namespace: string;
  readonly name: string;
}

interface Machine {
  readonly metadata: ObjectMeta;
  readonly status?: { readonly nodeRef?: { readonly name?: string; readonly uid?: string } };
}

interface Found {
  readonly cluster: Cluster;
  readonly ref: ObjectRef;
  readonly machine: Machine;
}

/** Keeps a MachineHealthCheck from replacing a node that is only restarting. */
export class Machines {
  /** Takes the clusters in which to look. Each is opened when it is first needed. */
  constructor(private readonly clusters: readonly (() => Promise<Cluster>)[]) {}

  /** The Node's Machine, or null if it has none that wproxy can reach and may annotate. */
  async holdable(node: ClusterNode): Promise<MachineName | null> {
    const name = node.annotations[`${GROUP}/machine`];
    const namespace = node.annotations[`${GROUP}/cluster-namespace`];
    if (!name || !namespace) return null;
    try {
      const { cluster, machine } = await this.#find({ namespace, name });
      const { name: nodeName, uid = node.uid } = machine.status?.nodeRef ?? {};
      if (nodeName !== undefined && (nodeName !== node.name || uid !== node.uid)) return null;
      const right = { verb: 'patch', group: GROUP, resource: 'machines', namespace, name };
      return (await cluster.allows(right)) ? { namespace, name } : null;
    } catch (error) {
      if (error instanceof WproxyError) return null;
      throw error;
    }
  }

  /** Returns warnings, since a turn goes on without the hold. */
  hold(machine: MachineName): Promise<string[]> {
    return this.#replace(machine, undefined, OURS).then(
      () => [],
      (error: unknown) => [
        `A MachineHealthCheck may delete the Machine ${machine.name} during a slow restart. ${messageOf(error)}.`,
      ],
    );
  }

  /** Leaves an annotation that someone else set. Returns warnings, since the node must not stay cordoned. */
  release(machine: MachineName): Promise<string[]> {
    const { namespace, name } = machine;
    return this.#replace(machine, OURS, null).then(
      () => [],
      (error: unknown) => [
        `The Machine ${name} may still be exempt from remediation. ${messageOf(error)}. In its cluster, run: kubectl annotate machine -n ${namespace} ${name} ${SKIP_REMEDIATION}-`,
      ],
    );
  }

  async #replace(machine: MachineName, from: string | undefined, to: string | null): Promise<void> {
    const { cluster, ref } = await this.#find(machine);
    await cluster.annotate(ref, (annotations) =>
      annotations[SKIP_REMEDIATION] === from ? { [SKIP_REMEDIATION]: to } : null,
    );
  }

  async #find({ namespace, name }: MachineName): Promise<Found> {
    let refusal: unknown;
    for (const open of this.clusters) {
      const cluster = await open();
      for (const version of VERSIONS) {
        const ref = { apiVersion: `${GROUP}/${version}`, resource: 'machines', namespace, name };
        try {
          return { cluster, ref, machine: (await cluster.getObject(ref)) as Machine };
        } catch (error) {
          if (!hasCode(error, 'api-not-found', 'api-forbidden')) throw error;
          refusal ??= error;
        }
      }
    }
    throw refusal;
  }
}
