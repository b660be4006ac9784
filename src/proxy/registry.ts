import { matchesGlob } from '../support/glob.js';

const REFERENCE =
  /^(?:(?<registry>[^/\s@]+)\/)?[a-z\d][a-z\d._/-]*(:\w[\w.-]*)?(@[a-z\d]+:[\da-f]+)?$/;
const DOCKER_HUB = 'registry-1.docker.io';
const DOCKER_HUB_ALIAS = /^(index\.)?docker\.io$/;

/** The URL at which an image's registry answers, or null if `image` is not a reference. */
export function registryUrlOf(image: string): string | null {
  const match = REFERENCE.exec(image);
  // A Node lists an image that has lost its name by its ID alone.
  if (!match || image.startsWith('sha256:')) return null;
  // In `library/nginx`, the first part is not a host: it has neither a dot nor a port.
  const { registry = '' } = match.groups ?? {};
  const isHost = /[.:]|^localhost$/.test(registry) && !DOCKER_HUB_ALIAS.test(registry);
  const url = URL.parse(`https://${isHost ? registry : DOCKER_HUB}/v2/`);
  return url?.pathname === '/v2/' ? url.href : null;
}

/** `name` may be a glob, a URL or an image. Without a port, it stands for every port. */
export function isRegistryNamed(url: string, name: string): boolean {
  const { hostname, port } = new URL(url);
  const typed = name.toLowerCase().replace(/^https?:\/\/|\/.*/g, '');
  const pattern = typed.replace(DOCKER_HUB_ALIAS, DOCKER_HUB);
  return matchesGlob(pattern, hostname) || matchesGlob(pattern, `${hostname}:${port || '443'}`);
}
