/** The host keys that `hostKeyChecking: per-node` keeps on the Nodes. */
import type { Cluster, ClusterNode } from '../kubernetes/types.js';
import type { KeyPin, KeyPrint } from '../ssh/types.js';
import { WproxyError } from '../support/errors.js';

/**
 * `UID TYPE FINGERPRINT`. The UID makes a copy on another Node invalid, such as one from a backup.
 */
export const HOST_KEY_ANNOTATION = 'wproxy/host-key';

type NodeWriter = Pick<Cluster, 'updateNode'>;

/** One Node's key. Without a `writer`, a new key is remembered for this run only. */
export class NodeKey implements KeyPin {
  readonly node: string;
  readonly uid: string;
  readonly forgetCommand: string;
  #seen: ClusterNode;
  #unstored: KeyPrint | undefined;

  constructor(
    node: ClusterNode,
    private readonly writer: NodeWriter | null,
  ) {
    this.node = node.name;
    this.uid = node.uid;
    this.forgetCommand = forgetCommand(node);
    this.#seen = node;
  }

  known(): KeyPrint | undefined {
    return keyOn(this.#seen) ?? this.#unstored;
  }

  async remember(key: KeyPrint): Promise<void> {
    if (this.known()) return;
    if (!this.writer) {
      this.#unstored = key;
      return;
    }
    const { name, uid } = this.#seen;
    const annotations = { [HOST_KEY_ANNOTATION]: `${uid} ${key.type} ${key.fingerprint}` };
    this.#seen = await this.writer.updateNode(name, (node) => {
      if (node.uid === uid) return keyOn(node) ? null : { annotations };
      throw new WproxyError(
        'ssh-host-key-unknown',
        `Node ${name} was replaced before its host key could be recorded`,
        'Run wproxy again.',
      );
    });
  }
}

function keyOn(node: ClusterNode): KeyPrint | undefined {
  const record = node.annotations[HOST_KEY_ANNOTATION];
  if (record === undefined) return undefined;
  const [, uid, type, fingerprint] = /^(\S+) (\S+) (SHA256:\S{43})$/.exec(record.trim()) ?? [];
  if (type && fingerprint) return uid === node.uid ? { type, fingerprint } : undefined;
  throw new WproxyError(
    'ssh-host-key-changed',
    `The annotation ${HOST_KEY_ANNOTATION} of Node ${node.name} is damaged`,
    `To trust the next key that the host presents: ${forgetCommand(node)}`,
  );
}

function forgetCommand({ name }: ClusterNode): string {
  return `kubectl annotate node ${name} ${HOST_KEY_ANNOTATION}-`;
}
