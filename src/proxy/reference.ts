/** Strict, because a reference goes on a command line. */
const REFERENCE =
  /^(?:(?<registry>(?:[a-z\d][a-z\d-]*\.[a-z\d.-]+|localhost)(?::\d+)?|[a-z\d][a-z\d-]*:\d+)\/)?(?<name>[a-z\d][\w./-]*)(?<tag>:\w[\w.-]*)?(?<digest>@sha256:[\da-f]{64})?$/i;

/** An image as ctr needs it: `nginx` is `docker.io/library/nginx:latest`. Null if it is none. */
export function fullReferenceOf(image: string): string | null {
  const { registry = 'docker.io', name, tag, digest } = REFERENCE.exec(image)?.groups ?? {};
  // containerd lists an image without a name by its id.
  if (name === undefined || name === 'sha256') return null;
  const library = registry === 'docker.io' && !name.includes('/') ? 'library/' : '';
  return `${registry}/${library}${name}${digest ?? tag ?? ':latest'}`;
}
