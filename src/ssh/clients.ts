import type { Duplex } from 'node:stream';
import { abortable } from '../support/abortable.js';
import { hasCode, WproxyError } from '../support/errors.js';
import { Connection } from './connection.js';
import type { Credentials } from './credentials.js';
import { TooManyAttempts } from './failures.js';
import type { HostKeyCheck } from './host-keys.js';
import { Login, type PasswordPermit } from './login.js';
import type { OutputBudget } from './output-budget.js';
import type { Link, OnQueued, Role, SshTarget } from './types.js';
import { keyType } from './wire-format.js';

const MAX_CONNECTIONS = 3;

/** One attempt to log in to one host. */
export interface Call {
  readonly target: SshTarget;
  readonly role: Role;
  readonly hostKey: HostKeyCheck;
  readonly credentials: Credentials;
  readonly budget: OutputBudget;
  readonly env: NodeJS.ProcessEnv;
  readonly reach: (signal: AbortSignal) => Promise<Duplex>;
  readonly signal: AbortSignal;
  readonly onQueued?: OnQueued;
}

/**
 * Logs in with the client that the host's set-up calls for. Signs of a certificate may be meant for
 * other hosts, and ssh refuses some key files that wproxy reads, so each client backs the other up.
 */
export async function logIn(call: Call): Promise<Link> {
  const { target, hostKey, credentials, signal, onQueued } = call;
  const password = { wasAsked: false };
  const permit: PasswordPermit = async (key, ended) => {
    password.wasAsked = true;
    await hostKey.putOnRecord(key);
    return credentials.budget(target).take(target, ended, onQueued);
  };
  if (target.openssh?.use === 'always') return withOpenSsh(call, permit);
  const isNeeded =
    target.openssh?.use === 'first' ||
    hostKey.isCertified ||
    (await abortable(credentials.needOpenSsh(target), signal));
  const [first, second] = isNeeded ? [withOpenSsh, withBuiltIn] : [withBuiltIn, withOpenSsh];
  try {
    return await first(call, permit);
  } catch (error) {
    const mayDoBetter = isNeeded
      ? hasCode(error, 'ssh-auth-failed', 'ssh-client-failed') && !password.wasAsked
      : hasCode(error, 'ssh-incompatible');
    if (!mayDoBetter || !(error instanceof WproxyError)) throw error;
    return second(call, permit).catch((other: unknown) => {
      const isNoNews = ['ssh-key-unusable', 'ssh-client-failed', 'ssh-auth-failed'] as const;
      throw hasCode(other, ...isNoNews, error.code) && !password.wasAsked ? error : other;
    });
  }
}

/** If sshd hangs up after too many keys, another connection tries the rest. */
async function withBuiltIn(call: Call, permit: PasswordPermit): Promise<Link> {
  const { target, role, hostKey, credentials, budget, reach, signal } = call;
  hostKey.assertCheckable();
  const files = await abortable(credentials.keyFiles(target), signal);
  const login = new Login(target, files, credentials.agent(target), permit);
  for (let count = 1; ; count++) {
    const connection = new Connection(target, await reach(signal), role, budget);
    try {
      await connection.establish(hostKey, login, signal);
      return connection;
    } catch (error) {
      const isCutShort = error instanceof TooManyAttempts && count < MAX_CONNECTIONS;
      if (!isCutShort || !(await abortable(login.hasMoreToTry(), signal))) throw error;
    }
  }
}

/** ssh only ever checks strictly. Where a new key may be taken, wproxy reads and judges it first. */
async function withOpenSsh(call: Call, permit: PasswordPermit): Promise<Link> {
  const { target, role, hostKey, budget, env, reach, signal } = call;
  const { OpenSshSession } = await import('./openssh/session.js');
  const lines = hostKey.knownLines();
  let key = '';
  if (!lines) {
    const connection = new Connection(target, await reach(signal), role, budget);
    key = await connection.presentedKey(hostKey, signal);
    hostKey.verify(key);
  }
  const trusted = { lines: lines ?? [`* ${keyType(key)} ${key}`], isOnlyKey: !lines };
  const tunnel = (target.jump ?? target.proxyCommand) && reach;
  const session = new OpenSshSession({ target, role, env, budget, trusted, tunnel });
  await session.establish((ended) => permit(key, ended), signal);
  await abortable(hostKey.loggedIn(key), signal).catch((error: unknown) => {
    session.close();
    throw error;
  });
  return session;
}
