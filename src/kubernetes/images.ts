import type { Api } from './api.js';

interface PodImages {
  readonly spec: Partial<Record<'containers' | 'initContainers', readonly { image?: string }[]>>;
}

export interface NodeImage {
  readonly names?: readonly string[] | null;
}

/** A Node lists up to 50 images under several names each, which is too much to keep of thousands. */
export function onePerRegistry(images: readonly NodeImage[]): string[] {
  const kept = new Map<string, string>();
  for (const name of images.flatMap(({ names }) => names ?? [])) {
    const [registry = ''] = name.split('/', 1);
    if (!kept.get(registry)?.includes('@')) kept.set(registry, name);
  }
  return [...kept.values()];
}

export async function listImages(api: Api, node: string): Promise<string[]> {
  const pods = {
    apiVersion: 'v1',
    resource: 'pods',
    query: { fieldSelector: `spec.nodeName=${node}` },
  };
  const { items } = await api.list(pods, ({ spec }: PodImages) =>
    [...(spec.containers ?? []), ...(spec.initContainers ?? [])].flatMap(
      ({ image }) => image ?? [],
    ),
  );
  return items.flat();
}
