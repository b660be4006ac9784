import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { NO_VALUES, NOTHING_OWNED } from '../../../src/plan/settings/table.js';
import { createDialer } from '../../../src/ssh/dialer.js';
import { resolveTargets } from '../../../src/ssh/targets.js';
import type { SshDialer } from '../../../src/ssh/types.js';
import { systemClock } from '../../../src/support/clock.js';
import { createWindowsHost } from '../../../src/windows/host.js';
import type { HostIdentity, HostValues, Ledger, WindowsHost } from '../../../src/windows/types.js';
import { KEY_FILE } from '../fleet/files.js';
import type { Fleet } from '../fleet/types.js';
import { ANTREA_SCRIPT } from '../sim/host/machine.js';

export const ANTREA = { script: ANTREA_SCRIPT, arguments: null };
export const EVERYTHING = { services: null, antrea: ANTREA };
export const WRAPPER = 'c:\\windows\\wproxy\\antrea-shutdown.ps1';

/** Gives the enclosing describe() a WindowsHost for `win-1`, over real SSH. */
export function useWindowsHost(fleet: () => Fleet): () => WindowsHost {
  let dialer: SshDialer | undefined;
  let host: WindowsHost;

  beforeEach(async () => {
    const { dir } = fleet();
    const { ssh, hosts } = parse(readFileSync(join(dir, 'inventory.yaml'), 'utf8'));
    const { name, address, port } = hosts[0];
    const files = { privateKey: join(dir, KEY_FILE), knownHosts: join(dir, 'known_hosts') };
    const { targets } = await resolveTargets([
      { address, port, user: ssh.user, ...files, config: null, connectTimeoutMs: 30_000 },
    ]);
    dialer = createDialer();
    host = createWindowsHost({ name, target: targets[0], dialer, clock: systemClock });
  });

  afterEach(() => {
    host?.close();
    dialer?.close();
  });

  return () => host;
}

export async function identityOf(host: WindowsHost, signal?: AbortSignal): Promise<HostIdentity> {
  const { machine, boot } = await host.observe({ services: [], antrea: null }, signal);
  return { machine, boot };
}

export function sampleLedger(revision: string): Ledger {
  const original = { value: 'http://old.example:8080/ü', kind: 'ExpandString' };
  return {
    owned: { ...NOTHING_OWNED, variables: [{ name: 'HTTP_PROXY', original, secret: false }] },
    change: {
      revision,
      at: '2030-01-07T12:00:00.000Z',
      boot: '1',
      needsRestart: true,
      undone: false,
      previous: NO_VALUES,
      previouslyOwned: NOTHING_OWNED,
    },
    rollout: {
      id: revision,
      revision,
      undone: false,
      previous: NO_VALUES,
      previouslyOwned: NOTHING_OWNED,
    },
    halted: [],
    restarts: { key: revision, count: 1 },
  };
}

/** A write whose ledgers have the revisions `before` and `after`. */
export function writeOf(expect: HostIdentity, values: Partial<HostValues>) {
  return {
    expect,
    ledgerBefore: sampleLedger('before'),
    values: { ...NO_VALUES, ...values },
    ledgerAfter: sampleLedger('after'),
  };
}

export function variable(name: string, value: string, kind = 'String') {
  return { name, stored: { value, kind } };
}
