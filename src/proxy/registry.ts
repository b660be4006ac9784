const REFERENCE =
  /^(?:(?<registry>[^/\s@]+)\/)?[a-z\d][a-z\d._/-]*(:\w[\w.-]*)?(@[a-z\d]+:[\da-f]+)?$/;
const DOCKER_HUB = 'registry-1.docker.io';

/** The URL at which an image's registry answers, or null if `image` is not a reference. */
export function registryUrlOf(image: string): string | null {
  const match = REFERENCE.exec(image);
  if (!match) return null;
  // In `library/nginx`, the first part is not a host: it has neither a dot nor a port.
  const { registry = '' } = match.groups ?? {};
  const isHost = /[.:]|^localhost$/.test(registry) && !/^(index\.)?docker\.io$/.test(registry);
  const url = URL.parse(`https://${isHost ? registry : DOCKER_HUB}/v2/`);
  return url?.pathname === '/v2/' ? url.href : null;
}
