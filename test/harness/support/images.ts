/** The smallest image that a registry accepts. */
import { createHash } from 'node:crypto';

export interface ImageObject {
  readonly mediaType: string;
  readonly digest: string;
  readonly size: number;
  readonly text: string;
}

function objectOf(kind: string, content: object): ImageObject {
  const mediaType = `application/vnd.oci.image.${kind}.v1+json`;
  const text = JSON.stringify(
    kind === 'config' ? content : { schemaVersion: 2, mediaType, ...content },
    null,
    2,
  );
  const digest = `sha256:${createHash('sha256').update(text).digest('hex')}`;
  return { mediaType, digest, size: Buffer.byteLength(text), text };
}

const pointerTo = ({ mediaType, digest, size }: ImageObject) => ({ mediaType, digest, size });

export function imageFor(os: string) {
  const platform = { os, architecture: 'amd64' };
  const config = objectOf('config', {
    ...platform,
    author: 'Zoë',
    rootfs: { type: 'layers', diff_ids: [] },
  });
  return {
    platform,
    config,
    manifest: objectOf('manifest', { config: pointerTo(config), layers: [] }),
  };
}

export function indexOf(...images: ReturnType<typeof imageFor>[]): ImageObject {
  const manifests = images.map(({ manifest, platform }) => ({ ...pointerTo(manifest), platform }));
  return objectOf('index', { manifests });
}
