import type { ClusterReader } from '../kubernetes/types.js';
import type { WinHttpProxy } from '../windows/types.js';

export const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'] as const;
export type ProxyVariable = (typeof PROXY_VARIABLES)[number];

export interface Certificate {
  /** Upper-case SHA-1, as Windows names it. */
  readonly thumbprint: string;
  /** Base64. */
  readonly der: string;
  /** On one line. */
  readonly subject: string;
  /** ISO 8601. */
  readonly expires: string;
}

export type ShownCertificate = Omit<Certificate, 'der'>;

/** What the source and the inventory together ask for. */
export interface DesiredProxy {
  /** Exactly as they are to be stored, passwords included. Null means absent. */
  readonly variables: Readonly<Record<ProxyVariable, string | null>>;
  readonly certificates: readonly Certificate[];
  /** The source has further CAs that could not be read, so none may be taken off a host. */
  readonly someCAsUnread?: boolean;
  /** Only with `proxy.winhttp: true`, and a proxy. */
  readonly winhttp?: WinHttpProxy;
  readonly checkUrls: readonly string[];
  readonly warnings: readonly string[];
}

export interface SourceContext {
  /** The inventory's cluster, or another one when a kubeconfig or context is given. */
  openCluster(other?: { kubeconfig?: string; context?: string }): Promise<ClusterReader>;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly now: Date;
}

/** Records a warning: about a repaired value, or one that is allowed but probably a mistake. */
export type Warn = (warning: string) => void;
