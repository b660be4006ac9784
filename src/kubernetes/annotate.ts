import type { Api } from './api.js';
import type { ObjectMeta } from './calls.js';
import type { Cluster } from './types.js';

export function annotate(
  api: Api,
  ...[ref, decide]: Parameters<Cluster['annotate']>
): Promise<void> {
  return api.retrying(async () => {
    const { metadata } = await api.once<{ metadata: ObjectMeta }>({ ...ref, verb: 'get' });
    const annotations = decide(metadata.annotations ?? {});
    if (annotations === null) return;
    const body = { metadata: { resourceVersion: metadata.resourceVersion, annotations } };
    await api.once({ ...ref, verb: 'patch', body });
  });
}
