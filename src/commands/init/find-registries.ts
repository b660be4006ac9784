import type { ClusterNode, ClusterReader } from '../../kubernetes/types.js';
import { registryUrlOf } from '../../proxy/registry.js';
import { WproxyError } from '../../support/errors.js';

/** Each node costs one request, and a sample is enough for a suggestion. */
const NODES_SAMPLED = 20;

/** The URLs of the registries that the Windows pods' images come from. */
export async function findRegistries(
  cluster: ClusterReader,
  nodes: readonly ClusterNode[],
  warn: (warning: string) => void,
): Promise<string[]> {
  const step = Math.ceil(nodes.length / NODES_SAMPLED);
  const sample = nodes.filter((_, index) => index % step === 0);
  try {
    const images = await Promise.all(sample.map(({ name }) => cluster.podImages(name)));
    return [...new Set(images.flat().flatMap((image) => registryUrlOf(image) ?? []))].sort();
  } catch (error) {
    if (!(error instanceof WproxyError)) throw error;
    warn(`No checkUrls are suggested. ${error.message}.`);
    return [];
  }
}
