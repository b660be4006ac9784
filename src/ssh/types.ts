import type { Duplex } from 'node:stream';
import type { Secret } from '../support/secret.js';
import type { Directive } from './directives.js';
import type { Tokens } from './tokens.js';

export type HostKeyChecking = 'strict' | 'accept-new' | 'per-node';

/** What the inventory says about reaching a host. What it leaves out, `~/.ssh/config` may fill. */
export interface SshRequest {
  readonly address: string;
  readonly port?: number;
  readonly user?: string;
  readonly privateKey?: string;
  readonly passphrase?: Secret;
  readonly password?: Secret;
  readonly knownHosts?: string;
  readonly hostKeyChecking?: HostKeyChecking;
  /** `[user@]host[:port]`, several separated by commas, or `none`. */
  readonly proxyJump?: string;
  /** A ProxyJump or ProxyCommand from Ansible. It wins over `proxyJump`, if it names a jump host. */
  readonly jumpOption?: Directive;
  /** Path of the OpenSSH client configuration; null to read none; absent for `~/.ssh/config`. */
  readonly config?: string | null;
  readonly client?: 'auto' | 'openssh';
  readonly connectTimeoutMs: number;
}

/** Everything needed to dial one host, with nothing left to look up. */
export interface SshTarget {
  readonly address: string;
  readonly port: number;
  readonly user: string;
  readonly privateKeys: readonly string[];
  /** Of the agent's keys, offer only those that `privateKeys` names. */
  readonly identitiesOnly?: boolean;
  /** The agent's socket; null to use none; absent for the session's own. */
  readonly agent?: string | null;
  readonly passphrase?: Secret;
  readonly password?: Secret;
  readonly knownHosts: readonly string[];
  /** The system-wide known_hosts files. wproxy never writes to them. */
  readonly globalKnownHosts?: readonly string[];
  readonly revokedHostKeys?: string;
  /** The name that known_hosts lists the host under, in place of its address and port. */
  readonly hostKeyAlias?: string;
  readonly hostKeyChecking: HostKeyChecking;
  /** Under `per-node`, where its key is kept. A host without one goes by known_hosts. */
  readonly pin?: KeyPin;
  /** The last jump host on the way, which may have one of its own. */
  readonly jump?: SshTarget;
  /** The program that carries the connection, if there is no `jump` or it forbids forwarding. */
  readonly proxyCommand?: ProxyCommand;
  readonly openssh?: OpenSshSetup;
  readonly connectTimeoutMs: number;
}

export interface ProxyCommand {
  readonly command: string;
  /** Filled in when the host is dialled, since its address may change. */
  readonly tokens: Tokens;
}

/** How the user's own ssh finds the host in its configuration. */
export interface OpenSshSetup {
  readonly alias: string;
  /** The address that the configuration gives the alias. */
  readonly address: string;
  /** For `-F`. Absent to let ssh read its usual files. */
  readonly config?: string;
  readonly options?: readonly Directive[];
  /** `always` by ssh.client, or `first` because the configuration shows the need. */
  readonly use?: 'always' | 'first';
}

export interface KeyPrint {
  /** `ssh-ed25519` */
  readonly type: string;
  /** `SHA256:…`, as ssh-keygen prints it. */
  readonly fingerprint: string;
}

/** The one key that a Node may present, at whichever address. */
export interface KeyPin {
  readonly node: string;
  readonly uid: string;
  /** What an admin runs to let the Node have another key. */
  readonly forgetCommand: string;
  known(): KeyPrint | undefined;
  /** Stores the key, unless any run has already stored one for this Node. */
  remember(key: KeyPrint): Promise<void>;
}

export interface Recording {
  /** A file, or a Node. */
  readonly place: string;
  record(): Promise<void> | void;
}

export interface PresentedKey extends KeyPrint {
  /** Absent for a key that is trusted already. */
  readonly recording?: Recording;
}

export interface HostKeyReader {
  /** Logs in to the jump hosts, but not to the target. Fails for a changed or revoked key. */
  readHostKey(
    target: SshTarget,
    unwantedTypes: readonly string[],
    signal: AbortSignal,
  ): Promise<PresentedKey>;
}

export interface ExecResult {
  readonly stdout: string;
  readonly stderr: string;
  /** Null when the channel closed without one. */
  readonly exitCode: number | null;
}

export interface SshSession {
  /**
   * Runs a command without a terminal. When the connection drops midway, it resolves with what had
   * arrived. It has no deadline of its own: abort the signal.
   */
  exec(command: string, stdin: string, signal: AbortSignal): Promise<ExecResult>;
  /** Never throws, never waits, and leaves nothing that keeps the process alive. */
  close(): void;
}

export type Role = 'node' | 'jump host';

/** A session of either client, which may serve as a jump host. */
export interface Link extends SshSession {
  readonly isOpen: boolean;
  /** Opens a stream to `next` from this host. */
  forward(next: SshTarget): Promise<Duplex>;
}

/** Told when a login must wait for those of other hosts. `over` resolves when the wait ends. */
export type OnQueued = (over: Promise<unknown>) => void;

export interface SshDialer {
  /** Fails with `ssh-unreachable` if a later attempt may succeed, and with another code if not. */
  connect(target: SshTarget, signal: AbortSignal, onQueued?: OnQueued): Promise<SshSession>;
  /** Ends shared connections to jump hosts. */
  close(): void;
}
