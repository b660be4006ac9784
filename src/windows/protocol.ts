/** What each script under `scripts/` takes and returns. Replies are raw facts; bytes are base64. */
import * as z from 'zod';
import { errorText, shortText } from './host-text.js';
import {
  OVERRIDE_LAYERS,
  type HostIdentity,
  type HostValues,
  type ProbeRequest,
  type Verification,
} from './types.js';

/** Arrays (REG_MULTI_SZ, REG_BINARY) are one item a line. */
const registryValue = z.object({ name: z.string(), kind: z.string(), value: z.string() });

const serviceProcess = z.object({
  name: shortText,
  pid: z.number(),
  launchedBy: z.array(shortText),
  environment: z.string().nullable(),
  problem: errorText.nullable(),
  /** Every `server` in the file that its `--kubeconfig` names. */
  apiServers: z.array(z.string()),
  /** With `verification: boot`, in place of the environment. */
  writtenSince: z.object({ variables: z.boolean(), overrides: z.boolean() }).optional(),
});

const service = z.object({
  name: shortText,
  automatic: z.boolean(),
  running: z.boolean(),
  usesNssm: z.boolean(),
  overrides: z.array(z.object({ layer: z.enum(OVERRIDE_LAYERS), entries: z.array(z.string()) })),
  processes: z.array(serviceProcess),
});

const shutdownPolicy = z.object({
  systemRoot: z.string(),
  /** Antrea's script, as base64. Null if it is missing or cannot be read. */
  script: z.string().nullable(),
  hasFolder: z.boolean(),
  /** The queried services that are installed. */
  services: z.array(z.string()),
  /** The SID of the SSH account. */
  login: z.string(),
  security: z.array(z.object({ path: z.string(), descriptor: z.string() })),
  files: z.array(z.object({ path: z.string(), content: z.string() })),
  keys: z.array(z.object({ path: z.string(), values: z.array(registryValue) })),
});

const attemptResult = z.object({
  stage: z.enum(['connect', 'proxy', 'origin']),
  status: z.number().nullable(),
  problem: errorText.nullable(),
  head: z.string(),
  chains: z.array(z.array(z.string())),
  needsTls13: z.boolean().optional(),
});

const pull = z.object({
  image: shortText,
  fetched: z.enum(['nothing', 'manifest', 'config']),
  /** All that ctr wrote to its standard error, or why it gave no result. */
  problem: z.string().nullable(),
});

export const REPLIES = {
  observe: z.object({
    machine: shortText.min(1),
    boot: shortText.min(1),
    computerName: shortText,
    bootId: shortText.nullable(),
    powerShellVersion: shortText,
    variables: z.array(registryValue),
    /** The queried services that are installed, and any other with its own proxy variable. */
    services: z.array(service),
    /** Thumbprints, with spaces between. */
    rootCertificates: z.string(),
    intermediateCertificates: z.string(),
    /** The bytes of `WinHttpSettings`, with spaces between. Empty if there is no such value. */
    winhttp: z.string(),
    ledger: z.string().nullable(),
    shutdownPolicy: shutdownPolicy.nullable(),
    pulls: z.array(pull).optional(),
  }),
  probe: z.object({
    results: z.array(attemptResult),
    roots: z.array(z.string()),
    intermediates: z.array(z.string()),
    now: z.iso.datetime(),
  }),
  write: z.object({}),
  'shutdown-script': z.object({}),
  restart: z.object({}),
  uninstall: z.object({}),
};

export type Operation = keyof typeof REPLIES;
export type Reply<O extends Operation> = z.infer<(typeof REPLIES)[O]>;
export type RegistryValue = z.infer<typeof registryValue>;
export type RawProcess = z.infer<typeof serviceProcess>;
export type RawPull = z.infer<typeof pull>;
export type RawService = z.infer<typeof service>;
export type ShutdownPolicy = z.infer<typeof shutdownPolicy>;

export interface Requests {
  readonly observe: {
    readonly services: readonly string[];
    /** Patterns for process names: those whose children are followed, and those never looked at. */
    readonly wrappers: string;
    readonly ignored: string;
    /** A pattern for the services whose start script does the work, and so is not followed. */
    readonly scripted: string;
    readonly verification: Verification;
    readonly shutdownPolicy: ShutdownPolicyQuery | null;
    /** The time is for each step: the index, the manifest and the config. */
    readonly pull?: { readonly images: readonly string[]; readonly timeoutMs: number };
  };
  readonly probe: ProbeRequest & { readonly timeoutMs: number; readonly atOnce: number };
  readonly write: HostValues & {
    readonly expect: HostIdentity;
    readonly ledgerBefore: string;
    readonly ledgerAfter: string;
  };
  readonly 'shutdown-script': PolicyEdits & { readonly expect: HostIdentity };
  readonly restart: { readonly expect: HostIdentity };
  readonly uninstall: { readonly expect: HostIdentity };
}

/** File paths are relative to `%SystemRoot%`, and registry keys to HKLM. */
export interface ShutdownPolicyQuery {
  readonly script: string | null;
  readonly files: readonly string[];
  readonly folder: string;
  readonly trees: readonly string[];
  readonly services: readonly string[];
  /** Full paths, whose access lists are read if the script exists. */
  readonly guarded: readonly string[];
}

/** Null is "does not exist". The host applies nothing unless every `before` still holds. */
export interface Edit<T> {
  readonly path: string;
  readonly before: T | null;
  readonly after: T | null;
}

export interface KeyEdit extends Edit<readonly RegistryValue[]> {
  /** The key that holds `after` now. The host copies its values byte for byte. */
  readonly from?: string;
}

export interface PolicyEdits {
  readonly files: readonly Edit<string>[];
  readonly keys: readonly KeyEdit[];
  /** To be created. */
  readonly folder?: string;
}
