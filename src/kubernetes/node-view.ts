import type { Api } from './api.js';
import { toNode, windowsNodeCollection } from './nodes.js';
import type { ClusterNode } from './types.js';
import { Watch } from './watch.js';

/**
 * The Windows Nodes, kept current by a watch. If the watch breaks or is forbidden, the next call
 * lists them again.
 */
export class NodeView {
  #watch: Watch<ClusterNode> | null = null;
  #stopWatch = (): void => undefined;
  /** Nodes that our own calls returned, which may be newer than those from the watch. */
  readonly #ahead = new Map<string, ClusterNode>();

  constructor(private readonly api: Api) {}

  async nodes(signal: AbortSignal): Promise<ClusterNode[]> {
    const { objects } = this.#watch ?? (await this.#start(signal));
    return [...(objects?.values() ?? [])].map((node) => {
      const ours = this.#ahead.get(node.name);
      if (ours && Number(ours.resourceVersion) > Number(node.resourceVersion)) return ours;
      this.#ahead.delete(node.name);
      return node;
    });
  }

  /** As `nodes`, but lists them again unless the watch proves that it has missed nothing. */
  async fresh(signal: AbortSignal): Promise<ClusterNode[]> {
    if (this.#watch && !(await this.#watch.isCurrent())) this.#stopWatch();
    return this.nodes(signal);
  }

  saw<Node extends ClusterNode | null>(node: Node): Node {
    if (node && this.#watch) this.#ahead.set(node.name, node);
    return node;
  }

  async #start(signal: AbortSignal): Promise<Watch<ClusterNode>> {
    const broken = new AbortController();
    const ignore = (): void => undefined;
    const stop = (): void => {
      if (this.#watch === watch) this.#watch = null;
      broken.abort();
    };
    const watch: Watch<ClusterNode> = new Watch(this.api, windowsNodeCollection(), {
      signal: AbortSignal.any([signal, broken.signal]),
      keep: toNode,
      onChange: ignore,
      onError: ignore,
      onGap: stop,
    });
    await watch.catchUp();
    this.#stopWatch();
    this.#stopWatch = stop;
    this.#watch = watch;
    void watch.run();
    return watch;
  }
}
