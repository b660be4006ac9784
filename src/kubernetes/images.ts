import type { Api } from './api.js';

interface PodImages {
  readonly spec: Partial<Record<'containers' | 'initContainers', readonly { image?: string }[]>>;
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
